"""Copies this process, for work that must leave the original as it is."""

from __future__ import annotations

import os
import sys
import warnings
from contextlib import suppress
from io import FileIO
from itertools import count
from os import _exit, closerange, stat, waitpid

from _gatewright import request

if hasattr(os, "fork"):
    from fcntl import LOCK_EX, LOCK_NB, flock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FIRST_AFTER_STANDARD_STREAMS = 3
_MANY_DESCRIPTORS = 4096
# A folder has two links, and one more for each folder in it.
_LINKS_WITH_ONE_THREAD = 3
_NUMBERS = count()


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
    """Work on memory as it is now, while the tests go on. Without such a copy, it is done on the spot.

    The copy holds the lock of a file for as long as it lives. review-gate waits for each in `runner/process.rs`.
    """

    def __init__(self, work: Callable[[], None], needs_exact_copy: bool = False) -> None:
        self._lock_file: str | None = None
        can_copy = can_fork_exactly() if needs_exact_copy else hasattr(os, "fork")
        if not can_copy:
            work()
            return
        self._lock_file = os.path.join(request.FOLDER, "copies", f"{os.getpid()}-{next(_NUMBERS)}")
        with _locked(self._lock_file) as lock:

            def work_apart() -> None:
                # A socket, a pipe or a lock lasts while any process has it, and the tests may be letting go of theirs.
                close_all_but([lock.fileno()])
                work()

            detach(work_apart, fork_exactly if needs_exact_copy else fork)

    def is_running(self) -> bool:
        if self._lock_file is None:
            return False
        with FileIO(self._lock_file, "a") as file:
            try:
                flock(file, LOCK_EX | LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def wait(self) -> None:
        if self._lock_file is not None:
            _locked(self._lock_file).close()
            self._lock_file = None


def _locked(path: str) -> FileIO:
    """Waits for the lock, which lasts until every process has closed the file."""
    file = FileIO(path, "a")
    flock(file, LOCK_EX)
    return file


def close_all_but(descriptors: list[int]) -> None:
    first = _FIRST_AFTER_STANDARD_STREAMS
    for kept in [*sorted(descriptors), _MANY_DESCRIPTORS]:
        closerange(first, kept)
        first = kept + 1
