"""Takes out of a text what differs from one machine, folder or process to the next."""

from __future__ import annotations

import os
import re
import sys

from _gatewright import request

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_FOLDERS = {
    os.path.expanduser("~"): "<home>",
    os.environ.get("TMPDIR", "/tmp").rstrip(os.sep): "<temporary>",
    **{spelled(sys.base_prefix): "<python>" for spelled in (str, os.path.realpath)},
    **{spelled(sys.prefix): "<environment>" for spelled in (str, os.path.realpath)},
    # One interpreter has several names, such as `python` and `python3`.
    getattr(sys, "_base_executable", ""): "<base interpreter>",
    sys.executable: "<interpreter>",
    os.path.dirname(request.FOLDER): "<run>",
    **dict.fromkeys([request.CHECKOUT, *request.OTHER_CHECKOUTS], "<checkout>"),
}
# One of these folders can lie inside another.
_LONGEST_FIRST = sorted((folder for folder in _FOLDERS if len(folder) > 1), key=len, reverse=True)
_FOLDER = re.compile(r"(?<![\w.-])(?:" + "|".join(map(re.escape, _LONGEST_FIRST)) + r")(?![\w.-])")


def portable(text: str) -> str:
    if os.sep in text:
        text = _FOLDER.sub(lambda match: _FOLDERS[match[0]], text)
    return _ADDRESS.sub("", text) if " at 0x" in text else text
