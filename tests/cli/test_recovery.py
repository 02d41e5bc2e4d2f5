"""What docs/recovery.md says of each situation."""

import json
import os
import select
import shutil
import signal
import subprocess
from pathlib import Path

from live import COUNTS, timed
from resumable import ALL_TOTALS, COUNT, NUMBERS, TOTALS, Resumable
from workspace import TIMEOUT_SECONDS

SPREAD = """source many: int = fromSequence(count: 600_000, rate: rate * 200)
sink spread = many |> map({ n: it }) |> keyBy(.n % 3000) |> aggregate({ kinds: countDistinct(.n), total: sum(.n) })
  |> toFile("spread.csv", csv(header: false), orderBy: .key)
"""
SLOW_RENAME = """#include <string.h>
#include <unistd.h>
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to) {
    if (strstr(to, "part-")) sleep(2);
    return __real_rename(from, to);
}
"""


class Starting(Resumable):
    def test_it_resumes_at_any_parallelism_and_in_either_store(self):
        self.build(NUMBERS + TOTALS)
        for flags in (["--state=rocksdb"], ["-p", "1"], ["-p", "7", "--state=rocksdb"]):
            self.begin(*flags)
            self.stop(signal.SIGKILL)
        self.assert_finishes("-p", "2", says=f"resuming from ck/checkpoint-{self.checkpoints()[-1]}\n")
        self.assertEqual(len(self.checkpoints()), 3)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [], "RocksDB's folders are left")

        (self.folder / "totals.csv").unlink()
        self.run_job(says="the job has already finished")
        self.assert_each_row_once()
        self.assertFalse((self.folder / "totals.csv").exists())

    def test_an_aggregate_that_went_to_disk_in_parts_is_restored_whole(self):
        self.build(NUMBERS + TOTALS + SPREAD)
        for parallelism in ("2", "1"):
            self.begin("--state=rocksdb", "--state-memory=1", "-p", parallelism, "--keep-checkpoints=1000")
            self.wait_for(lambda: self.dflow("state", "ck", "spread").count("\n") > 3000)
            self.stop(signal.SIGKILL)
        self.assert_finishes("-p", "3")
        wanted = [f"{key},200,{sum(range(key, 600_000, 3000))}" for key in range(3000)]
        self.assertEqual((self.folder / "spread.csv").read_text().splitlines(), wanted)

    def test_an_unaligned_checkpoint_needs_the_same_plan_and_parallelism(self):
        self.begin("--unaligned", text=NUMBERS + TOTALS)
        self.stop(signal.SIGKILL)
        self.run_job("-p", "2", status=2, says="is unaligned, so it needs the same plan and parallelism")
        self.begin("--unaligned")
        self.stop()
        self.assert_finishes("-p", "2")

    def test_a_damaged_checkpoint_is_named_and_never_passed_over(self):
        self.begin(text=NUMBERS + TOTALS)
        self.stop()
        *_, older, newest = self.checkpoints()
        before = self.committed()
        for name in ("manifest", "state"):
            path = self.folder / f"ck/checkpoint-{newest}/{name}"
            good = path.read_bytes()
            for damaged in (b"", good[:-1], good[:40] + bytes([good[40] ^ 1]) + good[41:]):
                path.write_bytes(damaged)
                self.run_job(status=1, says=f"ck/checkpoint-{newest}/{name} is damaged")
                self.assertEqual(self.committed(), before)
            path.write_bytes(good)
        path.unlink()
        self.run_job(status=1, says=f"ck/checkpoint-{newest}/state is missing\n  hint: `--from`")
        path.mkdir()
        self.run_job(status=1, says=f"ck/checkpoint-{newest}/state is missing")
        path.with_name("manifest").unlink()
        path.with_name("manifest").mkdir()
        self.run_job(status=1, says=f"ck/checkpoint-{newest}/manifest is missing")
        for number in ("0", "999"):
            self.run_job("--from", number, status=2, says=f"there is no checkpoint at {number}")
        self.run_job("--from", f"ck/checkpoint-{older}", says="rows that were committed after it will be written again")
        self.assertEqual(set(self.committed()), set(range(COUNT)))
        self.assertEqual((self.folder / "totals.csv").read_text(), ALL_TOTALS)

    def test_output_that_is_newer_than_the_checkpoint_is_not_repeated_unasked(self):
        self.begin(text=NUMBERS + TOTALS)
        self.stop()
        (self.folder / "ck").rename(self.folder / "saved")
        shutil.copytree(self.folder / "saved", self.folder / "ck")
        self.begin()
        self.stop()
        self.run_job("--checkpoints", "saved", status=2, says="out holds part files that are newer than the checkpoint")
        self.assert_finishes()

    def test_folders_that_a_kill_left_empty_are_removed(self):
        self.begin(text=NUMBERS + TOTALS)
        self.stop()
        for name in ("checkpoint-1", "checkpoint-9999", "mine"):
            (self.folder / "ck" / name).mkdir(exist_ok=True)
        self.assert_finishes()
        self.assertEqual(len(list(self.folder.glob("ck/checkpoint-*"))), 3)
        self.assertTrue((self.folder / "ck/mine").exists())

    def test_the_text_of_a_file_stays_in_few_pieces(self):
        text = NUMBERS + TOTALS + 'sink all = numbers |> toFile("all.jsonl", json())\n'
        self.launch(text, "rate=100", "--checkpoint-every=5ms", "--keep-checkpoints=1")
        self.wait_for(lambda: len(list(self.folder.glob("out/part-*"))) > 100)
        self.stop(signal.SIGKILL)
        self.assertLess(len(list(self.folder.glob("ck/shared/*"))), 50)
        self.assert_finishes()
        self.assertEqual((self.folder / "all.jsonl").read_text().split(), list(map(str, range(COUNT))))

    def test_the_same_command_with_from_goes_on_from_where_it_was(self):
        self.begin(text=NUMBERS + TOTALS)
        self.stop()
        (self.folder / "ck").rename(self.folder / "saved")
        self.begin("--from", "saved")
        self.stop(signal.SIGKILL)
        self.assert_finishes("--from", "saved", says="has already gone on from saved")

    def crash_before_a_commit(self):
        """Gives the numbers of an older checkpoint, and of the one whose rows are not committed."""
        self.begin(text=NUMBERS + TOTALS + "sink shown = numbers |> print()\n")
        self.stop()
        return self.go_on_without_a_commit()

    def go_on_without_a_commit(self, *flags):
        self.launch(None, "rate=300", "--checkpoint-every=1h", "--keep-checkpoints=1000", *flags)
        for _ in range(100):
            self.next_line()
        self.stop()
        (part,) = json.loads(self.dflow("state", "ck", "copy:sink"))["pending"]
        (self.folder / "out" / part["name"]).rename(self.folder / "out" / part["ticket"])
        return map(str, self.checkpoints()[-2:])

    def test_from_changes_nothing_until_it_has_stored_a_checkpoint(self):
        older, _ = self.crash_before_a_commit()
        self.launch(None, "rate=30", "--checkpoint-every=1h", "--from", older)
        self.next_line()
        self.stop(signal.SIGKILL)
        self.assert_finishes()

    def assert_can_come_back(self, older, newer):
        for flags in (["--from", older], []):
            self.launch(None, "rate=1", "--checkpoint-every=1h", "--keep-checkpoints=1000", *flags)
            self.next_line()
            self.stop()
        self.run_job("--from", newer)
        self.assertEqual(set(self.committed()), set(range(COUNT)))

    def test_from_leaves_the_way_back_open(self):
        self.assert_can_come_back(*self.crash_before_a_commit())

    def test_from_leaves_open_a_branch_between_two_that_began_alike(self):
        self.begin(text=NUMBERS + TOTALS + "sink shown = numbers |> print()\n")
        self.stop()
        (self.folder / "ck").rename(self.folder / "saved")
        self.begin("--from", "saved")
        self.stop()
        _, between = self.go_on_without_a_commit("--from", str(self.checkpoints()[-1]))
        self.assert_can_come_back("saved", between)

    def test_a_second_job_is_refused(self):
        self.begin(text=NUMBERS + TOTALS)
        self.run_job(status=2, says="ck")
        self.run_job("--checkpoints", "other", status=2, says="out")
        self.stop()
        self.run_job("--checkpoints", "other", status=2, says="out already holds part files")
        self.run_job("--checkpoints", "out", status=2, says="the checkpoints need a place apart")
        self.assert_finishes()


