"""Which code is the project's, and which of its functions are memoizers."""

from __future__ import annotations

from _gatewright import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.facts import Line


class Sources:
    def __init__(self, memoizers_by_path: dict[str, list[list[int]]]) -> None:
        """Each memoizer is its first line, and the first and last of its lines that matter."""
        self._memoizers_by_path = memoizers_by_path
        self._foreign: set[str] = set()
        # The path from the root for each of the project's files that Python has run, by the name that its code carries.
        self.paths: dict[str, str] = {}
        self.memoizers: dict[Line, range] = {}

    def adopt(self, file: str) -> bool:
        """Says whether code that is about to run is the project's."""
        if file in self.paths:
            return True
        if file in self._foreign or file.startswith("<") or places.is_standard_file(file):
            return False
        try:
            path = places.from_root(places.target(file))
        except Exception:
            # A test may have replaced a part of `os`. The report makes up for a module that was not seen to load.
            return False
        if path is None:
            self._foreign.add(file)
            return False
        self.paths[file] = path
        for first_line, start, end in self._memoizers_by_path.get(path, []):
            self.memoizers[file, first_line] = range(start, end + 1)
        return True
