"""Times dflow beside its peers, in turns on the same cores, and fails unless their rows agree."""

import os
import subprocess
import sys
from dataclasses import replace

from building import time_builds
from lab import Lab
from measuring import ROOT, absolute, parser_for
from racing import run_suite
from suites import ON_REQUEST, USUAL

SUITES = {**USUAL, **ON_REQUEST}
PEERS = sorted({suite.peer.kind for suite in SUITES.values()})
BUILDS = "build"


def listing():
    lines = [f"  {name:17}{' '.join(each.name for each in suite.workloads)}" for name, suite in SUITES.items()]
    lines.insert(len(USUAL), f"  {BUILDS:17}the time to build a pipeline\nonly when named:")
    return "\n".join(["suites and their workloads:", *lines])


def matches(name):
    """The pairs of a suite's name and a workload's that a name on the command line stands for."""
    pairs = [(key, workload.name) for key, suite in SUITES.items() for workload in suite.workloads]
    return [pair for pair in pairs if name in (pair[0], "/".join(pair)) or (name == pair[1] and pair[0] in USUAL)]


def chosen_suites(options):
    pairs = [pair for name in options.names for pair in matches(name)]
    for key in dict.fromkeys(key for key, _ in pairs):
        suite = replace(SUITES[key], workloads=[each for each in SUITES[key].workloads if (key, each.name) in pairs])
        if suite.peer.kind in options.peers:
            yield replace(suite, peer=None) if options.alone else suite


def parse_arguments():
    parser = parser_for(__doc__, runs=5)
    parser.epilog = listing()
    add = parser.add_argument
    add("names", nargs="*", default=[*USUAL, BUILDS], metavar="SUITE|WORKLOAD|SUITE/WORKLOAD")
    add(
        "--peers",
        type=lambda text: text.split(","),
        default=PEERS,
        help=f"only the suites beside these: {','.join(PEERS)}",
    )
    add("--alone", action="store_true", help="run no peer, and so compare no rows")
    add(
        "--data", type=absolute, default=ROOT / "build/bench", help="where data is made and kept (default: build/bench)"
    )
    add("--scale", type=float, default=1, help="the share of the usual rows, from 0.001")
    add("--threads", type=int, default=2, help="and as many cores (default: %(default)s)")
    options = parser.parse_intermixed_args()
    unknown = [name for name in options.names if name != BUILDS and not matches(name)]
    unknown += [peer for peer in options.peers if peer not in PEERS]
    if unknown:
        parser.error(f"there is no suite, workload or peer named {unknown[0]}: see --help")
    if options.scale < 0.001 or options.runs < 1 or options.threads < 1:
        parser.error("--scale must be at least 0.001, and --runs and --threads at least 1")
    return options


def main():
    options = parse_arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    lab = Lab(options.dflow, options.data, options.scale, options.threads)
    for suite in chosen_suites(options):
        run_suite(suite, lab, options.runs)
    if BUILDS in options.names:
        time_builds(lab, options.runs)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: {failure.cmd[0]} ended with status {failure.returncode}")
