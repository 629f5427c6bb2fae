"""Reads what Python children have reported, so that their test depends on a module's functions, and not on its bytes.

Not every child reports, and one that does may also read a module as text. So the kernel has the last word: a module
counts as imported only if the reports account for each time that it was opened.
"""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from io import FileIO

from _gatewright.recorder import in_child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.facts import Line


class Reported:
    def __init__(self) -> None:
        # How often an import has opened each source or bytecode file.
        self.opened: Counter[str] = Counter()
        self.loaded: set[str] = set()
        self.entered: set[Line] = set()

    def add(self, report: bytes) -> None:
        records = [os.fsdecode(record).split(" ", 2) for record in report.split(b"\0")[:-1]]
        if not any(kind == "ended" for kind, _, _ in records):
            return
        for kind, line, path in records:
            if kind == "opened":
                self.opened[path] += 1
            elif kind == "loaded":
                self.loaded.add(path)
            elif kind == "entered":
                self.entered.add((path, int(line)))


class ChildReports:
    def __init__(self) -> None:
        self._folder: str | None = None

    def start(self) -> None:
        """This is for the process that is about to run tests. pytest-xdist's workers are no children of a test."""
        self._folder = in_child.folder_for(os.getpid())
        os.makedirs(self._folder, exist_ok=True)

    def take(self) -> Reported:
        """A child that is still running loses its report, since what it has opened so far is being credited."""
        reported = Reported()
        # A test may have replaced a part of `os`. What is missing here counts as read whole.
        with suppress(Exception):
            for name in os.listdir(self._folder) if self._folder else ():
                path = f"{self._folder}/{name}"
                with FileIO(path) as file:
                    os.remove(path)
                    reported.add(file.readall())
        return reported
