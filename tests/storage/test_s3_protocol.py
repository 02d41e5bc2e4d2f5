"""What MinIO does not check or cannot be made to do, against a server that answers from a script."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from shell import BAD_USAGE, OUTSIDE, StorageTest

SECRET, TOKEN = "the/secret+key", "the/session+token=="
HANG_UP = (None, "")
DONE = (200, "")
STARTED = (200, "<InitiateMultipartUploadResult><UploadId>a/b+c=</UploadId></InitiateMultipartUploadResult>")
COMPLETED = (200, "<CompleteMultipartUploadResult></CompleteMultipartUploadResult>")
TICKET = '0 id "etag"'


def error(status, code, message="Some words.", **headers):
    return status, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>", headers


def uploads(inside):
    return 200, f"<ListMultipartUploadsResult>{inside}</ListMultipartUploadsResult>"


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        status, text, *headers = self.server.script.pop(0) if self.server.script else HANG_UP
        if not status:
            return
        body = (text(self.server.requests) if callable(text) else text).encode()
        self.send_response(status)
        for name, value in {"content-length": len(body), "etag": '"etag"', **dict(*headers)}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST = do_DELETE = respond

    def log_message(self, *_):
        pass


class Protocol(StorageTest):
    place = "s3://bucket/dt=1"

    def setUp(self):
        super().setUp()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.requests = self.server.requests = []
        self.server.script = []
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.address = f"http://127.0.0.1:{self.server.server_port}"
        self.environment.update(
            AWS_ENDPOINT_URL=self.address,
            AWS_ACCESS_KEY_ID="key",
            AWS_SECRET_ACCESS_KEY=SECRET,
            AWS_SESSION_TOKEN=TOKEN,
            AWS_DEFAULT_REGION="eu-west-1",
        )

    def answer_with(self, *script):
        self.server.script = list(script)

    def assert_signed_as_botocore_would(self, request):
        self.assertEqual(request.headers["x-amz-content-sha256"], hashlib.sha256(request.body).hexdigest())
        self.assertEqual(request.headers["x-amz-security-token"], TOKEN)
        unsigned = ["authorization", "accept", "user-agent", "content-length"]
        headers = {name: value for name, value in request.headers.items() if name.lower() not in unsigned}
        theirs = AWSRequest(request.command, self.address + request.path, headers)
        theirs.context["timestamp"] = request.headers["x-amz-date"]
        signer = S3SigV4Auth(Credentials("key", SECRET, TOKEN), "s3", "eu-west-1")
        signature = signer.signature(signer.string_to_sign(theirs, signer.canonical_request(theirs)), theirs)
        self.assertTrue(request.headers["authorization"].endswith(f"Signature={signature}"), request.path)

    def test_requests_are_signed_with_their_contents(self):
        self.answer_with(STARTED, DONE, COMPLETED, (206, "ell"), (200, "<ListBucketResult></ListBucketResult>"), DONE)
        storage = self.open(AWS_ENDPOINT_URL_S3=self.address + "/base/")
        storage.put("a b%+é", b"hello")
        storage.call("read", "a b%+é", 1, 3)
        storage.list()
        storage.call("remove", "a")
        path = "/base/bucket/dt%3D1/a%20b%25%2B%C3%A9?partNumber=1&uploadId=a%2Fb%2Bc%3D"
        self.assertEqual((self.requests[1].path, len(self.requests)), (path, 6))
        for request in self.requests:
            self.assert_signed_as_botocore_would(request)

    def test_passing_failures_are_tried_again(self):
        self.answer_with(error(503, "SlowDown"), HANG_UP, (206, "he", {"content-length": 5}), (206, "hello"))
        self.assertEqual(self.open().call("read", "a", 0, 5), "hello")
        self.answer_with(error(400, "ThrottlingException"), error(400, "XAmzContentSHA256Mismatch"), DONE)
        self.open().call("remove", "a")

    def test_a_listing_that_does_not_move_on_is_a_failure(self):
        stuck = "<IsTruncated>true</IsTruncated><NextContinuationToken>a</NextContinuationToken>"
        self.answer_with(*[(200, f"<ListBucketResult>{stuck}</ListBucketResult>")] * 2)
        self.open().call("list", status=OUTSIDE, says="has more to list, but does not say where")
        self.answer_with(*[uploads("<IsTruncated>true</IsTruncated><NextKeyMarker>a</NextKeyMarker>")] * 2)
        self.open().call("drop_unpublished", status=OUTSIDE, says="has more to list, but does not say where")

    def test_a_server_that_stays_away_is_a_failure(self):
        self.open().call("list", status=OUTSIDE, says="cannot list s3://bucket/dt=1/: no answer from 127.0.0.1")
        self.assertEqual(len(self.requests), 8)

    def test_status_200_does_not_prove_that_an_upload_is_complete(self):
        storage = self.open()
        self.answer_with(error(200, "InternalError"), (200, "  "), COMPLETED, error(200, "InvalidPart"))
        storage.call("publish", "a", TICKET)
        self.assertEqual(len(self.requests), 3)
        storage.call("publish", "a", TICKET, status=OUTSIDE, says="Some words. (InvalidPart)")

    def test_an_upload_that_lost_a_part_cannot_be_prepared(self):
        self.answer_with(STARTED, error(403, "AccessDenied"), DONE)
        storage = self.open()
        storage.begin("a")
        storage.call("write", self.put("piece", bytes(9 << 20)), status=OUTSIDE, says="AccessDenied")
        storage.call("prepare", status=OUTSIDE, says="AccessDenied")
        self.assertEqual([request.command for request in self.requests], ["POST", "PUT", "DELETE"])

    def test_an_old_upload_that_may_have_expired_gets_a_warning(self):
        self.answer_with(error(404, "NoSuchUpload"), error(404, "NoSuchKey"))
        storage = self.open()
        storage.call("publish", "a", TICKET)
        storage.close(says="warning: s3://bucket/dt=1/a is gone")

    def test_unfinished_uploads_are_listed_by_prefix_and_page(self):
        more = "<IsTruncated>true</IsTruncated><NextKeyMarker>k</NextKeyMarker>"
        upload = "<Upload><Key>dt=1/a&amp;b</Key><UploadId>{}</UploadId></Upload>"
        first = uploads(more + "<NextUploadIdMarker>1</NextUploadIdMarker>" + upload.format(1))
        self.answer_with(first, uploads(upload.format(2)), DONE, DONE)
        self.open().call("drop_unpublished")
        self.assertEqual(
            [request.path for request in self.requests[1:]],
            [
                "/bucket?encoding-type=url&key-marker=k&prefix=dt%3D1%2F&upload-id-marker=1&uploads=",
                "/bucket/dt%3D1/a%26b?uploadId=1",
                "/bucket/dt%3D1/a%26b?uploadId=2",
            ],
        )

    def test_a_lock_whose_answer_was_lost_is_still_ours(self):
        echo = (200, lambda requests: requests[0].body.decode())
        self.answer_with(HANG_UP, error(412, "PreconditionFailed"), echo, DONE)
        self.open().call("lock")
        self.assertEqual(self.requests[0].headers["if-none-match"], "*")
        self.assertEqual(self.requests[3].headers["if-match"], '"etag"')

    def test_refusals_are_explained_at_once_and_without_secrets(self):
        storage = self.open()
        for answer, says in [
            (error(301, "PermanentRedirect", x_amz_bucket_region="us-west-2"), "set AWS_REGION=us-west-2"),
            (error(400, "ExpiredToken"), "AWS_SESSION_TOKEN has expired"),
            (error(400, "Odd", f"You sent {TOKEN}."), "the server refused (Odd)"),
            ((404, "<html>"), "answered with status 404, not as S3 does"),
            ((200, "all of the object"), "did not send the range"),
            ((206, "a longer range"), "did not send the range"),
        ]:
            self.answer_with(answer)
            storage.call("read", "a", 1, 2, status=OUTSIDE, says=says)

    def test_mistaken_settings_are_named_before_anything_is_sent(self):
        for name, value in [
            ("AWS_ACCESS_KEY_ID", ""),
            ("AWS_SECRET_ACCESS_KEY", SECRET + "\n"),
            ("AWS_REGION", "eu/west"),
            ("AWS_ENDPOINT_URL_S3", self.address.removeprefix("http://")),
        ]:
            self.open(status=BAD_USAGE, says=name, **{name: value})
        self.open("s3:///key", status=BAD_USAGE, says="does not name a bucket")
        self.open("s3://key:secret@bucket/a", status=BAD_USAGE, says="cannot hold credentials")
        self.assertEqual(self.requests, [])

    def test_libcurl_is_needed_only_for_s3(self):
        for name in ["libcurl.so.4", "libcurl-gnutls.so.4"]:
            broken = str(self.put(f"lib/{name}", "").parent)
        self.open(status=OUTSIDE, says="install the package libcurl4", LD_LIBRARY_PATH=broken)
        self.open("folder", LD_LIBRARY_PATH=broken).put("a", b"")
