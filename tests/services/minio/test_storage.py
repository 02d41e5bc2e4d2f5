import signal
import time

from bucket import BucketTest, client
from contract import Contract
from shell import BAD_USAGE, OUTSIDE


class Storage(Contract, BucketTest):
    def test_a_stalled_holder_that_lost_the_lock_changes_nothing(self):
        stalled, heir = self.open(), self.open()
        stalled.call("lock")
        ticket = stalled.prepare("a", b"stale")
        stalled.process.send_signal(signal.SIGSTOP)
        started = time.monotonic()
        heir.call("lock")
        self.assertLess(time.monotonic() - started, 10)
        heir.put("a", b"fresh")
        heir.close()
        stalled.process.send_signal(signal.SIGCONT)
        for call in [["publish", "a", ticket], ["remove", "a"], ["drop_unpublished"]]:
            stalled.call(*call, status=BAD_USAGE, says=f"another job has taken over {self.place}")
        self.assertEqual(self.contents(), {"a": b"fresh"})

    def test_a_stalled_holder_goes_on_if_nobody_came(self):
        stalled = self.open()
        stalled.call("lock")
        stalled.process.send_signal(signal.SIGSTOP)
        time.sleep(5.5)
        stalled.process.send_signal(signal.SIGCONT)
        stalled.put("a", b"late")
        self.assertEqual(self.contents(), {"a": b"late"})

    def test_an_upload_that_a_job_above_has_dropped_is_not_taken_for_published(self):
        inner, outer = self.open(f"{self.place}/inner"), self.open()
        ticket = inner.prepare("a", b"rows")
        outer.call("lock")
        outer.call("drop_unpublished")
        inner.call("publish", "a", ticket, status=OUTSIDE, says="inner/a: something else dropped the upload")

    def test_temporary_credentials_work(self):
        role = {"RoleArn": "arn:minio:iam:::role/any", "RoleSessionName": "test"}
        given = client("sts").assume_role(**role)["Credentials"]
        keys = {"AWS_ACCESS_KEY_ID": given["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": given["SecretAccessKey"]}
        self.open(**keys, AWS_SESSION_TOKEN=given["SessionToken"]).put("a", b"x")
        self.assertEqual(self.contents(), {"a": b"x"})

    def test_wrong_credentials_or_bucket_are_named(self):
        for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]:
            message = self.open(**{name: "mistaken"}).call("lock", status=OUTSIDE, says=name)
            self.assertNotIn("mistaken", message)
        for call in [["lock"], ["list"], ["remove", "a"], ["read", "a", 0, 1], ["publish", "a", "0 id etag"]]:
            self.open("s3://absent/x").call(*call, status=OUTSIDE, says="there is no such bucket")
