"""Notes the files that Python reads, writes or looks for, and the folders that it lists.

Tests replace parts of `os`, so this uses only what it took hold of at the start. `report` resolves the paths later.
"""

from __future__ import annotations

import linecache
import os
import pathlib
from os import fsdecode, getcwd
from sys import _getframe
from types import BuiltinFunctionType

from _gatewright import places, request
from _gatewright.recorder.spy import Patches, PathSpy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.sources import Sources

_is_absolute = os.path.isabs
# pyfakefs replaces a module's own names for such functions, and not what a list holds.
_REAL_LISTDIR = [os.listdir]
_ENVIRONMENTS = tuple(folder + os.sep for folder in places.ENVIRONMENTS)
_REPLACES_CONTENT = os.O_TRUNC | os.O_EXCL
# `shutil` looks functions up in these sets to see what the platform can do.
_CAPABILITIES = (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids)


def tests_written_in_c(path_module: object) -> list[str]:
    """On Windows, `os.path.exists` and its like are C functions that never call `os.stat`."""
    names = ("exists", "lexists", "isfile", "isdir", "islink", "isjunction")
    return [name for name in names if isinstance(getattr(path_module, name, None), BuiltinFunctionType)]


class FileWatcher:
    def __init__(self, ledger: Ledger, sources: Sources, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._sources = sources
        self._callers = callers
        self._patches = Patches()
        self._spies: list[PathSpy] = []
        self.written: set[str] = set()
        # All that Python has opened or listed for anyone since this set was last emptied.
        self.recently_opened: set[str] = set()
        self.before_opening: Callable[[str], None] | None = None
        audit.listen("open", self._opened)
        audit.listen("os.listdir", self._listed)
        audit.listen("os.scandir", self._scanned)
        audit.listen("ctypes.dlopen", self._opened_by_name)
        audit.listen("sqlite3.connect", self._connected)

    def start(self) -> None:
        # No audit event tells of these, and `exists()` and `isfile()` rest on them.
        for name in ("stat", "lstat", "access", "readlink"):
            original = getattr(os, name)
            spy = PathSpy(original, self._checked)
            self._spies.append(spy)
            self._patches.replace(os, name, spy)
            for supported in _CAPABILITIES:
                if original in supported:
                    supported.add(spy)
            # Before Python 3.11, pathlib has its own hold on them.
            accessor = getattr(pathlib, "_NormalAccessor", None)
            if accessor is not None and getattr(accessor, name, None) is original:
                self._patches.replace(accessor, name, spy)
        for name in tests_written_in_c(os.path):
            self._patches.spy_on(os.path, name, lambda path=None, *_: self._checked(path))
        # Tracebacks and `inspect.getsource` open a file only once.
        self._patches.spy_on(linecache, "getlines", lambda file=None, *_: self._read(_input_path(file)))

    def stop(self) -> None:
        self._patches.undo()
        for supported in _CAPABILITIES:
            supported.difference_update(self._spies)

    def _opened(self, file: Any, _mode: str | None, flags: int) -> None:
        self._remember(file)
        path = _input_path(file)
        if path is None:
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.written.add(path)
            self._ledger.note_for_actor("wrote", path)
        # Each use of a line is noted, so the one time that its file is opened must not look like a cache's.
        if not flags & _REPLACES_CONTENT and not (path.endswith(".py") and _is_for_linecache()):
            self._read(path)

    def _remember(self, file: Any) -> None:
        path = _full_path(file)
        if path is not None:
            self.recently_opened.add(path)
            if self.before_opening is not None:
                self.before_opening(path)

    def _opened_by_name(self, file: Any) -> None:
        self._opened(file, None, os.O_RDONLY)

    def _connected(self, database: Any) -> None:
        """SQLite opens its file from C. It may be named by a URI, as in `file:shop.db?mode=ro`."""
        if isinstance(database, str) and database.startswith("file:"):
            from urllib.parse import unquote, urlparse

            database = unquote(urlparse(database).path)
        self._opened_by_name(database)

    def _read(self, path: str | None) -> None:
        if path is None:
            return
        caller = self._callers.of_this_call()
        is_package_metadata = ".dist-info" in path or ".egg-info" in path
        if caller == "machinery" and not (is_package_metadata and self._callers.has_project_frame()):
            return
        if not path.endswith(".py"):
            self._ledger.note("read_by_library" if caller == "library" else "read", path)
        # pytest and its plugins quote source for their own ends.
        elif caller == "project" or self._callers.has_project_frame():
            self._ledger.note("read", path)

    def _checked(self, file: Any) -> None:
        path = _input_path(file)
        if path is None:
            return
        is_source = path.endswith(".py")
        if is_source:
            asker = _getframe(2).f_code
            # For Python source, only such a caller goes by more than whether the file exists.
            if asker.co_name in ("getsize", "getmtime") or asker.co_filename in self._sources.paths:
                self._read(path)
                return
        # In a test, whoever asks whether a path exists does so for that test.
        is_for_test = self._ledger.is_testing and not self._ledger.loading
        # Most such paths are temporary ones, and this saves walking the stack for them.
        if is_for_test and (is_source or not path.startswith(request.CHECKOUT)):
            self._ledger.note("checked", path)
            return
        caller = self._callers.of_this_call()
        if caller == "library" and not is_source:
            self._ledger.note("checked_by_library", path)
        elif is_for_test or caller == "project" or (caller != "machinery" and self._callers.has_project_frame()):
            self._ledger.note("checked", path)

    def _listed(self, folder: Any) -> None:
        self._remember("." if folder is None else folder)
        path = _input_path("." if folder is None else folder)
        if path is None:
            return
        caller = self._callers.of_this_call()
        if caller == "library":
            self._ledger.note("listed_by_library", path)
        # pytest walks the tree for its own ends. What it collects is noted apart.
        elif caller == "project" or (caller == "pytest" and self._callers.has_project_frame()):
            self._ledger.note("listed", path)

    def _scanned(self, folder: Any) -> None:
        """An entry tells its file's size and time with no event. The standard library's own walks ask for neither."""
        self._listed(folder)
        path = _input_path("." if folder is None else folder)
        asker = _getframe(2).f_code.co_filename
        if path is None or asker.startswith("<frozen") or places.is_standard_file(asker):
            return
        if self._callers.of_this_call() not in ("project", "library"):
            return
        try:
            names = _REAL_LISTDIR[0](path)
        except OSError:
            return
        for name in names:
            # For Python source, being checked means only that it exists.
            self._ledger.note("read" if name.endswith(".py") else "checked", path + os.sep + name)


def _is_for_linecache() -> bool:
    frame: FrameType | None = _getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if frame is not None and frame.f_globals.get("__name__") == "tokenize":
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__") == "linecache"


def _input_path(file: Any) -> str | None:
    """The full path of a file that may be an input of the tests. That leaves out packages and bytecode."""
    path = _full_path(file)
    return None if path is None or path.startswith(_ENVIRONMENTS) or "__pycache__" in path else path


def _full_path(file: Any) -> str | None:
    if not isinstance(file, (str, bytes, os.PathLike)):
        return None
    try:
        path = fsdecode(file)
        if path.startswith("<") or "\0" in path:
            return None
        if not _is_absolute(path):
            path = getcwd() + os.sep + path
    except Exception:
        # An error here would take the place of the one that the test's own call is about to raise.
        return None
    return path
