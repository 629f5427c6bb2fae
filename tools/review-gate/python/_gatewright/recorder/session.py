"""Watches pytest's own objects, through which the project can hand a value from a hook to a test."""

from __future__ import annotations

from types import ModuleType

from _gatewright.memory import raw
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pytest

    from _gatewright.recorder.recorder import Recorder


class SessionWatcher:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._reads_list_of_tests = False
        # The id of an object of pytest, and the name or key under which a hook has put something there.
        self._answers: set[tuple[int, object]] = set()

    def watch_config(self, config: pytest.Config) -> None:
        """A hook that has started a process may keep git's answer here. A test that reads it has asked git itself."""
        patches = self._recorder.patches
        patches.spy_on(type(config), "__setattr__", self._written)
        patches.spy_on(type(config.option), "__setattr__", self._written)
        patches.spy_on(type(config.stash), "__setitem__", self._written)

    def _written(self, owner: object, key: object, _value: object) -> None:
        recorder = self._recorder
        may_be_answer = not recorder.ledger.is_testing and recorder.ledger.session.values("started_process")
        if may_be_answer and recorder.callers.of_this_call() == "project":
            if not any(known == id_of(owner) for known, _ in self._answers):
                way_to_read = "__getattribute__" if type(key) is str else "__getitem__"
                recorder.patches.spy_on(type(owner), way_to_read, self._read)
            self._answers.add((id_of(owner), key))

    def _read(self, owner: object, key: object) -> None:
        ledger = self._recorder.ledger
        if (id_of(owner), key) in self._answers and ledger.is_testing and ledger.session.values("asked_git"):
            ledger.note("asked_git", "git")

    def watch_list_of_tests(self, session: pytest.Session) -> None:
        recorder = self._recorder

        def read(owner: pytest.Session) -> Any:
            if owner is session and recorder.ledger.is_testing and recorder.callers.of_this_call() == "project":
                self._reads_list_of_tests = True
            return vars(owner)["items"]

        setattr(type(session), "items", property(read, lambda owner, items: vars(owner).update(items=items)))  # noqa: B010

    def describe(self, config: pytest.Config) -> dict[str, Any]:
        """These are fields of `Process` in Rust."""
        classes = [type(plugin) for _, plugin in config.pluginmanager.list_name_plugin()]
        modules = [raw.module_name_of(cls) for cls in classes if not issubclass(cls, ModuleType)]
        return {
            "reads_list_of_tests": self._reads_list_of_tests,
            "has_plugin_objects": not self._recorder.modules.names.isdisjoint(modules),
        }
