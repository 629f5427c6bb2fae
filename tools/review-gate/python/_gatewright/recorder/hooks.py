"""Follows pytest, and makes each test, shared fixture and collected path the current actor in its turn."""

from __future__ import annotations

import os
from json import load

import pytest

from _gatewright import places, request
from _gatewright.outcomes import function_of
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.recorder import Recorder
from _gatewright.recorder.report import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

    from _gatewright.events import Events


def start_recorder() -> Recorder:
    with open(os.path.join(request.FOLDER, "recorder.json"), encoding="utf-8") as file:
        instructions = load(file)
    recorder = Recorder.for_this_python(instructions["memoizers"], instructions["folders"])
    recorder.start()
    return recorder


class RecordingPlugin:
    def __init__(self, recorder: Recorder, events: Events) -> None:
        self._recorder = recorder
        self._ledger = recorder.ledger
        self._report = Report(recorder, events)
        self._collections: dict[str, Trace] = {}
        # These are the collected files that are no test modules, such as doctests and a plugin's data files.
        self._read_as_tests: set[str] = set()
        self._fixtures: dict[str, Trace] = {}
        # The keys of the shared fixtures that are set up now, by the name with which tests ask for them.
        self._alive: dict[str, set[str]] = {}
        self._before_teardown: dict[str, Trace] = {}
        # The cases of one test function share a trace, which is written when the next function begins.
        self._test: tuple[str, str] | None = None
        self._test_trace = Trace()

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
        setattr(collector, "setup", self._recorder.acting(trace)(collector.setup))  # noqa: B010
        with self._recorder.acting(trace):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        test = (str(item.path), function_of(item))
        if test != self._test:
            self._write_test()
            self._test = test
        self._ledger.is_testing = True
        with self._recorder.acting(self._test_trace):
            yield
        self._ledger.is_testing = False

    def _write_test(self) -> None:
        if self._test is not None:
            path, name = self._test
            self._report.trace({"test": {"file": places.from_root(path) or "", "name": name}}, self._test_trace)
            self._test_trace = Trace()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._note_fixtures_of(getattr(item, "_request", None), getattr(item, "fixturenames", ()))
        yield

    def _note_fixtures_of(self, request: Any, declared: Any) -> None:
        # The request also knows what was asked for with `getfixturevalue`.
        for name in {*declared, *getattr(request, "_fixture_defs", ())}:
            for key in self._alive.get(name, ()):
                self._ledger.current.noted.add(("used_fixture", key))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if request.scope == "function":
            yield
            return
        key = _key_of(fixturedef)
        trace = self._fixtures.setdefault(key, Trace())
        self._ledger.current.noted.add(("used_fixture", key))
        with self._recorder.acting(trace):
            yield
            code = getattr(fixturedef.func, "__code__", None)
            may_ask = code is None or "request" in code.co_varnames
            self._note_fixtures_of(request if may_ask else None, fixturedef.argnames)
        self._alive.setdefault(fixturedef.argname, set()).add(key)
        # The last finalizer to be added is the first to run.
        fixturedef.addfinalizer(lambda: self._before_teardown.setdefault(key, self._recorder.switch_to(trace)))

    @pytest.hookimpl(trylast=True)
    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        key = _key_of(fixturedef)
        if key in self._before_teardown:
            self._recorder.switch_to(self._before_teardown.pop(key))
            self._alive[fixturedef.argname].discard(key)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self._recorder.stop()
        self._write_test()
        self._report.trace({"session": None}, self._ledger.session)
        for path, trace in self._collections.items():
            self._report.trace({"collection": path}, trace)
        for key, trace in self._fixtures.items():
            self._report.trace({"fixture": key}, trace)
        self._report.finish(self._describe_suite(config))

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


def _key_of(fixturedef: Any) -> str:
    return f"{fixturedef.baseid}::{fixturedef.argname}"
