"""Has Linux step in at some system calls of this thread, and of all that it starts. That needs no privilege."""

from __future__ import annotations

import ctypes
import os
import struct
import sys

# These are from `<linux/prctl.h>`, `<linux/seccomp.h>` and `<linux/bpf_common.h>`.
SEND_SIGNAL, ASK_LISTENER, _ALLOW = 0x30000, 0x7FC00000, 0x7FFF0000
_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER, _FLAG_NEW_LISTENER = 38, 1, 8
_LOAD_WORD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
# An instruction is its operation, how many to pass over if it holds and if it does not, and a number.
_INSTRUCTION = struct.Struct("HBBI")
_NUMBERS_BY_MACHINE = {
    "x86_64": dict(stat=4, lstat=6, connect=42, bind=49, execve=59, newfstatat=262, seccomp=317, statx=332),
    "aarch64": dict(newfstatat=79, bind=200, connect=203, execve=221, seccomp=277, statx=291),
}


def numbers() -> dict[str, int]:
    """The numbers of the system calls that this machine has. It is empty where they are not known."""
    return _NUMBERS_BY_MACHINE.get(os.uname().machine, {}) if sys.platform == "linux" else {}


def install(calls: tuple[str, ...], action: int) -> int | None:
    """This cannot be undone. Returns None if the kernel refuses, and for `ASK_LISTENER` the listener's descriptor."""
    known = numbers()
    if not known:
        return None
    program = [(_LOAD_WORD, 0, 0, 0)]
    for number in [known[name] for name in calls if name in known]:
        program += [(_JUMP_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, action)]
    program.append((_RETURN, 0, 0, _ALLOW))
    instructions = ctypes.create_string_buffer(b"".join(_INSTRUCTION.pack(*each) for each in program))
    description = struct.pack("HP", len(program), ctypes.addressof(instructions))

    libc, word = ctypes.CDLL(None), ctypes.c_ulong
    libc.prctl(_PR_SET_NO_NEW_PRIVS, word(1), word(0), word(0), word(0))
    flags = _FLAG_NEW_LISTENER if action == ASK_LISTENER else 0
    answer: int = libc.syscall(word(known["seccomp"]), word(_SET_MODE_FILTER), word(flags), description)
    return answer if answer >= 0 else None
