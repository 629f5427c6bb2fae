"""Follows the tests as they run, and has them repeated once they all have."""

from __future__ import annotations

import os
from contextlib import suppress
from time import monotonic

import pytest

from _gatewright import request
from _gatewright.outcomes import function_of
from _gatewright.recorder.experiments import Findings, Step, experiment
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.repeats import Outcomes, Repeater
from _gatewright.recorder.twin import Twin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

    from _gatewright.memory.hooks import MemoryPlugin
    from _gatewright.recorder.facts import Tally
    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.report import Report

# A repeated test counts as hanging after this long, and so many times its own time besides.
_SECONDS_OF_PATIENCE = 5
_TIMES_AS_LONG = 4
# A test that freezes the clock replaces a module's own name for this function, and not what a list holds.
_CLOCK = [monotonic]


class Run:
    def __init__(self, recorder: Recorder, report: Report, memory: MemoryPlugin) -> None:
        self._memory = memory
        self._recorder = recorder
        self._ledger = recorder.ledger
        self._report = report
        self.outcomes = Outcomes()
        self.steps: list[Step] = []
        self.findings = Findings()
        # The cases of one test function share a trace, which is written when the next function begins.
        self._trace = Trace(is_tallied=True)
        self._places: dict[pytest.Item, int] = {}
        self._repeater: Repeater | None = None
        self._twin: Twin | None = None

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        self._places = {item: place for place, item in enumerate(session.items)}
        self._repeater = Repeater(self._recorder, session, self._memory)
        if session.items and hasattr(os, "fork"):
            with self._recorder.looking_away(), suppress(OSError):
                self._twin = Twin(self._repeater.run, os.path.dirname(request.FOLDER))
        outcome = yield
        self._end_step()
        # This comes before the end of the session, at which a project may clear away what its tests need.
        try:
            # A run that was cut short makes no map.
            if self.steps and outcome.excinfo is None:
                with self._recorder.looking_away():
                    self.findings = experiment(self.steps, self._repeat)
            else:
                self.findings.unrepeatable = list(range(len(self.steps)))
        finally:
            if self._twin is not None:
                self._twin.close()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        is_repeat = self._repeater is not None and self._repeater.is_repeating
        step = None if is_repeat else self._step_of(item)
        started = _CLOCK[0]()
        before = self._recorder.switch_to(self._trace)
        self._ledger.is_testing = True
        yield
        self._recorder.switch_to(before)
        self._ledger.is_testing = False
        if step is not None:
            # A plugin may run a test that was not collected, and then it cannot be repeated.
            step.cases.append(self._places.get(item, len(self._places)))
            step.passed.append(self.outcomes.take())
            step.seconds += _CLOCK[0]() - started

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Generator[None, Any, None]:
        started = _CLOCK[0]()
        yield
        if request.scope != "function" and self.steps:
            self.steps[-1].seconds_for_fixtures += _CLOCK[0]() - started

    def _step_of(self, item: pytest.Item) -> Step:
        file, name = str(item.path), function_of(item)
        if not self.steps or (self.steps[-1].file, self.steps[-1].name) != (file, name):
            self._end_step()
            self.steps.append(Step(file, name))
        return self.steps[-1]

    def _end_step(self) -> None:
        if self.steps:
            self.steps[-1].tally = self._ledger.take_tally()
            self._report.trace({"test": self._report.target(self.steps[-1])}, self._trace)
            self._trace = Trace(is_tallied=True)

    def _repeat(self, positions: list[int]) -> Iterator[tuple[list[bool], Tally]]:
        if self._twin is None or request.is_time_short():
            return
        kernel = self._recorder.kernel
        steps = [self.steps[position] for position in positions]
        # In another order, any test may be the one that sets the slowest fixture up.
        slowest = max(step.seconds for step in self.steps)
        limits = [_SECONDS_OF_PATIENCE + _TIMES_AS_LONG * (step.seconds + slowest) for step in steps]
        for passed, tally, gap in self._twin.run(([step.cases for step in steps], list(kernel.folders)), limits):
            kernel.incomplete_because = kernel.incomplete_because or gap
            yield passed, tally
