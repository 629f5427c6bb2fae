"""Follows pytest, and makes each shared fixture and collected path the current actor. `run` does that for tests."""

from __future__ import annotations

import os
from json import load

import pytest

from _gatewright import places, request
from _gatewright.memory.collected import key_of
from _gatewright.memory.hooks import MemoryPlugin
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.lookups import ANY_MODULE
from _gatewright.recorder.recorder import Recorder
from _gatewright.recorder.report import Report
from _gatewright.recorder.run import Run
from _gatewright.recorder.session import SessionWatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from _gatewright.events import Events


def start_recorder() -> Recorder:
    with open(os.path.join(request.FOLDER, "folders.json"), encoding="utf-8") as file:
        recorder = Recorder.for_this_python(load(file))
    recorder.start()
    request.leave_mark("recording")
    return recorder


def _gives_plain_tests(collector: pytest.Collector, report: pytest.CollectReport) -> bool:
    """Whether pytest's own collector of a module or a class has found functions and classes, and nothing else."""
    is_pytests = type(collector).__module__.startswith("_pytest.")
    is_plain = is_pytests and type(collector).__name__ in ("Module", "Class", "UnitTestCase")
    return is_plain and report.passed and all(isinstance(it, (pytest.Function, pytest.Class)) for it in report.result)


def _shows_in_snapshot(trace: Trace) -> bool:
    """A snapshot has neither the files that this actor has changed, nor the code of functions."""
    return not trace.values("left_behind") and not trace.values("rewrote")


