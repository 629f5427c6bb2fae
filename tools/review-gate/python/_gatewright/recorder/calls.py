"""Notes each of the project's functions that is entered.

From Python 3.12 this uses `sys.monitoring`, on the project's code alone. Before that it uses `sys.setprofile`.
"""

from __future__ import annotations

import sys
import threading
from sys import _getframe
from types import CodeType

from _gatewright.recorder import ledger, modules, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# Python sets this flag on the code of functions, and not on that of modules and classes.
_CO_OPTIMIZED = 1
# These are a part of the statement around them, which is noted itself.
_INLINE_NAMES = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<generic parameters", "__annotate__")
# Debuggers, coverage, profilers and optimisers have the other ids.
_FREE_TOOL_IDS = (4, 3)

_monitoring: Any = getattr(sys, "monitoring", None)
_tool: int | None = None
_memoizers = sources.memoizers


def install() -> None:
    global _tool
    if _monitoring is not None:
        _tool = next((tool for tool in _FREE_TOOL_IDS if _monitoring.get_tool(tool) is None), None)
    if _tool is None:
        threading.setprofile(_profile)
        sys.setprofile(_profile)
        return
    events = _monitoring.events
    _monitoring.use_tool_id(_tool, "gatewright")
    for event, callback in [
        (events.PY_START, _entered),
        (events.PY_RESUME, _entered),
        (events.PY_THROW, _thrown_into),
        (events.PY_RETURN, _left),
        (events.PY_YIELD, _left),
        (events.PY_UNWIND, _unwound),
    ]:
        _monitoring.register_callback(_tool, event, callback)
    # These two cannot be asked for on single functions.
    _monitoring.set_events(_tool, events.PY_THROW | events.PY_UNWIND)


def uses_profiler() -> bool:
    return _tool is None


def check_still_watching() -> None:
    """A profiler displaces ours, and Python drops one that hits the recursion limit."""
    if uses_profiler() and sys.getprofile() is not _profile:
        ledger.note(("unobserved", "ran under a profiler"))
        if sys.getprofile() is None:
            sys.setprofile(_profile)


def watch(code: CodeType) -> None:
    """Asks for the events of code that is about to run, and of the functions in it."""
    if not sources.adopt(code.co_filename) or uses_profiler():
        return
    events = _monitoring.events
    pending = [code]
    while pending:
        code = pending.pop()
        pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        entering = events.PY_START | events.PY_RESUME
        if code.co_name == "<module>" or (_is_function(code) and (code.co_filename, code.co_firstlineno) in _memoizers):
            _monitoring.set_local_events(_tool, code, entering | events.PY_RETURN | events.PY_YIELD)
        elif _is_function(code):
            _monitoring.set_local_events(_tool, code, entering)


def _is_function(code: CodeType) -> bool:
    return bool(code.co_flags & _CO_OPTIMIZED) and not code.co_name.startswith(_INLINE_NAMES)


def _entered(code: CodeType, _offset: int) -> None:
    """This runs on every call in the project, so its usual path is kept short."""
    line = (code.co_filename, code.co_firstlineno)
    if line[1] == 1 and code.co_name == "<module>":
        modules.start(_getframe(1), code)
        return
    if ledger.watched or ledger.awaiting:
        ledger.note(line)
    else:
        ledger.facts.add(line)
    if line in _memoizers:
        ledger.enter(ledger.Watched(_getframe(1), code, line, _memoizers[line]))


def _thrown_into(code: CodeType, _offset: int, _error: BaseException) -> None:
    if code.co_filename in sources.paths:
        _enter_frame(_getframe(1), code)


def _left(code: CodeType, _offset: int = 0, _value: object = None) -> None:
    frame = ledger.leave(code)
    if frame is not None and code.co_name == "<module>":
        modules.end(frame, code.co_filename)


def _unwound(code: CodeType, _offset: int, _error: BaseException) -> None:
    if ledger.watched:
        _left(code)


def _profile(frame: FrameType, event: str, _argument: object) -> None:
    if event == "call":
        code = frame.f_code
        if code.co_filename in sources.paths:
            _enter_frame(frame, code)
    elif event == "return" and ledger.watched and ledger.is_innermost(frame):
        _left(frame.f_code)


def _enter_frame(frame: FrameType, code: CodeType) -> None:
    if code.co_name == "<module>":
        modules.start(frame, code)
    elif _is_function(code):
        line = (code.co_filename, code.co_firstlineno)
        ledger.note(line)
        if line in _memoizers:
            ledger.enter(ledger.Watched(frame, code, line, _memoizers[line]))
