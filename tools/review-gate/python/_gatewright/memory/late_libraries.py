"""Keeps each library that loads during a test as it was when it had loaded."""

from __future__ import annotations

from itertools import chain

from _gatewright.memory.functions import Functions
from _gatewright.memory.loads import LoadWatcher
from _gatewright.memory.picture import Picture
from _gatewright.memory.reader import Reader
from _gatewright.memory.slots import Slots, compared_after_tests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from _gatewright.memory.namespaces import Namespaces
    from _gatewright.memory.slots import ValuesByPlace


class LateLibraries:
    def __init__(self, at_start: Namespaces, pictures_of_start: list[Picture]) -> None:
        """What those pictures have is compared there. They stay as they are, whichever libraries load later."""
        self._namespaces = at_start.copy()
        self._functions = Functions(self._namespaces)
        reader = Reader(self._namespaces, self._functions, is_for_project=False, opens_random=False)
        self.picture = Picture(reader, (), chain.from_iterable(each.things for each in pictures_of_start))
        self.watcher = LoadWatcher(self._add)
        self._slots: ValuesByPlace = {}
        self._error: Exception | None = None

    def slots(self) -> ValuesByPlace:
        """Raises what has gone wrong during a test, where it would have failed the import."""
        if self._error is not None:
            raise self._error
        return self._slots.copy()

    def _add(self, modules: list[ModuleType]) -> None:
        try:
            namespaces = self._namespaces.add_libraries(modules)
            slots = compared_after_tests(Slots(self._namespaces, self._functions, namespaces).by_place)
            self.picture.add([each for values in slots.values() for each in values.items()])
            self._slots.update(slots)
        except Exception as error:
            self._error = error
