"""Takes a snapshot once pytest has collected the whole suite, and another when the tests have run."""

from __future__ import annotations

import marshal
import os
import traceback
from contextlib import nullcontext
from io import FileIO

import pytest

from _gatewright import request
from _gatewright.events import Events
from _gatewright.forks import Background
from _gatewright.memory import collected, garbage, leftovers, package_set_up, process
from _gatewright.memory.implicit import is_of_installed_library
from _gatewright.memory.snapshot import Snapshot
from _gatewright.memory.values import MAX_OBJECTS, TooLargeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from contextlib import AbstractContextManager
    from typing import Any, Protocol

    class Recorder(Protocol):
        def acting_for_nobody(self) -> AbstractContextManager[None]: ...

        def stop_listening(self) -> None: ...


class MemoryPlugin:
    def __init__(self, recorder: Recorder | None = None) -> None:
        """A recorder must not take the snapshots for the project's doing, so it is told of them."""
        self._recorder = recorder
        self._modules: list[object] = []
        self._fixtures: dict[str, object] = {}
        self._just_set_up: list[Any] = []
        self.of_packages: package_set_up.Answers = {}
        self._garbage = garbage.GarbageWatcher()
        process.remember_arguments()
        self._start_file = os.path.join(request.FOLDER, f"start-{os.getpid()}")
        self._users_file = os.path.join(request.FOLDER, f"users-{os.getpid()}")
        self._unfinished: list[Background] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        yield
        self._modules = [*collected.modules_of(items), *(each for _, each in config.pluginmanager.list_name_plugin())]
        with self._unrecorded():
            self.of_packages = package_set_up.ask(items)
            if request.SELECT:
                self._garbage.note_filters_of(items)
        # Each worker of pytest-xdist collects the same.
        is_first = getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0"
        self._begin(lambda events: self._report_start(events, items, is_first))

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> None:
        """A test can leave something in a shared fixture's value, which no module need name."""
        if request.scope != "function" and fixturedef.params is None:
            self._just_set_up.append(fixturedef)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        """pytest has the values by now. A wrapper around each set-up would give them too, and slow every test."""
        while self._just_set_up:
            fixture = self._just_set_up.pop()
            value = fixture.cached_result[0] if fixture.cached_result else None
            if value is not None and not is_of_installed_library(type(value)):
                self._fixtures[collected.key_of(fixture)] = value

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        if request.SELECT:
            session.config.pluginmanager.register(self._garbage)
        outcome = yield
        if session.config.option.collectonly or not session.items:
            return
        self._begin(lambda events: self._report_leftovers(events, notes_users=self._recorder is not None))
        if request.SELECT and outcome.excinfo is None:
            with self._unrecorded():
                if self._garbage.has_failed_a_test or self._garbage.would_fail_a_test(session.config):
                    Events().write("harmful_garbage")

    def sample_leftovers(self) -> None:
        self._begin(lambda events: self._report_leftovers(events, notes_users=False))

    def users_of_leftovers(self) -> leftovers.Users:
        """This is for a recording whose tests have run."""
        self.wait()
        try:
            with FileIO(self._users_file) as file:
                users: leftovers.Users = marshal.loads(file.readall())
        except FileNotFoundError:
            # The snapshot has failed, and has reported that itself.
            return {}, set()
        return users

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self.wait()

    def wait(self) -> None:
        while self._unfinished:
            self._unfinished.pop().wait()

    def _begin(self, report: Callable[[Events], None]) -> None:
        recorder, parent = self._recorder, os.getpid()

        def work() -> None:
            if recorder is not None and os.getpid() != parent:
                recorder.stop_listening()
            events = Events()
            try:
                report(events)
            except TooLargeError:
                events.write(
                    "no_snapshot", why=f"it has over {MAX_OBJECTS:,} objects; empty the caches that imports fill"
                )
            except Exception:
                error = traceback.format_exc().strip().splitlines()[-1]
                events.write("no_snapshot", why=f"{error}; please report this bug")

        with self._unrecorded():
            self._unfinished.append(Background(work, may_wait_for=self._unfinished))

    def _unrecorded(self) -> AbstractContextManager[None]:
        return nullcontext() if self._recorder is None else self._recorder.acting_for_nobody()

    def _report_start(self, events: Events, items: list[pytest.Item], is_first: bool) -> None:
        try:
            snapshot = Snapshot(self._modules)
            if is_first:
                events.write("memory", **snapshot.report(collected.functions_by_file(items, self.of_packages)))
        finally:
            # review-gate may be waiting for this.
            if is_first:
                request.leave_mark("snapshot")
        if request.PURPOSE != "collect":
            with FileIO(self._start_file, "w") as file:
                file.write(marshal.dumps(leftovers.State.of(snapshot).as_plain_data()))

    def _report_leftovers(self, events: Events, notes_users: bool) -> None:
        snapshot = Snapshot(self._modules, self._fixtures)
        self.wait()
        with FileIO(self._start_file) as file:
            start = leftovers.State(*marshal.loads(file.readall()))
        found = leftovers.between(start, leftovers.State.of(snapshot))
        events.write("leftovers", slots=found)
        if notes_users:
            with FileIO(self._users_file, "w") as file:
                file.write(marshal.dumps(leftovers.users_of(found, snapshot)))
