"""Finds what the tests have left behind in memory. `lib/impact/src/leftovers.rs` is the other end."""

from __future__ import annotations

from functools import lru_cache
from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from _gatewright.memory import passed_over, process, timeline_report
from _gatewright.memory.comparison import Comparison
from _gatewright.memory.functions import Functions
from _gatewright.memory.marks import FOLLOWED, as_numbers, beside_timeline
from _gatewright.memory.namespaces import Namespaces
from _gatewright.memory.picture import ABSENT, Picture
from _gatewright.memory.raw import id_of, without_collector
from _gatewright.memory.reader import Reader
from _gatewright.memory.slots import FIXTURES, PROCESS, Slots, place_of
from _gatewright.memory.state import StateWatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any

    from _gatewright.memory.marks import Mark
    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.slots import Place, ValuesByPlace

_OF_PROJECT = ("module", "class", "fixtures")
# A library's weak table lists the objects that are alive, which depends on when garbage was last collected.
_WEAK_TABLES = {id_of(WeakKeyDictionary), id_of(WeakSet), id_of(WeakValueDictionary)}


class Moment:
    """The value of each slot at one moment."""

    def __init__(self, more_modules: list[object], fixtures: Mapping[str, object]) -> None:
        """`fixtures` has the values of the shared fixtures."""
        with without_collector():
            self._namespaces = Namespaces(more_modules)
            self.functions = Functions(self._namespaces)
            self.slots = Slots(self._namespaces, self.functions).by_place
        for place, values in self.slots.items():
            if place[0] == "library" and passed_over.is_random(place[1]):
                self.slots[place] = {}
            elif place[0] == "library":
                self.slots[place] = {name: it for name, it in values.items() if id_of(type(it)) not in _WEAK_TABLES}
        self.slots[PROCESS] = process.state(more_modules)
        # What a library names is compared there.
        of_libraries = {id_of(value) for _, value in self.named_values(is_of_project=False)} if fixtures else set()
        self.slots[FIXTURES] = {key: value for key, value in fixtures.items() if id_of(value) not in of_libraries}

    def reader(self, is_for_project: bool) -> Reader:
        return Reader(self._namespaces, self.functions, is_for_project, opens_random=False)

    def named_values(self, is_of_project: bool) -> Iterator[tuple[str, object]]:
        for place, values in self.slots.items():
            if (place[0] in _OF_PROJECT) == is_of_project:
                yield from values.items()

    def namespaces_of_project(self) -> list[Namespace]:
        return [each for each in self._namespaces.all if each.file is not None]

    def picture_of_project(self) -> Picture:
        """What a library names is compared there, and not again under each value of the project that leads to it."""
        of_libraries = [id_of(value) for _, value in self.named_values(is_of_project=False)]
        return Picture(self.reader(is_for_project=True), self.named_values(is_of_project=True), of_libraries)


class Start:
    """Memory as it is before the tests."""

    def __init__(self, moment: Moment, test_files: set[str]) -> None:
        self._slots = moment.slots
        self._namespace_by_place = {place_of(each): each for each in moment.namespaces_of_project()}
        self._of_project = moment.picture_of_project()
        self._of_libraries = Picture(moment.reader(is_for_project=False), moment.named_values(is_of_project=False))
        self.state = StateWatcher(moment.namespaces_of_project(), self._of_project, test_files)

    def leftovers_at(self, end: Moment) -> list[dict[str, Any]]:
        return self.leftovers_in_project(end) + self.leftovers_elsewhere(end)

    def leftovers_in_project(self, end: Moment) -> list[dict[str, Any]]:
        """Of a module that has loaded meanwhile, all counts."""
        comparison = Comparison(self._of_project, Picture(end.reader(True), ()), self.state, self._of_libraries.things)
        return self._leftovers(comparison, {place: it for place, it in end.slots.items() if place[0] in _OF_PROJECT})

    def leftovers_elsewhere(self, end: Moment) -> list[dict[str, Any]]:
        """Of a library that has loaded meanwhile, nothing counts."""
        comparison = Comparison(self._of_libraries, Picture(end.reader(False), ()), None, self._of_project.things)
        places = [place for place in end.slots if place[0] not in _OF_PROJECT and place in self._slots]
        return self._leftovers(comparison, {place: end.slots[place] for place in places})

    def _leftovers(self, comparison: Comparison, slots: ValuesByPlace) -> list[dict[str, Any]]:
        has_followed = lru_cache(maxsize=None)(self._has_followed)
        found = []
        for place, values in slots.items():
            for name in {**self._slots.get(place, {}), **values}:
                marks = self._marks(comparison, place, name, values.get(name, ABSENT), has_followed)
                if marks:
                    found.append({"place": place, "name": name, "marks": as_numbers(marks)})
        return found

    def _has_followed(self, place: Place) -> bool:
        namespace = self._namespace_by_place.get(place)
        return namespace is not None and self.state.has_followed(namespace.thing)

    def timeline(self, names_slots: bool) -> dict[str, Any]:
        slots = {place: it for place, it in self._slots.items() if names_slots and place[0] in _OF_PROJECT}
        return timeline_report.report_of(self.state.timeline, self._of_project, slots)

    def _marks(
        self, comparison: Comparison, place: Place, name: str, new: object, has_followed: Callable[[Place], bool]
    ) -> list[Mark]:
        old = self._slots.get(place, {}).get(name, ABSENT)
        if place == PROCESS:
            return comparison.as_one_mark(old, new)
        marks = comparison.marks(old, new)
        if not marks or not has_followed(place):
            return marks
        if old is not ABSENT:
            return beside_timeline(marks, old, new)
        # The timeline has all of a new name. A few slots are no names, such as the classes registered with an ABC.
        return [FOLLOWED] if name in self._namespace_by_place[place].members else marks
