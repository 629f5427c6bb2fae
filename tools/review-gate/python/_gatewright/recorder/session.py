"""Watches pytest's own objects, through which the project can hand a value from a hook to a test."""

from __future__ import annotations

from types import ModuleType

from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pytest

    from _gatewright.recorder.recorder import Recorder


class SessionWatcher:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._reads_list_of_tests = False
        self._set_on_config: set[str] = set()

    def watch_config(self, config: pytest.Config) -> None:
        for owner in (config, config.option):
            self._watch_writes(type(owner), "__setattr__", None)
        self._watch_writes(type(config.stash), "__setitem__", "stash")
        self._recorder.lookups.watch_objects_of(type(config))

    def _watch_writes(self, cls: type, method: str, name: str | None) -> None:
        """`name` is the attribute by which a test gets at the value, if that is not the one that is set."""

        def written(_owner: object, key: object, _value: object) -> None:
            recorder = self._recorder
            may_be_answer = not recorder.ledger.is_testing and recorder.ledger.session.values("started_process")
            if may_be_answer and recorder.callers.of_this_call() == "project":
                self._set_on_config.add(name or str(key))

        self._recorder.patches.spy_on(cls, method, written)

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
            "set_on_config": sorted(self._set_on_config),
            "has_plugin_objects": not self._recorder.modules.names.isdisjoint(modules),
        }
