"""Input that has no end: when rows come out, and how such a job stops."""

import signal
import socket
import struct

from live import COUNTS, Live, Server, timed
from workspace import TIMEOUT_SECONDS

RECORDS = "type Row = { second: int, note: string }\n"
BY_SECOND = "eventTime(fromSeconds(.second), lag: 2s)"

# The row type, the text up to the row that closes the first window, and that row in two halves.
FORMATS = {
    "csv()": ("Row", BY_SECOND, 'second,note\n1,a\n11,"b\nc"\n9,d\n', "1", "2,e\n"),
    "json()": (
        "Row",
        BY_SECOND,
        '{"second":1,"note":"a"}\n{"second":11,"note":"b"}\n{"second":9,"note":"d"}\n',
        '{"second":1',
        '2,"note":"e"}\n',
    ),
    "lines()": ("string", "map(it as int) |> eventTime(fromSeconds(it), lag: 2s)", "1\n11\n9\n", "1", "2\n"),
}


class Windows(Live):
    def close_a_window(self, form, source, write):
        row, timing, start, *halves = FORMATS[form]
        self.launch(f"{RECORDS}source rows: {row} = {source}\nsink out = rows |> {timing} |> {COUNTS}")
        write(start + halves[0])
        self.pause()
        write(halves[1])
        self.expect("0: 2")

    def test_a_window_closes_with_no_more_input_on_a_socket(self):
        for form in FORMATS:
            with self.subTest(form):
                server = Server(self)
                self.close_a_window(form, server.source(form), server.send)
                server.close()
                self.expect_end("10: 2")

    def test_a_window_closes_with_no_more_input_on_a_pipe(self):
        for form in FORMATS:
            with self.subTest(form):
                self.close_a_window(form, f'fromFile("-", {form})', self.type_in)
                self.job.stdin.close()
                self.expect_end("10: 2")

    def test_a_window_closes_with_no_more_input_in_a_followed_file(self):
        for form in FORMATS:
            with self.subTest(form):
                self.put("log", "")
                self.close_a_window(
                    form, f'fromFile("log", {form}, follow: true)', lambda text: self.append("log", text)
                )
                self.interrupt()

    def test_a_long_record_does_not_wait_for_another(self):
        server, note = Server(self), "a" * 1_000_000
        self.launch(f"{RECORDS}source rows: Row = {server.source('csv()')}\nsink out = rows |> print()\n")
        server.send(f"second,note\n1,{note}\n")
        self.expect_json({"second": 1, "note": note})

    def test_the_first_row_does_not_wait_for_a_second(self):
        cases = [
            ("csv()", ["sec", "ond,note\r", "\n1,a\r\n"]),
            ("csv()", ["Report\n", "second;note\n", "1;a\n"]),
            ("csv(header: false)", ["1,", "a\n"]),
            ("json()", ["\n", '{"second":1,', '"note":"a"}\n']),
            ("json()", ["[\n", '{"second":1,"note":"a"}', ",\n"]),
        ]
        for form, parts in cases:
            with self.subTest(parts):
                server = Server(self)
                self.launch(f"{RECORDS}source rows: Row = {server.source(form)}\nsink out = rows |> print()\n")
                for part in parts:
                    server.send(part)
                    self.pause()
                self.expect_json({"second": 1, "note": "a"})
                self.interrupt()

    def test_sessions_joins_and_timers_need_no_more_input_either(self):
        server = Server(self)
        self.launch(f"""
            source rows: string = {server.source()}
            let keyed = rows |> {timed()} |> keyBy(it % 2)
            operator echo(rows: Keyed<int, int>) -> Stream<string> {{
              on rows(row) {{ setTimer(rowTime() + 5s) }}
              on timer(at) {{ emit "timer ${{toSeconds(at)}}" }}
            }}
            sink out = union(
              keyed |> window(session(5s)) |> aggregate({{ n: count() }}) |> map("session ${{.n}}"),
              keyed |> window(sliding(4s, every: 4s)) |> aggregate({{ n: count() }}) |> map("sliding ${{.n}}"),
              keyed |> ordered() |> map("ordered ${{it}}"),
              leftJoin(keyed, keyed |> filter(it < 0), within: 5s) |> map("unmatched ${{.left}}"),
              asOfJoin(keyed, keyed) |> map("as of ${{.right}}"),
              echo(keyed),
            ) |> print(lines())""")
        server.send("2\n9\n")
        self.expect_in_any_order("session 1", "sliding 1", "ordered 2", "unmatched 2", "as of 2", "timer 7")
        self.interrupt()

    def test_late_rows_are_warned_of_while_the_job_runs(self):
        server = Server(self)
        self.launch(f"source rows: string = {server.source()}\nsink out = rows |> {timed()} |> {COUNTS}")
        server.send("1\n12\n3\n")
        self.expect_message("1 late row was left out")
        self.expect_message(f"the row at 127.0.0.1:{server.port}:2 had raised")
        server.send("4\n25\n")
        self.expect("0: 1", "10: 1")
        self.job.send_signal(signal.SIGTERM)
        self.expect_end(status=143, says="2 late rows were left out")


