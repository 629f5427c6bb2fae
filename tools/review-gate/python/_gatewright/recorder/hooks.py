"""Follows pytest, and makes each test, shared fixture and collected path the current actor in its turn."""

from __future__ import annotations

import os
from contextlib import contextmanager

import pytest

from _gatewright import places
from _gatewright.outcomes import function_of
from _gatewright.recorder import audit, calls, imports, ledger
from _gatewright.recorder.report import Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

    from _gatewright.events import Events
    from _gatewright.recorder.ledger import Fact

_session = ledger.facts


def start() -> None:
    calls.install()
    audit.install()
    imports.install()


@contextmanager
def acting(actor: set[Fact]) -> Iterator[None]:
    calls.check_still_watching()
    before = ledger.switch_to(actor)
    try:
        yield
    finally:
        calls.check_still_watching()
        ledger.switch_to(before)


class Recorder:
    def __init__(self, events: Events) -> None:
        self._report = Report(events)
        self._collections: dict[str, set[Fact]] = {}
        # These are the collected files that are no test modules, such as doctests and a plugin's data files.
        self._read_as_tests: set[str] = set()
        self._fixtures: dict[str, set[Fact]] = {}
        # The keys of the shared fixtures that are set up now, by the name with which tests ask for them.
        self._alive: dict[str, set[str]] = {}
        self._before_teardown: dict[str, set[Fact]] = {}
        # The cases of one test function share a record, which is written when the next function begins.
        self._test: tuple[str, str] | None = None
        self._test_facts: set[Fact] = set()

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
        facts = self._collections.setdefault(path, set())
        # A collector is set up once, during the first of its tests, and on behalf of them all. For a package, that
        # looks for `pytest_plugins` and runs `setup_module`.
        setattr(collector, "setup", acting(facts)(collector.setup))  # noqa: B010
        with acting(facts):
            yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        test = (str(item.path), function_of(item))
        if test != self._test:
            self._write_test()
            self._test = test
        ledger.is_testing = True
        with acting(self._test_facts):
            yield
        ledger.is_testing = False

    def _write_test(self) -> None:
        if self._test is not None:
            path, name = self._test
            self._report.trace({"test": {"file": places.from_root(path) or "", "name": name}}, self._test_facts)
            self._test_facts = set()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._note_fixtures_of(getattr(item, "_request", None), getattr(item, "fixturenames", ()))
        yield

    def _note_fixtures_of(self, request: Any, declared: Any) -> None:
        # The request also knows what was asked for with `getfixturevalue`.
        for name in {*declared, *getattr(request, "_fixture_defs", ())}:
            for key in self._alive.get(name, ()):
                ledger.facts.add(("used_fixture", key))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if request.scope == "function":
            yield
            return
        key = _key_of(fixturedef)
        facts = self._fixtures.setdefault(key, set())
        ledger.facts.add(("used_fixture", key))
        with acting(facts):
            yield
            code = getattr(fixturedef.func, "__code__", None)
            may_ask = code is None or "request" in code.co_varnames
            self._note_fixtures_of(request if may_ask else None, fixturedef.argnames)
        self._alive.setdefault(fixturedef.argname, set()).add(key)
        # The last finalizer to be added is the first to run.
        fixturedef.addfinalizer(lambda: self._before_teardown.setdefault(key, ledger.switch_to(facts)))

    @pytest.hookimpl(trylast=True)
    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        key = _key_of(fixturedef)
        if key in self._before_teardown:
            ledger.switch_to(self._before_teardown.pop(key))
            self._alive[fixturedef.argname].discard(key)

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        calls.check_still_watching()
        # What writing the report does is no part of the session.
        ledger.switch_to(set())
        self._write_test()
        self._report.trace({"session": None}, _session)
        for path, facts in self._collections.items():
            self._report.trace({"collection": path}, facts)
        for key, facts in self._fixtures.items():
            self._report.trace({"fixture": key}, facts)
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
