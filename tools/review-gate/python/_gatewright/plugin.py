"""The pytest plugin that review-gate loads with `-p`. It puts the parts together.

PYTEST_DONT_REWRITE keeps pytest from spending time on assertions that this module does not have.
"""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext

import pytest

from _gatewright import bytecode, distributions, markers, own_code, reports, request, usage
from _gatewright.events import Events
from _gatewright.outcomes import Describer, Reporter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

if not hasattr(pytest, "version_tuple"):
    raise pytest.UsageError("review-gate needs pytest 7 or later; upgrade pytest")

# This comes before any of the project's code, if need be through `early_start`, so these two see all of its imports.
own_code.install()
usage.watch_files()

if request.PURPOSE == "probe":
    from _gatewright import probe

    probe.report_and_exit()
if request.PURPOSE == "record" or request.TAKES_SNAPSHOTS:
    if sys.version_info < (3, 9):
        raise pytest.UsageError("recording needs Python 3.9 or later")
    # A snapshot is compared with that of a recording, so both must have imported the same.
    from _gatewright.memory.hooks import MemoryPlugin
    from _gatewright.recorder import hooks
if request.PURPOSE == "record":
    _recorder = hooks.start_recorder()


class Process:
    """What each pytest process does for itself, be it a pytest-xdist worker, its controller, or alone."""

    def __init__(self, events: Events) -> None:
        self._events = events
        # Tests can change `sys.path`, so the environment is read before they run.
        self._environment = distributions.environment()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collectstart(self) -> None:
        """A test that runs pytest itself must get the options and the seed that it would get without review-gate.

        The controller collects nothing, so it keeps the options for the workers that it starts.
        """
        if request.SETS_HASH_SEED and os.environ.get("PYTHONHASHSEED") == "1":
            del os.environ["PYTHONHASHSEED"]
        options = os.environ.get("PYTEST_ADDOPTS", "")
        if options == request.ADDED_OPTIONS:
            del os.environ["PYTEST_ADDOPTS"]
        elif request.ADDED_OPTIONS in options:
            os.environ["PYTEST_ADDOPTS"] = options.replace(request.ADDED_OPTIONS, "")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        usage.report(self._events, self._environment, session.config)
        reports.write_coverage(session.config)
        reports.carry_over_first_run()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    reports.before_coverage_starts(early_config.known_args_namespace)
    outcome = yield
    if outcome.excinfo is not None:
        # A `conftest.py` does not load, so no session will begin. Another of the same command may.
        Events().write("did_not_start")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if not request.MAY_STOP_AT_FAILURE:
        # An old failure must not end the run before it reaches a new one.
        config.option.maxfail = 0
    if not request.HAS_TERMINAL:
        # Nobody could answer a debugger.
        config.option.usepdb = config.option.trace = False
    markers.declare(config)
    reports.configure(config)
    events = Events()
    config.add_cleanup(events.close)
    config.add_cleanup(bytecode.keep)
    config.pluginmanager.register(Process(events))
    config.pluginmanager.register(Describer(config))
    is_recording = request.PURPOSE == "record"
    if is_recording:
        config.pluginmanager.register(hooks.RecordingPlugin(_recorder, events, config))
    elif request.TAKES_SNAPSHOTS:
        config.pluginmanager.register(MemoryPlugin(config))
    if request.SELECT:
        from _gatewright import selection

        config.pluginmanager.register(selection.Selection(_recorder.looking_away if is_recording else nullcontext))
    if not hasattr(config, "workerinput"):
        events.write("started")
        config.pluginmanager.register(Reporter(config, events))
