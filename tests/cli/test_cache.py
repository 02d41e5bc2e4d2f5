import os

from workspace import DFLOW, DOUBLES, NUMBERS, Workspace

SCALED = (
    NUMBERS
    + """param extra: int = 0
extern fn scale(n: int) -> int from "c/udf.c"
sink out = numbers |> map({ n: scale(it) + extra }) |> print(orderBy: .n)
"""
)


class Cache(Workspace):
    def entries(self, folder="cache"):
        return {path: path.stat().st_ino for path in (self.folder / folder).rglob("*.dflow-job")}

    def assert_run(self, arguments, values, builds, **environment):
        before = self.entries()
        self.assert_column(self.dflow("run", *arguments.split(), **environment), values)
        self.assertEqual(self.entries() != before, builds)

    def test_a_job_is_built_again_only_when_its_binary_would_differ(self):
        self.put("job.dflow", SCALED)
        self.put("c/udf.c", '#include "factor.h"\nlong scale(long n) { return n * FACTOR; }')
        self.put("c/factor.h", "#define FACTOR 2")
        self.assert_run("job.dflow", [0, 2, 4], builds=True)
        self.assert_run("job.dflow extra=1 -p 2", [1, 3, 5], builds=False)
        self.assert_run("-p 2 --quiet job.dflow", [0, 2, 4], builds=False)
        self.put("c/factor.h", "#define FACTOR 3")
        self.assert_run("job.dflow", [0, 3, 6], builds=True)
        self.put("job.dflow", SCALED.replace("count: 3", "count: 2"))
        self.assert_run("job.dflow", [0, 3], builds=True)
        self.assert_run("job.dflow", [0, 3], builds=True, DFLOW_CFLAGS="-O0")
        self.assert_run("job.dflow", [0, 3], builds=True, CC=self.put_script("other-cc", 'exec cc -O0 "$@"'))

    def test_a_job_is_built_again_when_a_static_library_changes(self):
        self.put("job.dflow", SCALED)
        self.put("c/udf.c", "extern long factor;\nlong scale(long n) { return n * factor; }")
        for factor in 2, 3:
            self.put("factor.c", f"long factor = {factor};")
            self.finish(self.start("sh", "-c", "cc -c factor.c && ar rcs libfactor.a factor.o"))
            for builds in True, False:
                self.assert_run("job.dflow", [0, factor, 2 * factor], builds, DFLOW_CFLAGS="-O0 -L . -lfactor")

    def test_runs_may_share_a_cache_at_once(self):
        self.put("job.dflow", DOUBLES)
        for run in [self.start(DFLOW, "run", "job.dflow") for _ in range(3)]:
            self.assert_column(self.finish(run), [0, 2, 4])
        self.assertEqual(len(list((self.folder / "cache/jobs").iterdir())), 1)

    def test_what_was_used_longest_ago_makes_room(self):
        self.put("job.dflow", DOUBLES)
        names = ["recent.dflow-job", "stale.dflow-job", "notes.txt"]
        planted = [self.put(f"cache/jobs/{name}", "") for name in names]
        for path, used in zip(planted, [3000, 2000, 1000]):
            os.truncate(path, 150 << 20)
            os.utime(path, (used, used))
        self.dflow("run", "job.dflow")
        self.assertEqual([path.exists() for path in planted], [True, False, True])

    def test_an_entry_that_was_cut_short_is_built_again(self):
        self.put("job.dflow", DOUBLES)
        self.dflow("run", "job.dflow")
        (entry,) = (self.folder / "cache/jobs").iterdir()
        for size in 0, 5000:
            os.truncate(entry, size)
            self.assert_column(self.dflow("run", "job.dflow"), [0, 2, 4])

    def test_the_first_usable_place_holds_the_cache(self):
        unusable = str(self.put("job.dflow", DOUBLES))
        self.dflow("run", "job.dflow", DFLOW_CACHE=unusable, XDG_CACHE_HOME="", HOME=str(self.folder))
        self.assertEqual(len(self.entries(".cache/dflow")), 1)
        nowhere = {"DFLOW_CACHE": "", "XDG_CACHE_HOME": unusable, "HOME": unusable}
        self.dflow("run", "job.dflow", **nowhere)
        (entry,) = self.entries("tmp")
        entry.parent.chmod(0o777)
        self.dflow("run", "job.dflow", status=3, says="set DFLOW_CACHE", **nowhere)
