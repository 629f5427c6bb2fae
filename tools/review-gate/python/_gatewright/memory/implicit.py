"""Tells which of the project's names Python or a library may read, with nothing to show that it has.

A call of `getattr` is observed. What is left is a name that a library's own code spells after a dot, or asks for in C.
"""

from __future__ import annotations

from types import FunctionType

from _gatewright.memory import raw
from _gatewright.memory.library_sources import LibrarySources, installed_file_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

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
        self._sources = LibrarySources()

    def add(self, code: CodeType) -> None:
        names = code.co_names
        self._spelled.update(names)
        if "AttributeError" in names or "Exception" in names:
            self._sought.update(names)

    def reading_of(self, namespace: Namespace) -> dict[str, str]:
        """The value of `Slot::reading` in Rust for each name that has one."""
        relatives = raw.relatives_of(namespace.cls) if namespace.cls else []
        of_libraries = list(filter(is_of_installed_library, relatives))
        inherited = _names_behind(namespace.cls, relatives) if namespace.cls else set()
        answers_any = "__getattr__" in namespace.members or "__getattr__" in inherited
        reading = dict.fromkeys(_MADE_UP, "sought")
        for name, member in list(namespace.members.items()):
            if type(name) is not str:
                continue
            would_be_found = answers_any or name in inherited
            is_special = name.startswith("__") and name.endswith("__")
            is_for_base = of_libraries and (would_be_found or self._may_be_read_for(of_libraries, name, member))
            if is_special or is_for_base or name in self._sought:
                reading[name] = "sought"
            elif name in self._spelled:
                reading[name] = "sought" if would_be_found else "spelled"
            elif would_be_found and namespace.cls:
                reading[name] = "overriding"
        return reading

    def _may_be_read_for(self, bases: list[type], name: str, member: object) -> bool:
        """A library may gather any other member by its kind, and may load more of itself later."""
        if not is_plain_function(member, name) or name in self._spelled:
            return True
        return any(self._sources.may_read(base, name) for base in bases)


def _names_behind(cls: type, relatives: list[type]) -> set[str]:
    """The names that answer where this class has none of its own, so that a new member would override them."""
    # A class that is asked for a name asks its metaclass too.
    names = {name for each in [*relatives, *raw.ancestors_of(type(cls))] for name in list(raw.members_of(each))}
    if any("__getattr__" in raw.members_of(each) for each in raw.with_descendants(cls)):
        names.add("__getattr__")
    return names


def is_plain_function(thing: Any, name: str) -> bool:
    return type(thing) is FunctionType and thing.__code__.co_name == name and not vars(thing)


def is_of_installed_library(cls: type) -> bool:
    return installed_file_of(cls) is not None
