"""The tracer for Python before 3.12. It uses `sys.setprofile`, which reports every call of its own thread."""

from __future__ import annotations

import sys
import threading
from sys import _getframe
from types import CodeType

from _gatewright.recorder.calls import Tracer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources


class ProfilingTracer(Tracer):
    def __init__(self, ledger: Ledger, sources: Sources, modules: Modules, audit: AuditEvents) -> None:
        super().__init__(ledger, sources, modules)
        project_files, loading = sources.paths, ledger.loading

        # This runs on every call of the process, so it takes what it needs from the closure.
        def profile(frame: FrameType, event: str, _argument: object) -> None:
            if event == "call":
                code = frame.f_code
                if code.co_filename in project_files:
                    try:
                        ledger.calls[code.co_filename, code.co_firstlineno] += 1
                    except KeyError:
                        self._enter(frame, code)
            elif event == "return" and loading and ledger.is_loading_in(frame):
                self._leave(frame.f_code)

        self._profile = profile
        audit.listen("exec", self._about_to_run)
        audit.listen("sys.setprofile", self._profiler_changed)
        audit.listen("_thread.start_new_thread", self._thread_started)

    def start(self) -> None:
        threading.setprofile(self._profile)
        sys.setprofile(self._profile)

    def stop(self) -> None:
        threading.setprofile(None)
        if sys.getprofile() is self._profile:
            sys.setprofile(None)

    def check_still_watching(self) -> None:
        """A profiler displaces ours, and Python drops one that hits the recursion limit."""
        if sys.getprofile() is not self._profile:
            self._ledger.note("unobserved", "ran under a profiler")
            if sys.getprofile() is None:
                sys.setprofile(self._profile)

    def _about_to_run(self, code: object) -> None:
        if isinstance(code, CodeType):
            self._sources.adopt(code.co_filename)

    def _profiler_changed(self, *_arguments: object) -> None:
        if _getframe(2).f_globals.get("__name__") not in ("threading", __name__):
            self._ledger.note("unobserved", "ran under a profiler")

    def _thread_started(self, *_arguments: object) -> None:
        # Only `threading` gives a new thread our profiler.
        if _getframe(2).f_globals.get("__name__") != "threading":
            self._ledger.note("unobserved", "started a thread without `threading`")