class Inputs(Resumable):
    JOB = """param rate: int = 1_000_000_000
param label: string = "a"
job { checkpoints: "ck", checkpointEvery: 20ms }
source numbers: int = fromSequence(count: 3000, rate: rate)
source words: string = fromFile("words", lines())
sink copy = numbers |> toDirectory("out", json())
sink said = words |> map("${label} ${it}") |> toDirectory("said", lines())
"""

    def test_a_changed_file_is_refused_and_a_changed_param_reported(self):
        self.put("words/a.txt", "one\ntwo\n")
        self.begin(text=self.JOB)
        self.stop()
        for text, problem in [("one\nTWO\n", "has changed"), ("one\n", "has changed"), ("one\ntwo\n3\n", "has grown")]:
            self.put("words/a.txt", text)
            self.run_job(status=1, says=f"words/a.txt, an input of `words`, {problem}")
        self.put("words/a.txt", "one\ntwo\n")
        self.put("words/b.txt", "three\n")
        self.run_job("label=b", says="the param `label` has changed")
        said = "".join(path.read_text() for path in sorted(self.folder.glob("said/part-*")))
        self.assertEqual(said, "a one\na two\nb three\n")

    def test_a_followed_file_that_was_rotated_meanwhile_is_read_on(self):
        self.put("log/a.txt", "1\n2\n")
        source = 'source numbers: int = fromFile("log/a.txt", json(), follow: true)\n'
        flags = ["--checkpoints", "ck", "--checkpoint-every", "20ms"]
        self.launch(source + 'sink copy = numbers |> toDirectory("out", json())\n', *flags)
        self.wait_for(lambda: self.committed() == [1, 2])
        self.stop(signal.SIGKILL)
        self.append("log/a.txt", "3\n")
        (self.folder / "log/a.txt").rename(self.folder / "log/a.old")
        self.put("log/a.txt", "4\n")
        self.launch(None, *flags)
        self.wait_for(lambda: len(self.committed()) >= 4)
        self.stop()
        self.assertEqual(self.committed(), [1, 2, 3, 4])


