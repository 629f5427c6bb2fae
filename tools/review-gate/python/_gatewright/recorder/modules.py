"""Notes each of the project's modules as it starts loading."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _gatewright.recorder.ledger import Ledger


class Modules:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        # Each file that was loaded, with the names and packages under which it was.
        self.loaded: set[tuple[str, str, str]] = set()
        # The names under which the project's modules are known.
        self.names: set[str] = set()

    def began(self, frame: FrameType, code: CodeType) -> None:
        file = code.co_filename
        namespace = frame.f_globals
        name = str(namespace.get("__name__"))
        self.loaded.add((file, name, str(namespace.get("__package__") or "")))
        self.names.add(name)
        # Whatever runs a file without importing it, as `runpy` does, holds all of its names.
        is_imported = getattr(namespace.get("__spec__"), "_initializing", False)
        self._ledger.note("loaded" if is_imported else "ran", file)
        if name == "__main__":
            self._ledger.note("ran_as_main", file)
        self._ledger.begin_loading(frame, code)
