"""Joins and lookups."""

from graph import SIMPLE_KEYS, Ties, arguments, require
from keyed import ENDLESS_TTL, is_behind
from rows import START_OF_TIME, Row, grouped, limit, plain
from sources import add_source
from stateless import combined
from windows import random_windows, windowed

LEFT, RIGHT = 0, 1
UNMATCHED_SIDES = {"join": (), "leftJoin": (LEFT,), "fullJoin": (LEFT, RIGHT)}


def pair(left, right):
    return {"left": left and left.value, "right": right and right.value}


def make_plain(graph, stream):
    def function(value):
        left, right = value["left"], value["right"]
        v = (left["v"] if left else 1) * 3 + (right["v"] if right else 2)
        return plain(v % 100, (left or right)["k"], (right or left)["s"])

    graph.mapped(stream, "blend(.left, .right)", function)


def by_key(key, lefts, rights):
    """The left and the right rows of each key. Null keys match nothing, so each side's stand alone."""
    left_groups, right_groups = grouped(lefts, key.of), grouped(rights, key.of)
    yield left_groups.pop((None,), []), []
    yield [], right_groups.pop((None,), [])
    for each in {**left_groups, **right_groups}:
        yield left_groups[each], right_groups[each]


def matches(call, lefts, rights, fits=lambda left, right: True):
    """Pairs of rows, with None beside each unmatched row that the call keeps."""
    limit(len(lefts) * len(rights), 1_000_000)
    found = [(i, j) for i, left in enumerate(lefts) for j, right in enumerate(rights) if fits(left, right)]
    limit(len(found))
    pairs = [(lefts[i], rights[j]) for i, j in found]
    for side in UNMATCHED_SIDES[call]:
        matched = {indexes[side] for indexes in found}
        alone = [row for i, row in enumerate((lefts, rights)[side]) if i not in matched]
        pairs += [(row, None) if side == LEFT else (None, row) for row in alone]
    return pairs


def on_time(rows):
    return [row for row in rows if not is_behind(row)]


def two_sides(graph, pick):
    key = graph.draw.choice(SIMPLE_KEYS)
    left, right = pick(), pick()
    return key, graph.keyed(left, key), graph.keyed(right, key)


def add_join(graph, text, sides, model, traits, is_late=None):
    def late_model(lefts, rights):
        late = [row.holding(pair(row, None)) for row in lefts if is_late(row)]
        return late + [row.holding(pair(None, row)) for row in rights if is_late(row)]

    join = graph.add(text, sides, model, traits, is_plain=False)
    if is_late and graph.chance(0.4):
        late_traits = traits.but(is_table=False, ties=Ties.BY_VALUE)
        make_plain(graph, graph.add(f"late({join})", sides, late_model, late_traits, is_plain=False))
    make_plain(graph, join)


def add_window_join(graph):
    def model(all_lefts, all_rights):
        results = []
        for lefts, rights in by_key(key, all_lefts, all_rights):
            tagged = [row.holding((side, row)) for side, rows in enumerate((lefts, rights)) for row in rows]
            for _, end, members in windows.split(tagged):
                sides = [[row.value[1] for row in members if row.value[0] == side] for side in (LEFT, RIGHT)]
                results += [Row(pair(*rows), windows.row_time(end)) for rows in matches(call, *sides)]
                limit(len(results))
        return results

    call, windows = graph.draw.choice(list(UNMATCHED_SIDES)), random_windows(graph)
    key, *keyed = two_sides(graph, graph.pick_timed)
    left, right = (windowed(graph, side, windows) for side in keyed)
    traits = combined(left.traits, right.traits).but(is_table=windows.lateness > 0)
    add_join(graph, f"{call}({left}, {right})", [left, right], model, traits, windows.is_late)


def add_interval_join(graph):
    def is_near(left, right):
        return left.time - before <= right.time <= left.time + after

    def time_of(left, right):
        if left and right:
            return max(left.time, right.time)
        return left.time + after if left else right.time + before

    def model(lefts, rights):
        groups = by_key(key, on_time(lefts), on_time(rights))
        return [Row(pair(*rows), time_of(*rows)) for sides in groups for rows in matches(call, *sides, is_near)]

    call, before, after = (
        graph.draw.choice(list(UNMATCHED_SIDES)),
        graph.length(-3, 0, 2, 9),
        graph.length(-2, 0, 3, 20),
    )
    require(before + after >= 0)
    key, left, right = two_sides(graph, graph.pick_timed)
    text = f"{call}({left}, {right}{arguments(before=before, after=after)})"
    add_join(graph, text, [left, right], model, combined(left.traits, right.traits).but(origins=()), is_behind)


def add_as_of_join(graph):
    def model(all_lefts, all_rights):
        results = []
        for lefts, rights in by_key(key, on_time(all_lefts), right.traits.sort(on_time(all_rights))):
            limit(len(lefts) * len(rights), 3_000_000)
            for row in lefts:
                newest = next((each for each in reversed(rights) if each.time <= row.time), None)
                if newest and ttl and newest.time + ttl <= row.time:
                    newest = None
                if newest or call == "leftAsOfJoin":
                    results.append(Row(pair(row, newest), row.time))
        return results

    call, ttl = graph.draw.choice(["asOfJoin", "leftAsOfJoin"]), graph.length(1, 5, 20) if graph.chance(0.4) else None
    key, left, right = two_sides(graph, graph.pick_timed)
    require(right.traits.is_rankable)
    traits = combined(left.traits, right.traits)
    add_join(graph, f"{call}({left}, {right}{arguments(ttl=ttl)})", [left, right], model, traits, is_behind)


def add_unbounded_join(graph):
    def joined(*sides):
        """Nothing can hold the watermark back for rows that were already behind it, so their pair may be late."""
        rows = [row for row in sides if row]
        watermark = START_OF_TIME if traits.is_table else max(row.watermark for row in rows)
        return Row(pair(*sides), max(row.time for row in rows), watermark=watermark)

    def model(lefts, rights):
        return [joined(*rows) for sides in by_key(key, lefts, rights) for rows in matches(call, *sides)]

    call, ttl = graph.draw.choice(list(UNMATCHED_SIDES)), ENDLESS_TTL if graph.chance(0.1) else None
    key, left, right = two_sides(graph, graph.pick)
    traits = combined(left.traits, right.traits)
    traits = traits.but(is_table=traits.is_table or call != "join")
    add_join(graph, f"{call}({left}, {right}{arguments(ttl=ttl)})", [left, right], model, traits)


def look_up(graph, left, right, ttl):
    def model(lefts, rights):
        groups = by_key(key, lefts, rights)
        return [rows[LEFT].holding(pair(*rows)) for sides in groups for rows in matches(like, *sides)]

    call, like = graph.draw.choice([("lookup", "join"), ("leftLookup", "leftJoin")])
    key = graph.draw.choice(SIMPLE_KEYS)
    right = graph.keyed(right, key)
    traits = left.traits.unkeyed().shuffled().but(ties=Ties.BY_VALUE)
    add_join(graph, f"{call}({left}, {right}, on: {key.text}{arguments(ttl=ttl)})", [left, right], model, traits)


def add_lookup(graph):
    look_up(graph, graph.pick(), graph.pick(), None)


def add_lookup_with_ttl(graph):
    """Its right side is read first only if it has a source of its own."""
    look_up(graph, graph.pick(), add_source(graph), ENDLESS_TTL)
