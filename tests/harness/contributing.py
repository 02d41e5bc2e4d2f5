"""Makes the changes that CONTRIBUTING.md shows in a copy of the tree, and tries the page's examples on the result.

Only what those changes touch is compiled. The rest comes from the libraries of the build under test.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from document import PROJECT, failures_in, find_blocks, put

TABLES = (
    "stdlib/embed.cmake",
    "compiler/graph/fold_calls.cmake",
    "compiler/review/rule_list.cmake",
    "compiler/engines/sql/relayed.cmake",
)


def make_changes(blocks, tree):
    """Returns the new C files."""
    for folder in ("stdlib", "compiler/rules", "runtime/include"):
        shutil.copytree(PROJECT / folder, tree / folder)
    for block in blocks:
        path = tree / block.file_name.removeprefix(">>")
        put(path, f"{path.read_text()}\n{block.text}" if block.file_name.startswith(">>") else block.text)
    return [block.file_name for block in blocks if block.file_name.endswith(".c")]


def make_table(script, tree, cmake):
    output = f"{Path(script).stem}.c"
    settings = [f"-DSTDLIB={tree}/stdlib", f"-DRULES={tree}/compiler/rules", f"-DOUTPUT={output}"]
    subprocess.run([cmake, *settings, "-P", PROJECT / script], cwd=tree, check=True)
    return output


def build(blocks, tree, options):
    """Lays the tree out as an installation, and returns its dflow."""
    sources = make_changes(blocks, tree) + [make_table(script, tree, options.cmake) for script in TABLES]
    kit = tree / "lib/dflow"
    kit.mkdir(parents=True)
    (tree / "bin").mkdir()
    (tree / "include").symlink_to("runtime/include")
    for archive in (options.dflow.parents[1] / "lib/dflow").iterdir():
        (kit / archive.name).symlink_to(archive)

    def run(*command):
        subprocess.run(command, cwd=tree, check=True)

    flags = ["-std=gnu11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-Iinclude", f"-I{PROJECT}"]
    run(options.cc, *flags, '-DDFLOW_VERSION="0"', "-c", *sources, PROJECT / "compiler/cli/main.c")
    run("ar", "rcs", kit / "libnew.a", *(f"{Path(name).stem}.o" for name in sources if name.startswith("runtime/")))
    libraries = ["-Wl,--start-group", *options.libraries, *kit.iterdir(), "-Wl,--end-group", "-pthread", "-lm", "-ldl"]
    run(options.cc, "-o", "bin/dflow", *tree.glob("*.o"), *libraries)
    return tree / "bin/dflow"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=Path)
    parser.add_argument("cmake")
    parser.add_argument("cc")
    parser.add_argument("libraries", nargs="+")
    options = parser.parse_args()
    blocks = list(find_blocks((PROJECT / "CONTRIBUTING.md").read_text(encoding="utf-8")))
    with tempfile.TemporaryDirectory() as tree, tempfile.TemporaryDirectory() as folder:
        dflow = build([block for block in blocks if block.file_name], Path(tree), options)
        failures = list(failures_in([block for block in blocks if not block.file_name], dflow, Path(folder)))
    for line, mismatch in failures:
        print(f"CONTRIBUTING.md:{line}: {mismatch}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
