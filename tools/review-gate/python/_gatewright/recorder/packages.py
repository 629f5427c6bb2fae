"""Notes who asks what is installed. Those who import a package are noted by `imports`."""

from __future__ import annotations

from importlib import metadata
from sys import _getframe

from _gatewright.recorder.spy import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger

# No package has such a name. `lib/impact/src/packages.rs` is the other end.
ANY_PACKAGE = "*"
ANY_ENTRY_POINT = "*entry-points"
_ENTRY_POINTS = metadata.entry_points.__code__


class PackageWatcher:
    def __init__(self, ledger: Ledger, callers: Callers) -> None:
        self._ledger = ledger
        self._callers = callers
        self._patches = Patches()

    def start(self) -> None:
        # Every function of `importlib.metadata` starts from a search, and each search makes one of these.
        self._patches.spy_on(metadata.DistributionFinder.Context, "__init__", self._searched, with_keywords=True)

    def stop(self) -> None:
        self._patches.undo()

    def _searched(self, _context: object, name: str | None = None, **_others: Any) -> None:
        caller = self._callers.of_this_call(skip_machinery=True)
        # pytest looks for its plugins, and a package that has one counts for every test anyway.
        if caller == "pytest":
            return
        if name is not None:
            self._ledger.note("packages", str(name))
        else:
            self._ledger.note("packages", ANY_ENTRY_POINT if _is_for_entry_points() else ANY_PACKAGE)


def _is_for_entry_points() -> bool:
    frame: FrameType | None = _getframe(1)
    while frame is not None and frame.f_code is not _ENTRY_POINTS:
        frame = frame.f_back
    return frame is not None
