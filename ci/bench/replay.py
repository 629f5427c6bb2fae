"""Replay the commits of a survey through review-gate, as the project's CI would have met them.

Each commit is selected for with the map of its parent, which gives the cost. The map is then brought up to date by a
real run, and the commit's change to the source is undone and selected for, which gives the safety. The installed
packages stay the same throughout, and shares are of the test times at the newest commit.

Prints a Markdown table and a summary. Exits 1 if review-gate left out a broken test.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import Command
from real_suite import PYTEST, Suite
from selector import RecordingFailed, ReviewGate, Selector, Testmon
from setting import git
from survey import Commit, Survey, check_out, head_restored, source_undone

BUILT_PROGRAMS = Path(__file__).resolve().parents[2] / "target/release"


@dataclass(frozen=True)
class Replayed:
    surveyed: Commit
    # The part of the suite's time that the commit runs, from 0 to 1.
    share: float
    # The tests that undoing the commit breaks, and that would not run.
    left_out: list[str]
    # The wall time of the whole of `review-gate run`, if that was asked for.
    run_seconds: float | None = None

    def markdown(self, title: str) -> str:
        kind, broken = "source" if self.surveyed.changes_source else "other", self.surveyed.undoing_breaks
        safety = f"{len(self.left_out)} of {len(broken)}" if broken else ""
        example = f", such as `{self.left_out[0]}`" if self.left_out else ""
        took = "" if self.run_seconds is None else f", in {self.run_seconds:.0f} s"
        return f"| {title.replace('|', '/')} | {kind} | {self.share:.0%}{took} | {safety}{example} |"


def replay(suite: Suite, survey: Survey, selector: Selector, timed_gate: ReviewGate | None) -> Iterator[Replayed]:
    """Leaves each commit checked out while its result is yielded."""
    check_out(suite, f"{survey.commits[0].commit}~")
    try:
        selector.record()
    except RecordingFailed as cause:
        raise SystemExit(f"the oldest commit's parent cannot be recorded; survey fewer commits:\n{cause}") from None
    for each in survey.commits:
        check_out(suite, each.commit)
        if timed_gate and each.changes_source:
            started = time.monotonic()
            share = timed_gate.run("HEAD~").share(survey.seconds)
            run_seconds = time.monotonic() - started
        else:
            share, run_seconds = selector.select("HEAD~").share(survey.seconds), None
        try:
            if each is not survey.commits[-1] or each.undoing_breaks:
                selector.record()
        except RecordingFailed as cause:
            print(f"warning: {each.commit[:8]} was not recorded, so older data is used:\n{cause}", file=sys.stderr)
        left_out = []
        if each.undoing_breaks:
            with source_undone(suite, survey.source):
                left_out = selector.select("HEAD").left_out(each.undoing_breaks)
        yield Replayed(each, share, left_out, run_seconds)


def seconds_of(suite: Suite, command: Command) -> float:
    started = time.monotonic()
    suite.output(command)
    return time.monotonic() - started


def summary(results: Sequence[Replayed]) -> Iterator[str]:
    groups = {
        "Commits that change source": [each.share for each in results if each.surveyed.changes_source],
        "Other commits": [each.share for each in results if not each.surveyed.changes_source],
        "All commits": [each.share for each in results],
    }
    for name, shares in groups.items():
        if shares:
            mean, whole = statistics.mean(shares), shares.count(1)
            yield f"- {name}: {mean:.0%} of the test time runs, on average; {whole} of {len(shares)} run everything"
    bugs = [each for each in results if each.surveyed.undoing_breaks]
    missed = sum(bool(each.left_out) for each in bugs)
    yield f"- Commits that break a test when undone: {missed} of {len(bugs)} with a broken test left out"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a scratch clone of the project")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("survey", type=Path, help="the output of ci/bench/survey.py")
    tool = parser.add_mutually_exclusive_group()
    tool.add_argument(
        "--programs", type=Path, default=BUILT_PROGRAMS, help="a folder of built programs (default: target/release)"
    )
    tool.add_argument("--testmon", action="store_true", help="replay through the peer, pytest-testmon, instead")
    parser.add_argument(
        "--time-run", action="store_true", help="also time `review-gate run` on each commit that changes source"
    )
    args = parser.parse_args()
    suite, survey = Suite.open(args.checkout, args.environment), Survey.read(args.survey)
    program, newest = args.programs.resolve() / "review-gate", survey.commits[-1].commit
    if not args.testmon and not program.is_file():
        parser.error(f"{program} does not exist; run `cargo build --release`, or pass --programs")
    if suite.output(["git", "cat-file", "-e", newest]).returncode != 0:
        parser.error(f"{suite.root} lacks commit {newest[:8]}; fetch it, or name the survey of this project")

    results = []
    with tempfile.TemporaryDirectory() as scratch, head_restored(suite):
        data = Path(scratch) / "recording"
        gate = ReviewGate(suite, program, data)
        selector = Testmon(suite, data) if args.testmon else gate
        print("| Commit | Changes | Test time that runs | Broken tests left out, when undone |\n|---|---|---|---|")
        for result in replay(suite, survey, selector, gate if args.time_run and not args.testmon else None):
            print(result.markdown(git(suite.root, "log", "-1", "--format=%h %s").strip()[:70]), flush=True)
            results.append(result)
    print("", *summary(results), sep="\n")
    if run_seconds := [each.run_seconds for each in results if each.run_seconds is not None]:
        mean, bare = statistics.mean(run_seconds), seconds_of(suite, PYTEST)
        print(f"- The whole of `run` takes {mean / bare:.0%} of bare pytest's time: {mean:.1f} s against {bare:.1f} s")
    return int(not args.testmon and any(each.left_out for each in results))


if __name__ == "__main__":
    raise SystemExit(main())
