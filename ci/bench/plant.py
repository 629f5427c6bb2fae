"""Plant random bugs in a real project, one at a time, and note the tests that each one breaks.

The whole suite runs once for each bug. The answer, on stdout, depends on no selection tool, so keep it. To judge
review-gate and pytest-testmon by it: python3 ci/bench --only selection --scale 1 --suite CHECKOUT ENVIRONMENT BUGS
"""

import argparse
import itertools
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bugs import Bug, BugFile, possible_bugs
from footprints import measure_footprints
from real_suite import NoOutcomes, Outcomes, Suite


def candidates(root: Path, source: str) -> Iterator[Bug]:
    for file in sorted((root / source).rglob("*.py")):
        try:
            yield from possible_bugs(file.relative_to(root).as_posix(), file.read_bytes())
        except SyntaxError as cause:
            raise SystemExit(f"cannot parse {file} ({cause}); run this with the project's Python") from None


def below_caches(bugs: Sequence[Bug], suite: Suite, source: str, keep: Path | None) -> list[Bug]:
    functions = measure_footprints(suite, source, keep).functions
    hidden = [it for it in functions if it.is_below_cache and not it.runs_at_import]
    lines = {(function.path, line) for function in hidden for line in function.lines}
    return [bug for bug in bugs if bug.kind.is_in_function and (bug.path, bug.line) in lines]


def draw(bugs: Sequence[Bug], seed: int) -> Iterator[Bug]:
    """An endless sample in which the kinds take turns. A bug can come up twice."""
    chance = random.Random(seed)
    for kind in itertools.cycle(sorted({bug.kind for bug in bugs})):
        of_kind = [bug for bug in bugs if bug.kind == kind]
        # A file first, so that one big table does not take every turn.
        path = chance.choice(sorted({bug.path for bug in of_kind}))
        yield chance.choice([bug for bug in of_kind if bug.path == path])


def broken_by(bug: Bug, suite: Suite, baseline: Outcomes) -> list[str]:
    """A test must fail twice, so that a flaky one is not taken for a broken one."""
    try:
        with bug.planted(suite):
            newly_failed = suite.run(baseline.time_limit).failed - baseline.failed
            return sorted(suite.failing_again(newly_failed, baseline.time_limit))
    except NoOutcomes as cause:
        print(f"this bug is dropped, because the suite gave no result: {cause}", file=sys.stderr)
        return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a scratch clone of the project")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("--source", default="src", help="the folder to plant bugs in (default: src)")
    parser.add_argument(
        "--leave-out", nargs="+", default=[], metavar="FOLDER", help="folders of --source to spare, such as its tests"
    )
    parser.add_argument("--count", type=int, default=40, help="bugs to try; harmless ones are dropped (default: 40)")
    parser.add_argument("--seed", type=int, default=1, help="the same seed draws the same bugs (default: 1)")
    parser.add_argument("--in-functions", action="store_true", help="plant only in the bodies of functions")
    parser.add_argument(
        "--below-caches", action="store_true", help="plant only where a cache hides a function from a test"
    )
    parser.add_argument("--keep", type=Path, help="a file that keeps the footprints, as for ci/bench/yardstick.py")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be 1 or more")
    suite = Suite.open(args.checkout, args.environment)
    if not (bugs := list(candidates(suite.root, args.source))):
        parser.error(f"{suite.root / args.source} has no Python code; give --source the project's package")
    if not (bugs := [bug for bug in bugs if not any(Path(bug.path).is_relative_to(it) for it in args.leave_out)]):
        parser.error("--leave-out covers all of --source; name only folders inside it")
    if args.in_functions and not (bugs := [bug for bug in bugs if bug.kind.is_in_function]):
        parser.error("--source has no function with a condition or a result; give it the project's package")
    if args.below_caches and not (bugs := below_caches(bugs, suite, args.source, args.keep)):
        raise SystemExit("this project has no function below a cache; try another")
    baseline, kept = suite.baseline(), []
    for number, bug in enumerate(itertools.islice(draw(bugs, args.seed), args.count), 1):
        print(f"bug {number} of {args.count}: {bug.path}:{bug.line} ({bug.kind})", file=sys.stderr)
        if broken := broken_by(bug, suite, baseline):
            kept.append(replace(bug, breaks=broken))
    if not kept:
        raise SystemExit("no bug broke a test; raise --count, and check that the project's install is editable")
    print(BugFile(baseline.seconds, kept).text())


if __name__ == "__main__":
    main()
