"""Which code is the project's, and which of its functions are memoizers."""

from __future__ import annotations

import os
from json import loads

from _gatewright import places, request

with open(os.path.join(request.FOLDER, "memoizers.json"), encoding="utf-8") as _file:
    # For each path, review-gate lists each memoizer's first line, and the first and last of its lines that matter.
    _MEMOIZERS: dict[str, list[list[int]]] = loads(_file.read())

# The path from the root for each of the project's files that Python has run, by the name that its code carries.
paths: dict[str, str] = {}
memoizers: dict[tuple[str, int], range] = {}
_foreign: set[str] = set()


def adopt(file: str) -> bool:
    """Says whether code that is about to run is the project's."""
    if file in paths:
        return True
    if file in _foreign or file.startswith("<") or places.is_standard_file(file):
        return False
    try:
        path = places.from_root(places.target(file))
    except Exception:
        # A test may have replaced a part of `os`. The report makes up for a module that was not seen to load.
        return False
    if path is None:
        _foreign.add(file)
        return False
    paths[file] = path
    for first_line, start, end in _MEMOIZERS.get(path, []):
        memoizers[file, first_line] = range(start, end + 1)
    return True
