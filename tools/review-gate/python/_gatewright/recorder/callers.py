"""Tells on whose behalf the standard library does something."""

from __future__ import annotations

import sys
from sys import _getframe

from _gatewright import places
from _gatewright.memory.raw import globals_of_frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Literal

    from _gatewright.recorder.sources import Sources

    # The machinery is the import system, or the recorder itself. What they read is no input of a test.
    Owner = Literal["project", "pytest", "machinery", "library"]

_PYTEST_PACKAGES = ("_pytest", "pluggy", "pytest", "py", "xdist", "execnet", "pytest_cov", "coverage", "iniconfig")
_MACHINERY_MODULES = ("importlib.metadata", "importlib_metadata", "_pytest.assertion.rewrite", "zipimport")
_DESCRIBE_THE_SYSTEM = ("platform", "ctypes.util", "uuid")
_WORK_FOR_THEIR_CALLER = ("inspect", "asyncio", "functools", "annotationlib")
# These look only for special names, which count for all the users of a class.
_SEEK_SPECIAL_NAMES = ("_collections_abc", "collections.abc", "copyreg", "enum")
_IMPORTER_FUNCTIONS = ("get_code", "_fill_cache", "set_data", "_path_stat")


class Callers:
    def __init__(self, sources: Sources) -> None:
        self._project_files = sources.paths
        self._owner_by_file: dict[str, Owner | None] = {}
        # The files of the recorder and of the standard library that have been met, apart from the import system's.
        self._working_for_callers: set[str] = set()

    def of_this_call(self, skip_machinery: bool = False) -> Owner:
        """The owner of the nearest frame that is neither the recorder's nor the standard library's."""
        frame: FrameType | None = _getframe(1)
        while frame is not None:
            # Reading a frame's code raises an audit event, which costs far more than reading its globals.
            namespace = globals_of_frame(frame)
            if namespace.get("__file__") in self._working_for_callers:
                frame = frame.f_back
                continue
            if namespace.get("__package__") == __package__:
                self._working_for_callers.add(namespace["__file__"])
                continue
            code = frame.f_code
            if code.co_name in _IMPORTER_FUNCTIONS and "importlib" in code.co_filename:
                return "machinery"
            owner = self._owner(code.co_filename, namespace)
            if owner is not None and not (skip_machinery and owner == "machinery"):
                return owner
            if owner is None and "importlib" not in code.co_filename and "__file__" in namespace:
                self._working_for_callers.add(namespace["__file__"])
            frame = frame.f_back
        return "library"

    def is_reading_for_itself(self, frame: FrameType) -> bool:
        """Whether this frame is of the project or a library, which may do anything with what they read."""
        return self._owner(frame.f_code.co_filename, globals_of_frame(frame)) in ("project", "library")

    def _owner(self, file: str, namespace: dict[str, Any]) -> Owner | None:
        if file in self._project_files:
            return "project"
        if file not in self._owner_by_file:
            self._owner_by_file[file] = _owner_of_foreign(file, str(namespace.get("__name__")))
        return self._owner_by_file[file]

    def is_library(self, namespace: dict[str, Any]) -> bool:
        """Whether this is the namespace of a library's module, which was imported under its own name."""
        file, name = namespace.get("__file__"), namespace.get("__name__")
        is_imported = isinstance(file, str) and isinstance(name, str) and name != "__main__" and name in sys.modules
        return is_imported and self._owner(str(file), namespace) == "library"

    def has_project_frame(self) -> bool:
        project_files = self._project_files
        frame: FrameType | None = _getframe(1)
        while frame is not None and globals_of_frame(frame).get("__file__") not in project_files:
            frame = frame.f_back
        return frame is not None

    def is_library_asking_for_itself(self) -> bool:
        """Whether a library that is loading, or that describes the system, is nearer than any frame of the project."""
        frame: FrameType | None = _getframe(1)
        while frame is not None and frame.f_code.co_filename not in self._project_files:
            namespace = globals_of_frame(frame)
            if frame.f_code.co_name == "<module>" and getattr(namespace.get("__spec__"), "_initializing", False):
                return True
            if namespace.get("__name__") in _DESCRIBE_THE_SYSTEM:
                return True
            frame = frame.f_back
        return False


def is_for_pytest() -> bool:
    """Whether pytest is looking for tests and fixtures, which the snapshot covers, or Python for a special name.

    It is called from a spy's listener, so the reader is three frames up.
    """
    frame: FrameType | None = _getframe(3)
    while frame is not None:
        module = str(globals_of_frame(frame).get("__name__"))
        package = module.partition(".")[0]
        if package not in _WORK_FOR_THEIR_CALLER and package != "_gatewright":
            return package in ("_pytest", "pluggy") or module in _SEEK_SPECIAL_NAMES
        frame = frame.f_back
    return False


def _owner_of_foreign(file: str, module: str) -> Owner | None:
    """The standard library has no owner, since it works for its caller."""
    package = module.partition(".")[0]
    if package == "_gatewright" or module.startswith(_MACHINERY_MODULES):
        return "machinery"
    if package in _PYTEST_PACKAGES:
        return "pytest"
    if file.startswith("<frozen") or places.is_standard_file(file):
        return None
    # This is a doctest, or other code that was run from a string.
    return "project" if file.startswith("<") else "library"
