"""Puts the recorder's parts together, and starts and stops them as one."""

from __future__ import annotations

import sys
import time
from contextlib import contextmanager

from _gatewright import distributions
from _gatewright.recorder.audit import AuditEvents
from _gatewright.recorder.callers import Callers
from _gatewright.recorder.confinement import OutsideActs
from _gatewright.recorder.descriptions import DescriptionWatcher
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.files import FileWatcher
from _gatewright.recorder.imports import ImportWatcher
from _gatewright.recorder.kernel import KernelWatch
from _gatewright.recorder.ledger import Ledger
from _gatewright.recorder.lookups import LookupWatcher
from _gatewright.recorder.modules import Modules
from _gatewright.recorder.monitoring import MonitoringTracer, free_tool_id
from _gatewright.recorder.native import NativeReads
from _gatewright.recorder.old_objects import OldObjects
from _gatewright.recorder.packages import PackageWatcher
from _gatewright.recorder.processes import ProcessWatcher
from _gatewright.recorder.profiling import ProfilingTracer
from _gatewright.recorder.reflection import ReflectionWatcher
from _gatewright.recorder.rewrites import RewriteWatcher
from _gatewright.recorder.sources import Sources
from _gatewright.recorder.spy import Patches
from _gatewright.recorder.variables import VariableWatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import AbstractContextManager
    from typing import Protocol

    from _gatewright.recorder.calls import Tracer

    class Mechanism(Protocol):
        def start(self) -> None: ...

        def stop(self) -> None:
            """Leaves the process as it was before `start`."""


class Recorder:
    def __init__(self, folders: list[str], tool_id: int | None) -> None:
        """`folders` are those of the checkout. `tool_id` is for `sys.monitoring`, and None picks the other tracer."""
        self.sources = Sources()
        self.ledger = Ledger()
        self.modules = Modules(self.ledger)
        self.callers = callers = Callers(self.sources)
        self._audit = audit = AuditEvents()
        self._tracer: Tracer
        if tool_id is None:
            self._tracer = ProfilingTracer(self.ledger, self.sources, self.modules, audit)
        else:
            self._tracer = MonitoringTracer(self.ledger, self.sources, self.modules, audit, tool_id)
        self.files = FileWatcher(self.ledger, self.sources, callers, audit)
        self.lookups = LookupWatcher(self.ledger, self.modules, callers, audit)
        self.imports = ImportWatcher(self.ledger, self.sources, self.modules, callers, self.lookups)
        self.kernel = KernelWatch(folders)
        self.processes = processes = ProcessWatcher(self.ledger, callers, audit)
        self.reflection = ReflectionWatcher(self.ledger, self.sources, self.modules, callers, audit)
        RewriteWatcher(self.ledger, self.sources, audit)
        self.outside_acts = OutsideActs(self.ledger, callers, audit)
        self.native = NativeReads(self.ledger, self.kernel, self.files, processes, self.outside_acts)
        self.old_objects = OldObjects()
        # Those that import something as they start come before those that would note it.
        self._mechanisms: list[Mechanism] = [
            processes,
            self._tracer,
            self.files,
            self.lookups,
            DescriptionWatcher(self.ledger, self.modules),
            VariableWatcher(self.ledger, callers, audit),
            PackageWatcher(self.ledger, callers),
            self.old_objects,
            self.kernel,
            self.imports,
            audit,
        ]
        # This is for what can be replaced only once pytest has started.
        self.patches = Patches()
        self.is_running = False
        self.started_at = time.time()

    @classmethod
    def for_this_python(cls, folders: list[str]) -> Recorder:
        return cls(folders, free_tool_id())

    def start(self) -> None:
        if sys.implementation.name != "cpython":
            self.ledger.note("unobserved", f"runs on {sys.implementation.name}")
            return
        for path in distributions.files_copied_by_editable_install():
            self.ledger.note("read", path)
        for mechanism in self._mechanisms:
            mechanism.start()
        self.is_running = True

    def stop(self) -> None:
        if not self.is_running:
            return
        self.switch_to(self.ledger.current)
        self.is_running = False
        self.patches.undo()
        for mechanism in reversed(self._mechanisms):
            mechanism.stop()

    def not_listening(self) -> AbstractContextManager[None]:
        """The recorder's own work on memory raises many audit events, and is quicker with nobody to tell of them."""
        return self._audit.paused()

    def hide_old_objects(self) -> None:
        self.old_objects.hide()

    def note_state(self, state: set[str]) -> None:
        for each in state:
            self.ledger.note_for_actor("set_state", each)

    def switch_to(self, actor: Trace) -> Trace:
        """Makes `actor` the current one, and returns the one before it."""
        if self.is_running:
            self._tracer.check_still_watching()
            self.native.settle()
        return self.ledger.switch_to(actor)

    @contextmanager
    def acting(self, actor: Trace) -> Iterator[None]:
        before = self.switch_to(actor)
        try:
            yield
        finally:
            self.switch_to(before)

    def acting_for_nobody(self) -> AbstractContextManager[None]:
        """This is for the recorder's own work, if that opens no file of the checkout."""
        return self.acting(Trace())

    @contextmanager
    def looking_away(self) -> Iterator[None]:
        """Credits nobody with what this process, or any other, does meanwhile."""
        before = self.switch_to(Trace())
        self.kernel.stop()
        try:
            yield
        finally:
            self.ledger.switch_to(before)
            self.kernel.start()
