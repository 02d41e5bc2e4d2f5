"""Checkpoints find state by these words. If a test here fails, mend the code and not the test."""

import json
import re

from workspace import Workspace

LOCAL = """source numbers: int = fromList([0, 20_000, 1])
let events = numbers |> map({ n: it }) |> eventTime(fromSeconds(.n), lag: 0s) |> keyBy(.n)
let hours = events |> window(tumbling(2h, offset: 1500ms)) |> aggregate({ rows: count() })
let brief = events |> window(session(1500us)) |> uid("short") |> aggregate({ rows: count() })
let twice = events |> latest() |> keyBy(.n % 2) |> aggregate({ rows: count() }, ttl: 1d)
sink both = union(hours |> map(.rows), brief |> map(.rows)) |> toFile("both.txt", json(), orderBy: it)
sink table = twice |> toFile("table.txt", json()) |> uid("old:sink")
"""
STORED = {
    "numbers:source": ("source", ""),
    "hours": ("aggregate", "size 2h, offset 1500ms"),
    "short": ("sessions", "gap 1500us"),
    "twice": ("latest", "a table given as it changes"),
    "twice#2": ("changing_groups", "a table given as it changes, a ttl, input 1 a changing table"),
    "both:union": ("watermark", ""),
    "both:orderBy": ("orderBy", ""),
    "both:sink": ("toFile", ""),
    "old:final": ("final_rows", "input 1 a changing table"),
    "old:sink": ("toFile", ""),
}
REMOTE = """param brokers: string
source users: { id: int, name: string } = fromKafka(brokers, "users", debezium(key: ["id"]))
sink copy = users |> toPostgres("dbname=shop", "names", key: .name)
"""


class StoredNames(Workspace):
    def test_ids_kinds_and_settings(self):
        self.put("job.dflow", LOCAL)
        self.dflow("run", "job.dflow", "--checkpoints", "ck")
        newest = json.loads(self.dflow("state", "ck", "--format=json").splitlines()[-1])
        self.assertEqual({state["id"]: (state["kind"], state["settings"]) for state in newest["operators"]}, STORED)

        source = json.loads(self.dflow("state", "ck", "numbers:source"))
        self.assertEqual([branch["name"] for branch in source["branches"]], ["events"])
        manifest = (self.folder / f"ck/checkpoint-{newest['checkpoint']}/manifest").read_bytes()
        for late_rows in (b"\5hours", b"\5short"):
            self.assertIn(late_rows + (1).to_bytes(8, "little"), manifest)

    def test_ids_of_what_the_plan_adds_for_databases(self):
        self.put("job.dflow", REMOTE)
        ids = re.findall(r'\.id = "(.*?)"', self.dflow("build", "job.dflow", "--emit", "c"))
        self.assertEqual(ids, ["users:source", "users:rows", "copy:keys", "copy:sink"])
