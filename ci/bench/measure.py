"""Timing whole commands, and the rows that compare the results with a target."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Row:
    """One figure beside its target. A target of `None` is for information."""

    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def markdown(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return f"| {self.what} | {value} {self.unit} | {self.detail} |"

    def miss(self) -> str:
        bounds = [("at least", self.at_least), ("at most", self.at_most)]
        target = " and ".join(f"{side} {bound:,g}" for side, bound in bounds if bound is not None)
        return f"Missed: {self.what} should be {target} {self.unit}."


def measure(
    command: Command,
    cwd: Path,
    runs: int = 5,
    stdin: Path | None = None,
    stdout: Path | None = None,
    exits: int | None = 0,
    env: Mapping[str, str] | None = None,
) -> Cost:
    """The median wall time and the highest peak memory. Any other status than `exits` is an error."""
    seconds, peaks = [], []
    # Writing out freshly generated input would take a core from whichever program ran first.
    os.sync()
    for _ in range(runs):
        with (
            tempfile.NamedTemporaryFile("r") as report,
            open(stdin or os.devnull, "rb") as source,
            open(stdout or os.devnull, "wb") as sink,
        ):
            # A child of Python would inherit Python's peak memory, so GNU time starts it.
            timed = ["time", "--quiet", "--format=%M", f"--output={report.name}", *command]
            started = time.perf_counter()
            done = subprocess.run(timed, cwd=cwd, env=env, stdin=source, stdout=sink, stderr=subprocess.PIPE)
            seconds.append(time.perf_counter() - started)
            if exits is not None and done.returncode != exits:
                raise SystemExit(f"{command[0]} exited {done.returncode}, not {exits}: {done.stderr.decode()[-2000:]}")
            peaks.append(int(report.read()) / 1024)
    return Cost(statistics.median(seconds), max(peaks))


def in_turns(rounds: int, first: Callable[[], Cost], second: Callable[[], Cost]) -> tuple[Cost, Cost]:
    """Two measurements taken alternately, so that a machine whose speed drifts favours neither."""

    def overall(costs: Sequence[Cost]) -> Cost:
        return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak_mib for cost in costs))

    firsts, seconds = zip(*[(first(), second()) for _ in range(rounds)], strict=True)
    return overall(firsts), overall(seconds)


def versus(ours: Cost, theirs: Cost) -> str:
    return f"{ours.seconds:.3g} s against {theirs.seconds:.3g} s"
