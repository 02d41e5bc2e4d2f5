"""Jobs on a JobManager and two TaskManagers."""

import os
import random
import re
import shutil
import signal
from pathlib import Path

from on_flink import CLUSTER, ON_CLUSTER, VARIABLES, OnFlink, ask, task_managers
from workspace import DFLOW

HERE = Path(__file__).resolve().parent


class Submitting(OnFlink):
    def test_flink_run_accepts_the_jar(self):
        self.put(
            "job.dflow",
            """param count: int
            param label: string = env("LABEL")
            source numbers: int = fromSequence(count: count)
            sink out = numbers |> keyBy(it % 2) |> aggregate({ total: sum(it) }) |> map({ label: label, .total })
              |> toFile("out.csv", csv(), orderBy: .total)""",
        )
        self.dflow("build", "job.dflow", "--emit", "flink")
        # What Flink's bin/flink starts.
        flink = (
            "java",
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "-cp",
            f"{VARIABLES['FLINK_LIB']}/*",
        )
        run = self.start(
            *flink,
            *("org.apache.flink.client.cli.CliFrontend", "run", "-m", CLUSTER, "-p", "3", "job.jar", "count=10"),
            FLINK_CONF_DIR=VARIABLES["FLINK_CONF_DIR"],
            LABEL="secret",
        )
        job = re.search(r"JobID (\w+)", self.finish(run))[1]
        self.assertEqual((self.folder / "out.csv").read_text(), "label,total\nsecret,20\nsecret,25\n")
        self.assertEqual(max(vertex["parallelism"] for vertex in ask(f"jobs/{job}")["vertices"]), 3)

    def test_print_reaches_the_client_with_files_in_order_of_name(self):
        texts = ["".join(f"{n}\n" for n in range(first, first + 500_000)) for first in range(0, 2_000_000, 500_000)]
        for number, text in enumerate(texts):
            self.put(f"in/{number}.txt", text)
        job = 'source numbers: string = fromFile("in", lines())\nsink out = numbers |> print(lines())'
        self.assertTrue(self.run_job(job, *ON_CLUSTER, "-p3") == "".join(texts))

    def test_failures_name_their_line_and_spare_the_task_managers(self):
        before = task_managers()
        text = """param size: int
            source texts: string = fromList([join(range(0, size) |> map("a"), "")])
            sink out = texts |> map(replace(it, "a", it)) |> map(div(1, len(replace(it, "a", it)))) |> print()"""
        self.run_job(text, *ON_CLUSTER, "size=0", status=1, says="error: job.dflow:3: division by zero")
        self.run_job(text, *ON_CLUSTER, "size=4000", status=3, says="error: job.dflow:2: out of memory")
        self.assertEqual(task_managers(), before)
        self.assertEqual(ask("overview")["taskmanagers"], 2)


class Recovering(OnFlink):
    def write_input(self):
        draw = random.Random(1)
        self.put("teams.csv", "user,team\n" + "".join(f"{user},team {user % 40}\n" for user in range(500)))
        for file in range(5):
            delays = (draw.randrange(60_000 if draw.random() < 0.02 else 2000) for _ in range(200_000))
            rows = (f"{n},{file},{draw.randrange(500)},{n * 10 - delay}\n" for n, delay in enumerate(delays))
            self.put(f"events/{file}.csv", "id,file,user,ts\n" + "".join(rows))

    def wait_for_a_commit(self):
        parts = self.folder / "flink/sums"
        count = len(list(parts.glob("part-*")))
        self.wait_until("a commit", lambda: len(list(parts.glob("part-*"))) > count)

    def rows_of(self, out):
        late = sorted((self.folder / f"{out}.jsonl").read_text().splitlines())
        return [self.committed(f"{out}/sums"), self.committed(f"{out}/counts"), late]

    def test_each_row_is_committed_once_across_a_kill_and_a_change_of_parallelism(self):
        self.write_input()
        shutil.copy(HERE / "trial.dflow", self.folder / "job.dflow")
        shutil.copy(HERE / "dawdle.c", self.folder)
        native = self.start(DFLOW, "run", "job.dflow", "out=native", "--quiet")
        late_count = re.search(rb"\d+ late rows", native.communicate()[1])[0].decode()
        self.put("dawdle", "")
        flags = (*ON_CLUSTER, "out=flink", "--checkpoints", "checkpoints", "--checkpoint-every", "200ms")

        self.launch(None, *flags, "-p3")
        job = self.await_job_id()
        self.wait_for_a_commit()
        hosts = {
            task["taskmanager-id"] for vertex in ask(f"jobs/{job}")["vertices"] for task in self.tasks(job, vertex)
        }
        self.assertEqual(len(hosts), 2)
        os.kill(task_managers()[0], signal.SIGKILL)
        self.wait_until("a restore", lambda: ask(f"jobs/{job}/checkpoints")["counts"]["restored"])
        self.wait_for_a_commit()
        self.wait_for_a_commit()
        self.job.terminate()
        self.expect_end(status=143, says="the same command resumes from")
        self.assertLess(len(self.committed("flink/sums")), len(self.committed("native/sums")))
        self.assertFalse((self.folder / "flink.jsonl").exists())

        (self.folder / "dawdle").unlink()
        self.launch(None, *flags, "-p2")
        self.expect_message("/checkpoints/savepoint-")
        self.expect_end(says=late_count)
        for ours, natives in zip(self.rows_of("flink"), self.rows_of("native")):
            self.assertTrue(natives and ours == natives, f"{len(ours)} rows for {len(natives)}")

        self.launch(None, *flags)
        self.expect_end(says="the job has already finished")

    def tasks(self, job, vertex):
        return ask(f"jobs/{job}/vertices/{vertex['id']}")["subtasks"]
