"""Keeps a confined copy of this process from changing anything that the first run, which is still going on, can see."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from stat import S_ISREG

from _gatewright import request
from _gatewright.recorder import landlock
from _gatewright.recorder.twin import open_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.recorder.confinement import OutsideActs

_FOLDER_OF_RUN = os.path.dirname(request.FOLDER)
_LOWER_PRIORITY = 10


def isolate(outside_acts: OutsideActs) -> bool:
    """This cannot be undone. Returns whether it has worked."""
    _give_way()
    folder = tempfile.mkdtemp(dir=_FOLDER_OF_RUN)
    _make_temporary_files_in(folder)
    try:
        _reopen_files()
    except OSError:
        return False
    # A temporary file with a fixed name is as much the first run's as any other.
    outside_acts.own_folders = (_FOLDER_OF_RUN + "/", "/dev/")
    return outside_acts.confine() and landlock.allow_changes_only_in(_FOLDER_OF_RUN)


def _give_way() -> None:
    """If time or memory is short, the first run gets it."""
    with suppress(OSError):
        os.nice(_LOWER_PRIORITY)
        with open("/proc/self/oom_score_adj", "w", encoding="ascii") as file:
            file.write("1000")


def _make_temporary_files_in(folder: str) -> None:
    """`gettempdir` keeps its answer, so that a cache under a fixed name is the same one in every run."""
    tempfile.gettempdir()
    module: Any = tempfile
    complete = module._sanitize_params

    def complete_with_own_folder(prefix: object, suffix: object, given: object) -> tuple[object, ...]:
        prefix, suffix, usual, kind = complete(prefix, suffix, given)
        own = os.fsencode(folder) if kind is bytes else folder
        return prefix, suffix, own if given is None else usual, kind

    module._sanitize_params = complete_with_own_folder
    # Only C code sees this.
    os.putenv("TMPDIR", folder)


def _reopen_files() -> None:
    """Forks share the position in an open file. They also share the files with no name, in which pytest captures."""
    import fcntl

    for number, file in open_files().items():
        if not S_ISREG(file.st_mode):
            continue
        if file.st_nlink == 0:
            copy, path = tempfile.mkstemp()
            os.remove(path)
            os.write(copy, os.pread(number, file.st_size, 0))
        elif not fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
            copy = os.open(os.readlink(f"/proc/self/fd/{number}"), os.O_RDONLY)
        else:
            continue
        os.lseek(copy, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
        os.dup2(copy, number, os.get_inheritable(number))
        os.close(copy)
