"""Picks the tests for which the run in reverse may have hidden that they need an earlier one.

Say the first and the third test each fill a registry, and the second only reads it. The second passes in either order,
because the third *stands in* for the first. Only a run alone shows its need, and that is too dear for every test. So
this looks at the project's state that the tests have left changed, and at the code through which each test uses it.
"""

from __future__ import annotations

import gc
from collections import defaultdict
from types import FunctionType

from _gatewright.memory.raw import globals_of_function
from _gatewright.recorder.sources import with_inner_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from _gatewright.recorder.facts import Line
    from _gatewright.recorder.sources import Sources

    # The functions that a test has entered, and the keys of its shared fixtures.
    Footprint = tuple[Iterable[Line], set[str]]
    # The changed names that each function spells, and the keys of the changed fixtures.
    Users = tuple[dict[Line, set[str]], set[str]]


def functions_spelling(names: set[str], sources: Sources) -> dict[Line, set[str]]:
    functions = [it for it in gc.get_objects() if type(it) is FunctionType] if names else []
    names_by_function = {}
    for function in functions:
        if globals_of_function(function).get("__file__") in sources.paths:
            for code in with_inner_code(function.__code__):
                if not names.isdisjoint(code.co_names):
                    names_by_function[code.co_filename, code.co_firstlineno] = names.intersection(code.co_names)
    return names_by_function


def suspects(footprints: Iterable[Footprint], users: Users) -> list[list[int]]:
    """Returns groups of positions. The tests of one group use some state through the same functions.

    State that few tests use comes first, since what most of them use is usually a cache.
    """
    names_by_function, fixtures = users
    ways_by_name: dict[str, dict[int, set[Line]]] = defaultdict(lambda: defaultdict(set))
    positions_by_fixture: dict[str, list[int]] = defaultdict(list)
    for position, (entered, own_fixtures) in enumerate(footprints):
        for function in entered:
            for name in names_by_function.get(function, ()):
                ways_by_name[name][position].add(function)
        for key in own_fixtures & fixtures:
            positions_by_fixture[key].append(position)

    ranked = [(len(ways), group) for ways in ways_by_name.values() for group in _unlike_either_end(ways)]
    # Nothing tells in which way a test uses a fixture's value, so each is a group of its own.
    ranked += [(len(positions), [at]) for positions in positions_by_fixture.values() for at in positions[1:-1]]
    return [group for _, group in sorted(ranked)]


def _unlike_either_end(ways: dict[int, set[Line]]) -> Iterable[list[int]]:
    """The first and the last user have each passed with no other before them, so their ways need nobody."""
    first, last = ways[min(ways)], ways[max(ways)]
    groups: dict[frozenset[Line], list[int]] = defaultdict(list)
    for position, way in ways.items():
        if not (way >= first or way >= last):
            groups[frozenset(way)].append(position)
    return groups.values()
