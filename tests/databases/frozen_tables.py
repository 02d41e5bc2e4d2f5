"""The frozen checkpoints of the databases' sinks and sources, for their servers' suites to mix in."""

import io

from background import rows_of
from capturing import SMALL_CHUNKS, items
from checkpoint_format import BOOKMARK, SOURCE, get, put
from frozen import Frozen, as_lines

ROW = {
    **{"ratio": 0.1, "price": -12.5, "text": "tab\t line\n back\\slash é", "at": "2026-01-02T03:04:05.678901Z"},
    **{"tags": ["a,b", None], "counts": {"k": -1}},
}
# What each run of the job reads.
RUNS = [
    [{"id": key, "flag": flag, **ROW, "note": note} for key, flag, note in run]
    for run in ([(1, True, "a"), (2, True, "b")], [(1, False, None), (3, True, None)], [(4, True, "d")])
]


class FrozenSink(Frozen):
    """The first run's parcels have arrived, and the second's have not."""

    TABLES: tuple  # Statements that make the job's tables, and that of markers.
    SHOWN_TIME: str  # ROW's, as the server shows it.

    def create_tables(self):
        for statement in self.TABLES:
            self.sql(statement)

    def mark(self, lineage, parcel):
        raise NotImplementedError

    def make(self, scene):
        self.create_tables()
        for run in RUNS[:2]:
            self.feed_and_stop(run, f"address={self.address}")

    def resume(self):
        self.create_tables()
        self.sql("INSERT INTO keyed (id, note) VALUES (1, 'a'), (2, 'b')")
        for sink in ("appended", "keyed"):
            self.mark(self.state(f"{sink}:sink")["lineage"], 1)
        self.feed_to_the_end(RUNS[2], f"address={self.address}")
        self.assertEqual(
            self.select("SELECT * FROM appended ORDER BY id"),
            [{**row, "at": self.SHOWN_TIME} for row in RUNS[1] + RUNS[2]],
        )
        self.assertCountEqual(
            self.contents("keyed"), [{"id": 2, "note": "b"}, {"id": 3, "note": None}, {"id": 4, "note": "d"}]
        )


class FrozenSource(Frozen):
    SCENES = ("snapshot", "log")
    ROW_COUNT = 60

    def create_table(self):
        self.create("id int, name varchar(100), price decimal(10, 2), PRIMARY KEY (id, name)")
        self.sql(items(range(1, self.ROW_COUNT + 1)))

    def adopt(self, bookmark):
        """Makes on the server what the job had, and gives the bookmark its numbers and the present place in the log."""
        raise NotImplementedError

    def make(self, scene):
        self.create_table()
        is_partial = scene == "snapshot"
        job = self.frozen_job(dsn=self.dsn, drag=50_000 * is_partial, environment=SMALL_CHUNKS)
        job.await_rows(1 if is_partial else self.ROW_COUNT)
        printed = job.stop()
        self.assertEqual(len(printed) < self.ROW_COUNT, is_partial)
        self.put("printed.jsonl", as_lines(printed))

    def resume(self):
        self.create_table()
        with self.edited("rows:source", SOURCE) as source:
            (split,) = source["splits"]
            bookmark = get(io.BytesIO(*split["bookmark"]), BOOKMARK)
            self.adopt(bookmark)
            split["bookmark"], split["position"]["version"] = [put(bookmark)], bookmark["place"]["at"]
        self.sql(f"UPDATE items SET price = NULL WHERE id IN (1, {self.ROW_COUNT}); DELETE FROM items WHERE id = 2;")
        job = self.frozen_job(dsn=self.dsn)
        self.await_table(job, rows_of((self.folder / "printed.jsonl").read_text()))
        job.stop()
