"""Runs in a Python that a test has started, and reports which of the project's functions it enters.

`child_reports` is the other end. Every line is written at once, because a process can end at any moment.
"""

from __future__ import annotations

import atexit
import os
import sys
import time
from os import close, fsencode, getpid, write
from os import open as open_descriptor
from sys import _getframe
from types import FunctionType

from _gatewright import places, request
from _gatewright.recorder.sources import Sources, compiles_plainly, is_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

# The recorder of a pytest that runs in this process would take the other free one.
_TOOL_ID = 3
# A copy of the process may go on after this one has ended.
_HIDING_CALLS = ("os.fork", "os.forkpty")
# Before Python 3.12 calls are seen by a profiler, which knows only its own thread, and which another can displace.
_HIDING_CALLS_FROM_PROFILER = ("_thread.start_new_thread", "sys.setprofile")
_monitoring: Any = getattr(sys, "monitoring", None)


def folder_for(process: int) -> str:
    """The descendants of a process that runs tests leave their reports here."""
    return os.path.join(request.FOLDER, f"children-{process}")


def start() -> None:
    if sys.platform != "linux" or (_monitoring and _monitoring.get_tool(_TOOL_ID) is not None):
        return
    try:
        process = os.getppid()
        while process and not os.path.isdir(folder_for(process)):
            process = _parent_of(process)
        if process:
            ChildTracer(folder_for(process)).start()
    except OSError:
        # Without a report, the test depends on the whole of each file that this process opens.
        pass


def _parent_of(process: int) -> int:
    with open(f"/proc/{process}/stat", "rb") as file:
        _state, parent, *_ = file.read().rpartition(b")")[2].split()
    return int(parent)


class ChildTracer:
    def __init__(self, folder: str) -> None:
        self._process = getpid()
        self._report = os.path.join(folder, f"{self._process}-{time.monotonic_ns()}")
        self._sources = Sources()
        self._has_seen_all = True
        # The code that has started, by its id. Keeping it keeps another from getting that id.
        self._profiled: dict[int, CodeType] = {}
        self._is_starting_profiler = False

    def start(self) -> None:
        close(open_descriptor(self._report, os.O_CREAT | os.O_WRONLY, 0o600))
        if _monitoring:
            _monitoring.use_tool_id(_TOOL_ID, "gatewright")
            _monitoring.register_callback(_TOOL_ID, _monitoring.events.PY_START, self._monitor)
            _monitoring.set_events(_TOOL_ID, _monitoring.events.PY_START)
        sys.addaudithook(self._on_event)
        atexit.register(self._end)

    def _monitor(self, code: CodeType, _offset: int) -> object:
        self._started(code)
        return _monitoring.DISABLE

    def _profile(self, frame: FrameType, event: str, _argument: object) -> None:
        if event == "call":
            code = frame.f_code
            if object.__hash__(code) not in self._profiled:
                self._profiled[object.__hash__(code)] = code
                self._started(code)

    def _started(self, code: CodeType) -> None:
        if self._sources.adopt(code.co_filename):
            path = f"{request.CHECKOUT}/{self._sources.paths[code.co_filename]}"
            if code.co_name == "<module>":
                self._write("loaded", path)
            elif is_function(code):
                self._write("entered", path, code.co_firstlineno)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "object.__getattr__":
            # Whoever has a function's code can learn what it does without a call.
            is_of_code = type(arguments[0]) is FunctionType and arguments[1] == "__code__"
            if is_of_code and _getframe(1).f_globals is not globals():
                self._started(arguments[0].__code__)
        elif event == "open" and type(arguments[0]) is str and arguments[0].endswith((".py", ".pyc")):
            self._opens(arguments[0])
        elif event in _HIDING_CALLS:
            self._has_seen_all = False
        elif not _monitoring:
            self._look_after_profiler(event, arguments)

    def _look_after_profiler(self, event: str, arguments: tuple[Any, ...]) -> None:
        """It slows every call, so it starts only with the first code of the project."""
        if event in _HIDING_CALLS_FROM_PROFILER:
            self._has_seen_all &= self._is_starting_profiler
        elif event == "exec" and not self._profiled and self._sources.adopt(getattr(arguments[0], "co_filename", "<")):
            self._is_starting_profiler = True
            sys.setprofile(self._profile)
            self._is_starting_profiler = False

    def _opens(self, file: str) -> None:
        try:
            frame = _getframe(3)
            is_import = frame.f_code.co_name == "get_code" and compiles_plainly(frame.f_locals["self"])
            if is_import and not places.is_standard_file(file) and not places.is_installed(file):
                os.stat(file)
                self._write("opened", places.target(file))
        except Exception:
            # The file is missing, or the program has replaced a part of `os`. It must not get the error.
            pass

    def _write(self, kind: str, path: str, line: int = 0) -> None:
        try:
            descriptor = open_descriptor(self._report, os.O_APPEND | os.O_WRONLY)
            try:
                write(descriptor, fsencode(f"{kind} {line} {path}\0"))
            finally:
                close(descriptor)
        except Exception:
            self._has_seen_all = False

    def _end(self) -> None:
        # Python removes a profiler that has raised an error, as any does at the limit of recursion.
        is_watching = _monitoring.get_events(_TOOL_ID) if _monitoring else sys.getprofile() == self._profile
        if self._has_seen_all and is_watching and getpid() == self._process:
            self._write("ended", "")
