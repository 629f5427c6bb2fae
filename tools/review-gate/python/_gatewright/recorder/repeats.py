"""Runs tests again in the twin's child, where no outcome counts and nothing is reported."""

from __future__ import annotations

import atexit
import os
import sys
import tempfile
import weakref
from multiprocessing import active_children
from pathlib import Path

from _gatewright import request
from _gatewright.outcomes import Describer
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.steps import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypedDict

    import pytest

    from _gatewright.memory.hooks import MemoryPlugin
    from _gatewright.recorder.recorder import Recorder

    # The cases of one test function, as places in the list of collected items.
    Cases = list[int]

    class Repeat(TypedDict):
        # Whether each case passed.
        passed: list[bool]
        has_failed: bool
        tally: bytes
        # Why the kernel may have missed a part of the tally.
        gap: str | None
        # The files of which children have only asked for the status. It is None if there may be others.
        only_checked: set[str] | None

    class Job(TypedDict):
        # These are in the order in which to run them.
        functions: list[Cases]
        # The kernel is to watch these.
        folders: list[str]
        is_confined: bool
        # Whether a snapshot is taken after the last function.
        samples_memory: bool
        watches_statuses: bool


# What the tests leave differently in reverse is no news in any later run. A run this long can afford to look.
SECONDS_OF_A_LONG_RUN = 20
# Plugins write their reports from these.
_REPORTING_HOOKS = (
    "pytest_exception_interact",
    "pytest_runtest_logfinish",
    "pytest_runtest_logreport",
    "pytest_runtest_logstart",
    "pytest_warning_recorded",
)


class Outcomes:
    """Tells whether a case has passed, in the same way for both runs."""

    def __init__(self) -> None:
        self._has_passed = True
        self.has_failed = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # A subtest that is skipped says nothing of the test, and has a `context`.
        is_skipped = report.skipped and not hasattr(report, "wasxfail") and not hasattr(report, "context")
        if report.failed or is_skipped:
            self._has_passed = False
        self.has_failed |= report.failed

    def take(self) -> bool:
        has_passed, self._has_passed, self.has_failed = self._has_passed, True, False
        return has_passed


class Repeater:
    def __init__(self, recorder: Recorder, session: pytest.Session, memory: MemoryPlugin) -> None:
        self._memory = memory
        self._recorder = recorder
        self._session = session
        self._items = list(session.items)
        # This is set in the child alone.
        self.is_repeating = False

    def run(self, job: Job) -> Iterator[Repeat]:
        outcomes = self._prepare()
        recorder = self._recorder
        if job["is_confined"] and not recorder.outside_acts.confine():
            return
        if job["watches_statuses"]:
            recorder.native.statuses.start()
        if not job["is_confined"]:
            recorder.native.child_reports.start()
        recorder.kernel.folders = set(job["folders"])
        recorder.kernel.start()
        yield from self._repeat(job["functions"], outcomes, job["samples_memory"])

    def run_isolated(self, functions: list[Cases]) -> Iterator[Repeat]:
        """This is for a process that is confined already."""
        return self._repeat(functions, self._prepare(), samples_memory=False)

    def sample_memory(self) -> None:
        self._memory.sample_leftovers()
        self._memory.wait()

    def _prepare(self) -> Outcomes:
        self.is_repeating = True
        self._memory.stop_timeline()
        _forget_exit_handlers()
        return self._cut_off_from_reports()

    def _repeat(self, functions: list[Cases], outcomes: Outcomes, samples_memory: bool) -> Iterator[Repeat]:
        self._recorder.switch_to(Trace())
        items = [self._items[index] for cases in functions for index in cases]
        steps = zip(items, [*items[1:], None])
        try:
            for cases in functions:
                if request.is_time_short():
                    return
                passed, has_failed = [], False
                for _ in cases:
                    item, next_item = next(steps)
                    item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
                    has_failed |= outcomes.has_failed
                    passed.append(outcomes.take())
                yield self._result(passed, has_failed)
            if samples_memory:
                self.sample_memory()
        finally:
            # After an interruption, the shared fixtures still have to stop what they started.
            self._session._setupstate.teardown_exact(None)
            _exit_as_python_would()

    def _result(self, passed: list[bool], has_failed: bool) -> Repeat:
        recorder, native = self._recorder, self._recorder.native
        only_checked, native.only_checked = native.only_checked, set()
        return {
            "passed": passed,
            "has_failed": has_failed,
            "tally": pack(recorder.ledger.take_tally()),
            "gap": recorder.kernel.incomplete_because,
            "only_checked": only_checked if native.statuses.is_complete else None,
        }

    def _cut_off_from_reports(self) -> Outcomes:
        config: Any = self._session.config
        for name in _REPORTING_HOOKS:
            hook = getattr(config.hook, name)
            for implementation in hook.get_hookimpls():
                hook._remove_plugin(implementation.plugin)
        for plugin in config.pluginmanager.get_plugins():
            if isinstance(plugin, Describer):
                config.pluginmanager.unregister(plugin)
        # With `--trace`, this would stop at the start of each test.
        if config.pluginmanager.hasplugin("pdbtrace"):
            config.pluginmanager.unregister(name="pdbtrace")
        outcomes = Outcomes()
        config.pluginmanager.register(outcomes)

        _stop_coverage(config)
        log_file = getattr(config.pluginmanager.get_plugin("logging-plugin"), "log_file_handler", None)
        if log_file is not None:
            log_file.emit = lambda _record: None
        # The first run's temporary files are as much a cache as any.
        factory = getattr(config, "_tmp_path_factory", None)
        if factory is not None:
            factory._basetemp = Path(tempfile.mkdtemp(dir=os.path.dirname(request.FOLDER))).resolve()
        return outcomes


def _stop_coverage(config: pytest.Config) -> None:
    for name in ("_cov", "_cov_contexts"):
        if config.pluginmanager.hasplugin(name):
            config.pluginmanager.unregister(name=name)
    coverage = sys.modules.get("coverage")
    measurement = coverage.Coverage.current() if coverage else None
    if measurement is not None:
        measurement.stop()
    # With these, each child process would leave a data file.
    for name in [name for name in os.environ if name.startswith(("COVERAGE_PROCESS_", "COV_CORE_"))]:
        del os.environ[name]


def _forget_exit_handlers() -> None:
    """Those that are there by now belong to pytest's own process, which still needs what they would clear away."""
    atexit._clear()
    finalize: Any = weakref.finalize
    for entry in list(finalize._registry.values()):
        entry.atexit = False
    finalize._registered_with_atexit = False


def _exit_as_python_would() -> None:
    atexit._run_exitfuncs()
    for child in active_children():
        child.terminate()