class Stopping(Resumable):
    def test_a_signal_commits_what_was_read_and_fires_nothing(self):
        self.build(NUMBERS + TOTALS + f"sink counts = numbers |> {timed()} |> {COUNTS.replace('10s', '1d')}")
        for how, status in [(signal.SIGTERM, 143), (signal.SIGINT, 130)]:
            self.begin()
            self.job.send_signal(how)
            self.expect_end(status=status, says="the same command resumes from checkpoint")
            self.assertFalse((self.folder / "totals.csv").exists())
            self.assertIn(f'"rows":{len(self.committed())},', self.dflow("state", "ck", "numbers:source"))
        self.assertEqual(self.run_job(), f"0: {COUNT}\n")
        self.assert_each_row_once()

    def test_without_checkpoints_it_still_commits(self):
        self.launch(NUMBERS.replace('checkpoints: "ck", ', ""), "rate=30")
        self.wait_for(self.committed)
        self.stop()
        self.assertEqual(self.committed(), list(range(len(self.committed()))))
        self.run_job("--guarantee", "exactly-once", status=2, says="needs somewhere to keep checkpoints")
        self.run_job("--checkpoints", "--quiet", status=2, says="`--checkpoints` needs a value")

    def test_a_checkpoint_that_is_held_up_is_abandoned(self):
        text = 'source n: int = fromSequence()\nsink slow = n |> print()\njob { checkpoints: "ck" }\n'
        self.launch(text, "--checkpoint-every", "300ms", "--checkpoint-timeout", "100ms")
        self.expect_message("was abandoned after 100ms: the sink `slow` was behind with its input from")
        self.run_job("--guarantee=exactly-once", status=2, says="`print` in `slow` may write rows again")

    def test_a_stop_waits_for_a_commit_that_is_slow(self):
        self.put("slow.c", SLOW_RENAME)
        subprocess.check_call(["cc", "-c", "slow.c"], cwd=self.folder)
        self.put("job.dflow", NUMBERS + "sink shown = numbers |> print()\n")
        self.dflow("build", "job.dflow", DFLOW_CFLAGS=f"{self.folder}/slow.o -Wl,--wrap=rename")
        self.launch(None, "rate=30", "--checkpoint-every=1h")
        self.expect("0", "1")
        self.stop()
        self.assertEqual(self.committed(), list(range(2 + len(self.output.rest()))))

    def test_a_stop_that_stuck_output_holds_up_is_explained(self):
        self.launch("source n: int = fromSequence()\nsink slow = n |> print()\n", "--checkpoints", "ck")
        self.next_line()
        with Path(f"/proc/{self.job.pid}/fd/1").open("wb") as output:
            self.wait_for(lambda: not select.select([], [output], [], 0)[1])
        self.pause()
        self.job.send_signal(signal.SIGINT)
        self.expect_message("waiting for a last checkpoint; a second Ctrl-C stops without it")
        self.job.send_signal(signal.SIGINT)
        self.expect_message("stopped by Ctrl-C without waiting for output")
        self.assertEqual(self.job.wait(TIMEOUT_SECONDS), 130)


