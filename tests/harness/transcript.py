"""Follows a Markdown page as a reader would: saves its files, types its `console` commands and compares their output.

It uses the `dflow` on the PATH. docs/development.md describes what a page may hold.
"""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from case import TIMEOUT_SECONDS, Mismatch
from document import find_blocks

STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PORT_ON_THE_PAGE = "9464"
# These only look at a job that is running, so they are repeated until it has come as far as the page.
LOOKS = ("cat ", "curl ")


@contextmanager
def reserved_port():
    """No other test is given this port, but a server that also sets SO_REUSEADDR can listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield str(holder.getsockname()[1])


def fits(output, shown):
    lines = shown.splitlines(keepends=True)
    pattern = "".join(r"(.*\n)*" if line == "...\n" else re.escape(line).replace(r"\.\.\.", ".*") for line in lines)
    return re.fullmatch(pattern, output) is not None


class Shell:
    def __init__(self, folder, log):
        self.log = log
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen("bash", cwd=folder, text=True, start_new_session=True, **streams)

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def run(self, command):
        self.process.stdin.write(f"{{ {command}\n}} </dev/null >'{self.log}' 2>&1; echo $?\n")
        self.process.stdin.flush()
        return int(self.process.stdout.readline()), self.log.read_text(encoding="utf-8")

    def check(self, command, shown):
        stated = re.search(r"# exits with (\d+)$", command)
        expected_status = int(stated[1]) if stated else 0
        deadline = time.monotonic() + (TIMEOUT_SECONDS if command.startswith(LOOKS) else 0)
        while True:
            status, output = self.run(command)
            if status == expected_status and fits(output, shown):
                return
            if time.monotonic() >= deadline:
                raise Mismatch(f"`{command}` exited with {status} and printed\n{output}but the page has\n{shown}")
            time.sleep(0.05)


def follow(page, shell, folder):
    """Returns how many commands there were."""
    count = 0
    for block in find_blocks(page):
        if block.file_name:
            mode = "a" if block.file_name.startswith(">>") else "w"
            with (folder / block.file_name.lstrip(">")).open(mode, encoding="utf-8") as file:
                file.write(block.text)
        elif block.language == "console":
            for command, shown in STEP.findall(block.text):
                shell.check(command, shown)
                count += 1
    return count


def main():
    path = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, reserved_port() as port:
        folder = Path(scratch, "work")
        folder.mkdir()
        shell = Shell(folder, Path(scratch, "output"))
        try:
            count = follow(path.read_text(encoding="utf-8").replace(PORT_ON_THE_PAGE, port), shell, folder)
        except Mismatch as mismatch:
            sys.exit(f"{path}: {mismatch}")
        finally:
            shell.close()
    print(f"{count} commands gave what {path.name} shows")


if __name__ == "__main__":
    main()
