"""A client of `dflow lsp`. In the texts that tests give it, `‸` marks the cursor."""

import json
import threading

from workspace import DFLOW, TIMEOUT_SECONDS, Workspace

CURSOR = "‸"


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def position_after(text):
    lines = text.split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le", "surrogatepass")) // 2}


def index_of(text, position):
    lines = text.split("\n")
    start = lines[position["line"]].encode("utf-16-le", "surrogatepass")[: 2 * position["character"]]
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(start.decode("utf-16-le", "surrogatepass"))


def text_in(text, span):
    return text[index_of(text, span["start"]) : index_of(text, span["end"])]


def edited(text, edits):
    places = [(index_of(text, e["range"]["start"]), index_of(text, e["range"]["end"]), e["newText"]) for e in edits]
    for start, end, new in sorted(places, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Editor(Workspace):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.launch()
        self.request("initialize", {"rootUri": self.folder.as_uri(), "capabilities": {}})

    def launch(self, *wrapper):
        self.server = self.start(*wrapper, DFLOW, "lsp")
        watchdog = threading.Timer(2 * TIMEOUT_SECONDS, self.server.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.published, self.count = {}, 0

    def send_bytes(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send_body(self, body):
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method, params=None, **more):
        self.send_body(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def receive(self):
        header = self.server.stdout.readline()
        self.assertRegex(header, rb"^Content-Length: \d+\r\n$")
        self.assertEqual(self.server.stdout.readline(), b"\r\n")
        message = json.loads(self.server.stdout.read(int(header.split()[1])).decode())
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def reply(self):
        while "id" not in (message := self.receive()):
            pass
        return message

    def request(self, method, params=None):
        self.count += 1
        self.notify(method, params, id=self.count)
        reply = self.reply()
        self.assertEqual(reply["id"], self.count)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def open(self, text, name="job.dflow"):
        item = {"uri": self.uri(name), "languageId": "dflow", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, text, name="job.dflow", version=2):
        document = {"uri": self.uri(name), "version": version}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def close(self, name="job.dflow"):
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def findings(self, name="job.dflow"):
        """The server sends what it has found before it answers any request."""
        with self.assertRaises(Refused):
            self.request("$/ping")
        return self.published.get(self.uri(name))

    def at(self, method, position, name="job.dflow", **more):
        return self.request(
            f"textDocument/{method}", {"textDocument": {"uri": self.uri(name)}, "position": position, **more}
        )

    def ask(self, method, marked, name="job.dflow", **more):
        self.open(marked.replace(CURSOR, ""), name)
        return self.at(method, position_after(marked[: marked.index(CURSOR)]), name, **more)

    def format(self, name="job.dflow"):
        return self.request("textDocument/formatting", {"textDocument": {"uri": self.uri(name)}, "options": {}})