class RecordingPlugin:
    def __init__(self, recorder: Recorder, events: Events, config: pytest.Config) -> None:
        self._recorder = recorder
        self._session = SessionWatcher(recorder)
        if recorder.is_running:
            self._session.watch_config(config)
        self._after_tests = recorder.ledger.after_tests
        self._ledger = recorder.ledger
        self._report = Report(recorder, events)
        self._memory = MemoryPlugin(config, recorder)
        self._run = Run(recorder, self._report, self._memory)
        self._collections: dict[str, Trace] = {}
        # These are the collected files that are no test modules, such as doctests and a plugin's data files.
        self._read_as_tests: set[str] = set()
        # A plugin collects these paths in its own way, so a snapshot may miss what it has made of them.
        self._collected_by_plugin: set[str] = set()
        self._package_setups: dict[str, Trace] = {}
        self._setups: dict[str, Trace] = {}
        self._teardowns: dict[str, Trace] = {}
        # The keys of the shared fixtures that are set up now, by the name with which tests ask for them.
        self._alive: dict[str, set[str]] = {}
        self._before_teardown: dict[str, Trace] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        if plugins.hasplugin("dsession"):
            # This is pytest-xdist's controller. What is opened from now on is opened by its workers.
            self._recorder.switch_to(self._ledger.current)
            self._recorder.kernel.stop()
        elif self._recorder.is_running:
            plugins.register(self._run)
            # Its hooks run inside those of the run, so that its last snapshot is made while the tests are repeated.
            plugins.register(self._memory)
            plugins.register(self._run.outcomes)
            self._session.watch_list_of_tests(session)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, Any, None]:
        self._recorder.switch_to(self._after_tests)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        path = None if isinstance(collector, pytest.Session) else places.from_root(str(collector.path))
        if path is None:
            yield
            return
        is_module = type(collector).__name__ in ("Module", "Package")
        if isinstance(collector, pytest.File) and not is_module:
            self._read_as_tests.add(path)
        # pytest 7 names a package by its `__init__.py`.
        if type(collector).__name__ == "Package" and path.endswith("__init__.py"):
            path = os.path.dirname(path)
        trace = self._collections.setdefault(path, Trace())
        # A collector is set up once, during the first of its tests, and on behalf of them all. For a package, that
        # looks for `pytest_plugins` and runs `setup_module`.
        is_package = type(collector).__name__ == "Package"
        of_setup = self._package_setups.setdefault(path, Trace()) if is_package else trace
        setattr(collector, "setup", self._recorder.acting(of_setup)(collector.setup))  # noqa: B010
        with self._recorder.acting(trace):
            outcome = yield
        if outcome.excinfo is not None or not _gives_plain_tests(collector, outcome.get_result()):
            self._collected_by_plugin.add(path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self._note_fixtures_of(getattr(item, "_request", None), getattr(item, "fixturenames", ()))

    def _note_fixtures_of(self, request: Any, declared: Any) -> None:
        # The request also knows what was asked for with `getfixturevalue`.
        for name in {*declared, *getattr(request, "_fixture_defs", ())}:
            for key in self._alive.get(name, ()):
                self._ledger.current.noted.add(("used_fixture", key))
            # The snapshot has only the declared ones, and any module may come to define another of this name.
            if name not in declared:
                self._ledger.current.noted.add(("looked_up_in_module", f"{ANY_MODULE}:{name}"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if request.scope == "function":
            yield
            return
        key = key_of(fixturedef)
        trace = self._setups.setdefault(key, Trace(is_tallied=True))
        self._ledger.current.noted.add(("used_fixture", key))
        with self._recorder.acting(trace), self._run.setting_up_shared_fixture(key):
            yield
            code = getattr(fixturedef.func, "__code__", None)
            may_ask = code is None or "request" in code.co_varnames
            self._note_fixtures_of(request if may_ask else None, fixturedef.argnames)
        self._alive.setdefault(fixturedef.argname, set()).add(key)
        # A teardown comes after the last user in either order, so its tally would only hide that of the set-up.
        teardown = self._teardowns.setdefault(key, Trace())
        # The last finalizer to be added is the first to run.
        fixturedef.addfinalizer(lambda: self._before_teardown.setdefault(key, self._recorder.switch_to(teardown)))

    @pytest.hookimpl(trylast=True)
    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        key = key_of(fixturedef) if self._before_teardown else ""
        if key in self._before_teardown:
            self._recorder.switch_to(self._before_teardown.pop(key))
            self._alive[fixturedef.argname].discard(key)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self._recorder.stop()
        request.leave_mark("recorded")
        self._report.trace({"session": None}, self._ledger.session)
        self._report.trace({"after_tests": None}, self._after_tests)
        for path, trace in self._collections.items():
            if path not in self._collected_by_plugin and _shows_in_snapshot(trace):
                self._report.trace({"discovery": path}, trace.take_entered())
            self._report.trace({"collection": path}, trace)
        for path, trace in self._package_setups.items():
            # If the package has none of the functions that pytest looks for, only that search has run.
            if self._memory.of_packages.get(path) == [] and _shows_in_snapshot(trace):
                self._report.trace({"discovery": path}, trace.take_entered())
            self._report.trace({"collection": path}, trace)
        for key, trace in [*self._setups.items(), *self._teardowns.items()]:
            self._report.trace({"fixture": key}, trace)
        of_session = {"suite": self._describe_suite(config), **self._session.describe(config)}
        self._report.finish(of_session, self._run.steps, self._run.findings)

    def _describe_suite(self, config: pytest.Config) -> dict[str, Any]:
        """Says in which files pytest looks for tests, so that review-gate can tell whether a new one may hold any."""
        patterns = [*config.getini("python_files"), *(config.getoption("doctestglob", None) or ["test*.txt"])]
        if config.getoption("doctestmodules", False):
            patterns.append("*.py")
        folders = []
        for argument in config.args:
            path = os.path.join(str(config.invocation_params.dir), argument.partition("::")[0])
            # With `--pyargs`, an argument is a package's name.
            folders.append((places.from_root(path) if os.path.exists(path) else None) or "")
        return {"folders": folders, "patterns": patterns, "read_as_tests": sorted(self._read_as_tests)}
