"""The file through which one process reports to review-gate, with one JSON object on each line."""

from __future__ import annotations

import os
from json import dumps

from _gatewright import request


class Events:
    def __init__(self) -> None:
        folder = os.path.join(request.FOLDER, "events")
        # The file is opened before any test can patch `open`, and is unbuffered because a test can end the process.
        self._file = open(os.path.join(folder, f"{os.getpid()}-{os.urandom(4).hex()}"), "wb", buffering=0)  # noqa: SIM115

    def write(self, event: str, **fields: object) -> None:
        # A lone surrogate, as in the name of a file that is not UTF-8, is not valid in JSON.
        line = dumps({"event": event, **fields}, ensure_ascii=False) + "\n"
        self._file.write(line.encode("utf-8", "replace"))

    def close(self) -> None:
        self._file.close()
