"""What needs no engine: refusals, the text of SQL, `plan`, and mistakes in the rules. tests/engines has the rest."""

import json
import re
import socket

from workspace import DFLOW, NUMBERS, Workspace

CHANGES = NUMBERS + "let table = numbers |> keyBy(it) |> latest()\nsink out = table\n  |> changes()\n  |> print()\n"
STEPS = NUMBERS + (
    'param word: string = env("WORD")\n'
    "let odd = numbers |> filter(it % 2 == 1)\n"
    "let byValue = odd |> keyBy(it)\n"
    "sink out = byValue |> aggregate({ n: count(), said: word }) |> print()\n"
)


class Engines(Workspace):
    def setUp(self):
        super().setUp()
        self.environment.update(XDG_CONFIG_HOME=str(self.folder), DFLOW_ENGINES="")
        self.put("steps.dflow", STEPS)

    def name_a_cluster(self, rules=""):
        """At a port that this test holds, and that takes no connection."""
        held = self.enterContext(socket.socket())
        held.bind(("127.0.0.1", 0))
        self.put("dflow/engines.conf", f"cluster flink 127.0.0.1:{held.getsockname()[1]}\n{rules}\n")

    def test_a_refusal_names_its_line_and_the_engines_that_can(self):
        self.put("job.dflow", CHANGES)
        for command in (["run", "--engine", "duckdb"], ["build", "--emit", "spark"]):
            self.dflow(*command, "job.dflow", status=1, says="job.dflow:4:6: error[unsupported]:")
            self.dflow(*command, "job.dflow", status=1, says="`--engine native` or `--engine flink` can run")

    def test_flink_refuses_change_capture_with_one_hint(self):
        self.put("job.dflow", 'source rows: { id: int } = fromMysql("unused", "t")\nsink out = rows |> discard()\n')
        hint = "^\n    = hint: `--engine native` can run this pipeline\n"
        process = self.start(DFLOW, "build", "--emit", "flink", "job.dflow")
        self.assertTrue(process.communicate()[1].decode().endswith(hint))
        self.assertEqual(process.returncode, 1)

    def test_databases_are_refused(self):
        for sink in ("toPostgres", "toClickHouse"):
            self.put("job.dflow", NUMBERS + f'sink out = numbers |> map({{ n: it }}) |> {sink}("unused", "t")\n')
            for engine in ("duckdb", "spark"):
                self.dflow("run", "--engine", engine, "job.dflow", status=1, says=f"cannot run `{sink}`")

    def test_each_let_is_a_view(self):
        for engine in ("duckdb", "spark"):
            script = self.dflow("build", "steps.dflow", "--emit", engine, "word=hello")
            self.assertEqual(re.findall(r"VIEW (\w+) AS", script), ["numbers", "odd", "byvalue"])
            self.assertIn("'hello' AS said", script)

    def test_the_environment_is_never_written_into_sql(self):
        self.dflow("build", "steps.dflow", "--emit", "duckdb", status=2, says="`word` is required", WORD="secret")

    def test_names_that_an_engine_would_misread_are_refused(self):
        for engine, fields, says in [
            ("duckdb", "ID: int, id: int", "cannot tell `id` from `ID`"),
            ("spark", "`${env:HOME}`: int", "cannot name a column `${env:HOME}`"),
            ("spark", "`a;b`: int", "cannot name a column `a;b`"),
        ]:
            row = fields.replace("int", "1")
            for job in (
                f'source rows: {{ {fields} }} = fromFile("in.csv", csv())\nsink out = rows |> discard()',
                f"{NUMBERS}sink out = numbers |> map({{ {row} }}) |> print(csv())",
            ):
                self.put("job.dflow", job)
                self.dflow("build", "job.dflow", "--emit", engine, status=1, says=says)

    def test_functions_that_double_are_refused_rather_than_written_out(self):
        functions = "".join(f"fn f{n + 1}(x: int) -> int = f{n}(x) + f{n}(x + 1)\n" for n in range(40))
        self.put(
            "job.dflow", f"{NUMBERS}fn f0(x: int) -> int = x\n{functions}sink out = numbers |> map(f40) |> print()"
        )
        self.dflow("build", "job.dflow", "--emit", "duckdb", status=1, says="the SQL would be too long")

    def test_long_chains_and_ladders_are_refused_too(self):
        chain = "return " + " + ".join(["x"] * 6000)
        ladder = " else ".join(f"if x == {n} {{ y = {n} }}" for n in range(4000)) + " return y"
        for body in chain, "var y = 0 " + ladder:
            self.put("job.dflow", f"{NUMBERS}fn f(x: int) -> int {{ {body} }}\nsink out = numbers |> map(f) |> print()")
            self.dflow("build", "job.dflow", "--emit", "duckdb", status=1, says="the SQL would be too long")

    def test_what_an_engine_would_compute_otherwise_is_refused(self):
        for field, value, says in [
            ("json", ".x in [.x]", "cannot compare `json` values"),
            ("timestamp", r'formatTime(.x, "%Y\0%m")', "cannot take a time pattern with a zero byte"),
        ]:
            source = f'source rows: {{ x: {field} }} = fromFile("in.json", json())\n'
            self.put("job.dflow", f"{source}sink out = rows |> map({value}) |> print()")
            self.dflow("run", "job.dflow", "--engine", "duckdb", status=1, says=says)

    def test_a_missing_engine_says_how_to_install_it(self):
        run = ["run", "steps.dflow", "word=x", "--engine"]
        self.dflow(*run, "duckdb", status=3, says="https://duckdb.org/install", DUCKDB="", PATH="/nowhere")
        self.dflow(*run, "spark", status=3, says="has no bin/spark-sql", SPARK_HOME="tmp")
        self.dflow(*run, "auto", says="not duckdb: DUCKDB names nothing, which is not a program", DUCKDB="nothing")
        self.dflow(*run, "duckdb", "--cluster", "there", status=2, says="`--cluster` goes with")

    def test_flinks_checkpoints_are_never_passed_over(self):
        self.name_a_cluster("use flink")
        run = ["run", "steps.dflow", "word=x", "--checkpoints"]
        for place, mark in ("running", "0a1b/chk-3/_metadata"), ("stopped", "stopped"), ("ended", "finished"):
            self.put(f"{place}/{mark}", "")
            self.dflow(*run, place, status=2, says="holds the checkpoints of a job on Flink")
        self.dflow(*run, "running", "--engine", "auto", status=2, says="on Flink", FLINK_LIB="nowhere")
        self.dflow(*run, "native")
        self.dflow(*run, "native", "--engine", "auto", says="not flink: the checkpoints are those of the native")

    def test_auto_keeps_standard_input_from_a_cluster(self):
        self.name_a_cluster()
        self.put("job.dflow", 'source s: string = fromFile("-", lines(), follow: true)\nsink out = s |> print()\n')
        self.dflow("run", "job.dflow", "--engine", "auto", says="not flink: a cluster cannot read the pipe")

    def test_plan_says_what_runs_it(self):
        self.assertIn("duckdb: yes; it sees all the input, so no row is late\n", self.dflow("plan", "steps.dflow"))
        self.put("job.dflow", CHANGES)
        engines = json.loads(self.dflow("plan", "job.dflow", "--format", "json"))["engines"]
        self.assertEqual([engine["name"] for engine in engines if engine["runs"]], ["native", "flink"])
        self.assertIn("job.dflow:4: DuckDB cannot", engines[1]["remark"])

    def test_mistakes_in_the_rules(self):
        for line, says in {
            "use sqlite": "but found `sqlite`",
            "use duckdb if size < 10": "a size such as `100MB`",
            "use duckdb if bounded or cluster": "expected `and`",
            "use duckdb if": "but the line ends",
            "cluster duckdb there": "`spark` or `flink`",
        }.items():
            self.put("dflow/engines.conf", f"# Ours\n{line}\n")
            for part in ("engines.conf:2: expected", says):
                self.dflow("run", "steps.dflow", "--engine", "auto", "word=x", status=2, says=part)

    def test_verify_needs_two_engines_and_input_that_ends(self):
        self.dflow("verify", "steps.dflow", "--engines", "native", status=2, says="two or more")
        self.dflow("verify", "steps.dflow", "--engines", "native,sqlite", status=2, says="not `sqlite`")
        self.put("job.dflow", 'source s: string = fromFile("-", lines())\nsink out = s |> print()\n')
        self.dflow("verify", "job.dflow", status=2, says="job.dflow:1: `verify` needs input that ends")
