"""Gives the parts of any object. It stops at modules and at named classes, which have their own slots."""

from __future__ import annotations

import functools
import sys
from types import CellType, FunctionType, ModuleType

from _gatewright.memory import parts, passed_over, raw
from _gatewright.memory.parts import Layout, Parts
from _gatewright.memory.process import VARIABLES
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.functions import Functions
    from _gatewright.memory.namespaces import Namespaces

CachedFunction: Any = type(functools.lru_cache(len))


class Reader:
    def __init__(self, namespaces: Namespaces, functions: Functions, is_for_project: bool, opens_random: bool) -> None:
        """`opens_random` is about the objects that `passed_over.txt` calls random."""
        self._opens_random = opens_random
        self._namespaces = namespaces
        self._functions = functions
        self._is_for_project = is_for_project
        self._layouts: dict[int, Layout] = {}

    def parts_of(self, thing: Any) -> Parts:
        kind = type(thing)
        if kind is tuple and not self._is_for_project and _has_only_classes(thing):
            return _unordered(thing)
        if (kind is tuple or kind is list or kind is CellType) and id_of(kind) in self._layouts:
            return self._layouts[id_of(kind)].parts_of(thing)
        if kind is FunctionType:
            return self._functions.parts_of(thing)
        if kind is staticmethod or kind is classmethod:
            # These copy the function's docstring, where no caller looks for it.
            wrapper = named(kind.__name__)
            wrapper.add("__func__", thing.__func__)
            return wrapper
        if kind is CachedFunction:
            # A library's cache is a memo table. What the project keeps in one may be changed in place.
            function = vars(thing).get("__wrapped__")
            is_projects = type(function) is FunctionType and self._functions.is_projects(function)
            return parts.of_cached_function(thing, is_projects)
        namespace = self._namespaces.by_id.get(id_of(thing))
        if namespace is not None:
            return named(f"{namespace.file} {namespace.module} {namespace.class_name}")
        if issubclass(kind, type):
            return _parts_of_nameless_class(thing)
        if issubclass(kind, ModuleType) or thing is sys.modules or thing is VARIABLES:
            return named("modules or variables")
        if id_of(kind) not in self._layouts:
            self._layouts[id_of(kind)] = Layout(kind, self._is_for_project)
        if self._layouts[id_of(kind)].is_random and not self._opens_random:
            closed = named(raw.full_name_of(kind))
            closed.is_of_library = True
            return closed
        try:
            return self._layouts[id_of(kind)].parts_of(thing)
        except Exception:
            # Another thread may be changing the object, or C code may refuse to show it.
            return named(raw.full_name_of(kind), is_opaque=True)


def named(name: str, is_opaque: bool = False) -> Parts:
    named = Parts()
    named.items.append(name)
    named.is_opaque = is_opaque
    return named


def _has_only_classes(members: tuple[object, ...]) -> bool:
    """A library makes such a tuple for `isinstance`, often from a set, whose order follows the classes' addresses."""
    return len(members) > 1 and issubclass(type(members[0]), type) and all(issubclass(type(it), type) for it in members)


def _unordered(members: tuple[object, ...]) -> Parts:
    unordered = Parts()
    unordered.items += members
    unordered.is_sorted = True
    return unordered


def _parts_of_nameless_class(cls: type) -> Parts:
    own = named(raw.full_name_of(cls))
    if not raw.is_native(cls) and raw.module_name_of(cls).partition(".")[0] not in passed_over.PACKAGES:
        own.items += [type(cls), *raw.bases_of(cls)]
        for name, member in list(raw.members_of(cls).items()):
            if name not in passed_over.NAMES:
                own.add(name, raw.ORIGINALS.get(id_of(member), member))
    return own
