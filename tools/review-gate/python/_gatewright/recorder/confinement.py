"""Tells when a test acts outside its process, so that two which do are never repeated at the same time.

To act outside is to start a process, to use a socket, or to change a file that is not a temporary one. Python announces
each of these before it does it, so a *confined* process can end in time. C code announces nothing, so the kernel is
told to stop it before it connects or starts a program.
"""

from __future__ import annotations

import ctypes
import os
import signal
from functools import partial
from os import _exit, fsdecode, getcwd

from _gatewright import request
from _gatewright.recorder import seccomp
from _gatewright.recorder.processes import FORK_EVENTS, PROGRAM_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger

_ALWAYS_OUTSIDE = (*PROGRAM_EVENTS, *FORK_EVENTS, "socket.bind", "socket.connect", "socket.sendto")
# These are the places, among each event's arguments, of the paths that it changes and of a folder's descriptor.
_CHANGING_PATHS = {
    "os.chmod": ((0,), 2),
    "os.link": ((1,), 3),
    "os.mkdir": ((0,), 2),
    "os.remove": ((0,), 1),
    "os.rename": ((0, 1), 3),
    "os.rmdir": ((0,), 1),
    "os.symlink": ((1,), 2),
    "os.utime": ((0,), 3),
}
# The plugin lies in a folder of the run, and that in the system's temporary one.
_HARMLESS_FOLDERS = (os.path.dirname(os.path.dirname(request.FOLDER)) + "/", "/dev/")


class OutsideActs:
    """It listens to audit events, so it has nothing to start."""

    def __init__(self, ledger: Ledger, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._callers = callers
        self.count = 0
        self._is_confined = False
        # A change to a file in these is no act outside.
        self.own_folders = _HARMLESS_FOLDERS
        for event in _ALWAYS_OUTSIDE:
            audit.listen(event, self.note)
        for event, (paths, folder) in _CHANGING_PATHS.items():
            audit.listen(event, partial(self._changes_paths, paths, folder))
        audit.listen("open", self._opens)
        audit.listen("os.truncate", lambda path, _length: self._changes(path))
        audit.listen("shutil.rmtree", lambda path, *_: self._changes(path))
        audit.listen("sqlite3.connect", self._connects)

    def confine(self) -> bool:
        """This cannot be undone. Returns whether the kernel has agreed."""
        self._is_confined = True
        return _forbid_system_calls()

    def note(self, *_arguments: object) -> None:
        if self._ledger.is_testing:
            self.count += 1
            if self._is_confined:
                _exit(0)

    def _changes_paths(self, paths: tuple[int, ...], folder: int, *arguments: Any) -> None:
        # Only `shutil.rmtree` goes by a folder's descriptor, and that has an event of its own.
        if arguments[folder] == -1:
            for place in paths:
                self._changes(arguments[place])

    def _opens(self, file: object, _mode: object, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._changes(file)

    def _connects(self, database: object) -> None:
        name = fsdecode(database) if isinstance(database, (str, bytes)) else None
        if name is None or (name and ":memory:" not in name and "mode=memory" not in name):
            self._changes(database)

    def _changes(self, file: Any) -> None:
        if isinstance(file, int):
            return
        try:
            path = fsdecode(file)
            path = path if path.startswith("/") else f"{getcwd()}/{path}"
        except Exception:
            # An error here would take the place of the one that the test's own call is about to raise.
            return
        is_temporary = f"{path}/".startswith(self.own_folders) and not path.startswith(request.CHECKOUT + "/")
        if "__pycache__" in path:
            return
        if not is_temporary:
            self.note()
        if not self._ledger.is_testing and not path.startswith("/dev/") and self._is_for_project():
            self._ledger.note("left_behind", "a file")

    def _is_for_project(self) -> bool:
        callers = self._callers
        is_asked_for = callers.of_this_call() in ("project", "library") and callers.has_project_frame()
        return is_asked_for and not callers.is_library_asking_for_itself()


def _forbid_system_calls() -> bool:
    libc = ctypes.CDLL(None)
    # The handler is C's own `_exit`. One in Python would run only after the C code that has made the call.
    libc.signal(signal.SIGSYS, libc._exit)
    return seccomp.install(("connect", "bind", "execve"), seccomp.SEND_SIGNAL) is not None
