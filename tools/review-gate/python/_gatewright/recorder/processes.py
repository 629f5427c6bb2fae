"""Notes who starts another process or interpreter, in which the recorder sees nothing."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import connection, process

from _gatewright.recorder.spy import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger

_PROCESS_EVENTS = (
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.system",
    "subprocess.Popen",
    "_winapi.CreateProcess",
)
# From Python 3.13, all work reaches another interpreter through these functions of `_interpreters`.
_INTERPRETER_FUNCTIONS = ("create", "exec", "call", "run_string", "run_func")


class ProcessWatcher:
    def __init__(self, ledger: Ledger, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._callers = callers
        self._patches = Patches()
        # How many processes have been started or given work, by anyone.
        self.count = 0
        for event in _PROCESS_EVENTS:
            audit.listen(event, self._started)
        audit.listen("cpython.PyInterpreterState_New", self._used_interpreter)

    def start(self) -> None:
        # A spawned worker raises no event, and a pool that an earlier test started is only sent work.
        self._patches.spy_on(process.BaseProcess, "start", self._started)
        for name in ("send", "send_bytes"):
            self._patches.spy_on(connection.Connection, name, self._started)
        if sys.version_info >= (3, 13) and find_spec("_interpreters"):
            interpreters = import_module("_interpreters")
            for name in _INTERPRETER_FUNCTIONS:
                if hasattr(interpreters, name):
                    self._patches.spy_on(interpreters, name, self._used_interpreter)

    def stop(self) -> None:
        self._patches.undo()

    def _started(self, *_arguments: object) -> None:
        self.count += 1
        # Some libraries ask the system about itself as they load, as GitPython does with `git version`.
        if not self._callers.is_library_loading():
            self._ledger.note("started_process", "by_project" if self._callers.has_project_frame() else "by_others")

    def _used_interpreter(self, *_arguments: object) -> None:
        self._ledger.note("unobserved", "used another interpreter")
