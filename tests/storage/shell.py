"""A test that calls storages, each in a process of its own."""

from pathlib import Path

from workspace import DFLOW, Workspace

PROGRAM = Path(DFLOW).parents[1] / "tests/storage_shell"
BAD_USAGE, OUTSIDE = 2, 3


class Shell:
    def __init__(self, test, process):
        self.test = test
        self.process = process

    def answer(self, status=0, says=""):
        code, _, text = self.process.stdout.readline().decode().removesuffix("\n").partition("\t")
        self.test.assertEqual(code, str(status), text if code else self.process.stderr.read())
        self.test.assertIn(says, text)
        return text

    def send(self, *words):
        self.process.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        self.process.stdin.flush()

    def call(self, *words, status=0, says=""):
        self.send(*words)
        return self.answer(status, says)

    def begin(self, name, *pieces):
        self.call("begin", name)
        for piece in pieces:
            self.call("write", self.test.put("piece", piece))

    def prepare(self, name, *pieces):
        self.begin(name, *pieces)
        return self.call("prepare")

    def put(self, name, *pieces):
        self.begin(name, *pieces)
        self.call("finish", name)

    def list(self):
        words = self.call("list").split("\t")
        return list(zip(words[0::2], map(int, words[1::2])))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self, says=""):
        self.test.finish(self.process, says=says)


class StorageTest(Workspace):
    def setUp(self):
        super().setUp()
        # Whoever runs the tests may have an account, which they must never reach.
        for name in list(self.environment):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                del self.environment[name]

    def open(self, place=None, status=0, says="", **environment):
        shell = Shell(self, self.start(PROGRAM, self.place if place is None else place, **environment))
        self.addCleanup(lambda: shell.process.returncode is None and shell.close())
        shell.answer(status, says)
        return shell
