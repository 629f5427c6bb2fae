"""Credits the files that the kernel saw opened, and that Python did not, to the actor that was current."""

from __future__ import annotations

import os
from os.path import normpath, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.files import FileWatcher
    from _gatewright.recorder.kernel import KernelWatch
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.processes import ProcessWatcher

# The recorder follows modules by their imports, which says more than that they were opened.
_MODULE_ENDINGS = (".py", ".pyc", ".so")


class NativeReads:
    def __init__(self, ledger: Ledger, kernel: KernelWatch, files: FileWatcher, processes: ProcessWatcher) -> None:
        self._ledger = ledger
        self._kernel = kernel
        self._files = files
        self._processes = processes
        self._processes_before = 0
        # The kernel shows each worker of pytest-xdist the files that all of them open.
        self.has_siblings = "PYTEST_XDIST_WORKER" in os.environ

    def settle(self) -> None:
        """This must be called just before another actor takes over."""
        opened = {path for path in self._kernel.take_opened() if not path.endswith(_MODULE_ENDINGS)}
        by_python, self._files.recently_opened = self._files.recently_opened, set()
        has_started_process = self._processes.count != self._processes_before
        self._processes_before = self._processes.count
        if opened:
            opened.difference_update(map(normpath, by_python))
        if not opened:
            return

        # Python may have gone through a link that is gone by the time of the report.
        through_links = opened.intersection(map(realpath, by_python))
        noted = self._ledger.current.noted
        is_session = self._ledger.current is self._ledger.session
        for path in opened:
            if not self.has_siblings and not has_started_process:
                # C code may keep what it has read for later tests, as any library may.
                noted.add(("read" if path in through_links else "read_by_library", path))
            elif not is_session:
                # Another process may have opened it, so this does not show who its readers are.
                noted.add(("checked", path))
