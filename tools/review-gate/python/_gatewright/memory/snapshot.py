"""The fingerprint of every slot at one moment. `lib/impact/src/memory.rs` is the other end."""

from __future__ import annotations

import _abc  # type: ignore[import-not-found]
import gc
import os
import sys
from abc import ABCMeta
from contextlib import contextmanager
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
    WrapperDescriptorType,
)

from _gatewright.memory import passed_over, process, raw, values
from _gatewright.memory.functions import Functions, annotations_of, docstring_of
from _gatewright.memory.namespaces import Namespaces
from _gatewright.memory.raw import id_of
from _gatewright.memory.values import Fingerprinter, Slot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from _gatewright.memory.collected import TestFunction
    from _gatewright.memory.namespaces import Namespace

    # The kind of a namespace, the path or the library's module that it is in, and its own name. See `Place` in Rust.
    Place = tuple[str, str, str]

_PROCESS: Place = ("process", "", "")
_FIXTURES: Place = ("fixtures", "", "")
# This slot has the order of a namespace's names, which those see who list them.
_ORDER = "~order"
_DESCRIPTIONS = ("__doc__", "__annotations__", "__annotate_func__")
_FRAMES_FOR_EACH_LEVEL = 2
_MANY_NAMES = 8


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """The garbage collector is stopped too. It would cost time, and could run an object's `__del__`."""
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(limit + _FRAMES_FOR_EACH_LEVEL * values.MAX_DEPTH)
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        # A copy of the process is about to end, and need not look through all that has been made.
        if was_collecting and not hasattr(os, "fork"):
            gc.enable()


