"""Hold review-gate's map of a real project against the cold footprint.

A test's cold footprint is what it enters when it is the first to run after collection. Each function is edited in turn.
The selection must hold every test that has the function in its cold footprint, and should hold little more.

Exits 1 if a selection lacks such a test.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from footprints import measure_footprints
from real_suite import Suite
from replay import BUILT_PROGRAMS
from selector import ReviewGate
from targets import Targets

# A function is listed if its share is this much above that of its cold footprint.
NOTABLE_EXCESS = 0.3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a scratch clone of the project")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("--source", default="src", help="the folder of the functions to edit (default: src)")
    parser.add_argument("--programs", type=Path, default=BUILT_PROGRAMS, help="a folder of built programs")
    parser.add_argument("--keep", type=Path, help="a file that keeps the footprints for later runs in this checkout")
    args = parser.parse_args()
    suite = Suite.open(args.checkout, args.environment)
    footprints = measure_footprints(suite, args.source, args.keep)
    # The footprint of a test with a child process is not known, so shares are of the other tests' time.
    with_children, all_seconds = Targets(footprints.tests_with_children), suite.baseline().seconds
    seconds = {test: time for test, time in all_seconds.items() if not with_children.runs(test)}
    # A function on one line has no body to add a line to.
    functions = [it for it in footprints.functions if it.node.body[0].lineno > it.node.lineno]

    missed = 0
    cold_shares, shares, shares_at_import = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        gate = ReviewGate(suite, args.programs.resolve() / "review-gate", Path(scratch) / "map")
        gate.record()
        always = gate.select("HEAD").share(seconds)
        for function in functions:
            with suite.with_file(function.path, function.edited((suite.root / function.path).read_bytes())):
                targets = gate.select("HEAD")
            name = f"{function.path}:{function.node.lineno} {function.node.name}"
            if left_out := targets.left_out(function.cold):
                missed += 1
                print(f"{name}: {len(left_out)} of {len(function.cold)} tests are left out, such as {left_out[0]}")
            if function.runs_at_import:
                shares_at_import.append(targets.share(seconds))
                continue
            cold_shares.append(Targets(function.cold).share(seconds))
            shares.append(targets.share(seconds))
            if shares[-1] > cold_shares[-1] + always + NOTABLE_EXCESS:
                print(f"{name}: runs {shares[-1]:.0%}, and its cold footprint is {cold_shares[-1]:.0%}")

    below_caches = sum(function.is_below_cache for function in functions)
    print(f"- {len(functions)} functions, {below_caches} of them below a cache: {missed} with a test left out")
    print(f"- {len(shares)} that no import runs: {statistics.mean(shares):.1%} of the time runs, on average")
    print(f"- Their cold footprint: {statistics.mean(cold_shares):.1%}")
    print(f"- Tests that always run, which are a part of the first share: {always:.1%}")
    print(f"- {len(shares_at_import)} that an import runs: {statistics.mean(shares_at_import or [0]):.1%}")
    print(f"- Tests with a child process, which no share counts: {with_children.share(all_seconds):.1%}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
