"""Several sources with no end: idleness, back pressure, pausing, and the right side of a lookup."""

from live import COUNTS, Live, Server, timed

PAIRS = """map({ key: split(it, " ")[0], second: split(it, " ")[1] as int })
  |> eventTime(fromSeconds(.second), lag: 0s, idle: 200ms) |> keyBy(.key)"""

NAMES = """source names: { id: int, name: string } = fromFile("names.csv", csv(), follow: true)
let current = names |> keyBy(.id) |> latest() |> keyBy(.id)
"""
NAMED = """sink out = ids |> leftLookup(current, on: it as int) |> map(.right?.name ?? "nobody") |> print(lines())\n"""


class Sources(Live):
    def launch_two(self, text, **environment):
        one, other = Server(self), Server(self)
        self.launch(
            f"source one: string = {one.source()}\nsource other: string = {other.source()}\n{text}", **environment
        )
        return one, other

    def test_a_quiet_source_holds_a_union_back(self):
        one, other = self.launch_two(f"sink out = union(one |> {timed()}, other |> {timed()}) |> {COUNTS}")
        one.send("1\n25\n")
        self.pause()
        other.send("2\n10\n")
        self.expect("0: 2")
        other.close()
        self.expect("10: 1")
        self.interrupt()

    def test_an_idle_source_does_not_and_is_late_when_it_comes_back(self):
        one, other = self.launch_two(f"sink out = union(one |> {timed()}, other |> {timed('idle: 200ms')}) |> {COUNTS}")
        one.send("1\n15\n")
        self.expect("0: 1")
        other.send("2\n16\n")
        self.expect_message("1 late row was left out")
        self.expect_message("hint: a longer `idle` waits for quiet input; or name")
        one.send("20\n")
        self.expect("10: 2")

    def test_when_all_are_idle_time_goes_as_far_as_any_has_come(self):
        idle = timed("idle: 200ms")
        one, other = self.launch_two(f"sink out = union(one |> {idle}, other |> {idle}) |> {COUNTS}")
        other.send("1\n15\n")
        self.expect("0: 1")
        one.send("16\n25\n")
        self.expect("10: 2")
        self.interrupt()

    def test_that_includes_a_source_that_ended_first(self):
        server = Server(self)
        self.put("history", "1\n15\n")
        self.launch(f"""
            source history: string = fromFile("history", lines())
            source news: string = {server.source()}
            sink out = union(history |> {timed()}, news |> {timed("idle: 200ms")}) |> {COUNTS}""")
        self.expect("0: 1")
        self.interrupt()

    def test_an_idle_side_does_not_hold_a_join_back(self):
        one, other = self.launch_two(f"""
            let joined = leftJoin(one |> {PAIRS}, other |> {PAIRS}, within: 5s)
            sink out = joined |> map("${{.left.key}} ${{.right?.second ?? -1}}") |> print(lines())
            sink stragglers = late(joined) |> map("late ${{.right?.second ?? -1}}") |> print(lines())""")
        one.send("a 1\nb 20\n")
        self.expect("a -1")
        other.send("a 2\nb 21\n")
        self.expect_in_any_order("late 2", "b 21")

    def test_idleness_passes_through_an_earlier_operator(self):
        one, other = self.launch_two(f"""
            let sums = other |> {timed("idle: 200ms")} |> keyBy(it % 2) |> window(tumbling(1s))
              |> aggregate({{ n: count() }})
            let distinct = sums |> keyBy(.n) |> dedupe(within: 1s) |> map(.n)
            sink out = union(one |> {timed()}, distinct) |> {COUNTS}""")
        one.send("1\n15\n")
        self.expect("0: 1")

    def test_back_pressure_is_not_idleness(self):
        for name in ("in/a", "in/b"):
            self.put(name, "".join(f"{second}\n" for second in range(50_000)))
        self.launch(
            f"""
            source rows: string = fromFile("in", lines(), follow: true)
            let windows = rows |> {timed("idle: 10ms")} |> window(tumbling(1s))
            sink out = windows |> aggregate({{ n: count() }})
              |> map("${{.n}} rows, in a line that helps to fill the pipe") |> print(lines())""",
            DFLOW_CHUNK_BYTES="256",
        )
        self.pause()
        self.assertEqual({self.next_line()[0] for _ in range(49_999)}, {"2"})
        self.interrupt()

    def test_a_source_far_ahead_pauses_and_goes_on(self):
        one, other = self.launch_two(
            f"""sink out = union(one |> map(trim(it)) |> {timed()}, other |> {timed()})
              |> window(tumbling(100d)) |> aggregate({{ n: count() }}) |> map(.n) |> print()""",
            DFLOW_CHUNK_BYTES="4096",
        )
        other.send("0\n")
        count, unsent = one.send_until_stalled(lambda n: f"{n:200}\n")
        other.send("9000000\n")
        one.send(f"{unsent}9000000\n")
        self.expect(str(count + 1))


class Lookups(Live):
    def test_the_right_side_is_read_first_and_kept_current(self):
        server = Server(self)
        self.put("names.csv", "id,name\n" + "".join(f"{number},n{number}\n" for number in range(100_000)))
        self.launch(f"{NAMES}source ids: string = {server.source()}\n{NAMED}")
        server.send("99999\n")
        self.expect("n99999")
        self.append("names.csv", "7,seven\n")
        for _ in range(400):
            server.send("7\n")
            if (name := self.next_line()) != "n7":
                break
            self.pause()
        self.assertEqual(name, "seven")
        server.close()
        self.expect_end()

    def test_a_bounded_left_side_ends_the_job(self):
        self.put("names.csv", "id,name\n1,one\n")
        self.launch(f'{NAMES}source ids: string = fromList(["1", "2"])\n{NAMED}')
        self.expect_end("one", "nobody")

    def test_a_silent_right_side_holds_back_neither_rows_nor_time(self):
        left, right = Server(self), Server(self)
        self.launch(f"""
            source rows: string = {left.source()}
            source known: string = {right.source()}
            sink out = rows |> {timed()} |> leftLookup(known |> keyBy(it as int), on: it) |> {COUNTS}""")
        left.send("1\n10\n")
        self.expect("0: 1")
        right.close()
        left.send("20\n")
        self.expect("10: 1")

    def test_a_bounded_right_side_serves_a_left_side_with_no_end(self):
        server = Server(self)
        self.put("names.csv", "id,name\n1,one\n")
        self.launch(f"{NAMES.replace(', follow: true', '')}source ids: string = {server.source()}\n{NAMED}")
        server.send("1\n")
        self.expect("one")
        self.interrupt()

    def test_a_right_side_with_files_far_apart_in_time_is_still_read_first(self):
        self.put("names/ahead", "".join(f"{second}\n" for second in range(100, 20_000)))
        self.put("names/behind", "1\n")
        self.launch(
            f"""
            source known: string = fromFile("names", lines(), follow: true)
            source ids: int = fromList([1, 19_999])
            let recent = known |> {timed()} |> keyBy(it) |> dedupe(ttl: 1d)
            sink out = ids |> lookup(recent, on: it) |> map(.right) |> print()""",
            DFLOW_CHUNK_BYTES="64",
        )
        self.expect_end("1", "19999")
