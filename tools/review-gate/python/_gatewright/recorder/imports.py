"""Notes each module that is asked for, also when it is loaded already or does not exist."""

from __future__ import annotations

import builtins
import importlib
import sys
from sys import _getframe

from _gatewright.recorder.spy import Patches, disguised

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, ModuleType
    from typing import Any

    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.facts import ImportKind
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.lookups import LookupWatcher
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources

_bootstrap: Any = importlib.import_module("importlib._bootstrap")


class ImportWatcher:
    def __init__(
        self, ledger: Ledger, sources: Sources, modules: Modules, callers: Callers, lookups: LookupWatcher
    ) -> None:
        self._lookups = lookups
        self._ledger = ledger
        self._sources = sources
        self._modules = modules
        self._callers = callers
        self._patches = Patches()
        # The top-level names that Python or pytest has imported. A new file could take the place of any.
        self.asked_by_others = {name.partition(".")[0] for name in sys.modules}
        # Each is the top-level name of a library, and one that it has imported.
        self.imported_by_libraries: set[tuple[str, str]] = set()
        # The project's modules that a library imported before the tests. It may keep what it found in them.
        self.kept_by_libraries: set[str] = set()
        # Each is a module outside the project, and what it imports from another. It needs no second note.
        self._known_statements: set[tuple[object, str, object]] = set()

    def start(self) -> None:
        self._patches.replace(builtins, "__import__", self._watching_statements(builtins.__import__))
        # Every copy of `importlib.import_module` looks this up as it is called.
        self._patches.replace(_bootstrap, "_gcd_import", self._watching_calls(_bootstrap._gcd_import))
        sys.meta_path.insert(0, self)

    def stop(self) -> None:
        self._patches.undo()
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Finds nothing. It sees the names that `importlib.util.find_spec` is asked for, which no import shows."""
        frame = _getframe(1).f_back
        if frame is not None and frame.f_code.co_name == "find_spec" and "importlib" in frame.f_code.co_filename:
            self._ledger.note("imported_in_function", name)

    def _watching_statements(self, original: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        # A new file that takes the name of one of these runs everything, so their importers need not be noted.
        standard_names = getattr(sys, "stdlib_module_names", ())
        standard_at_start = frozenset(name for name in sys.modules if name.partition(".")[0] in standard_names)
        known = self._known_statements

        def watch(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> ModuleType:
            __tracebackhide__ = True
            # Most imports are of this kind, so it comes before anything slow.
            if not level and name in standard_at_start and name in sys.modules:
                return original(name, globals, locals, fromlist, level)
            # A statement passes None or a tuple of names. A call, or C code, passes something else.
            may_be_statement = type(globals) is dict and (fromlist is None or (type(fromlist) is tuple and fromlist))
            absolute = _absolute(name, globals, level) if level else name
            if may_be_statement and (globals.get("__name__"), absolute, fromlist) in known:
                return original(name, globals, locals, fromlist, level)
            frame = _getframe(1)
            is_statement = may_be_statement and globals is frame.f_globals
            is_followed = is_statement and frame.f_code.co_filename in self._sources.paths
            try:
                return original(name, globals, locals, fromlist, level)
            except BaseException as error:
                _drop_own_frame(error)
                raise
            finally:
                if is_followed:
                    self._note_statement(frame, absolute, fromlist)
                elif isinstance(name, str):
                    importer = globals if is_statement else None
                    self._note_other_import(absolute, fromlist, importer)

        return disguised(watch, original)

    def _watching_calls(self, original: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        def watch(name: str, package: str | None = None, level: int = 0) -> ModuleType:
            __tracebackhide__ = True
            absolute = _absolute(name, {"__package__": package}, level)
            # The import system calls this for a module's parents, which are noted with the module.
            is_for_parent = _getframe(1).f_code.co_name == "_call_with_frames_removed"
            try:
                return original(name, package, level)
            except BaseException as error:
                _drop_own_frame(error)
                raise
            finally:
                if not is_for_parent and isinstance(absolute, str):
                    self._note_other_import(absolute, (), None)

        return disguised(watch, original)

    def _note_statement(self, frame: FrameType, name: str, fromlist: tuple[str, ...] | None) -> None:
        # What a function imports at load time is a part of the statement that calls it.
        kind: ImportKind = "imported" if frame.f_code.co_name == "<module>" else "imported_in_function"
        self._ledger.note(kind, name)
        for part in fromlist or ():
            self._ledger.note(kind, f"{name}.{part}")

    def _note_other_import(self, name: str, fromlist: Any, importer: dict[str, Any] | None) -> None:
        """`importer` is the namespace of an import statement, and None for a call.

        No source shows which names such an importer uses, so the module itself is watched from now on.
        """
        wanted = [name, *(f"{name}.{part}" for part in fromlist or ())]
        is_projects = any(each in self._modules.names for each in wanted)
        if importer is not None and not is_projects:
            library, imported = str(importer.get("__name__")).partition(".")[0], name.partition(".")[0]
            if self._callers.is_library(importer):
                self.imported_by_libraries.add((library, imported))
            else:
                self.asked_by_others.add(imported)
            # An import that has failed may yet find a module of the project.
            if name in sys.modules:
                self._known_statements.add((importer.get("__name__"), name, fromlist))
            return
        caller = self._callers.of_this_call(skip_machinery=True)
        for each in wanted:
            self._ledger.note("imported_by_pytest" if caller == "pytest" else "held", each)
            # What pytest finds in a module as it collects shows in the snapshot.
            if each in self._modules.names and (caller != "pytest" or self._ledger.is_testing or self._ledger.loading):
                self._lookups.watch_module(each)
        if is_projects and caller == "library" and not self._ledger.is_testing:
            self.kept_by_libraries.add(name)


def _drop_own_frame(error: BaseException) -> None:
    """Some code tells a missing module from a broken one by the length of the traceback, as Flask does."""
    rest = error.__traceback__.tb_next if error.__traceback__ else None
    error.__traceback__ = rest
    if sys.version_info < (3, 11):
        # There, `raise` takes the traceback from the interpreter. This call takes over a reference to each argument.
        import ctypes

        state = [ctypes.py_object(type(error)), ctypes.py_object(error), ctypes.py_object(rest)]
        for each in state:
            ctypes.pythonapi.Py_IncRef(each)
        ctypes.pythonapi.PyErr_SetExcInfo(*state)


def _absolute(name: str, namespace: Any, level: int) -> str:
    if not level or not isinstance(namespace, dict):
        return name
    base = str(namespace.get("__package__")).rsplit(".", level - 1)[0]
    return f"{base}.{name}" if name else base
