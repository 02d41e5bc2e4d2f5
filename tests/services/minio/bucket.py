"""A test with a prefix of its own on MinIO, which it also sees through boto3."""

import subprocess
import uuid
from pathlib import Path

import boto3
from botocore.config import Config
from shell import StorageTest

SERVICES = Path(__file__).resolve().parents[3] / "scripts/services"
EXPORTS = subprocess.check_output([SERVICES, "env", "minio"], text=True).splitlines()
VARIABLES = dict(line.removeprefix("export ").split("=", 1) for line in EXPORTS)
BUCKET = VARIABLES["S3_BUCKET"]


def client(service):
    return boto3.client(
        service,
        endpoint_url=VARIABLES["AWS_ENDPOINT_URL"],
        aws_access_key_id=VARIABLES["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=VARIABLES["AWS_SECRET_ACCESS_KEY"],
        region_name=VARIABLES["AWS_REGION"],
        config=Config(proxies={}, defaults_mode="legacy"),
    )


S3 = client("s3")


class BucketTest(StorageTest):
    def setUp(self):
        super().setUp()
        self.environment.update(VARIABLES)
        self.prefix = f"{uuid.uuid4()}/place/"
        self.place = f"s3://{BUCKET}/{self.prefix[:-1]}"

    def contents(self):
        objects = S3.list_objects_v2(Bucket=BUCKET, Prefix=self.prefix).get("Contents", [])
        keys = [each["Key"] for each in objects if "/." not in each["Key"]]
        return {key.removeprefix(self.prefix): S3.get_object(Bucket=BUCKET, Key=key)["Body"].read() for key in keys}

    def unfinished(self):
        uploads = S3.list_multipart_uploads(Bucket=BUCKET, EncodingType="url").get("Uploads", [])
        return sum(upload["Key"].startswith(self.prefix) for upload in uploads)

    def plant(self, name, data):
        S3.put_object(Bucket=BUCKET, Key=self.prefix + name, Body=data)
