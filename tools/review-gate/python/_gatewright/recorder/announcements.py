"""Tells what the head start opens in the checkout from what the first run opens. The kernel shows both alike.

The head start announces each file before Python opens it. One announcement excuses one of the kernel's events, so a
file that C code opens at the same time is still seen.
"""

from __future__ import annotations

import os
from collections import Counter
from io import FileIO
from os import fsdecode, fsencode
from os.path import normpath
from time import monotonic

from _gatewright import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.kernel import Opened

# A test that freezes the clock replaces a module's own name for this function, and not what a list holds.
_CLOCK = [monotonic]
# An attempt to open a file can fail, and then no event follows.
_SECONDS_TO_EXPIRE = 1


class Announcements:
    def __init__(self) -> None:
        """This is made before the process is copied."""
        self._path = os.path.join(request.FOLDER, f"announcements-{os.getpid()}")
        self._log: FileIO | None = None
        self._unfinished = b""
        self._pending: Counter[str] = Counter()
        self._announced_at: dict[str, float] = {}

    def open_for_reading(self) -> None:
        FileIO(self._path, "w").close()
        self._log = FileIO(self._path)

    def open_for_writing(self) -> None:
        self._log = FileIO(self._path, "a")

    def close(self) -> None:
        if self._log is not None:
            self._log.close()

    def announce(self, path: str) -> None:
        if self._log is not None and path.startswith(request.CHECKOUT):
            self._log.write(fsencode(normpath(path)) + b"\0")

    def take_away_from(self, opened: Opened) -> None:
        if self._log is None or not (opened.times or opened.folders):
            return
        now = _CLOCK[0]()
        *paths, self._unfinished = (self._unfinished + self._log.readall()).split(b"\0")
        for path in map(fsdecode, paths):
            self._pending[path] = 1 + (self._pending[path] if self._is_recent(path, now) else 0)
            self._announced_at[path] = now
        # A folder can be listed a moment after it was opened.
        for path in [it for it in opened.folders.union(opened.times) if self._is_recent(it, now)]:
            excused = min(self._pending[path], opened.times.get(path, 0))
            self._pending[path] -= excused
            opened.times[path] = opened.times.get(path, 0) - excused
            if opened.times[path] == 0:
                opened.files.discard(path)
                opened.folders.discard(path)

    def _is_recent(self, path: str, now: float) -> bool:
        return path in self._announced_at and now - self._announced_at[path] < _SECONDS_TO_EXPIRE
