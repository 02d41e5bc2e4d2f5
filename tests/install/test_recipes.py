"""The recipes of docs/operations.md, each with its own tool."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from installed import PROJECT, Installed
from workspace import DFLOW

WORKFLOW = ".github/workflows/pipelines.yaml"
# A value for each minute of half an hour: when the job is well, and when it is not.
SERIES = {
    "DflowDown": ('up{app="dflow",', "1x30", "1x20 0x9"),
    "DflowRestarting": ("dflow_start_time_seconds{", "0x30", "0x20 1260 1320 1380x7"),
    "DflowNotCheckpointing": ("dflow_checkpoints_completed_total{", "0+6x30", "0+6x10 60x19"),
    "DflowWatermarkBehind": ("dflow_watermark_lag_seconds{", "6x30", "0+60x30"),
    "DflowKafkaBacklog": ('dflow_kafka_lag_records{topic="clicks",', "500x30", "0+100000x30"),
    "DflowLateRows": ('dflow_records_late_total{name="minutes",', "3x30", "0+1x30"),
    "DflowRejectedRecords": ('dflow_records_rejected_total{name="clicks",', "0x30", "0x25 1x4"),
}


def prometheus_case(trouble):
    series = [
        {"series": start + 'job="clicks"}', "values": unwell if alert == trouble else well}
        for alert, (start, well, unwell) in SERIES.items()
    ]
    firing = [{"labels": f'{{alertname="{trouble}"}}', "value": 1}] if trouble else []
    query = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "30m", "exp_samples": firing}
    return {"interval": "1m", "input_series": series, "promql_expr_test": [query]}


class Recipes(Installed):
    def setUp(self):
        super().setUp()
        self.put_files_of("operations.md")
        self.environment = {name: value for name, value in self.environment.items() if not name.startswith("GIT_")}
        self.environment["PATH"] = f"{Path(DFLOW).parent}:{os.environ['PATH']}"

    def text(self, name):
        return (self.folder / name).read_text()

    def commit(self):
        self.tool("git", "init", "--quiet")
        self.tool("git", "add", "*.dflow", "*.yaml")
        self.tool("git", "-c", "user.name=test", "-c", "user.email=", "commit", "--allow-empty", "-m", "Test")

    def test_the_job_takes_the_arguments_that_the_recipes_give_it(self):
        self.dflow("build", "clicks.dflow")
        service = shlex.split(re.search("ExecStart=(.*)", self.text("clicks.service"))[1])
        image = json.loads(re.search("ENTRYPOINT (.*)", self.text("Dockerfile"))[1])
        pod = json.loads(re.search("args: (.*)", self.text("statefulset.yaml"))[1])
        self.environment.pop("KAFKA_BROKERS", None)
        for command in service, image + pod:  # It reads all its flags before it misses the param.
            self.assertIn("param `brokers` is required", self.call("./clicks", *command[1:], status=2))

    def test_systemd(self):
        self.put("clicks.service", self.text("clicks.service").replace("/usr/local/bin/clicks", shutil.which("true")))
        self.assertNotIn("clicks.service", self.tool("systemd-analyze", "verify", "./clicks.service"))

    def test_each_alert_fires_on_its_own_trouble_only(self):
        rules = self.text("alerts.yaml")
        self.assertEqual(re.findall(r"alert: (\w+)", rules), list(SERIES))
        manual = (PROJECT / "docs/monitoring.md").read_text()
        for metric in re.findall(r"dflow_\w+", rules):
            self.assertIn(f"`{metric}`", manual)
        cases = [prometheus_case(trouble) for trouble in [None, *SERIES]]
        self.put("cases.json", json.dumps({"rule_files": ["alerts.yaml"], "tests": cases}))
        self.call(PROJECT / "scripts/promtool", "test", "rules", "cases.json")

    def test_pre_commit(self):
        def run_hooks(status):
            return self.tool(
                "pre-commit", "run", "--all-files", status=status, PRE_COMMIT_HOME=str(self.folder / "tmp")
            )

        tidy = self.text("clicks.dflow")
        self.commit()
        run_hooks(status=0)
        self.put("clicks.dflow", tidy.replace("lag: 5s", "lag:5s"))
        self.assertIn("files were modified", run_hooks(status=1))
        self.assertEqual(self.text("clicks.dflow"), tidy)
        self.put("clicks.dflow", tidy.replace("(.ts", "(.tz"))
        self.assertIn("unknown-field", run_hooks(status=1))

    def test_the_workflow_refuses_a_change_that_loses_state(self):
        steps = "\n".join(re.findall(r"(?:run:|  ) ((?:dflow|git) .*)", self.text(WORKFLOW)))
        self.commit()
        self.commit()
        self.call("bash", "-ec", steps, RUNNER_TEMP=str(self.folder / ".first"))
        self.assertTrue((self.folder / "clicks").exists())
        self.put("clicks.dflow", self.text("clicks.dflow").replace("tumbling(1m)", "tumbling(2m)"))
        self.commit()
        report = self.call("bash", "-ec", steps, status=1, RUNNER_TEMP=str(self.folder / ".second"))
        self.assertRegex(report, "::error file=clicks.dflow.*incompatible-state")