class Restarts(Resumable):
    def child(self):
        return int(Path(f"/proc/{self.job.pid}/task/{self.job.pid}/children").read_text())

    def test_a_crash_or_a_silence_is_restarted(self):
        self.begin("--restarts", "2", "--heartbeat-timeout", "3s", text=NUMBERS + TOTALS)
        for how, message in [
            (signal.SIGKILL, "crashed; restart 1"),
            (signal.SIGSTOP, "missed its heartbeat; restart 2"),
        ]:
            os.kill(self.child(), how)
            self.expect_message(message)
            self.expect_message("resuming from")
        os.kill(self.child(), signal.SIGKILL)
        self.expect_end(status=3, says="has no restart left")
        self.begin("--restarts", "2")
        self.job.terminate()
        self.expect_end(status=143, says="the same command resumes")
        self.assert_finishes("--restarts", "1")

    def test_only_a_failure_outside_is_tried_again(self):
        self.launch('source n: int = fromFile("n.json", json())\nsink out = n |> print()\n', "--restarts", "9")
        self.expect_message("the job failed; restart 1 of 9")
        self.put("new", "one\n").rename(self.folder / "n.json")
        self.expect_end(status=1, says="n.json:1")


class Partitions(Resumable):
    def test_values_stay_within_their_folder_names(self):
        self.build("""param more: string = "z"
source names: string? = fromList(["../up", "a/b=c", "", null, "é %", more])
sink parts = names |> map({ name: it, n: 1 }) |> toDirectory("out", csv(), partitionBy: { .name, odd: true })
""")
        self.run_job("more=" + "x" * 300, status=1, says="job.dflow:3: the folder for `name`")
        self.run_job()
        parts = [path.relative_to(self.folder / "out").parts for path in self.folder.rglob("part-*")]
        self.assertEqual({(len(path), path[1]) for path in parts}, {(3, "odd=true")})
        names = ["..%2Fup", "a%2Fb%3Dc", "", "__HIVE_DEFAULT_PARTITION__", "é %25", "z"]
        self.assertCountEqual([path[0] for path in parts], [f"name={name}" for name in names])

    def test_there_may_be_more_of_them_than_descriptors(self):
        self.build("""param text: string
source numbers: int = fromSequence(count: 900)
sink parts = numbers |> map({ n: it, folder: it % 300, text: text })
  |> toDirectory("out", csv(header: false), partitionBy: { .folder })
""")
        self.finish(self.start("prlimit", "--nofile=128", "./job", "text=" + "x" * 100_000))
        rows = [line.split(",")[0] for path in self.folder.glob("out/*/part-*") for line in path.read_text().split()]
        self.assertCountEqual(map(int, rows), range(900))


class LargeState(Resumable):
    def test_it_is_written_whole(self):
        """Past 2 MiB, a file is written another way."""
        rows = 'map({ n: it, text: join(range(0, 30_000) |> map(i => "${i + it}"), "") })'
        kept = f"numbers |> filter(it < 40) |> {rows} |> keyBy(.n) |> latest() |> map({{ .n, hash: sha256(.text) }})"
        self.build(NUMBERS + TOTALS + f"sink last = {kept} |> print(orderBy: .n)\n")
        expected = self.run_job("--checkpoints=other")
        shutil.rmtree(self.folder / "out")
        self.begin()
        self.wait_for(lambda: len(self.committed()) > 40)
        self.stop()
        self.assertGreater((self.folder / f"ck/checkpoint-{self.checkpoints()[-1]}/state").stat().st_size, 5 << 20)
        self.assertEqual(self.run_job(), expected)
