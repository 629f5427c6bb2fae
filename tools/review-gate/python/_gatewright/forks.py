"""Copies this process, for work that must leave the original as it is."""

from __future__ import annotations

import os
import sys
import warnings
from contextlib import suppress
from os import _exit, close, closerange, pipe, read, stat, waitpid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FIRST_AFTER_STANDARD_STREAMS = 3
_MANY_DESCRIPTORS = 4096
# A folder has two links, and one more for each folder in it.
_LINKS_WITH_ONE_THREAD = 3


def fork() -> int:
    """Python reseeds `random` in a copy, and warns if there are threads. Neither is wanted here."""
    random = sys.modules.get("random")
    state = random.getstate() if random else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        child = os.fork()
    if random and child == 0:
        random.setstate(state)
    return child


def can_fork_exactly() -> bool:
    """Another thread could hold one of Python's locks, which only `os.fork` would free in the copy."""
    try:
        return stat("/proc/self/task").st_nlink == _LINKS_WITH_ONE_THREAD
    except OSError:
        return False


def fork_exactly() -> int:
    """`os.fork` runs the handlers of `os.register_at_fork`, and asyncio's forgets the event loop. C's own does not."""
    from ctypes import pythonapi

    child: int = pythonapi.fork()
    if child < 0:
        raise OSError("the process cannot be copied")
    return child


def detach(work: Callable[[], None], copy_process: Callable[[], int] = fork) -> None:
    """Does the work in a copy, and returns at once. A second fork keeps tests from waiting for that copy."""
    between = copy_process()
    if between == 0:
        try:
            if copy_process() == 0:
                work()
        finally:
            _exit(0)
    with suppress(ChildProcessError):
        waitpid(between, 0)


class Background:
    """Work on memory as it is now, while the tests go on. Without such a copy, it is done on the spot."""

    def __init__(self, work: Callable[[], None], needs_exact_copy: bool = False) -> None:
        self._reading: int | None = None
        can_copy = can_fork_exactly() if needs_exact_copy else hasattr(os, "fork")
        if not can_copy:
            work()
            return
        self._reading, writing = pipe()

        def work_apart() -> None:
            # A socket, a pipe or a lock lasts while any process has it, and the tests may be about to let go of theirs.
            close_all_but([writing])
            work()

        detach(work_apart, fork_exactly if needs_exact_copy else fork)
        close(writing)

    def wait(self) -> None:
        """The pipe ends when the copy does."""
        if self._reading is not None:
            with suppress(OSError):
                read(self._reading, 1)
                close(self._reading)
            self._reading = None

    def wait_at_exit(self) -> None:
        """Has C's `exit` wait for the end of the pipe, so that Python shuts down meanwhile. This is for Linux."""
        from ctypes import CDLL, c_void_p

        if self._reading is not None:
            c_library = CDLL(None)
            c_library.fdopen.restype = c_void_p
            stream = c_void_p(c_library.fdopen(self._reading, b"r"))
            c_library["__cxa_atexit"](c_library.fgetc, stream, None)
            self._reading = None


def close_all_but(descriptors: list[int]) -> None:
    first = _FIRST_AFTER_STANDARD_STREAMS
    for kept in [*sorted(descriptors), _MANY_DESCRIPTORS]:
        closerange(first, kept)
        first = kept + 1
