"""Tells which of the project's names Python or a library may read, with nothing to show that it has.

A call of `getattr` is observed. What is left is a name that a library's own code spells after a dot, or asks for in C.
"""

from __future__ import annotations

import sys
from types import ModuleType

from _gatewright import places
from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from _gatewright.memory.namespaces import Namespace

# Python's own C code asks any object for these, and does without them if they are missing.
_SOUGHT_IN_C = "buffer close encoding fileno flush items keys peek read read1 readinto readline send throw write"
# A snapshot adds these slots to a class.
_MADE_UP = ("__bases__", "__registered__")


class LibraryNames:
    def __init__(self) -> None:
        self._spelled: set[str] = set(_SOUGHT_IN_C.split())
        # The names in code that can cope with their absence. Only such code can have sought a name that is new.
        self._sought = self._spelled.copy()

    def add(self, code: CodeType) -> None:
        names = code.co_names
        self._spelled.update(names)
        if "AttributeError" in names or "Exception" in names:
            self._sought.update(names)

    def reading_of(self, namespace: Namespace) -> dict[str, str]:
        """The value of `Slot::reading` in Rust for each name that has one."""
        ancestors = raw.ancestors_of(namespace.cls) if namespace.cls else ()
        if any(map(is_of_installed_library, ancestors)):
            # Such a library may be compiled, or load more of itself later, so the names that it spells are not known.
            return dict.fromkeys([*namespace.members, *_MADE_UP], "sought")
        inherited = [raw.members_of(each) for each in ancestors[1:]]
        answers_any = any("__getattr__" in members for members in [namespace.members, *inherited])
        reading = dict.fromkeys(_MADE_UP, "sought")
        for name in list(namespace.members):
            if type(name) is not str:
                continue
            would_be_found = answers_any or any(name in members for members in inherited)
            if name in self._sought or (name.startswith("__") and name.endswith("__")):
                reading[name] = "sought"
            elif name in self._spelled:
                reading[name] = "sought" if would_be_found else "spelled"
            elif would_be_found and namespace.cls:
                reading[name] = "overriding"
        return reading


def is_of_installed_library(cls: type) -> bool:
    module = sys.modules.get(raw.module_name_of(cls))
    file = raw.globals_of(module).get("__file__") if type(module) is ModuleType else None
    return type(file) is str and places.is_installed(file)
