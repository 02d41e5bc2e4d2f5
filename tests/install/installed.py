"""A test of what the existing build installs."""

import shutil
import subprocess
import sys
from pathlib import Path

from workspace import DFLOW, TIMEOUT_SECONDS, Workspace

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(DFLOW).parents[1]

sys.path.append(str(PROJECT / "tests/harness"))
from document import find_blocks  # noqa: E402


def blocks_of(page):
    return list(find_blocks((PROJECT / "docs" / page).read_text(encoding="utf-8")))


class Installed(Workspace):
    def setUp(self):
        super().setUp()
        self.environment["DFLOW_CFLAGS"] = "-O0"

    def call(self, *command, status=0, **environment):
        """Returns standard output and error, together."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env={**self.environment, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=2 * TIMEOUT_SECONDS,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}")
        return done.stdout

    def tool(self, name, *arguments, **options):
        if not shutil.which(name):
            self.skipTest(f"{name} is not installed")
        return self.call(name, *arguments, **options)

    def install(self):
        """Returns the tree, which has been moved since."""
        self.call("cmake", "--install", BUILD, "--prefix", "first")
        return (self.folder / "first").rename(self.folder / "moved tree")

    def put_files_of(self, page):
        for block in blocks_of(page):
            if block.file_name:
                self.put(block.file_name, block.text)

    def unshare(self, *options):
        """The start of a command that runs as root in namespaces of its own."""
        command = ["unshare", "--map-root-user", *options]
        if subprocess.run([*command, "true"], capture_output=True).returncode:
            self.skipTest("this system does not allow namespaces")
        return command
