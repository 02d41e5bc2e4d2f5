"""A job whose checkpoints and output are on S3 is killed. KILLS says how often; each costs the wait for its lock."""

import os
import sys
from pathlib import Path

from bucket import BUCKET, S3, VARIABLES, BucketTest
from workspace import DFLOW

sys.path.append(str(Path(__file__).resolve().parents[2] / "recovery"))
from kills import Trial


class BucketPlace:
    def __init__(self, test):
        self.name, self.prefix, self.environment = test.place, test.prefix, VARIABLES

    def names(self):
        pages = S3.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=self.prefix)
        keys = [each["Key"] for page in pages for each in page.get("Contents", [])]
        return [key.removeprefix(self.prefix) for key in keys if "/." not in key]

    def read(self, name):
        return S3.get_object(Bucket=BUCKET, Key=self.prefix + name)["Body"].read()

    def clear(self):
        for name in self.names():
            S3.delete_object(Bucket=BUCKET, Key=self.prefix + name)


class Kills(BucketTest):
    def test_the_output_is_that_of_an_uninterrupted_run(self):
        print(Trial(DFLOW, self.folder, BucketPlace(self), seed=1).run(int(os.getenv("KILLS", "2"))))
        self.assertEqual(self.unfinished(), 0)
