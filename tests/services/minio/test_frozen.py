"""The frozen checkpoint of `toDirectory` on S3."""

from background import WithJobs
from bucket import BUCKET, S3, BucketTest
from checkpoint_format import TO_DIRECTORY
from frozen import Frozen


class Parts(Frozen, BucketTest, WithJobs):
    JOB = "to_s3"

    def make(self, scene):
        self.feed_and_stop([{"id": 1}, {"id": 2}], f"place={self.place}")

    def resume(self):
        rows = b'{"id":1}\n{"id":2}\n'
        with self.edited("out:sink", TO_DIRECTORY) as sink:
            (part,) = sink["pending"]
            where = {"Bucket": BUCKET, "Key": self.prefix + part["name"].decode()}
            upload = S3.create_multipart_upload(**where)["UploadId"]
            S3.upload_part(**where, UploadId=upload, PartNumber=1, Body=rows)
            started, _, etag = part["ticket"].split()
            sink["place"], part["ticket"] = self.place.encode(), b" ".join([started, upload.encode(), etag])
        self.feed_to_the_end([{"id": 3}], f"place={self.place}")
        self.assertEqual([text for _, text in sorted(self.contents().items())], [rows, b'{"id":3}\n'])
