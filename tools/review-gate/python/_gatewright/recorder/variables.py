"""Notes the environment variables that are looked up by name, and who lists them all."""

from __future__ import annotations

import os
from os import fsdecode

from _gatewright.recorder.spy import Patches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger

# This stands for every variable but those that describe a CI job. `lib/impact/src/variables.rs` is the other end.
ANY_VARIABLE = "*"
_WAYS_IN_FOR_C = ("environ", "getenv", "secure_getenv")


class VariableWatcher:
    """A copy of the environment looks every variable up, and must not depend on all that differ between two CI jobs.

    A copy is a run of look-ups in just the order in which the names have been listed.
    """

    def __init__(self, ledger: Ledger, callers: Callers, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._callers = callers
        self._patches = Patches()
        # The names that a copy has yet to look up, the next one last.
        self._yet_to_copy: list[Any] = []
        audit.listen("ctypes.dlsym", self._asked_for_symbol)

    def start(self) -> None:
        # `os.getenv`, `get` and `in` all come here, and so does `os.environb`.
        environment_class = type(os.environ)
        self._list_names = environment_class.__iter__
        self._patches.spy_on(environment_class, "__getitem__", self._looked_up)
        self._patches.replace(environment_class, "__iter__", lambda environment: self._listed(environment))

    def stop(self) -> None:
        self._patches.undo()

    def _listed(self, environment: Any) -> Iterator[Any]:
        names = list(self._list_names(environment))
        self._yet_to_copy = names[::-1]
        self._note(ANY_VARIABLE)
        return iter(names)

    def _looked_up(self, _environment: object, name: object) -> None:
        # A slice is empty, and no error, if another thread has just taken the last name.
        if self._yet_to_copy[-1:] == [name]:
            del self._yet_to_copy[-1:]
            return
        self._yet_to_copy = []
        if isinstance(name, (str, bytes)):
            self._note(fsdecode(name))

    def _asked_for_symbol(self, _library: object, name: object) -> None:
        if name in _WAYS_IN_FOR_C:
            self._ledger.note("variables", ANY_VARIABLE)

    def _note(self, name: str) -> None:
        caller = self._callers.of_this_call()
        if caller == "project":
            self._ledger.note("variables", name)
        elif caller == "library":
            self._ledger.note("variables_of_library", name)
