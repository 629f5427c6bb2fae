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
_is_taken = memoryview(mmap.mmap(-1, 1))


def take() -> None:
    _is_taken[0] = True


def release() -> None:
    _is_taken[0] = False


def make_way() -> None:
    """A copy calls this between the steps of its work. It returns once the core is free, or pytest has died."""
    if not _is_taken[0] or os.getpid() == _PYTESTS_PROCESS:
        return
    os.nice(_LOWER_PRIORITY)
    while _is_taken[0] and os.path.exists(f"/proc/{_PYTESTS_PROCESS}"):
        sleep(_SECONDS_BETWEEN_LOOKS)
    release()
