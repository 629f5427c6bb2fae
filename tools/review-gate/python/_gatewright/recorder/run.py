"""Follows the tests as they run, and has them repeated once they all have."""

from __future__ import annotations

from contextlib import contextmanager
from time import monotonic

import pytest

from _gatewright import forks, markers
from _gatewright.outcomes import function_of
from _gatewright.recorder import stand_ins
from _gatewright.recorder.experiments import Findings, experiment
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.jobs import Jobs
from _gatewright.recorder.repeats import Outcomes, Repeater
from _gatewright.recorder.steps import Step, pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

    from _gatewright.memory.hooks import MemoryPlugin
    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.report import Report

# A test that freezes the clock replaces a module's own name for this function, and not what a list holds.
_CLOCK = [monotonic]
_STEPS_BEFORE_A_SAMPLE = 10
_SHARE_BEFORE_A_SAMPLE = 0.4
# While a test's thread lives, the snapshot would hold up the run. It waits for that to end until this share has run.
_SHARE_TO_WAIT_FOR_THREADS = 0.7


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
        self._jobs: Jobs | None = None
        self._fixtures_acting_outside: set[str] = set()
        self._has_sampled = False

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        self._places = {item: place for place, item in enumerate(session.items)}
        self._recorder.lookups.watch_descriptions_and_listings()
        self._recorder.reflection.watch_bytecode(self._recorder.patches)
        if not session.items:
            yield
            return
        self._repeater = Repeater(self._recorder, session, self._memory)
        with self._recorder.looking_away():
            self._recorder.native.child_reports.start()
            jobs = self._jobs = Jobs(self._recorder, self._repeater, session.items, self.steps)
        outcome = yield
        self._end_step()
        # This comes before the end of the session, at which a project may clear away what its tests need.
        try:
            # `-x` ends a run by an exception, and from pytest 8.1 on it tears all fixtures down first.
            has_stopped_cleanly = session.shouldfail and not session._setupstate.stack
            if self.steps and (outcome.excinfo is None or has_stopped_cleanly):
                with self._recorder.looking_away():
                    self.findings = experiment(self.steps, jobs, self._users_of_leftovers)
                    self.findings.forget_state_of(self._memory.generated_names)
            else:
                self.findings.unrepeatable = list(range(len(self.steps)))
        finally:
            jobs.close()
            self._recorder.old_objects.show()

    def _users_of_leftovers(self) -> stand_ins.Users:
        names, fixtures = self._memory.left_changed()
        return stand_ins.functions_spelling(names, self._recorder.sources), fixtures

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        is_repeat = self._repeater is not None and self._repeater.is_repeating
        step = None if is_repeat else self._step_of(item)
        started, outside_acts = _CLOCK[0](), self._recorder.outside_acts.count
        before = self._recorder.switch_to(self._trace)
        self._ledger.set_testing(True)
        yield
        self._recorder.switch_to(before)
        self._ledger.set_testing(False)
        if step is not None:
            if markers.has(item, markers.ALWAYS_RUN):
                self._trace.add(("unobserved", f"is marked `{markers.ALWAYS_RUN}`"))
            # A plugin may run a test that was not collected, and then it cannot be repeated.
            step.cases.append(self._places.get(item, len(self._places)))
            step.has_failed |= self.outcomes.has_failed
            step.passed.append(self.outcomes.take())
            step.is_self_contained &= self._recorder.outside_acts.count == outside_acts
            step.seconds += _CLOCK[0]() - started

    @contextmanager
    def setting_up_shared_fixture(self, key: str) -> Iterator[None]:
        started, outside_acts = _CLOCK[0](), self._recorder.outside_acts.count
        yield
        if self._recorder.outside_acts.count != outside_acts:
            self._fixtures_acting_outside.add(key)
        if self.steps:
            self.steps[-1].seconds_for_fixtures += _CLOCK[0]() - started

    def _step_of(self, item: pytest.Item) -> Step:
        file, name = str(item.path), function_of(item)
        if not self.steps or (self.steps[-1].file, self.steps[-1].name) != (file, name):
            self._end_step()
            if self._is_time_to_sample(item):
                self._has_sampled = True
                self._memory.sample_leftovers()
            self.steps.append(Step(file, name))
        return self.steps[-1]

    def _is_time_to_sample(self, next_item: pytest.Item) -> bool:
        """A later test may clear away what an earlier one has left, and a selection may end between the two.

        So one snapshot is taken between two files in the middle of the run, whose rest then hides its time.
        """
        if self._has_sampled or len(self.steps) < _STEPS_BEFORE_A_SAMPLE or self.steps[-1].file == str(next_item.path):
            return False
        share = self._places.get(next_item, 0) / len(self._places)
        return share >= (_SHARE_BEFORE_A_SAMPLE if forks.can_fork_exactly() else _SHARE_TO_WAIT_FOR_THREADS)

    def _end_step(self) -> None:
        if self.steps:
            step = self.steps[-1]
            step.tally = pack(self._ledger.take_tally())
            step.fixtures = self._trace.values("used_fixture")
            step.is_self_contained &= step.fixtures.isdisjoint(self._fixtures_acting_outside)
            self._report.trace({"test": self._report.target(step)}, self._trace)
            self._trace = Trace(is_tallied=True)
            if self._jobs is not None:
                self._jobs.head_start.note_step()
