"""Says whether two copies of this process may repeat tests at the same time. `confinement` sees to the rest."""

from __future__ import annotations

import os
import sys
from stat import S_ISFIFO, S_ISREG, S_ISSOCK

from _gatewright import request
from _gatewright.recorder.twin import open_files, standard_streams

_FOLDER_OF_RUN = os.path.realpath(os.path.dirname(request.FOLDER)) + os.sep
_MAX_KIBIBYTES = 1 << 20
# These were open before any code of the project ran. They belong to whatever has started pytest, such as make or a CI.
# Python's own descriptors are not inheritable. One of those may be closed, and its number and inode used again.
_INHERITED = {(number, file.st_ino) for number, file in open_files().items() if os.get_inheritable(number)}


def are_possible() -> bool:
    # pytest-xdist has its own use for the other cores.
    if sys.platform != "linux" or "PYTEST_XDIST_WORKER" in os.environ or usable_cores() < 2:
        return False
    streams = standard_streams()
    own = [(number, file) for number, file in open_files().items() if (number, file.st_ino) not in _INHERITED]
    return not any(_leads_outside(number, file) for number, file in own if number not in streams)


def usable_cores(quota_file: str = "/sys/fs/cgroup/cpu.max") -> float:
    """A container sees every core of its host, although a quota may give it the time of only one."""
    cores = len(os.sched_getaffinity(0))
    try:
        with open(quota_file, encoding="ascii") as file:
            quota, period = file.read().split()
        return min(cores, int(quota) / int(period))
    except (OSError, ValueError):
        # With no limit, the quota is the word `max`.
        return cores


def _leads_outside(descriptor: int, file: os.stat_result) -> bool:
    """Nothing announces a write to what is open already."""
    import fcntl

    is_writable = bool(fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR))
    # pytest captures output in files that have no name.
    is_shared = S_ISSOCK(file.st_mode) or S_ISFIFO(file.st_mode) or (S_ISREG(file.st_mode) and file.st_nlink > 0)
    return is_writable and is_shared and not os.readlink(f"/proc/self/fd/{descriptor}").startswith(_FOLDER_OF_RUN)


def is_memory_enough() -> bool:
    """A second lane takes as much as the tests have taken in this process."""
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss <= _MAX_KIBIBYTES