class Clock(Live):
    def test_a_window_of_processing_time_closes_in_silence(self):
        server = Server(self)
        self.launch(f"""
            source rows: string = {server.source()} |> processingTime()
            sink out = rows |> window(tumbling(250ms)) |> aggregate({{ row: first(it) }})
              |> map(.row) |> print(lines())""")
        for row in ("one", "two"):
            server.send(f"{row}\n")
            self.expect(row)

    def test_clock_timers_fire_in_silence_but_not_at_the_end(self):
        server = Server(self)
        self.launch(f"""
            source rows: string = {server.source()} |> processingTime()
            operator remind(rows: Keyed<string, string>) -> Stream<string> {{
              state rung = 0
              on rows(row) {{ setClockTimer(rowTime() + (if row == "soon" then 50ms else 1d)) }}
              on clock(at) {{
                rung += 1
                emit "${{key()}} ${{rung}}"
                if rung < 3 {{ setClockTimer(at + 50ms) }}
              }}
            }}
            sink out = remind(rows |> keyBy(it)) |> print(lines())""")
        server.send("tomorrow\nsoon\n")
        self.expect("soon 1", "soon 2", "soon 3")
        server.close()
        self.expect_end()

    def test_without_event_time_a_ttl_runs_out_by_the_clock(self):
        server = Server(self)
        self.launch(f"""
            source rows: string = {server.source()}
            sink out = rows |> keyBy(it) |> latest(ttl: 100ms) |> changes()
              |> map("${{.op}} ${{.row}}") |> print(lines())""")
        server.send("a\n")
        self.expect("insert a", "delete a")

    def test_a_row_far_past_the_clock_closes_no_window(self):
        server = Server(self)
        self.launch(f"source rows: string = {server.source()}\nsink out = rows |> {timed('maxAhead: 1h')} |> {COUNTS}")
        server.send("1\n90000000000\n2\n10\n")
        self.expect("0: 2")

    def test_a_sequence_with_a_rate_gives_every_number_once(self):
        self.launch("source numbers: int = fromSequence(rate: 200)\nsink out = numbers |> print()\n")
        self.expect_json(*range(50))
        self.launch("source numbers: int = fromSequence(count: 3, rate: 20)\nsink out = numbers |> print()\n")
        self.expect_end("0", "1", "2")


class Changes(Live):
    def count_words(self, then):
        self.server = Server(self)
        self.launch(f"""
            source words: string = {self.server.source()}
            sink out = words |> keyBy({{ word: it }}) |> aggregate({{ n: count() }}) |> {then}""")

    def test_as_json(self):
        self.count_words("print()")
        one, two = ({"word": "tea", "n": n} for n in (1, 2))
        self.server.send("tea\n")
        self.expect_json({"op": "insert", "row": one})
        self.server.send("tea\n")
        self.expect_json({"op": "delete", "row": one}, {"op": "insert", "row": two})
        self.server.close()
        self.expect_end()

    def test_as_csv(self):
        self.count_words("print(csv())")
        self.server.send("tea\n")
        self.expect("op,word,n", "insert,tea,1")
        self.server.send("tea\n")
        self.expect("delete,tea,1", "insert,tea,2")

    def test_as_lines(self):
        self.count_words('map("${.word} ${.n}") |> print(lines())')
        self.server.send("tea\n")
        self.expect("insert tea 1")
        self.server.send("tea\n")
        self.expect("delete tea 1", "insert tea 2")

    def test_a_window_that_allows_lateness_is_given_and_then_corrected(self):
        server = Server(self)
        counts = COUNTS.replace("10s)", "10s), allowedLateness: 1m")
        self.launch(f"source rows: string = {server.source()}\nsink out = rows |> {timed()} |> {counts}")
        server.send("1\n10\n")
        self.expect("insert 0: 1")
        server.send("2\n")
        self.expect("delete 0: 1", "insert 0: 2")


class Connections(Live):
    def echo(self, server):
        self.launch(f"source rows: string = {server.source()}\nsink out = rows |> print(lines())\n")

    def test_a_refused_connection_is_worth_a_retry(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            port = deaf.getsockname()[1]
            self.launch(f'source rows: string = fromSocket("127.0.0.1", {port}, lines())\nsink out = rows |> print()\n')
            self.expect_end(status=3, says=f"cannot connect to 127.0.0.1:{port}: Connection refused")

    def test_a_closed_connection_ends_the_last_line_and_the_job(self):
        server = Server(self)
        self.echo(server)
        server.send("one\ntwo")
        server.close()
        self.expect_end("one", "two")

    def test_a_reset_connection_is_a_failure(self):
        server = Server(self)
        self.echo(server)
        server.send("one\ntw")
        self.expect("one")
        server.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        server.close()
        self.expect_end(status=3, says=f"cannot read 127.0.0.1:{server.port}: Connection reset")

    def test_an_unreadable_record_is_named_by_its_line(self):
        server = Server(self)
        self.launch(f"{RECORDS}source rows: Row = {server.source('csv()')}\nsink out = rows |> print(csv())\n")
        server.send("second,note\n1,a\n")
        self.expect("second,note", "1,a")
        server.send("two,b\n")
        self.expect_end(status=1, says=f"127.0.0.1:{server.port}:3: ")

    def test_ctrl_c_stops_a_job_whose_output_nobody_reads(self):
        server = Server(self)
        self.echo(server)
        server.send_until_stalled(lambda n: f"{n:0200}\n")
        self.job.send_signal(signal.SIGINT)
        self.assertEqual(self.job.wait(TIMEOUT_SECONDS), 130)
