"""Sees the files whose status a child process asks for, as `test -s` and `make` do. inotify does not show those.

The kernel holds each such call until a *listener* has answered. That slows the tests and stops `sudo` from working, so
it is done only when they are repeated. The listener is their parent, since only an ancestor may read their memory.
"""

from __future__ import annotations

import ctypes
import os
import re
import select
import signal
import socket
import struct
from contextlib import suppress
from io import FileIO

from _gatewright import forks, places, request
from _gatewright.recorder import seccomp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# These take a path, and the others a folder's descriptor and then a path.
_CALLS_WITH_PATH = ("stat", "lstat")
_CALLS = (*_CALLS_WITH_PATH, "newfstatat", "statx")
# These are from `<linux/seccomp.h>`, `<linux/prctl.h>`, `<linux/limits.h>` and `<fcntl.h>`.
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_CONTINUE, _WAKE_UP_ON_SAME_CORE = 1, 1
_PR_SET_PDEATHSIG, _PATH_MAX, _AT_FDCWD = 1, 4096, -100
# A question has its id, the thread, flags, the call, the architecture, the instruction's address and six arguments.
_QUESTION = struct.Struct("QIIiIQ6Q")
_ANSWER = struct.Struct("QqiI")
# Older kernels cannot let a call go on, or do not tell the listener when nobody is left to ask.
_OLDEST_KERNEL = [5, 8]
_MILLISECONDS_BETWEEN_LOOKS = 5
# This stands for a path that the listener could not read.
_UNKNOWN = b"?"


class StatusWatch:
    def __init__(self) -> None:
        self._log: FileIO | None = None
        # Whether every question since `start` has been seen.
        self.is_complete = False

    def start(self) -> None:
        """The process becomes the listener, and this returns in a child of it."""
        if not seccomp.numbers() or [*map(int, re.findall(r"\d+", os.uname().release))] < _OLDEST_KERNEL:
            return
        log = os.path.join(request.FOLDER, f"statuses-{os.getpid()}")
        with FileIO(log, "w") as writer:
            receiver, sender = socket.socketpair()
            tests = forks.fork()
            if tests:
                forks.close_all_but([writer.fileno(), receiver.fileno()])
                Listener(tests, writer).serve(receiver)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        self._log = FileIO(log)
        with receiver, sender:
            descriptor = seccomp.install(_CALLS, seccomp.ASK_LISTENER)
            if descriptor is not None:
                socket.send_fds(sender, [b"."], [descriptor])
                os.close(descriptor)
                self.is_complete = True

    def take(self) -> set[str]:
        """The real paths of the checkout's files about which a child has asked since the last call."""
        paths = set(self._log.readall().split(b"\0")[:-1]) if self._log else set()
        self.is_complete &= _UNKNOWN not in paths
        return set(map(os.fsdecode, paths - {_UNKNOWN}))


class Listener:
    def __init__(self, tests: int, log: FileIO) -> None:
        """`tests` is the process that runs them. The recorder in it sees what it asks for itself."""
        self._tests = tests
        self._log = log
        self._calls_with_path = [seccomp.numbers().get(name) for name in _CALLS_WITH_PATH]
        self._descriptor = -1

    def serve(self, receiver: socket.socket) -> NoReturn:
        try:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGINT, lambda *_: os.kill(self._tests, signal.SIGINT))
            descriptors = socket.recv_fds(receiver, 1, 1)[1]
            if not descriptors:
                os.waitpid(self._tests, 0)
                os._exit(0)
            self._descriptor = descriptors[0]
            self._control(_SET_FLAGS, _WAKE_UP_ON_SAME_CORE)
            while os.waitpid(self._tests, os.WNOHANG)[0] == 0:
                self._answer_next()
            # A test may have left a server running, whose calls would fail without a listener.
            if self._answer_next():
                forks.detach(self._serve_those_left)
        finally:
            os._exit(0)

    def _serve_those_left(self) -> None:
        self._log.close()
        while self._answer_next():
            pass

    def _answer_next(self) -> bool:
        """Returns whether anybody is left who may ask."""
        waiting = select.poll()
        waiting.register(self._descriptor, select.POLLIN)
        for _, events in waiting.poll(_MILLISECONDS_BETWEEN_LOOKS):
            question = bytearray(_QUESTION.size)
            if events & select.POLLIN and self._control(_RECEIVE, question):
                its_id, thread, _, call, _, _, first, second, *_ = _QUESTION.unpack(question)
                if thread != self._tests and not self._log.closed:
                    folder, address = (_AT_FDCWD, first) if call in self._calls_with_path else (first, second)
                    self._note(thread, ctypes.c_int(folder).value, address)
                self._control(_SEND, _ANSWER.pack(its_id, 0, 0, _CONTINUE))
            elif events & select.POLLHUP:
                return False
        return True

    def _control(self, operation: int, argument: int | bytes | bytearray) -> bool:
        """This fails if whoever has asked is gone, or if the kernel lacks the operation."""
        import fcntl

        with suppress(OSError):
            fcntl.ioctl(self._descriptor, operation, argument)
            return True
        return False

    def _note(self, thread: int, folder: int, address: int) -> None:
        try:
            path = _path_in_call(thread, folder, address)
        except PermissionError:
            self._log.write(_UNKNOWN + b"\0")
            return
        except (OSError, OverflowError):
            # The process has ended, or its call is about to fail.
            return
        if not path or places.is_installed(path) or places.is_standard_file(path):
            return
        for real in {places.real(path), places.target(path)}:
            is_input = places.from_root(real) is not None and os.path.isfile(real)
            if is_input and not os.path.exists(f"/proc/{self._tests}/task/{thread}"):
                self._log.write(os.fsencode(real) + b"\0")


def _path_in_call(thread: int, folder: int, address: int) -> str:
    """It is empty if the call asks about a file that is open."""
    memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        path = os.fsdecode(os.pread(memory, _PATH_MAX, address).partition(b"\0")[0])
    finally:
        os.close(memory)
    if not path or path.startswith("/"):
        return path
    link = "cwd" if folder == _AT_FDCWD else f"fd/{folder}"
    return os.path.join(os.readlink(f"/proc/{thread}/{link}"), path)
