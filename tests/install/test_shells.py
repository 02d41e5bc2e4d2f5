"""The man page and the completions, in the shells themselves."""

import os
import pty
import re
import select
import subprocess

from installed import Installed
from workspace import TIMEOUT_SECONDS

# What is typed, and what Tab makes of it.
COMPLETED = {
    "dflow bu": "dflow build",
    "dflow help inf": "dflow help infer",
    "dflow --ve": "dflow --version",
    "dflow build re": "dflow build report.dflow",
    "dflow build --dep": "dflow build --depfile",
    "dflow build --emit sp": "dflow build --emit spark",
    "dflow build --emit=fl": "dflow build --emit=flink",
    "dflow build -o cl": "dflow build -o clicks.csv",
    "dflow check --format sa": "dflow check --format sarif",
    "dflow check --allow unbounded-st": "dflow check --allow unbounded-state",
    "dflow check pi": "dflow check pipelines/",
    "dflow check tw": r"dflow check two\ words.dflow",
    "dflow explain maybe-n": "dflow explain maybe-null",
    "dflow infer cl": "dflow infer clicks.csv",
    "dflow run report.dflow --unal": "dflow run report.dflow --unaligned",
    "dflow run report.dflow --state ro": "dflow run report.dflow --state rocksdb",
    "dflow run report.dflow input=cl": "dflow run report.dflow input=clicks.csv",
}
# In these set-ups, Ctrl-T prints the line being edited between marks, and clears it.
BASH = r"""source "$TREE/share/bash-completion/completions/dflow"
bind -x '"\C-t": printf "<%s<%s>>\n" "" "$READLINE_LINE"; READLINE_LINE='"""
ZSH = r"""fpath+=$TREE/share/zsh/site-functions; autoload compinit; compinit -u -D
show() { printf "<%s<%s>>\n" "" "$BUFFER"; BUFFER= }; zle -N show; bindkey -e '^T' show"""
FISH = r"""source "$TREE/share/fish/vendor_completions.d/dflow.fish"
bind \ct 'printf "<%s<%s>>\n" "" (commandline); commandline ""'"""


class Shells(Installed):
    def setUp(self):
        super().setUp()
        self.tree = self.install()
        for name in "report.dflow", "report.txt", "clicks.csv", "pipelines/a.dflow", "two words.dflow":
            self.put(name, "")

    def read_mark(self, terminal):
        screen = b""
        while not (found := re.search(rb"<<(.*)>>", screen)):
            self.assertTrue(select.select([terminal], [], [], TIMEOUT_SECONDS)[0], screen)
            screen += os.read(terminal, 4096)
        return found[1].decode()

    def check_completions(self, shell, set_up):
        terminal, their_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        home = self.folder / "home"
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # Or fish reads every man page.
        environment = {"PATH": f"{self.tree}/bin:/usr/bin:/bin", "TREE": self.tree, "HOME": home, "TERM": "xterm"}
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], their_end)
        process = subprocess.Popen(["setsid", "--ctty", *shell], cwd=self.folder, env=environment, **streams)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(their_end)
        self.put("home/set-up", f'{set_up}\nprintf "<%s<ready>>\\n" ""\n')
        os.write(terminal, b"source ~/set-up\n")
        self.assertEqual(self.read_mark(terminal), "ready")
        for typed, completed in COMPLETED.items():
            with self.subTest(typed):
                os.write(terminal, f"{typed}\t\x14".encode())
                self.assertEqual(self.read_mark(terminal).rstrip(" ="), completed)

    def test_bash(self):
        self.check_completions(["bash", "--norc"], BASH)

    def test_zsh(self):
        self.check_completions(["zsh", "--no-rcs"], ZSH)

    def test_fish(self):
        self.check_completions(["fish"], FISH)

    def test_the_man_page_is_valid_and_has_every_command_and_option(self):
        page = self.tree / "share/man/man1/dflow.1.gz"
        text = re.sub(".\b", "", self.call("mandoc", "-Wwarning", "-Tascii", page))
        commands = re.findall(r"^  (\w+) ", self.dflow("--help"), re.MULTILINE)
        self.assertIn("run", commands)
        for command in commands:
            self.assertIn(f"\n   dflow {command}", text)
            for option in re.findall(r"--[a-z-]+", self.dflow(command, "--help")):
                self.assertIn(option, text)
        self.assertIn("--checkpoint-every D", text)
