"""Notes who reads the docstring or the annotations of one of the project's functions."""

from __future__ import annotations

import re
from sys import _getframe
from types import CodeType, FunctionType

from _gatewright.memory.functions import annotations_of, description_name
from _gatewright.memory.raw import globals_of_frame
from _gatewright.recorder.callers import is_for_pytest
from _gatewright.recorder.spy import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType

    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules

_WORD = re.compile(r"\w+")


class DescriptionWatcher:
    def __init__(self, ledger: Ledger, modules: Modules) -> None:
        self._ledger = ledger
        self._module_names = modules.names
        self._patches = Patches()

    def start(self) -> None:
        self._patches.spy_on_descriptor(FunctionType, "__doc__", self._read_docstring)
        self._patches.spy_on_descriptor(FunctionType, "__annotations__", self._read_annotations)

    def stop(self) -> None:
        self._patches.undo()

    def _read_docstring(self, function: FunctionType) -> None:
        if self._counts(function) and not _is_copied_to_function() and not is_for_pytest():
            self._ledger.note_lookup("described", f"{description_name(function)}.__doc__")

    def _read_annotations(self, function: FunctionType) -> None:
        if not self._counts(function) or _is_copied_to_function() or is_for_pytest():
            return
        self._ledger.note_lookup("described", f"{description_name(function)}.__annotations__")
        if self._ledger.is_testing:
            self._note_what_they_name(function)

    def _note_what_they_name(self, function: FunctionType) -> None:
        """The reader may evaluate what is written as a text, with the names of the function's module."""
        annotations = annotations_of(function)
        if type(annotations) is CodeType:
            self._note_names_in(function.__module__, annotations.co_names)
            return
        for annotation in annotations.values():
            if type(annotation) is str:
                self._note_names_in(function.__module__, _WORD.findall(annotation))
            elif annotation is not None and not issubclass(type(annotation), type):
                # There may be a text inside it, as in `list["Cart"]`.
                self._ledger.note_once("listed_modules", function.__module__)

    def _note_names_in(self, module: str, names: Iterable[str]) -> None:
        for name in names:
            self._ledger.note_once("looked_up_in_module", f"{module}:{name}")

    def _counts(self, function: FunctionType) -> bool:
        module = function.__module__
        is_watching = self._ledger.is_testing or bool(self._ledger.loading)
        return is_watching and type(module) is str and module in self._module_names


def _is_copied_to_function() -> bool:
    """`functools.wraps` hands the description on with its name, so whoever reads the copy is seen then."""
    frame: FrameType | None = _getframe(3)
    # It reads through the recorder's own `getattr`.
    while frame is not None and globals_of_frame(frame).get("__package__") == __package__:
        frame = frame.f_back
    if frame is None or globals_of_frame(frame).get("__name__") != "functools":
        return False
    return type(frame.f_locals.get("wrapper")) is FunctionType
