"""review-gate and its peer, pytest-testmon, behind the two steps that both have: record, and then select."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from real_suite import PYTEST, Suite, last_words
from targets import Targets


class RecordingFailed(Exception):
    """The tool could not record the suite as it is now."""


class Selector(Protocol):
    def record(self) -> None:
        """Brings the tool's data up to date with the checkout."""

    def select(self, base: str) -> Targets:
        """The tests that the tool would run for the working tree, as a change to the commit `base`."""


@dataclass(frozen=True)
class ReviewGate:
    suite: Suite
    program: Path
    test_map: Path

    def record(self) -> None:
        done = self.suite.output([self.program, "record", f"--map={self.test_map}"])
        if done.returncode != 0:
            raise RecordingFailed(last_words(done))

    def select(self, base: str) -> Targets:
        done = self.suite.output([self.program, "scope", f"--map={self.test_map}", f"--base={base}", "--json"])
        if done.returncode != 0:
            raise SystemExit(f"`review-gate scope` failed in {self.suite.root}; mend this first:\n{last_words(done)}")
        return Targets(json.loads(done.stdout)["targets"])

    def run(self, base: str) -> Targets:
        """Runs the tests, and returns what `select` would have."""
        done = self.suite.output([self.program, "run", f"--map={self.test_map}", f"--base={base}", "--json"])
        if done.returncode != 0:
            raise SystemExit(f"`review-gate run` failed in {self.suite.root}; mend this first:\n{last_words(done)}")
        return Targets(json.loads(done.stdout)["test_targets"])


@dataclass(frozen=True)
class Testmon:
    suite: Suite
    # A folder for its data alone, which is a database of several files.
    folder: Path

    def __post_init__(self) -> None:
        if self.suite.output(["python", "-c", "import testmon"]).returncode != 0:
            raise SystemExit(f"the peer is missing; install pytest-testmon in {self.suite.env['VIRTUAL_ENV']}")

    def record(self) -> None:
        self.folder.mkdir(exist_ok=True)
        done = self.suite.output([*PYTEST, "--testmon"], TESTMON_DATAFILE=str(self.folder / "data"))
        # pytest exits 1 if a test failed, and 5 if none had to run.
        if done.returncode not in (0, 1, 5):
            raise RecordingFailed(last_words(done))

    def select(self, base: str) -> Targets:
        """testmon compares the files with its own data, so it has no use for `base`."""
        # It selects nothing by itself where the project has `-m` in its `addopts`, as Click does.
        options = ["--testmon", "--testmon-forceselect", "--collect-only"]
        # It rewrites its data as it selects, so it gets a copy.
        with tempfile.TemporaryDirectory() as copy:
            shutil.copytree(self.folder, copy, dirs_exist_ok=True)
            done = self.suite.output([*PYTEST, *options], TESTMON_DATAFILE=f"{copy}/data")
        # A run that cannot even collect is red, which counts as running everything.
        if done.returncode not in (0, 5):
            return Targets(["."])
        return Targets(line for line in done.stdout.splitlines() if "::" in line)
