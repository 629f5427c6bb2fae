"""The file through which one process reports to review-gate, with one JSON object on each line."""

from __future__ import annotations

import os
import time
from json import JSONEncoder

from _gatewright import request

_to_json = JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Events:
    def __init__(self) -> None:
        # The names sort by time, so that the sessions of one command are read in the same order on both sides.
        self.name = f"{time.time_ns():020}-{os.getpid()}-{os.urandom(4).hex()}"
        # The file is opened before any test can patch `open`, and is unbuffered because a test can end the process.
        self._file = open(os.path.join(request.FOLDER, "events", self.name), "wb", buffering=0)  # noqa: SIM115

    def write(self, event: str, **fields: object) -> None:
        # A lone surrogate, as in the name of a file that is not UTF-8, is not valid in JSON.
        line = _to_json({event: fields or None}) + "\n"
        self._file.write(line.encode("utf-8", "replace"))

    def close(self) -> None:
        self._file.close()
