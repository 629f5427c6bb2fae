"""Counts the turns of a `Timeline`, and finds the place of each in a run of the whole suite.

Each test function has a turn. In a selection, so has the teardown of a shared fixture. It comes early there, and its
place is that of the last test in the fixture's class or file.
"""

from __future__ import annotations

from functools import lru_cache

from _gatewright import places
from _gatewright.outcomes import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pytest


class Turns:
    def __init__(self, collected: list[pytest.Item]) -> None:
        self._collected = list(collected)
        # Each has a case of the test, and for a teardown the node whose fixture it is.
        self._ended: list[tuple[pytest.Item, object]] = []
        self._scope_of_teardown: object = None

    def count(self) -> int:
        return len(self._ended)

    def end(self, item: pytest.Item, next_teardown_of: object = None) -> None:
        self._ended.append((item, self._scope_of_teardown))
        self._scope_of_teardown = next_teardown_of

    def report(self) -> dict[str, Any]:
        """The test functions in the order of a whole run, and the position of each turn among them."""
        file_of = lru_cache(maxsize=None)(lambda path: places.from_root(str(path)) or "")
        tests: list[dict[str, str]] = []
        first_cases: list[pytest.Item] = []
        position_by_item: dict[int, int] = {}
        # A plugin may have made more tests after the collection.
        for item in [*self._collected, *(item for item, _ in self._ended)]:
            if id(item) not in position_by_item:
                test = {"file": file_of(item.path), "name": function_of(item)}
                if tests[-1:] != [test]:
                    tests.append(test)
                    first_cases.append(item)
                position_by_item[id(item)] = len(tests) - 1

        turns = []
        for item, scope in self._ended:
            position = position_by_item[id(item)]
            while scope is not None and position + 1 < len(tests) and scope in first_cases[position + 1].listchain():
                position += 1
            turns.append(position)
        return {"tests": tests, "turns": turns}
