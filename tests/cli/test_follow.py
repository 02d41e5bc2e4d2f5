"""`fromFile(follow: true)`, as files come, grow and go."""

import gzip
import os
import time
from pathlib import Path

from live import COUNTS, Live, timed
from workspace import TIMEOUT_SECONDS


class Follow(Live):
    def follow(self, path, then="print(lines())", **environment):
        self.launch(
            f'source rows: string = fromFile("{path}", lines(), follow: true)\nsink out = rows |> {then}', **environment
        )

    def holds_open(self, name):
        links = Path(f"/proc/{self.job.pid}/fd").iterdir()
        return any(name in os.path.realpath(link) for link in links)

    def test_a_missing_file_is_a_failure_but_a_glob_may_match_later(self):
        self.follow("app.log")
        self.expect_end(status=3, says="cannot read app.log")
        self.follow("logs/*.log")
        self.pause()
        self.put("logs/other.txt", "no\n")
        self.put("logs/a.log", "one\n")
        self.expect("one")
        self.interrupt()

    def test_new_files_of_a_directory_are_read_unless_hidden(self):
        self.put("in/a", "one\n")
        self.follow("in")
        self.expect("one")
        self.put("in/.b", "two\n")
        self.put("in/deeper/c.gz", gzip.compress(b"three\n"))
        self.expect("three")
        (self.folder / "in/.b").rename(self.folder / "in/b")
        self.expect("two")
        self.interrupt()

    def test_each_new_csv_file_has_its_own_header(self):
        self.put("in/a.csv", "x,y\n1,2\n")
        self.launch('source rows: { x: int } = fromFile("in", csv(), follow: true)\nsink out = rows |> print()\n')
        self.expect_json({"x": 1})
        self.put("in/b.csv", "y,x\n3,4\n")
        self.expect_json({"x": 4})
        self.append("in/b.csv", "5,six\n")
        self.expect_end(status=1, says="in/b.csv:3: ")

    def test_a_renamed_file_is_not_read_again(self):
        self.put("in/a", "one\ntw")
        self.follow("in")
        self.expect("one")
        (self.folder / "in/a").rename(self.folder / "in/b")
        self.pause()
        self.append("in/b", "o\n")
        self.expect("two")
        self.interrupt()

    def test_a_rotated_file_is_read_to_its_end_beside_the_new_one(self):
        log = self.put("app.log", "one\n")
        self.follow("app.log")
        self.expect("one")
        self.append("app.log", "two\nunfinished")
        log.rename(self.folder / "app.log.1")
        self.put("app.log", "three\n")
        self.expect_in_any_order("two", "three", "unfinished")
        self.append("app.log", "four\n")
        self.expect("four")
        self.interrupt()

    def test_a_truncated_file_starts_again(self):
        self.put("app.log", "one\ntwo\n")
        self.follow("app.log")
        self.expect("one", "two")
        for text in ("3\n", "longer than all that was there\n"):
            self.put("app.log", text)
            self.expect(text.strip())
        self.interrupt()

    def test_a_quiet_file_holds_the_watermark_back_until_it_is_deleted(self):
        self.put("in/busy", "1\n25\n")
        quiet = self.put("in/quiet", "2\n")
        self.follow("in", f"{timed()} |> {COUNTS}")
        self.pause()
        self.append("in/quiet", "3\n11\n")
        self.expect("0: 3")
        quiet.unlink()
        self.expect("10: 1")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.holds_open("quiet"):
            self.assertLess(time.monotonic(), deadline)
            self.pause()
        self.interrupt()

    def test_an_idle_file_does_not_and_is_late_when_it_comes_back(self):
        self.put("in/busy", "1\n15\n")
        self.put("in/empty", "")
        self.follow("in", f"{timed('idle: 200ms')} |> {COUNTS}")
        self.expect("0: 1")
        self.append("in/empty", "2\n16\n20\n")
        self.expect("10: 2")
        self.expect_message("1 late row was left out")

    def test_a_new_file_is_late_for_windows_that_have_closed(self):
        self.put("in/a", "1\n15\n")
        self.follow("in", f"{timed()} |> {COUNTS}")
        self.expect("0: 1")
        self.put("in/b", "2\n16\n30\n")
        self.expect_message("1 late row was left out")
        self.append("in/a", "20\n")
        self.expect("10: 2")

    def test_a_file_far_ahead_pauses_and_goes_on(self):
        self.put("in/ahead", "".join(f"{second}\n" for second in range(100, 20_000)))
        self.put("in/behind", "1\n")
        self.follow("in", f"{timed()} |> filter(it >= 19_980) |> {COUNTS}", DFLOW_CHUNK_BYTES="64")
        self.pause()
        self.append("in/behind", "30000\n")
        self.expect("19980: 10")

    def test_it_does_not_pause_if_nothing_waits_for_the_watermark(self):
        self.put("in/ahead", "".join(f"{second}\n" for second in range(100, 20_000)))
        self.put("in/behind", "1\n")
        self.follow("in", f"{timed()} |> filter(it == 19_999) |> print()", DFLOW_CHUNK_BYTES="64")
        self.expect("19999")

    def test_hundreds_of_files_are_all_followed(self):
        names = [f"in/{number}" for number in range(300)]
        for name in names:
            self.put(name, "")
        self.follow("in")
        for name in names:
            self.append(name, f"{name}\n")
        self.expect_in_any_order(*names)
