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
    text = f"{stream} |> flatMap(x => range(0, x.v % 3) |> map(i => {{ ...x, v: x.v + 2 - i }}))"
    graph.add(text, [stream], model, stream.traits.multiplied())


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
        origins=one.origins and other.origins and tuple(dict.fromkeys(one.origins + other.origins)),
    )


def interleaved(one, other):
    """The traits of the rows of two streams, which keep their positions."""
    has_ties = one.sources & other.sources or {one.traits.ties, other.traits.ties} != {Ties.NONE}
    return combined(one.traits, other.traits).but(ties=Ties.BY_VALUE if has_ties else Ties.NONE)


def add_union(graph):
    one = graph.pick()
    other = graph.pick(lambda traits: traits.is_timed == one.traits.is_timed)
    traits = interleaved(one, other)
    graph.add(f"union({one}, {other})", [one, other], lambda these, those: these + those, traits)
