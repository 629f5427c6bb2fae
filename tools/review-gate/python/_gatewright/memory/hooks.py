"""Takes a snapshot once pytest has collected the whole suite, and another when the tests have run."""

from __future__ import annotations

from contextlib import nullcontext

import pytest

from _gatewright import request
from _gatewright.events import Events
from _gatewright.memory import collected
from _gatewright.memory.leftovers import Start
from _gatewright.memory.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from contextlib import AbstractContextManager
    from typing import Any


class MemoryPlugin:
    def __init__(self, events: Events, unobserved: Callable[[], AbstractContextManager[None]] = nullcontext) -> None:
        """A recorder must not take the snapshots for the project's doing, so they are made inside `unobserved`."""
        self._events = events
        self._unobserved = unobserved
        self._modules: list[object] = []
        self._start: Start | None = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        yield
        with self._unobserved():
            self._modules = [*collected.modules_of(items), *(each for _, each in config.pluginmanager.list_name_plugin())]
            snapshot = Snapshot(self._modules)
            # Each worker of pytest-xdist collects the same.
            if getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0":
                self._events.write("memory", **snapshot.report(collected.functions_by_file(items)))
                request.leave_mark("snapshot")
            self._start = Start(snapshot)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        yield
        if not session.config.option.collectonly and session.items:
            self.report_leftovers(self._events)

    def report_leftovers(self, events: Events) -> None:
        if self._start is not None:
            with self._unobserved():
                events.write("leftovers", slots=self._start.leftovers(Snapshot(self._modules)))
