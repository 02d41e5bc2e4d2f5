"""Steps that keep no state."""

from graph import NO_KEY, Ties, require
from rows import plain


def add_map(graph):
    n = graph.draw.choice([2, 7, 50])
    text = f"{{ v: (.v * 7 + 3) % 100, k: if .v % 11 == 0 then null else .v % {n}, .s }}"
    graph.mapped(
        graph.pick(), text, lambda x: plain((x["v"] * 7 + 3) % 100, x["v"] % n if x["v"] % 11 else None, x["s"])
    )


def filtered(graph, stream, divisor, keeps_multiples):
    def model(rows):
        return [row for row in rows if (row.value["v"] % divisor == 0) == keeps_multiples]

    text = f"{stream} |> filter(.v % {divisor} {'==' if keeps_multiples else '!='} 0)"
    return graph.add(text, [stream], model, stream.traits)


def add_filter(graph):
    filtered(graph, graph.pick(), graph.draw.choice([2, 3, 5]), graph.chance(0.3))


def add_flat_map(graph):
    def model(rows):
        return [
            row.holding({**row.value, "v": row.value["v"] + 2 - i}) for row in rows for i in range(row.value["v"] % 3)
        ]

    stream = graph.pick()
    traits = stream.traits.unkeyed()
    is_as_read = traits.ties == Ties.NONE and traits.is_in_order
    text = f"{stream} |> flatMap(x => range(0, x.v % 3) |> map(i => {{ ...x, v: x.v + 2 - i }}))"
    graph.add(text, [stream], model, traits.but(ties=Ties.IN_ORDER if is_as_read else Ties.IN_ANY_ORDER))


def add_exchange(graph):
    stream = graph.pick()
    require(stream.traits.key == NO_KEY)
    call = graph.draw.choice(["rebalance()", "rescale()", "newChain()"])
    traits = stream.traits if call == "newChain()" else stream.traits.shuffled()
    graph.add(f"{stream} |> {call}", [stream], list, traits)


def combined(one, other):
    """The traits of rows that come of two streams."""
    is_timed = one.is_timed and other.is_timed
    return one.made(
        is_table=one.is_table or other.is_table,
        is_timed=is_timed,
        is_rankable=is_timed and one.is_rankable and other.is_rankable,
        has_union=one.has_union or other.has_union,
        origin=one.origin if one.origin == other.origin else None,
    )


def add_union(graph):
    one = graph.pick()
    other = graph.pick(lambda traits: traits.is_timed == one.traits.is_timed)
    are_apart = all(each.traits.origin and each.traits.ties == Ties.NONE for each in (one, other))
    ties = Ties.NONE if are_apart and one.traits.origin != other.traits.origin else Ties.IN_ANY_ORDER
    traits = combined(one.traits, other.traits).but(ties=ties, has_union=True)
    graph.add(f"union({one}, {other})", [one, other], lambda these, those: these + those, traits)
