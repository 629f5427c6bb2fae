"""Says which names of the namespaces are slots, and what each of them stands for."""

from __future__ import annotations

import _abc  # type: ignore[import-not-found]
from abc import ABCMeta
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from _gatewright.memory import passed_over, raw
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.functions import Functions
    from _gatewright.memory.namespaces import Namespace, Namespaces

    # The kind of a namespace, the path or the library's module that it is in, and its own name. See `Place` in Rust.
    Place = tuple[str, str, str]
    ValuesByPlace = dict[Place, dict[str, object]]

PROCESS: Place = ("process", "", "")
FIXTURES: Place = ("fixtures", "", "")
_DESCRIPTIONS = ("__doc__", "__annotations__", "__annotate_func__")
_MANY_NAMES = 8
# A library's weak table lists the objects that are alive, which depends on when garbage was last collected.
_WEAK_TABLES = {id_of(WeakKeyDictionary), id_of(WeakSet), id_of(WeakValueDictionary)}


def place_of(namespace: Namespace) -> Place:
    if namespace.file is None:
        return "library", namespace.module, namespace.class_name
    return "class" if namespace.cls else "module", namespace.file, namespace.class_name


def compared_after_tests(slots: ValuesByPlace) -> ValuesByPlace:
    """Leaves out those of the libraries in which tests leave things by chance."""
    compared = dict(slots)
    for place, values in slots.items():
        if place[0] == "library" and passed_over.is_random(place[1]):
            compared[place] = {}
        elif place[0] == "library":
            compared[place] = {name: it for name, it in values.items() if not _is_left_to_chance(it)}
    return compared


def _is_left_to_chance(value: object) -> bool:
    if type(value) is FunctionType:
        return type(value.__module__) is str and passed_over.is_random(value.__module__)
    return id_of(type(value)) in _WEAK_TABLES


class Slots:
    def __init__(self, namespaces: Namespaces, functions: Functions, wanted: list[Namespace]) -> None:
        self._namespaces = namespaces
        self._functions = functions
        self.by_place: ValuesByPlace = {}
        for namespace in wanted:
            self._add(namespace)

    def _add(self, namespace: Namespace) -> None:
        slots = self.by_place.setdefault(place_of(namespace), {})
        members = dict(namespace.members)
        if namespace.cls is not None:
            cls = namespace.cls
            members["__bases__"] = (raw.module_name_of(cls), raw.name_of(cls), type(cls), *raw.bases_of(cls))
            members.update(self._registered_with(namespace))
        is_library = namespace.file is None
        prefix = f"{namespace.module} {namespace.class_name}." if namespace.cls else f"{namespace.module} "
        for name, value in members.items():
            if type(name) is not str or name in passed_over.NAMES:
                continue
            if is_library and (
                self._is_as_defined(namespace.module, name, value) or prefix + name in passed_over.SLOTS
            ):
                continue
            # Python makes this when somebody first asks for it.
            if name == "__annotations__" and type(value) is dict and not value:
                continue
            if is_library and _is_list_of_names(value):
                value = tuple(sorted(value))
            if name == "__doc__":
                value = raw.ORIGINALS.get(id_of(value), value)
            # One file can be loaded under two names.
            slots[name] = (slots[name], value) if name in slots else value

    def _registered_with(self, namespace: Namespace) -> dict[str, set[str]]:
        """An abstract class keeps its virtual subclasses in C. Those among libraries come with any import."""
        if "_abc_impl" not in namespace.members or type(namespace.cls) is not ABCMeta:
            return {}
        classes = [reference() for reference in _abc._get_dump(namespace.cls)[0]]
        own = self._namespaces.file_by_module
        names = {
            raw.full_name_of(it)
            for it in classes
            if it is not None and (namespace.file or raw.module_name_of(it) in own)
        }
        return {"__registered__": names} if names else {}

    def _is_as_defined(self, module: str, name: str, value: Any) -> bool:
        """Most names of a library stand for its own plain code. Such a name becomes a slot if it is replaced."""
        value = raw.ORIGINALS.get(id_of(value), value)
        kind = type(value)
        if kind is FunctionType:
            code = value.__code__
            home = raw.globals_of_function(value).get("__name__")
            if code.co_name != name or value.__closure__ or vars(value) or home != module:
                return False
            self._functions.library_names.add(code)
            return True
        if kind is property:
            return all(each is None or self._is_as_defined(module, name, each) for each in (value.fget, value.fset))
        if kind is classmethod or kind is staticmethod:
            return self._is_as_defined(module, name, value.__func__)
        if kind is BuiltinFunctionType:
            return bool(value.__name__ == name and value.__module__ == module)
        if issubclass(kind, type):
            return raw.full_name_of(value) == f"{module}:{name}" and (
                id_of(value) in self._namespaces.by_id or raw.is_native(value)
            )
        if issubclass(kind, ModuleType):
            # A package gains such a name whenever anything imports one of its modules.
            return raw.globals_of(value).get("__name__") in (name, f"{module}.{name}")
        is_descriptor = kind is MemberDescriptorType or kind is GetSetDescriptorType or kind is WrapperDescriptorType
        return is_descriptor or name in _DESCRIPTIONS


def _is_list_of_names(thing: Any) -> bool:
    """A library often fills such a tuple from a set of objects, whose order follows their addresses."""
    return type(thing) is tuple and len(thing) >= _MANY_NAMES and all(type(each) is str for each in thing)
