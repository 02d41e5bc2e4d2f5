"""Crashes of `toPostgres` and of its server."""

import signal

import sinks
from sinking import IntoPostgres
from sinks import KEPT

SLOW_COMMITS = """
CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON numbers INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.n = 100)
  EXECUTE FUNCTION dawdle();
"""


class Recovery(sinks.Recovery, IntoPostgres):
    def test_a_commit_that_is_in_flight_from_a_killed_job_is_not_repeated(self):
        self.sql(SLOW_COMMITS)
        job = self.job("numbers", *KEPT)
        is_dawdling = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
        job.until(lambda: self.sql(is_dawdling) or self.count() > 100)
        job.kill()
        job = self.job("numbers", *KEPT)
        job.until(lambda: self.count() > 2000)
        self.stop_and_compare(job)

    def test_an_old_copy_that_wakes_is_fenced(self):
        old = self.await_commit(self.job("numbers", *KEPT))
        old.process.send_signal(signal.SIGSTOP)
        # As the server would do in time. The old copy holds its folder's lock, so the new one gets a copy.
        self.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE application_name = 'dflow' AND datname = current_database()"
        )
        self.copy_checkpoints("moved")
        before = self.newest_checkpoint()
        new = self.job("numbers", "--checkpoints", "moved", *KEPT[2:])
        self.await_checkpoint(new, before + 1, "moved")
        old.process.send_signal(signal.SIGCONT)
        old.end(1, "a newer copy of this job has taken over")
        self.stop_and_compare(new)

    def test_a_lost_marker_is_refused(self):
        job = self.job("numbers", *KEPT)
        job.until(lambda: self.count() > 0 and int(self.sql("SELECT min(parcel) FROM dflow_progress")) > 2)
        self.sql("DELETE FROM dflow_progress WHERE sink = 'each'")
        job.end(1, "its marker was deleted")
        self.job("numbers", *KEPT).end(1, "has written less than its checkpoint says")
