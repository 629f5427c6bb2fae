"""The fingerprint of every slot at one moment. `lib/impact/src/memory.rs` is the other end."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import contextmanager
from types import ModuleType

from _gatewright import spare_core
from _gatewright.memory import assignments, process, raw, values
from _gatewright.memory.functions import Functions, annotations_of, docstring_of
from _gatewright.memory.implicit import is_plain_function
from _gatewright.memory.namespaces import Namespaces
from _gatewright.memory.raw import id_of
from _gatewright.memory.slots import PROCESS, Slots, place_of
from _gatewright.memory.values import Fingerprinter, Slot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from _gatewright.memory.collected import TestFunction
    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.slots import Place

# This slot has the order of a namespace's names, which those see who list them.
_ORDER = "~order"
_FRAMES_FOR_EACH_LEVEL = 2


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """The garbage collector is stopped too. In pytest's own process, put `without_collector` around this."""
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
    def __init__(self, more_modules: list[object]) -> None:
        state = process.state(more_modules)
        with room_to_recurse():
            self._namespaces = Namespaces(more_modules)
            self._functions = Functions(self._namespaces)
            self.of_project = Fingerprinter(self._namespaces, self._functions, is_for_project=True)
            self.of_libraries = Fingerprinter(self._namespaces, self._functions, is_for_project=False)
            self.slots: dict[Place, dict[str, Slot]] = {}
            of_namespaces = Slots(self._namespaces, self._functions, self._namespaces.all).by_place
            for place, of_place in {**of_namespaces, PROCESS: state}.items():
                spare_core.make_way()
                fingerprinter = self.of_project if place[0] in ("module", "class") else self.of_libraries
                self.slots[place] = {name: fingerprinter.of(value) for name, value in of_place.items()}

    def report(self, tests: dict[str, dict[str, TestFunction]]) -> dict[str, Any]:
        """Adds the tests and the descriptions, and returns the fields of the event."""
        spare_core.make_way()
        slots = dict(self.slots)
        by_place = {place_of(namespace): namespace for namespace in self._namespaces.all}
        with room_to_recurse():
            for file, functions in tests.items():
                slots["tests", file, ""] = {name: self.of_project.of(each.cases) for name, each in functions.items()}
            for place, of_place in self.slots.items():
                if place[0] in ("module", "class"):
                    slots[place] = {**of_place, _ORDER: self.of_project.of(" ".join(of_place))}
            slots["descriptions", "", ""] = self._descriptions()
            of_assignments = {place: self._assignments_in(it) for place, it in by_place.items() if place[0] == "class"}
        numbers = {place: number for number, place in enumerate(slots)}
        described = {place: self._describe(of_place, by_place.get(place), numbers) for place, of_place in slots.items()}
        for place, more_slots in of_assignments.items():
            described[place].update(more_slots)
        for file, functions in tests.items():
            for name, function in functions.items():
                # What such a test holds was made at import, where its module's own slots account for it.
                if function.is_as_written:
                    described["tests", file, ""][name].pop("is_opaque", None)
        return {
            "namespaces": [
                {"place": place, **_origin_of(by_place.get(place)), "slots": of_place}
                for place, of_place in described.items()
            ],
            "shared_fixtures": {
                file: [(name, sorted(each.shared_fixtures)) for name, each in functions.items() if each.shared_fixtures]
                for file, functions in tests.items()
            },
        }

    def _assignments_in(self, namespace: Namespace) -> dict[str, dict[str, Any]]:
        slots = assignments.slots_of(namespace.thing).items()
        return {name: {"value": int(self.of_project.of(it).digest, 16), "reading": "sought"} for name, it in slots}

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
                slot["holds_globals"] = bool(value.holds & values.TABLE_OF_GLOBALS)
                slot["holds"] = [numbers[place_of(held)] for held in self._held_by(value)]
            if is_projects and value.holds & values.OPAQUE and self._is_black_box(value.thing):
                slot["is_black_box"] = True
            if name in reading:
                slot["reading"] = reading[name]
            if is_projects and issubclass(type(value.thing), ModuleType):
                slot["is_module"] = True
            if is_projects and is_plain_function(value.thing, name):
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


def _origin_of(namespace: Namespace | None) -> dict[str, Any]:
    if namespace is None:
        return {"module": ""}
    bases = raw.bases_of(namespace.cls) if namespace.cls is not None and namespace.file is not None else ()
    return {"module": namespace.module, "bases": [raw.full_name_of(base) for base in bases]}


def _or_none(description: object) -> object:
    return None if type(description) is dict and not description else description
