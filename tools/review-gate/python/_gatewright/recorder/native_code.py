"""Lists the compiled libraries that the process has loaded. They can read a variable with no Python in between."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

from _gatewright import own_code, places

# What Python and the C library read by themselves is listed in `lib/impact/src/variables.rs`.
_OF_THE_RUNTIME = ("ld-", "libc.", "libc-", "libpython")
_FIELDS_BEFORE_THE_PATH = 5


def loaded() -> list[str]:
    """A file in the environment or the checkout is given from there, since another machine may keep those elsewhere."""
    prefix = os.path.realpath(sys.prefix)
    files = []
    for file in sorted({*_extension_modules(), *_mapped_libraries()}):
        if places.is_standard(file) or os.path.basename(file).startswith(_OF_THE_RUNTIME):
            continue
        files.append(places.from_root(file) or file.removeprefix(prefix + os.sep))
    return files


def _extension_modules() -> list[str]:
    files = own_code.loaded_modules().values()
    return [places.target(file) for file in files if file.endswith(tuple(EXTENSION_SUFFIXES))]


def _mapped_libraries() -> list[str]:
    """Linux also shows what those link to, and what `ctypes` has loaded."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            paths = [os.fsdecode(line.split(None, _FIELDS_BEFORE_THE_PATH)[-1].rstrip()) for line in maps]
    except OSError:
        return []
    return [path for path in paths if path.endswith(".so") or ".so." in path]
