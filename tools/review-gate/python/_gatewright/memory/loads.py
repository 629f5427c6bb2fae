"""Tells when libraries have finished loading, before the code that imported them can change anything in them.

This runs in the middle of tests, which replace all sorts of things. So it goes by how a path is spelled, and never asks
the disk.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from collections import defaultdict
from types import ModuleType

from _gatewright import places
from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_IMPORT_SYSTEM = vars(sys.modules["_frozen_importlib"])
# Python holds one of these around each import. A wrapper of the import itself would show in every traceback.
_LOCKS = ("_ModuleLockManager", "_HierarchicalLockManager")


class ImportsOfThread:
    def __init__(self) -> None:
        # The names that are being imported. The innermost comes last.
        self.under_way: list[str] = []
        self.loaded: list[ModuleType] = []


class LoadWatcher:
    def __init__(self, on_loaded: Callable[[list[ModuleType]], None]) -> None:
        self._on_loaded = on_loaded
        self._by_thread: dict[int, ImportsOfThread] = defaultdict(ImportsOfThread)
        self._originals = {name: _IMPORT_SYSTEM[name] for name in _LOCKS if name in _IMPORT_SYSTEM}

    def start(self) -> None:
        _IMPORT_SYSTEM.update({name: self._watching(original) for name, original in self._originals.items()})

    def stop(self) -> None:
        _IMPORT_SYSTEM.update(self._originals)

    def _watching(self, original: Any) -> type:
        watcher = self

        class WatchedLock:
            def __init__(self, name: str) -> None:
                self._name = name
                self._lock = original(name)

            def __enter__(self) -> None:
                self._lock.__enter__()
                watcher._begin(self._name)

            def __exit__(self, *error: object) -> None:
                self._lock.__exit__(*error)
                watcher._end(self._name)

        raw.replaced(original, WatchedLock)
        return WatchedLock

    def _begin(self, name: str) -> None:
        self._by_thread[get_ident()].under_way.append(name)

    def _end(self, name: str) -> None:
        imports = self._by_thread[get_ident()]
        # With greenlets, this need not be the innermost.
        imports.under_way.remove(name)
        module = sys.modules.get(name)
        # In a circle of imports, a module is asked for again before it has loaded.
        if module is not None and _is_library(module) and name not in imports.under_way:
            imports.loaded.append(module)
        if imports.loaded and not _is_for_library(imports.under_way):
            loaded, imports.loaded = imports.loaded, []
            self._on_loaded(loaded)


def _is_for_library(under_way: list[str]) -> bool:
    """A library sets up what it imports. A module is not listed yet while Python loads its packages."""
    if not under_way:
        return False
    importer = sys.modules.get(under_way[-1])
    return importer is None or _is_library(importer)


def _is_library(module: Any) -> bool:
    """A module that a test has written is none, and must be free to go."""
    if not issubclass(type(module), ModuleType):
        return False
    members = raw.globals_of(module)
    file = members.get("__file__")
    if type(file) is str:
        return places.is_standard_file(file) or places.is_installed(file)
    return members.get("__name__") in sys.builtin_module_names
