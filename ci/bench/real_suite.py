"""A real project's checkout and virtual environment, and what happens when its pytest suite runs."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import Command
from setting import git

PYTEST = ["python", "-m", "pytest", "--verbosity=-1", "--tb=no", "-p", "no:cacheprovider"]
PLUGIN_FOLDER = Path(__file__).resolve().with_name("plugin")


class NoOutcomes(Exception):
    """pytest hung, or stopped before it could report on any test."""


@dataclass(frozen=True)
class Outcomes:
    seconds: dict[str, float]
    # The node ids of the tests that failed, and the paths of the test files that did not load.
    failed: set[str]

    @property
    def time_limit(self) -> float:
        """The seconds after which another run of this suite is taken to hang."""
        return 60 + 5 * sum(self.seconds.values())


@dataclass(frozen=True)
class Suite:
    root: Path
    env: dict[str, str]

    @staticmethod
    def open(checkout: Path, environment: Path) -> "Suite":
        """The benchmarks overwrite files in the checkout, so it must have no work in it to lose."""
        checkout, environment = checkout.resolve(), environment.resolve()
        if not (checkout / ".git").exists():
            raise SystemExit(f"{checkout} is not the top of a git checkout; clone the project, and name the clone")
        if not (environment / "bin/python").exists():
            raise SystemExit(f"{environment} has no bin/python; name a virtual environment with the project in it")
        if changes := git(checkout, "status", "--porcelain"):
            raise SystemExit(f"{checkout} has uncommitted files; stash them, or use a scratch clone:\n{changes}")
        path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
        # Python would trust stale bytecode after an edit that keeps a file's size, within the same second.
        variables = {"PATH": path, "VIRTUAL_ENV": str(environment), "PYTHONDONTWRITEBYTECODE": "1"}
        return Suite(checkout, {**os.environ, **variables})

    def output(
        self, command: Command, time_limit: float | None = None, /, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        env = {**self.env, **variables}
        return subprocess.run(
            command, cwd=self.root, env=env, timeout=time_limit, capture_output=True, text=True, errors="replace"
        )

    def run_with_plugin(
        self, plugin: str, files: Iterable[str], time_limit: float | None, /, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        command = [*PYTEST, "-p", plugin, "--rootdir=.", "--continue-on-collection-errors", *files]
        path = os.pathsep.join(filter(None, [str(PLUGIN_FOLDER), self.env.get("PYTHONPATH")]))
        return self.output(command, time_limit, PYTHONPATH=path, **variables)

    def run(self, time_limit: float, files: Iterable[str] = ()) -> Outcomes:
        """Runs those test files, or with none the whole suite."""
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as file:
            try:
                done = self.run_with_plugin("bench_outcomes", files, time_limit, BENCH_OUTCOMES=file.name)
            except subprocess.TimeoutExpired:
                raise NoOutcomes(f"pytest did not finish in {time_limit:.0f} s") from None
            if not (report := file.read()):
                raise NoOutcomes(last_words(done))
        found = json.loads(report)
        return Outcomes({test: round(time, 4) for test, time in found["seconds"].items()}, set(found["failed"]))

    def baseline(self) -> Outcomes:
        """A whole run of the checkout as it is, which has to work before anything can be measured."""
        advice = f"make `python -m pytest` work in {self.root} with {self.env['VIRTUAL_ENV']} active"
        try:
            outcomes = self.run(3600)
        except NoOutcomes as cause:
            raise SystemExit(f"the suite does not run; {advice}:\n{cause}") from None
        if not outcomes.seconds:
            raise SystemExit(f"the suite ran no test; {advice}")
        return outcomes

    def failing_again(self, tests: set[str], time_limit: float) -> set[str]:
        """Those of the tests that fail when their files are run now."""
        files = sorted({test.partition("::")[0] for test in tests})
        return tests & self.run(time_limit, files).failed if tests else set()

    @contextmanager
    def with_file(self, path: str, content: bytes) -> Iterator[None]:
        file = self.root / path
        before = file.read_bytes() if file.exists() else None
        file.write_bytes(content)
        try:
            yield
        finally:
            file.unlink() if before is None else file.write_bytes(before)


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    """The end of a command's output, which is where it says what went wrong."""
    return (done.stdout + done.stderr).strip()[-1000:]
