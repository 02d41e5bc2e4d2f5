"""Steps that keep state for the rows of one stream."""

from aggregators import Aggregates
from graph import NO_KEY, arguments, require
from rows import HOUR, START_OF_TIME, Row, grouped, limit, timestamp_text
from windows import add_late, random_windows, windowed

# It never runs out, but operators take other paths with a `ttl`.
ENDLESS_TTL = 1_000_000 * HOUR


def is_behind(row):
    return row.time < row.watermark


def ordered(graph, stream):
    def model(rows):
        on_time = [row._replace(watermark=START_OF_TIME) for row in rows if not is_behind(row)]
        return traits.sort(on_time)

    traits = stream.traits
    require(traits.is_timed and traits.is_rankable)
    added = graph.add(f"{stream} |> ordered()", [stream], model, traits.but(is_in_order=True, is_by_time=True))
    if graph.chance(0.2):
        add_late(graph, added, added.inputs[0], is_behind)
    return added


def in_known_order(graph):
    """A keyed stream that an order-sensitive operator can follow."""
    stream = graph.keyed(graph.pick_stream())
    return stream if stream.traits.is_in_order and graph.chance(0.8) else ordered(graph, stream)


def random_ttl(graph, stream):
    return graph.length(1, 4, 15, 60) if stream.traits.is_timed and graph.chance(0.3) else None


def lives(rows, ttl):
    """Cuts a key's rows wherever its `ttl` runs out. Gives each part, and when that expires."""
    parts: list = []
    expires = START_OF_TIME
    for row in rows:
        if row.moment >= expires:
            parts.append([[], expires])
        expires = max(expires, row.moment + (ttl or ENDLESS_TTL * 100))
        parts[-1][0].append(row)
        parts[-1][1] = expires
    return parts


def add_ordered(graph):
    ordered(graph, graph.keyed(graph.pick_timed()))


def add_dedupe(graph):
    def model(rows):
        kept, kept_at = [], {}
        for row in rows:
            key = stream.traits.key.of(row.value)
            if key not in kept_at or any(row.moment >= kept_at[key] + wait for wait in (within, ttl) if wait):
                kept_at[key] = row.moment
                kept.append(row)
        return kept

    stream = in_known_order(graph)
    within = graph.length(1, 3, 10) if stream.traits.is_timed and graph.chance(0.7) else None
    ttl = random_ttl(graph, stream)
    graph.add(f"dedupe({stream}{arguments(within=within, ttl=ttl)})", [stream], model, stream.traits)


def add_running(graph):
    def frame(earlier, row):
        if over is not None:
            return [each for each in earlier if row.moment - over <= each.time <= row.time] + [row]
        return [*earlier, row][-last if last else 0 :]

    def model(rows):
        results, work = [], 0
        for group in grouped(rows, stream.traits.key.of).values():
            for life, _ in lives(group, ttl):
                for i, row in enumerate(life):
                    members = frame(life[:i], row)
                    work += len(members) + i // 20
                    limit(work, 400_000)
                    results.append(row.holding({**row.value, **aggregates.of(members)}))
        return results

    stream = in_known_order(graph)
    over = graph.length(0, 2, 10, 80) if stream.traits.is_timed and graph.chance(0.45) else None
    last = graph.draw.choice([None, 1, 3, 20, 200]) if over is None else None
    ttl, aggregates = random_ttl(graph, stream), Aggregates(graph, stream.traits)
    text = f"{stream} |> running({aggregates}{f', last: {last}' if last else ''}{arguments(over=over, ttl=ttl)})"
    aggregates.make_plain(graph, graph.add(text, [stream], model, stream.traits, is_plain=False), "ks")


def add_counting(graph):
    def model(rows, *read):
        results = []
        for key, group in grouped(rows, traits.key.of).items():
            for start in range(0, len(group), n):
                members = group[start : start + n]
                time = max(row.moment for row in members)
                if len(members) < n:
                    time = max(time, stream.last_watermark(read))
                results.append(Row({**dict(zip(traits.key.fields, key)), **aggregates.of(members)}, time))
        return results

    stream = graph.pick(lambda each: each.is_in_order) if graph.chance(0.2) else in_known_order(graph)
    traits, n = stream.traits, graph.draw.choice([1, 2, 5, 100])
    aggregates = Aggregates(graph, traits)
    has_times = traits.is_timed and bool(traits.origins)
    text = f"{stream} |> window(counting({n})) |> aggregate({aggregates})"
    made = traits.made(is_timed=has_times, is_rankable=has_times)
    added = graph.add(text, [stream, *traits.origins], model, made, is_plain=False)
    aggregates.make_plain(graph, added, traits.key.fields)


def add_window_aggregate(graph):
    def model(rows):
        results = []
        for values, group in grouped(rows, key.of).items():
            for start, end, members in windows.split(group):
                bounds = {"window_start": timestamp_text(start), "window_end": timestamp_text(end)}
                value = {**dict(zip(key.fields, values)), **bounds, **aggregates.of(members)}
                results.append(Row(value, windows.row_time(end)))
        return results

    windows, stream = random_windows(graph), graph.pick_timed()
    stream = windowed(graph, graph.keyed(stream) if graph.chance(0.85) else stream, windows)
    key, aggregates = stream.traits.key, Aggregates(graph, stream.traits)
    traits = stream.traits.made(is_table=windows.lateness > 0)
    added = graph.add(f"{stream} |> aggregate({aggregates})", [stream], model, traits, is_plain=False)
    aggregates.make_plain(graph, added, key.fields)


def table_input(graph):
    """A keyed stream or table, and a `ttl` that is deterministic on it."""
    if graph.chance(0.25):
        stream = in_known_order(graph)
        require(stream.traits.is_timed and stream.traits.origins)
        return stream, graph.length(2, 10, 50)
    stream = graph.keyed(graph.pick(lambda traits: traits.is_table) if graph.chance(0.5) else graph.pick())
    return stream, ENDLESS_TTL if graph.chance(0.1) else None


def surviving_groups(stream, ttl, rows, read):
    """Each key that is in the table at the end, with its rows since it last expired."""
    for key, group in grouped(rows, stream.traits.key.of).items():
        if ttl in (None, ENDLESS_TTL):
            yield key, group
            continue
        life, expires = lives(group, ttl)[-1]
        if expires > stream.last_watermark(read):
            yield key, life


def add_aggregate(graph):
    def model(rows, *read):
        groups = surviving_groups(stream, ttl, rows, read)
        return [Row({**dict(zip(fields, key)), **aggregates.of(group)}) for key, group in groups]

    stream, ttl = table_input(graph) if graph.chance(0.85) else (graph.pick(lambda each: each.key == NO_KEY), None)
    fields, aggregates = stream.traits.key.fields, Aggregates(graph, stream.traits)
    text = f"{stream} |> aggregate({aggregates}{arguments(ttl=ttl)})"
    inputs = [stream, *stream.traits.origins]
    aggregates.make_plain(
        graph, graph.add(text, inputs, model, stream.traits.made(is_table=True), is_plain=False), fields
    )


def add_latest(graph):
    def model(rows, *read):
        return [traits.sort(group)[-1] for _, group in surviving_groups(stream, ttl, rows, read)]

    stream, ttl = table_input(graph)
    traits = stream.traits
    require(traits.is_rankable)
    text = f"latest({stream}{arguments(ttl=ttl)})"
    graph.add(text, [stream, *traits.origins], model, traits.unkeyed().but(is_table=True))
