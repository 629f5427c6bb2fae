"""Finds what the tests have left behind, by comparing the snapshot after them with the one before.

Each difference is a *mark*: a way into a slot's value, and what is there now. Marks are small, so that a few tests
leave some of the marks that the whole suite leaves, and no others. `lib/impact/src/leftovers.rs` is the other end.
"""

from __future__ import annotations

from weakref import WeakKeyDictionary, WeakSet, WeakValueDictionary

from _gatewright.memory.raw import id_of
from _gatewright.memory.values import digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from _gatewright.memory.snapshot import Place, Snapshot
    from _gatewright.memory.values import Slot, Value

    # A token, and the id of the object that it stands for.
    Held = tuple[str, int]
    Slots = dict[Place, dict[str, Held]]
    # An object's `items`, `keys`, `tokens`, `children` and `is_of_library`.
    Entries = tuple[str, list[str], list[str], list[int], bool]
    # The keys that lead there, the kind of difference, and a number for what is there.
    Mark = tuple[str, Literal["changed", "counted", "entry", "table", "name"], int]
    # The changed names that each function spells, by its file and first line, and the keys of the changed fixtures.
    Users = tuple[dict[tuple[str, int], set[str]], set[str]]

# A value with more marks than this loses those of its entries.
_MAX_MARKS = 200
_MAX_DEPTH = 100
_LEVELS_OF_A_NEW_VALUE = 2
_WEAK_TABLES = {id_of(WeakKeyDictionary), id_of(WeakSet), id_of(WeakValueDictionary)}
# This is the first key of a function.
_CODE = repr("__code__")
_ABSENT = ("gone", 0)
_MAX_COUNT = 1 << 32


class State:
    """What a comparison needs of a snapshot."""

    def __init__(self, slots: Slots, of_project: dict[int, Entries], of_libraries: dict[int, Entries]) -> None:
        self.slots = slots
        self.of_project = of_project
        self.of_libraries = of_libraries

    @classmethod
    def of(cls, snapshot: Snapshot) -> State:
        slots = {
            place: {name: (slot.token, id_of(slot.thing)) for name, slot in values.items() if _counts(place, slot)}
            for place, values in snapshot.slots.items()
        }
        return cls(slots, _entries(snapshot.of_project.by_id), _entries(snapshot.of_libraries.by_id))

    def as_plain_data(self) -> tuple[Slots, dict[int, Entries], dict[int, Entries]]:
        return self.slots, self.of_project, self.of_libraries


def _counts(place: Place, slot: Slot) -> bool:
    """A library's weak table lists the objects that are alive, which depends on when garbage was last collected."""
    return place[0] != "library" or id_of(type(slot.thing)) not in _WEAK_TABLES


def _entries(values: dict[int, Value]) -> dict[int, Entries]:
    with_keys = ((its_id, it) for its_id, it in values.items() if it.keys)
    return {its_id: (it.items, it.keys, it.tokens, it.children, it.is_of_library) for its_id, it in with_keys}


def between(start: State, end: State) -> list[dict[str, Any]]:
    # What a library names is compared there, and not again under each value of the project that leads to it.
    of_libraries = {it for place, slots in start.slots.items() if place[0] == "library" for _, it in slots.values()}
    in_project = Comparison(start.of_project, end.of_project, of_libraries, is_for_project=True)
    in_libraries = Comparison(start.of_libraries, end.of_libraries, set())
    in_process = Comparison({}, {}, set())
    found = []
    for place, slots in end.slots.items():
        # Of a module that has loaded meanwhile, all counts if it is the project's, and nothing otherwise.
        if place[0] == "library" and place not in start.slots:
            continue
        before = start.slots.get(place, {})
        comparison = {"library": in_libraries, "process": in_process}.get(place[0], in_project)
        for name in {**before, **slots}:
            marks = comparison.marks(before.get(name, _ABSENT), slots.get(name, _ABSENT), 0)
            if marks and name not in before and place in start.slots and place[0] != "process":
                marks = [(way, "name", number) for way, _, number in marks]
            if marks:
                numbers = [(_number(way), kind, number) for way, kind, number in marks]
                found.append({"place": place, "name": name, "marks": numbers})
    return found


def users_of(found: list[dict[str, Any]], snapshot: Snapshot) -> Users:
    """`found` is the answer of `between`."""
    changed = {each["name"] for each in found if each["place"][0] in ("module", "class")}
    names_by_function = {}
    for code in snapshot.code_of_project():
        if not changed.isdisjoint(code.co_names):
            names_by_function[code.co_filename, code.co_firstlineno] = changed.intersection(code.co_names)
    return names_by_function, {each["name"] for each in found if each["place"][0] == "fixtures"}


