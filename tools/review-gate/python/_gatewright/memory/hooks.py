"""Takes a snapshot once pytest has collected the whole suite, and sees what the tests leave behind."""

from __future__ import annotations

import marshal
import os
import traceback
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from io import FileIO
from time import sleep

import pytest

from _gatewright import places, request, spare_core
from _gatewright.events import Events
from _gatewright.forks import Background
from _gatewright.memory import collected, garbage, leftovers, package_set_up, process
from _gatewright.memory.implicit import is_of_installed_library
from _gatewright.memory.raw import without_collector
from _gatewright.memory.slots import FIXTURES
from _gatewright.memory.snapshot import Snapshot, room_to_recurse
from _gatewright.memory.turns import Turns
from _gatewright.memory.values import MAX_OBJECTS, TooLargeError
from _gatewright.outcomes import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from contextlib import AbstractContextManager
    from pathlib import Path
    from typing import Any, Protocol

    class Recorder(Protocol):
        def acting_for_nobody(self) -> AbstractContextManager[None]: ...

        def not_listening(self) -> AbstractContextManager[None]: ...

        def hide_old_objects(self) -> None: ...

        def note_state(self, state: set[str]) -> None: ...


_SECONDS_BETWEEN_LOOKS = 0.005


class MemoryPlugin:
    def __init__(self, config: pytest.Config, recorder: Recorder | None = None) -> None:
        """A recorder must not take the snapshots for the project's doing, so it is told of them."""
        config.add_cleanup(self._wait_before_exit)
        self._recorder = recorder
        self._modules: list[object] = []
        self._fixtures: dict[str, object] = {}
        self._just_set_up: list[tuple[Any, object]] = []
        self.of_packages: package_set_up.Answers = {}
        self._garbage = garbage.GarbageWatcher()
        process.remember_arguments()
        self._start: leftovers.Start | None = None
        self._file_of_changed = os.path.join(request.FOLDER, f"changed-{os.getpid()}")
        self._unfinished: list[Background] = []
        self._last_look: Background | None = None
        # The state that the current test function has set, and that all of them have.
        self._newly_set: set[str] = set()
        self._all_set: set[str] = set()
        self._path_of_tests: Path | None = None
        self._file_of_tests = ""
        self.generated_names: set[str] = set()
        self._turns = Turns([])
        self._tearing_down: pytest.Item | None = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        yield
        self._turns = Turns(items)
        self._modules = [*collected.modules_of(items), *(each for _, each in config.pluginmanager.list_name_plugin())]
        with self._unrecorded():
            self.of_packages = package_set_up.ask(items)
            if request.SELECT:
                self._garbage.note_filters_of(items)
        # Each worker of pytest-xdist collects the same.
        is_first = getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0"
        if is_first and not request.KNOWS_START:
            self._begin(partial(self._report_start, items), needs_exact_copy=False)
        if request.PURPOSE != "collect":
            with self._unrecorded(), self._reporting_errors():
                self._take_picture(items)

    def _take_picture(self, items: list[pytest.Item]) -> None:
        # The moment comes first, since it notes whether the collector is on.
        moment = leftovers.Moment(self._modules, {})
        with without_collector():
            self._start = leftovers.Start(moment, set(map(_file_of, {item.path for item in items})))
            if self._recorder is not None:
                self._recorder.hide_old_objects()
        self._start.late_libraries.watcher.start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> None:
        """A test can leave something in a shared fixture's value, which no module need name."""
        if request.scope != "function":
            self._just_set_up.append((fixturedef, request.node))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """pytest has the values by now. A wrapper around each set-up would give them too, and slow every test."""
        self._tearing_down = item
        while self._just_set_up:
            fixture, scope = self._just_set_up.pop()
            value = fixture.cached_result[0] if fixture.cached_result else None
            if value is not None and fixture.params is None and not is_of_installed_library(type(value)):
                self._fixtures[collected.key_of(fixture)] = value
            # In a selection, the test that has set this fixture up may be its last user too.
            if request.SELECT:
                fixture.addfinalizer(partial(self._before_teardown_in, scope))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, Any, None]:
        if item.path != self._path_of_tests:
            self._path_of_tests, self._file_of_tests = item.path, _file_of(item.path)
            # No test of this file has set what is there by now.
            self._look_at_state()
            self._newly_set.clear()
        yield
        self._tearing_down = None
        if nextitem is None or (item.path, function_of(item)) != (nextitem.path, function_of(nextitem)):
            self._look_at_state()
            if self._recorder is not None:
                self._recorder.note_state(self._newly_set)
            self._all_set |= self._newly_set
            self._newly_set = set()
            self._end_turn(item)

    def _before_teardown_in(self, scope: object) -> None:
        self._look_at_state()
        # pytest also tears a fixture down as it sets a test up, if that needs it with another parameter.
        if self._tearing_down is not None:
            self._end_turn(self._tearing_down, next_teardown_of=scope)

    def _end_turn(self, item: pytest.Item, next_teardown_of: object = None) -> None:
        self._turns.end(item, next_teardown_of)
        if self._start is not None:
            self._start.state.timeline.turn = self._turns.count()

    def _look_at_state(self) -> None:
        if self._start is not None:
            with self._unrecorded(), self._reporting_errors():
                self._newly_set |= self._start.state.look(self._file_of_tests)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        if request.SELECT:
            session.config.pluginmanager.register(self._garbage)
        outcome = yield
        if session.config.option.collectonly or not session.items:
            return
        judges_garbage = request.SELECT and outcome.excinfo is None
        with self._unrecorded():
            with self._garbage.collecting_after(session.config) if judges_garbage else nullcontext():
                if self._start is not None:
                    self._finish(self._start)
                # What only the picture keeps alive is garbage from now on.
                self._start = None
            if judges_garbage and self._garbage.is_harmful:
                _write("harmful_garbage")

    def _finish(self, start: leftovers.Start) -> None:
        start.late_libraries.watcher.stop()
        with self._reporting_errors():
            self.generated_names = start.state.generated_names()
            # A copy of the process takes half as long again, which pays only while a whole suite is repeated.
            if request.SELECT:
                with closing(Events()) as events:
                    self._report_end(start, events)
            else:
                self._last_look = self._begin(partial(self._report_end, start), needs_exact_copy=True)

    def stop_timeline(self) -> None:
        """This is for a repeat, whose timeline nobody would read."""
        if self._start is not None:
            self._start.state.keeps_timeline = False
            self._start.late_libraries.watcher.stop()

    def sample_leftovers(self) -> None:
        start = self._start
        if start is not None:
            self._begin(partial(self._report_sample, start), needs_exact_copy=True)

    def left_changed(self) -> tuple[set[str], set[str]]:
        """The names of the project's slots that the tests have left changed, and the keys of such fixtures."""
        # The last look says this before it turns to the libraries.
        while self._last_look and self._last_look.is_running() and not os.path.exists(self._file_of_changed):
            sleep(_SECONDS_BETWEEN_LOOKS)
        try:
            with FileIO(self._file_of_changed) as file:
                names, fixtures = marshal.loads(file.readall())
        except FileNotFoundError:
            # The snapshot has failed, and has reported that itself.
            return set(), set()
        return names, fixtures

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """pytest has more to do after this hook, but a worker of pytest-xdist may be ended."""
        if hasattr(session.config, "workerinput"):
            self.wait()

    def wait(self) -> None:
        spare_core.release()
        while self._unfinished:
            self._unfinished.pop().wait()

    def _wait_before_exit(self) -> None:
        """Without a terminal, review-gate waits for the copies, so Python can shut down meanwhile."""
        spare_core.release()
        if request.HAS_TERMINAL:
            self.wait()

    def _begin(self, report: Callable[[Events], None], needs_exact_copy: bool) -> Background:
        def work() -> None:
            # The files of events are read in the order in which they were begun, whichever copy ends first.
            with self._reporting_errors(), closing(Events()) as events:
                report(events)

        with self._unrecorded():
            self._unfinished.append(Background(work, needs_exact_copy))
        return self._unfinished[-1]

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            with nullcontext() if self._recorder is None else self._recorder.not_listening():
                yield
        except Exception as error:
            why = f"{traceback.format_exc().strip().splitlines()[-1]}; please report this bug"
            if isinstance(error, TooLargeError):
                why = f"it has over {MAX_OBJECTS:,} objects; empty the caches that imports fill"
            _write("no_snapshot", why=why)

    def _unrecorded(self) -> AbstractContextManager[None]:
        return nullcontext() if self._recorder is None else self._recorder.acting_for_nobody()

    def _report_start(self, items: list[pytest.Item], events: Events) -> None:
        try:
            snapshot = Snapshot(self._modules)
            events.write("memory", **snapshot.report(collected.functions_by_file(items, self.of_packages)))
        finally:
            # review-gate may be waiting for this.
            request.leave_mark("snapshot")

    def _report_sample(self, start: leftovers.Start, events: Events) -> None:
        spare_core.make_way()
        end = leftovers.Moment(self._modules, self._fixtures)
        with without_collector(), room_to_recurse():
            events.write("leftovers", slots=start.leftovers_at(end), state=sorted(self._all_set))

    def _report_end(self, start: leftovers.Start, events: Events) -> None:
        end = leftovers.Moment(self._modules, self._fixtures)
        with without_collector(), room_to_recurse():
            in_project = start.leftovers_in_project(end)
            if self._recorder is not None:
                self._tell_what_has_changed(in_project)
            elsewhere = start.leftovers_elsewhere(end, may_collect_garbage=request.SELECT)
            events.write("leftovers", slots=in_project + elsewhere, state=sorted(self._all_set))
            timeline = start.timeline(names_slots=bool(request.SELECT))
            if timeline["groups"] or timeline["unfollowed"]:
                events.write("timeline", **timeline, **self._turns.report())
        # This look has had the core that the first run has left.
        spare_core.release()

    def _tell_what_has_changed(self, in_project: list[dict[str, Any]]) -> None:
        """`left_changed` is the other end, and must never find half a file."""
        names = {each["name"] for each in in_project if each["place"] != FIXTURES}
        fixtures = {each["name"] for each in in_project if each["place"] == FIXTURES}
        draft = f"{self._file_of_changed}.draft"
        with FileIO(draft, "w") as file:
            file.write(marshal.dumps((names, fixtures)))
        os.replace(draft, self._file_of_changed)


def _file_of(path: Path) -> str:
    return places.from_root(places.target(str(path))) or ""


def _write(event: str, **fields: object) -> None:
    """In pytest's own process, a file that is left open would be taken for a test's."""
    events = Events()
    events.write(event, **fields)
    events.close()