class Snapshot:
    def __init__(self, more_modules: list[object], fixtures: Mapping[str, object] | None = None) -> None:
        """`fixtures` has the values of the shared fixtures, once tests have run."""
        state = process.state(more_modules)
        with _room_to_recurse():
            self._namespaces = Namespaces(more_modules)
            self._functions = Functions(self._namespaces)
            self.of_project = Fingerprinter(self._namespaces, self._functions, is_for_project=True)
            self.of_libraries = Fingerprinter(self._namespaces, self._functions, is_for_project=False)
            self.slots: dict[Place, dict[str, Slot]] = {}
            for namespace in self._namespaces.all:
                self._add(namespace)
            self.slots[_PROCESS] = {name: self.of_libraries.of(value) for name, value in state.items()}
            if fixtures:
                self.slots[_FIXTURES] = {key: self.of_project.of(value) for key, value in fixtures.items()}

    def _add(self, namespace: Namespace) -> None:
        slots = self.slots.setdefault(_place_of(namespace), {})
        members = dict(namespace.members)
        if namespace.cls is not None:
            cls = namespace.cls
            members["__bases__"] = (raw.module_name_of(cls), raw.name_of(cls), type(cls), *raw.bases_of(cls))
            members.update(self._registered_with(namespace))
        is_library = namespace.file is None
        fingerprinter = self.of_libraries if is_library else self.of_project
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
            slots[name] = fingerprinter.of((slots[name].thing, value) if name in slots else value)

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
            if code.co_name != name or value.__closure__ or vars(value) or value.__globals__.get("__name__") != module:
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

    def code_of_project(self) -> Iterator[CodeType]:
        """The code of each of the project's functions that a slot holds, and of the functions inside those."""
        pending = [it.__code__ for functions in self._functions.of_project.values() for it in functions.values()]
        while pending:
            code = pending.pop()
            pending += [constant for constant in code.co_consts if type(constant) is CodeType]
            yield code

    def report(self, tests: dict[str, dict[str, TestFunction]]) -> dict[str, Any]:
        """Adds what only the start of a run has, and returns the fields of the event."""
        slots = dict(self.slots)
        with _room_to_recurse():
            for file, functions in tests.items():
                slots["tests", file, ""] = {name: self.of_project.of(each.cases) for name, each in functions.items()}
            for place, of_place in self.slots.items():
                if place[0] in ("module", "class"):
                    slots[place] = {**of_place, _ORDER: self.of_project.of(" ".join(of_place))}
            slots["descriptions", "", ""] = self._descriptions()
        numbers = {place: number for number, place in enumerate(slots)}
        by_place = {_place_of(namespace): namespace for namespace in self._namespaces.all}
        described = {place: self._describe(of_place, by_place.get(place), numbers) for place, of_place in slots.items()}
        for file, functions in tests.items():
            for name, function in functions.items():
                # What such a test holds was made at import, where its module's own slots account for it.
                if function.is_as_written:
                    described["tests", file, ""][name].pop("is_opaque", None)
        return {
            "namespaces": [
                {"place": place, "module": by_place[place].module if place in by_place else "", "slots": of_place}
                for place, of_place in described.items()
            ],
            "shared_fixtures": {
                file: [(name, sorted(each.shared_fixtures)) for name, each in functions.items() if each.shared_fixtures]
                for file, functions in tests.items()
            },
        }

    def _descriptions(self) -> dict[str, Slot]:
        descriptions = {}
        nothing = self.of_project.of(None).digest
        for name, functions in list(self._functions.of_project.items()):
            for attribute, read in [("__doc__", docstring_of), ("__annotations__", annotations_of)]:
                digests = sorted({self.of_project.of(_or_none(read(each))).digest for each in list(functions.values())})
                # Most functions have no docstring or no annotations, and need no slot for that.
                if digests != [nothing]:
                    descriptions[f"{name}.{attribute}"] = self.of_project.of(" ".join(digests))
        return descriptions

    def _describe(
        self, slots: dict[str, Slot], namespace: Namespace | None, numbers: dict[Place, int]
    ) -> dict[str, dict[str, Any]]:
        is_projects = namespace is not None and namespace.file is not None
        reading = self._functions.library_names.reading_of(namespace) if namespace and is_projects else {}
        if namespace and namespace.cls and is_projects and type(namespace.members.get("__doc__")) is str:
            reading["__doc__"] = "observed"
        described = {}
        for name, value in slots.items():
            slot: dict[str, Any] = {"value": int(value.digest, 16)}
            if value.holds:
                slot["is_opaque"] = bool(value.holds & values.OPAQUE)
                slot["holds_project"] = value.holds > values.OPAQUE
                slot["holds"] = [numbers[_place_of(held)] for held in self._held_by(value)]
            if is_projects and value.holds & values.OPAQUE and self._is_black_box(value.thing):
                slot["is_black_box"] = True
            if name in reading:
                slot["reading"] = reading[name]
            if is_projects and issubclass(type(value.thing), ModuleType):
                slot["is_module"] = True
            if is_projects and _is_plain_function(value.thing, name):
                slot["is_plain_function"] = True
            described[name] = slot
        return described

    def _is_black_box(self, thing: object) -> bool:
        value = self.of_project.by_id.get(id_of(thing))
        return value is not None and value.is_black_box

    def _held_by(self, value: Slot) -> Iterator[Namespace]:
        bits = value.holds >> values.FIRST_NAMESPACE_BIT
        while bits:
            highest = bits.bit_length() - 1
            yield self._namespaces.all[highest]
            bits ^= 1 << highest


def _is_list_of_names(thing: Any) -> bool:
    """A library often fills such a tuple from a set of objects, whose order follows their addresses."""
    return type(thing) is tuple and len(thing) >= _MANY_NAMES and all(type(each) is str for each in thing)


def _is_plain_function(thing: Any, name: str) -> bool:
    return type(thing) is FunctionType and thing.__code__.co_name == name and not vars(thing)


def _place_of(namespace: Namespace) -> Place:
    if namespace.file is None:
        return "library", namespace.module, namespace.class_name
    return "class" if namespace.cls else "module", namespace.file, namespace.class_name


def _or_none(description: object) -> object:
    return None if type(description) is dict and not description else description
