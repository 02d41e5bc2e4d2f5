import os
import re
import shutil
import signal
import sys
from pathlib import Path

from installed import BUILD, PROJECT, Installed
from workspace import DFLOW, DOUBLES

HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


class Packages(Installed):
    def package(self, kind, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", kind, "-B", "packages")
        (package,) = self.folder.glob(f"packages/{pattern}")
        return package

    def follow_tutorial(self, tree, programs):
        """Empty folders cover the checkout and the build meanwhile."""
        harness = shutil.copytree(PROJECT / "tests/harness", self.folder / "harness")
        hidden = [*self.unshare("--mount"), "sh", "-c", HIDE, "-", BUILD, PROJECT]
        reader = [sys.executable, "-B", harness / "transcript.py", tree / "share/doc/dflow/docs/tutorial.md"]
        report = self.call(*hidden, *reader, PATH=f"{programs}:/usr/bin:/bin")
        commands = (PROJECT / "docs/tutorial.md").read_text().count("\n$ ")
        self.assertIn(f"{commands} commands gave", report)

    def test_the_deb_runs_the_tutorial(self):
        if not shutil.which("dpkg-deb"):
            self.skipTest("this system cannot make a .deb")
        package = self.package("DEB", "dflow_*.deb")
        self.assertRegex(self.call("dpkg-deb", "--field", package, "Depends"), r"^gcc\b.*libc6 \(>= ")
        sources = "".join(path.read_text() for path in PROJECT.glob("runtime/**/*.c"))
        named = re.findall(r'df_shared_library \w+ = \{\s*(?:\.\w+ = )?"[^"]+",\s*(?:\.\w+ = )?"([^"]+)"', sources)
        self.assertIn("librdkafka1", named)
        recommended = self.call("dpkg-deb", "--field", package, "Recommends")
        for library in (name.removesuffix("-dev") for name in named):
            self.assertIn(library, recommended)
            self.assertIn(f"`{library}", (PROJECT / "docs/install.md").read_text())
        self.call("dpkg-deb", "--extract", package, "root")
        self.assertTrue((self.folder / "root/usr/share/zsh/vendor-completions/_dflow").exists())
        self.follow_tutorial(self.folder / "root/usr", self.folder / "root/usr/bin")

    def test_the_tarball_runs_the_tutorial_through_links(self):
        self.call("tar", "-xf", self.package("TGZ", "dflow-*.tar.gz"))
        (unpacked,) = self.folder.glob("dflow-*")
        tree = unpacked.rename(self.folder / "my tools, ünpacked")
        self.assertEqual([path for path in tree.rglob("*") if path.is_symlink()], [])
        self.assertEqual(libraries_of(self, tree / "bin/dflow", "libc", "libm", "ld-linux"), [])
        (self.folder / "current").symlink_to(tree.name)
        (self.folder / "bin").mkdir()
        (self.folder / "bin/dflow").symlink_to("../current/bin/dflow")
        self.follow_tutorial(tree, self.folder / "bin")


class BareRoot(Installed):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"

    def enter_with(self, pipeline):
        """Builds the job into a root that otherwise has only the C library."""
        self.put("job.dflow", pipeline)
        self.call(DFLOW, "build", "job.dflow", "-o", "root/job")
        self.assertEqual(libraries_of(self, self.root / "job", "libc", "libm", "ld-linux"), [])
        for library in libraries_of(self, self.root / "job"):
            self.put(f"root{library}", library.read_bytes()).chmod(0o755)
        return [*self.unshare("--pid", "--kill-child"), f"--root={self.root}", "/job"]

    def test_a_job_needs_only_the_c_library(self):
        job = self.enter_with(DOUBLES)
        self.assertEqual(self.call(*job, "--version"), f"job.dflow, built by {self.dflow('--version')}")
        self.assert_column(self.call(*job, "--quiet"), [0, 2, 4])
        self.assertIn("libmicrohttpd12", self.call(*job, "--http", "127.0.0.1:0", status=3))

    def test_as_process_1_it_stops_with_a_checkpoint(self):
        job = self.enter_with("source ticks: int = fromSequence(rate: 100)\nsink out = ticks |> print()")
        parent = self.start(*job, "--checkpoints", "/state", "--checkpoint-every", "1h")
        self.assertEqual(parent.stdout.readline(), b"0\n")
        os.kill(int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()), signal.SIGTERM)
        self.finish(parent, status=143)
        self.assertGreater(int(self.start(*job, "--checkpoints", "/state").stdout.readline()), 0)


def libraries_of(test, program, *except_these):
    paths = map(Path, re.findall(r"(/\S+) \(0x", test.call("ldd", program)))
    return [path for path in paths if not any(re.match(rf"{name}\b", path.name) for name in except_these)]
