"""Finds the names that a library can read in the project's subclasses, in the modules that have not loaded too."""

from __future__ import annotations

import re
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from io import FileIO
from os import scandir
from os.path import basename, dirname
from types import ModuleType

from _gatewright import places
from _gatewright.memory import raw

# A name that follows a dot, or that starts a text, as it does for `attrgetter`.
_NAME = re.compile(rb"""[.'"]\s*([A-Za-z_]\w*)""")
# These look a computed name up, and the recorder does not see that as it sees `getattr`.
_UNSEEN_LOOKUP = re.compile(rb"__getattribute__|attrgetter|methodcaller")
_WITHOUT_SOURCE = (*EXTENSION_SUFFIXES, ".pyc")
# A larger library is not read, since every snapshot would wait for it.
MAX_BYTES = 16 << 20


class LibrarySources:
    def __init__(self) -> None:
        # None stands for a library that may read any name.
        self._names_by_package: dict[str, set[bytes] | None] = {}
        self._computes_names_by_file: dict[str, bool] = {}

    def may_read(self, base: type, name: str) -> bool:
        """Whether the library of this base class can read that name of a subclass, unseen by the recorder."""
        file = installed_file_of(base)
        if file is None:
            return False
        if not name.isascii() or not file.endswith(".py") or raw.is_native(base):
            return True
        package = _package_of(file, raw.module_name_of(base))
        try:
            if file not in self._computes_names_by_file:
                self._computes_names_by_file[file] = bool(_UNSEEN_LOOKUP.search(_read(file)))
            if package not in self._names_by_package:
                self._names_by_package[package] = _names_in(package)
        except OSError:
            # A library in a zip file cannot be listed.
            return True
        names = self._names_by_package[package]
        return self._computes_names_by_file[file] or names is None or name.encode() in names


def installed_file_of(cls: type) -> str | None:
    """The file of the class's module, if that belongs to an installed library."""
    module = sys.modules.get(raw.module_name_of(cls))
    file = raw.globals_of(module).get("__file__") if type(module) is ModuleType else None
    return file if type(file) is str and places.is_installed(file) else None


def _package_of(file: str, module: str) -> str:
    """The folder of the top-level package, or the file itself if the module is in no package."""
    path = dirname(file) if basename(file) == "__init__.py" else file
    for _ in range(module.count(".")):
        path = dirname(path)
    return path


def _names_in(package: str) -> set[bytes] | None:
    """Gives None if the package has code without a source, or too much of it."""
    files, folders = ([package], []) if package.endswith(".py") else ([], [package])
    size = 0
    while folders:
        with scandir(folders.pop()) as listing:
            entries = list(listing)
        for entry in entries:
            if entry.name.endswith(".py"):
                files.append(entry.path)
                size += entry.stat().st_size
            elif entry.is_dir() and entry.name != "__pycache__":
                folders.append(entry.path)
            if entry.name.endswith(_WITHOUT_SOURCE) or size > MAX_BYTES:
                return None
    return {name for file in files for name in _NAME.findall(_read(file))}


def _read(path: str) -> bytes:
    with FileIO(path) as file:
        return file.readall()
