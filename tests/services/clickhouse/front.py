"""As much of ClickHouse's HTTP interface as the tests need, in front of chDB. `scripts/services` runs it, in a folder
that has its `address`."""

import base64
import gzip
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import chdb

ADDRESS = urlsplit(Path("address").read_text().strip())
LOGIN = "Basic " + base64.b64encode(f"{ADDRESS.username}:{ADDRESS.password}".encode()).decode()
NOT_SETTINGS = ("query", "database", "wait_end_of_query")

engine, lock = chdb.connect("data"), threading.Lock()


def literal(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def execute(parameters, body):
    """The statement is the body, or else `query` is an INSERT that ends in the body's format."""
    statement = parameters.get("query") or body.decode()
    if "query" in parameters and body:
        Path("body").write_bytes(body)
        start, _, form = statement.rpartition(" FORMAT ")
        statement = f"{start} FROM INFILE 'body' FORMAT {form}"
    values = {name.removeprefix("param_"): text for name, text in parameters.items() if name.startswith("param_")}
    settings = [name for name in parameters if name not in NOT_SETTINGS and not name.startswith("param_")]
    engine.query(f"USE `{parameters.get('database', 'default')}`")
    try:
        for name in settings:
            engine.query(f"SET {name} = {literal(parameters[name])}")
        return engine.query(statement, "TabSeparated", params=values).bytes()
    finally:
        for name in settings:
            engine.query(f"SET {name} = DEFAULT")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, status, body):
        self.send_response(status)
        code = re.match(rb"Code: (\d+)", body) if status != 200 else None
        if code:
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") != LOGIN:
            self.answer(403, b"Code: 516. DB::Exception: Authentication failed. (AUTHENTICATION_FAILED)\n")
            return
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        try:
            with lock:
                output = execute(dict(parse_qsl(urlsplit(self.path).query)), body)
        except RuntimeError as error:
            self.answer(500, f"{error}\n".encode())
        else:
            self.answer(200, output)

    do_GET = do_POST


ThreadingHTTPServer((ADDRESS.hostname, ADDRESS.port), Handler).serve_forever()
