"""Says who has the second core of a machine that has only two.

pytest cannot end before the tests have been repeated, while most snapshots are needed only once it has ended. So the
copies that take those make way for the repeats, and catch up as Python shuts down.
"""

from __future__ import annotations

import mmap
import os
from time import sleep

_SECONDS_BETWEEN_LOOKS = 0.02
# The repeats have this niceness too.
_LOWER_PRIORITY = 10
_PYTESTS_PROCESS = os.getpid()
# This memory is shared with every copy of the process.
_shared = memoryview(mmap.mmap(-1, 2))
_IS_TAKEN, _WAS_TAKEN = 0, 1


def take() -> None:
    _shared[_IS_TAKEN] = _shared[_WAS_TAKEN] = True


def release() -> None:
    _shared[_IS_TAKEN] = False


def was_taken() -> bool:
    return bool(_shared[_WAS_TAKEN])


def make_way() -> None:
    """A copy calls this between the steps of its work. It returns once the core is free, or pytest has died."""
    if not _shared[_IS_TAKEN] or os.getpid() == _PYTESTS_PROCESS:
        return
    os.nice(_LOWER_PRIORITY)
    while _shared[_IS_TAKEN] and os.path.exists(f"/proc/{_PYTESTS_PROCESS}"):
        sleep(_SECONDS_BETWEEN_LOOKS)
    release()
