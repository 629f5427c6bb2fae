"""Spares the garbage collector the objects that are there before the tests.

It would look through them again and again, and make the kernel copy each page of them after every fork. The picture of
memory keeps most of them alive in any case.
"""

from __future__ import annotations

import gc

from _gatewright.recorder.spy import Patches


class OldObjects:
    def __init__(self) -> None:
        self._patches = Patches()
        self._are_hidden = False

    def start(self) -> None:
        """A test that turns to the collector itself must find all objects there."""
        for name in ("collect", "get_objects", "get_referrers"):
            self._patches.spy_on(gc, name, lambda *_: self.show())

    def stop(self) -> None:
        self._patches.undo()
        self.show()

    def hide(self) -> None:
        self._are_hidden = True
        gc.freeze()

    def show(self) -> None:
        if self._are_hidden:
            self._are_hidden = False
            gc.unfreeze()