class Comparison:
    def __init__(
        self, before: dict[int, Entries], after: dict[int, Entries], left_out: set[int], is_for_project: bool = False
    ) -> None:
        self._is_for_project = is_for_project
        self._left_out = left_out
        self._before = before
        self._after = after
        self._known: dict[tuple[int, int], list[Mark]] = {}

    def marks(self, old: Held, new: Held, depth: int) -> list[Mark]:
        if old[0] == new[0]:
            return []
        before, after = self._before.get(old[1]), self._after.get(new[1])
        if before is not None and after is not None and old[1] == new[1] and _has_compiled_itself(before, after):
            return [_changed("", "compiled")]
        if before is None or after is None or before[0] != after[0]:
            replaced = _replaced(old[0], self._outline(new, _LEVELS_OF_A_NEW_VALUE))
            is_made_on_first_use = self._is_for_project and old[0] == "None"
            return [replaced, *(_counters_in(after) if after and is_made_on_first_use else ())]
        if depth > _MAX_DEPTH or (old[1] == new[1] and old[1] in self._left_out):
            return []
        pair = (old[1], new[1])
        if pair not in self._known:
            # An object that leads back to itself has its marks from the first visit.
            self._known[pair] = []
            marks = self._of_entries(before, after, depth)
            self._known[pair] = marks if len(marks) <= _MAX_MARKS else _summary(marks, new[0])
        return self._known[pair]

    def _outline(self, held: Held, levels: int) -> str:
        """The top of a value. Further down it may lead to some large object, in which any test leaves something."""
        entries = self._after.get(held[1])
        if entries is None:
            return held[0]
        # An object that was there from the start is known by how it was then. What has become of it has its own marks.
        earlier = self._before.get(held[1])
        if earlier is not None and earlier[2][-1] == entries[2][-1] and levels < _LEVELS_OF_A_NEW_VALUE:
            return digest_of(repr(earlier[:3]))
        items, keys, tokens, ids, is_of_library = entries
        if not levels or is_of_library:
            # The last token is that of the object's class.
            return tokens[-1] if is_of_library else ""
        return repr((items, keys, [self._outline(each, levels - 1) for each in zip(tokens, ids)]))

    def _of_entries(self, before: Entries, after: Entries, depth: int) -> list[Mark]:
        earlier, later = (dict(zip(keys, zip(tokens, ids))) for _, keys, tokens, ids, _ in (before, after))
        marks: list[Mark] = []
        for key, held in later.items():
            if key in earlier:
                marks += [(f"/{key}{way}", kind, it) for way, kind, it in self.marks(earlier[key], held, depth + 1)]
            else:
                marks.append((f"/{key}", "entry", _number(self._outline(held, _LEVELS_OF_A_NEW_VALUE))))
        marks += [(f"/{key}", "entry", _number(_ABSENT[0])) for key in earlier if key not in later]
        if later.keys() != earlier.keys():
            marks.append(("/", "table", 0))
        if after[4]:
            # What a library's object works out and keeps is its own business. That it keeps something there is not.
            return [(way, kind, 0 if kind == "entry" else number) for way, kind, number in marks]
        return marks


def _has_compiled_itself(before: Entries, after: Entries) -> bool:
    """Some functions make their code on the first call. Its names are often numbered, by the order of those calls."""
    return before[1][0] == after[1][0] == _CODE and before[2][0] != after[2][0] and before[0] != after[0]


def _changed(way: str, token: str) -> Mark:
    return way, "changed", _number(token)


def _replaced(old_token: str, token: str) -> Mark:
    """A few tests move a counter on by less than the whole suite does, so its mark says by how much."""
    if old_token.startswith("0x") and token.startswith("0x"):
        increase = int(token, 16) - int(old_token, 16)
        if 0 < increase < _MAX_COUNT:
            return "", "counted", increase
    return _changed("", token)


def _counters_in(new: Entries) -> list[Mark]:
    """A counter that is made on first use has no value at the start to compare with, so it counts from zero."""
    _, keys, tokens, _, _ = new
    counts = [(key, int(token, 16)) for key, token in zip(keys, tokens) if token.startswith("0x")]
    return [(f"/{key}", "counted", count) for key, count in counts if 0 < count < _MAX_COUNT]


def _summary(marks: list[Mark], token: str) -> list[Mark]:
    """An entry may come or go where the recording has seen its table change, so those are dropped first."""
    others = [mark for mark in marks if mark[1] != "entry"]
    return others if len(others) <= 10 * _MAX_MARKS else [_changed("", token)]


def _number(text: str) -> int:
    return int(digest_of(text), 16)
