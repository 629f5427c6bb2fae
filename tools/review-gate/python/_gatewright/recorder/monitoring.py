"""The tracer for Python 3.12 and later. It uses `sys.monitoring`, on the project's code alone."""

from __future__ import annotations

import sys
from sys import _getframe
from types import CodeType

from _gatewright.recorder.calls import Tracer
from _gatewright.recorder.sources import is_function, with_inner_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources

# Debuggers, coverage, profilers and optimisers have the other ids.
_FREE_TOOL_IDS = (4, 3)
_MAX_CALLS_TO_COUNT = 2000
_monitoring: Any = getattr(sys, "monitoring", None)


def free_tool_id() -> int | None:
    if _monitoring is None:
        return None
    return next((tool for tool in _FREE_TOOL_IDS if _monitoring.get_tool(tool) is None), None)


class MonitoringTracer(Tracer):
    def __init__(self, ledger: Ledger, sources: Sources, modules: Modules, audit: AuditEvents, tool: int) -> None:
        super().__init__(ledger, sources, modules)
        self._tool = tool
        # These functions have been counted enough for the current actor, and run at full speed until the next.
        self._resting: list[CodeType] = []
        self._follows_errors = False
        events = _monitoring.events
        self._callbacks = {
            events.PY_START: self._started,
            events.PY_RESUME: self._started,
            events.PY_THROW: self._thrown_into,
            events.PY_RETURN: self._leave,
            events.PY_YIELD: self._leave,
            events.PY_UNWIND: None,
        }
        audit.listen("exec", self._about_to_run)
        audit.listen_for_code_of_functions(self._about_to_run)

    def start(self) -> None:
        _monitoring.use_tool_id(self._tool, "gatewright")
        for event, callback in self._callbacks.items():
            _monitoring.register_callback(self._tool, event, callback)
        # These two cannot be asked for on single functions.
        _monitoring.set_events(self._tool, _monitoring.events.PY_THROW | _monitoring.events.PY_UNWIND)
        self._ledger.on_other_calls = self._adjust

    def stop(self) -> None:
        self._ledger.on_other_calls = lambda: None
        _monitoring.set_events(self._tool, 0)
        for event in self._callbacks:
            _monitoring.register_callback(self._tool, event, None)
        _monitoring.free_tool_id(self._tool)

    def check_still_watching(self) -> None:
        """Each tool has its own id, so nothing displaces this one."""

    def _about_to_run(self, code: object) -> None:
        """Asks for the events of this code, and of the functions in it."""
        if not isinstance(code, CodeType) or not self._sources.adopt(code.co_filename):
            return
        events = _monitoring.events
        entering = events.PY_START | events.PY_RESUME
        for each in with_inner_code(code):
            if each.co_name == "<module>":
                _monitoring.set_local_events(self._tool, each, entering | events.PY_RETURN | events.PY_YIELD)
            elif is_function(each):
                _monitoring.set_local_events(self._tool, each, entering)

    def _started(self, code: CodeType, _offset: int) -> None:
        """This runs on every call in the project, so its usual path is kept short."""
        function = code.co_filename, code.co_firstlineno
        calls = self._ledger.calls
        count = calls.get(function)
        if count is None and code.co_name == "<module>":
            self._enter(_getframe(1), code)
        elif count is None:
            self._ledger.note_entered(function)
        elif count < _MAX_CALLS_TO_COUNT:
            calls[function] = count + 1
        else:
            self._resting.append(code)
            _monitoring.set_local_events(self._tool, code, 0)

    def _adjust(self) -> None:
        """Wakes the resting functions, since their next call may be news."""
        events = _monitoring.events
        while self._resting:
            _monitoring.set_local_events(self._tool, self._resting.pop(), events.PY_START | events.PY_RESUME)
        # Every error of the process raises this event, which matters only if it ends the loading of a module.
        if self._follows_errors != bool(self._ledger.loading):
            self._follows_errors = not self._follows_errors
            _monitoring.register_callback(self._tool, events.PY_UNWIND, self._leave if self._follows_errors else None)

    def _thrown_into(self, code: CodeType, _offset: int, _error: BaseException) -> None:
        if code.co_filename in self._sources.paths:
            self._enter(_getframe(1), code)
