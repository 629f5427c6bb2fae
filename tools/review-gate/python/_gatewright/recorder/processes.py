"""Notes who starts another process or interpreter. `native` credits what such a process opens."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import connection, process
from os import fsdecode

from _gatewright import distributions
from _gatewright.recorder.spy import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger

# Each event has the program, or its command line, at this place among its arguments.
PROGRAM_EVENTS = {
    "os.exec": 0,
    "os.posix_spawn": 0,
    "os.spawn": 1,
    "os.system": 0,
    "subprocess.Popen": 0,
    "_winapi.CreateProcess": 0,
}
FORK_EVENTS = ("os.fork", "os.forkpty")
# From Python 3.13, all work reaches another interpreter through these functions of `_interpreters`.
_INTERPRETER_FUNCTIONS = ("create", "exec", "call", "run_string", "run_func")


class ProcessWatcher:
    def __init__(self, ledger: Ledger, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._callers = callers
        self._patches = Patches()
        # How many programs have been started on behalf of the project or its tests.
        self.count = 0
        self.last_program = ""
        # These are told just before a program starts and just after it ends, if it is the only child.
        self.before_program: Callable[[], None] = lambda: None
        self.after_program: Callable[[], None] = lambda: None
        self._why_programs_are_unseen = _why_programs_are_unseen()
        self._wait = getattr(os, "waitid", None)
        for event, place in PROGRAM_EVENTS.items():
            audit.listen(event, partial(self._started_program, place))
        for event in FORK_EVENTS:
            audit.listen(event, self._shared_memory)
        audit.listen("cpython.PyInterpreterState_New", self._used_interpreter)

    def start(self) -> None:
        if hasattr(subprocess.Popen, "_handle_exitstatus"):
            self._patches.spy_on(subprocess.Popen, "_handle_exitstatus", lambda *_: self._tell(self.after_program))
        # A spawned worker raises no event, and a pool that an earlier test started is only sent work.
        self._patches.spy_on(process.BaseProcess, "start", self._shared_memory)
        for name in ("send", "send_bytes"):
            self._patches.spy_on(connection.Connection, name, self._shared_memory)
        if sys.version_info >= (3, 13) and find_spec("_interpreters"):
            interpreters = import_module("_interpreters")
            for name in _INTERPRETER_FUNCTIONS:
                if hasattr(interpreters, name):
                    self._patches.spy_on(interpreters, name, self._used_interpreter)

    def stop(self) -> None:
        self._patches.undo()

    def has_children(self) -> bool:
        if not self.count or self._wait is None:
            return False
        try:
            # This takes no child's exit status away from whoever waits for it.
            self._wait(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return False
        return True

    def _is_for_the_tests(self) -> bool:
        # Some libraries ask the system about itself as they load, as GitPython does with `git version`.
        if self._callers.is_library_asking_for_itself():
            return False
        # The session's own children, such as pytest-xdist's workers, run no code of a test.
        return (
            self._ledger.current not in (self._ledger.session, self._ledger.after_tests)
            or self._callers.has_project_frame()
        )

    def _started_program(self, place: int, *arguments: Any) -> None:
        if not self._is_for_the_tests():
            return
        self._tell(self.before_program)
        self.count += 1
        self.last_program = program = _name_of(arguments[place])
        self._ledger.note("started_process", program)
        if self._why_programs_are_unseen:
            self._ledger.note("unobserved", f"started `{program}` {self._why_programs_are_unseen}")

    def _tell(self, listener: Callable[[], None]) -> None:
        if threading.current_thread() is not threading.main_thread() or self.has_children():
            return
        try:
            listener()
        except Exception:
            # A test may have replaced a part of `os`, and must not get the error.
            self._ledger.note("unobserved", "started a process while `os` was patched")

    def _shared_memory(self, *_arguments: object) -> None:
        """Such a process can run the project's code without opening a file."""
        if self._is_for_the_tests():
            self._ledger.note("unobserved", "forked, or used `multiprocessing`")

    def _used_interpreter(self, *_arguments: object) -> None:
        self._ledger.note("unobserved", "used another interpreter")


def _name_of(program: Any) -> str:
    """A command line can hold a secret, so only the last part of a plain first word is kept."""
    words = fsdecode(program).split() if isinstance(program, (str, bytes, os.PathLike)) else []
    return words[0].rpartition("/")[2] if words and "=" not in words[0] else "sh"


def _why_programs_are_unseen() -> str | None:
    """A Python child may run the project's code from somewhere that the kernel does not watch."""
    if sys.pycache_prefix:
        return "while PYTHONPYCACHEPREFIX is set"
    if distributions.is_installed_as_copy():
        return "while the project is installed as a copy"
    return None
