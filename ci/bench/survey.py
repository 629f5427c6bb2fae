"""Survey a project's last commits for `replay.py`: which change source, and which tests break if that is undone.

Undoing a commit's change to the source, while keeping its tests, brings a real bug back. The whole suite runs once for
each such commit. The answer, in JSON Lines on stdout, depends on no selection tool, so keep it for later replays.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from real_suite import NoOutcomes, Suite
from setting import git


@dataclass(frozen=True)
class Commit:
    commit: str
    changes_source: bool
    undoing_breaks: list[str]


@dataclass(frozen=True)
class Survey:
    # Git pathspecs of the project's source.
    source: list[str]
    # The time of each test at the newest commit.
    seconds: dict[str, float]
    # Oldest first.
    commits: list[Commit]

    def text(self) -> str:
        lines = [{"source": self.source, "seconds": self.seconds}, *map(asdict, self.commits)]
        return "\n".join(map(json.dumps, lines))

    @staticmethod
    def read(file: Path) -> "Survey":
        try:
            header, oldest, *later = map(json.loads, file.read_text().splitlines())
            return Survey(header["source"], header["seconds"], [Commit(**each) for each in (oldest, *later)])
        except (OSError, ValueError, KeyError, TypeError) as cause:
            raise SystemExit(f"{file} is no survey ({cause}); write one with ci/bench/survey.py") from None


@contextmanager
def head_restored(suite: Suite) -> Iterator[None]:
    """Comes back to the branch or commit that is checked out now."""
    start = git(suite.root, "branch", "--show-current") or git(suite.root, "rev-parse", "HEAD")
    try:
        yield
    finally:
        check_out(suite, start.strip())


def check_out(suite: Suite, revision: str) -> None:
    git(suite.root, "checkout", "--quiet", revision, "--")


@contextmanager
def source_undone(suite: Suite, source: Sequence[str]) -> Iterator[None]:
    """Gives the checked-out commit its parent's source."""
    try:
        git(suite.root, "restore", "--source=HEAD~", "--staged", "--worktree", "--", *source)
        yield
    finally:
        git(suite.root, "reset", "--quiet", "--hard")


def broken_by_undoing(suite: Suite, source: Sequence[str], time_limit: float) -> list[str]:
    """The tests that fail twice without the commit's change to the source, and do not fail with it."""
    try:
        with source_undone(suite, source):
            broken = suite.failing_again(suite.run(time_limit).failed, time_limit)
        return sorted(broken - suite.failing_again(broken, time_limit))
    except NoOutcomes as cause:
        print(f"this commit counts as no bug, because the suite gave no result: {cause}", file=sys.stderr)
        return []


def survey(suite: Suite, source: list[str], count: int, with_bugs: bool) -> Survey:
    history = git(suite.root, "rev-list", "--first-parent", f"--max-count={count + 1}", "HEAD").split()
    if len(history) <= count:
        raise SystemExit(f"only {len(history) - 1} commits have a parent; lower --count, or fetch more history")
    for pathspec in source:
        if not git(suite.root, "ls-files", "--", pathspec):
            raise SystemExit(f"no file matches {pathspec}; give --source the folder of the project's package")
    newest, commits = suite.baseline(), []
    with head_restored(suite):
        for number, commit in enumerate(reversed(history[:count]), 1):
            print(f"commit {number} of {count}: {commit[:8]}", file=sys.stderr)
            check_out(suite, commit)
            changes_source = bool(git(suite.root, "diff", "--name-only", "HEAD~", "HEAD", "--", *source))
            broken = broken_by_undoing(suite, source, newest.time_limit) if changes_source and with_bugs else []
            commits.append(Commit(commit, changes_source, broken))
    return Survey(source, newest.seconds, commits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a scratch clone, at the newest commit to survey")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("--source", nargs="+", default=["src"], help="git pathspecs of the source (default: src)")
    parser.add_argument("--count", type=int, default=40, help="how many commits (default: 40)")
    parser.add_argument("--no-bugs", action="store_true", help="undo no commit, so that a replay gives only the cost")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be 1 or more")
    print(survey(Suite.open(args.checkout, args.environment), args.source, args.count, not args.no_bugs).text())


if __name__ == "__main__":
    main()
