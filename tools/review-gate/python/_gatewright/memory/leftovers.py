"""Finds what the tests have left behind in memory. `lib/impact/src/leftovers.rs` is the other end."""

from __future__ import annotations

from functools import lru_cache
from gc import collect

from _gatewright.memory import process, timeline_report
from _gatewright.memory.comparison import Comparison
from _gatewright.memory.functions import Functions
from _gatewright.memory.late_libraries import LateLibraries
from _gatewright.memory.libraries import LibraryLook
from _gatewright.memory.marks import FOLLOWED, as_numbers, beside_timeline
from _gatewright.memory.namespaces import Namespaces
from _gatewright.memory.picture import ABSENT, Picture
from _gatewright.memory.raw import id_of, without_collector
from _gatewright.memory.reader import Reader
from _gatewright.memory.slots import FIXTURES, PROCESS, Slots, compared_after_tests, place_of
from _gatewright.memory.state import StateWatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator, Mapping
    from typing import Any

    from _gatewright.memory.marks import Mark
    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.slots import Place, ValuesByPlace

_OF_PROJECT = ("module", "class", "fixtures")


class Moment:
    """The value of each slot at one moment."""

    def __init__(self, more_modules: list[object], fixtures: Mapping[str, object]) -> None:
        """`fixtures` has the values of the shared fixtures."""
        with without_collector():
            self.namespaces = Namespaces(more_modules)
            self.functions = Functions(self.namespaces)
            self.slots = compared_after_tests(Slots(self.namespaces, self.functions, self.namespaces.all).by_place)
        self.slots[PROCESS] = process.state(more_modules)
        # What a library names is compared there.
        of_libraries = {id_of(value) for _, value in self.named_values(is_of_project=False)} if fixtures else set()
        self.slots[FIXTURES] = {key: value for key, value in fixtures.items() if id_of(value) not in of_libraries}

    def reader(self, is_for_project: bool) -> Reader:
        return Reader(self.namespaces, self.functions, is_for_project, opens_random=False)

    def named_values(self, is_of_project: bool) -> Iterator[tuple[str, object]]:
        for place, values in self.slots.items():
            if (place[0] in _OF_PROJECT) == is_of_project:
                yield from values.items()

    def namespaces_of_project(self) -> list[Namespace]:
        return [each for each in self.namespaces.all if each.file is not None]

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
        self.late_libraries = LateLibraries(moment.namespaces, [self._of_project, self._of_libraries])

    def leftovers_at(self, end: Moment) -> list[dict[str, Any]]:
        return self.leftovers_in_project(end) + self.leftovers_elsewhere(end)

    def leftovers_in_project(self, end: Moment) -> list[dict[str, Any]]:
        """Of a module that has loaded meanwhile, all counts."""
        start, ids_elsewhere = self._of_project, self._of_libraries.things
        comparison = Comparison(start, Picture(end.reader(True), ()), start.touched(), self.state, ids_elsewhere)
        has_followed = lru_cache(maxsize=None)(self._has_followed)
        marks = {}
        for place, values in end.slots.items():
            if place[0] in _OF_PROJECT:
                for name in {**self._slots.get(place, {}), **values}:
                    marks[place, name] = self._marks(comparison, place, name, values.get(name, ABSENT), has_followed)
        return _reported(marks)

    def leftovers_elsewhere(self, end: Moment, may_collect_garbage: bool = False) -> list[dict[str, Any]]:
        """A library that has loaded meanwhile is compared with what it was then.

        Collecting garbage runs finalizers, which in a copy of the process could clear away what the original needs.
        """
        of_late = {place: it for place, it in self.late_libraries.slots().items() if place not in self._slots}
        looks = [
            _look_at(self._of_libraries, self._slots, end, self._of_project.things),
            _look_at(self.late_libraries.picture, of_late, end, self._of_libraries.things),
        ]
        if may_collect_garbage:
            collect()
            for look in looks:
                look.drop_entries_that_have_gone()
        return [leftover for look in looks for leftover in _reported(look.marks)]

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
        marks = comparison.marks(old, new)
        if not marks or not has_followed(place):
            return marks
        if old is not ABSENT:
            return beside_timeline(marks, old, new)
        # The timeline has all of a new name. A few slots are no names, such as the classes registered with an ABC.
        return [FOLLOWED] if name in self._namespace_by_place[place].members else marks


def _look_at(start: Picture, before: ValuesByPlace, end: Moment, ids_elsewhere: Container[int]) -> LibraryLook:
    after = {place: it for place, it in end.slots.items() if place[0] not in _OF_PROJECT and place in before}
    return LibraryLook(start, before, end.reader(is_for_project=False), after, ids_elsewhere)


def _reported(marks_by_slot: dict[tuple[Place, str], list[Mark]]) -> list[dict[str, Any]]:
    slots = marks_by_slot.items()
    return [{"place": place, "name": name, "marks": as_numbers(marks)} for (place, name), marks in slots if marks]
