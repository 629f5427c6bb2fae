"""Has Linux refuse this process any change to files outside one folder, from C code too. That needs no privilege."""

from __future__ import annotations

import ctypes
import os
import struct

# These are from `<linux/landlock.h>`, and the calls have the same numbers on every machine.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION, _PATH_BENEATH, _SCOPE_SIGNALS = 1, 1, 2
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
# The bits between them stand for making, removing and moving each kind of entry.
_ANY_CHANGE = _WRITE_FILE | sum(1 << bit for bit in range(4, 14)) | _TRUNCATE
# Linux 6.2 was the first to know all of those, and 6.12 the first to keep signals in.
_VERSION_WITH_ALL_CHANGES, _VERSION_WITH_SIGNALS = 3, 6


def is_available() -> bool:
    return _version() >= _VERSION_WITH_ALL_CHANGES


def allow_changes_only_in(folder: str) -> bool:
    """This cannot be undone, and the process must have given up new privileges. Returns whether Linux has agreed."""
    scopes = _SCOPE_SIGNALS if _version() >= _VERSION_WITH_SIGNALS else 0
    handled = struct.pack("QQQ", _ANY_CHANGE, 0, scopes)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    if ruleset < 0:
        return False
    for path, rights in ((folder, _ANY_CHANGE), (os.devnull, _WRITE_FILE | _TRUNCATE)):
        place = os.open(path, os.O_PATH)
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    has_agreed = _call(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)
    return has_agreed


def _version() -> int:
    return _call(_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)


def _call(*arguments: int | bytes) -> int:
    answer: int = ctypes.CDLL(None).syscall(*(ctypes.c_long(it) if isinstance(it, int) else it for it in arguments))
    return answer
