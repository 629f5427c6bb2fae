"""Says how a value differs from what it was in a picture.

Each difference is a *mark*: a way into the value, and what is there now. Marks are small, so that a few tests leave
some of the marks that the whole suite leaves, and no others. They are the same in every process.
"""

from __future__ import annotations

from types import CodeType, FunctionType

from _gatewright.memory import addresses, raw
from _gatewright.memory.functions import has_no_definition
from _gatewright.memory.picture import ABSENT, PLAIN, is_same
from _gatewright.memory.raw import id_of
from _gatewright.memory.reader import named
from _gatewright.memory.values import TokensOfTexts, digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from _gatewright.memory.parts import Parts
    from _gatewright.memory.picture import Picture

    # The keys that lead there, the kind of difference, and a number for what is there.
    Mark = tuple[str, Literal["changed", "counted", "entry", "table", "name"], int]

# A value with more marks than this loses those of its entries.
_MAX_MARKS = 200
_MAX_DEPTH = 100
_LEVELS_OF_A_NEW_VALUE = 2
_LEVELS_OF_A_NAME = 3
_MAX_COUNT = 1 << 32


class Comparison:
    def __init__(self, start: Picture, end: Picture, is_for_project: bool) -> None:
        """`end` is only asked for the parts of what is new, so it may be empty."""
        self._start = start
        self._end = end
        self._is_for_project = is_for_project
        self._touched = start.touched()
        self._addresses = addresses.Addresses()
        self._token_by_text = TokensOfTexts(self._addresses)
        # Both keep the objects too, since Python may give an id to another once the first is gone.
        self._known: dict[tuple[int, int], tuple[list[Mark], object, object]] = {}
        self._names: dict[tuple[int, int], tuple[str, object]] = {}

    def marks(self, old: Any, new: Any, depth: int = 0) -> list[Mark]:
        if old is new and id_of(old) not in self._touched:
            return []
        if id_of(type(old)) in PLAIN or id_of(type(new)) in PLAIN:
            return self._of_plain_value(old, new)
        pair = (id_of(old), id_of(new))
        if pair not in self._known:
            if depth > _MAX_DEPTH:
                return []
            # An object that leads back to itself has its marks from the first visit.
            self._known[pair] = ([], old, new)
            marks = self._of_objects(old, new, depth)
            self._known[pair] = (marks if len(marks) <= _MAX_MARKS else _summary(marks), old, new)
        return self._known[pair][0]

    def as_one_mark(self, old: object, new: object) -> list[Mark]:
        """This is for a value in which no change is taken for a cache's."""
        marks = self.marks(old, new)
        return [_changed("", repr((sorted(marks), self._name(new))))] if marks else []

    def _of_plain_value(self, old: Any, new: Any) -> list[Mark]:
        if id_of(type(old)) in PLAIN and id_of(type(new)) in PLAIN and self._name(old) == self._name(new):
            return []
        if type(old) is int and type(new) is int and 0 < new - old < _MAX_COUNT:
            # A few tests move a counter on by less than the whole suite does, so its mark says by how much.
            return [("", "counted", new - old)]
        marks = [_changed("", self._outline(new))]
        if self._is_for_project and old is None and id_of(type(new)) not in PLAIN:
            # A counter that is made on first use has no value at the start to compare with, so it counts from zero.
            counts = [each for each in self._entries(self._now(new)).items() if type(each[1]) is int]
            marks += [(f"/{key}", "counted", count) for key, count in counts if 0 < count < _MAX_COUNT]
        return marks

    def _of_objects(self, old: object, new: object, depth: int) -> list[Mark]:
        before, after = self._then(old), self._now(new)
        if old is new and type(new) is FunctionType and _has_compiled_itself(before, after):
            return [_changed("", "compiled")]
        if not is_same(before.items, after.items) and self._names_of_items(before) != self._names_of_items(after):
            return [_changed("", self._outline(new))]
        if is_same(before.keys, after.keys):
            marks = self._of_values(before, after, depth)
        else:
            marks = self._of_entries(self._entries(before), self._entries(after), depth)
        # The members of a set, and the keys of a table, can be changed in place too.
        for held in [*after.items, *after.keys]:
            if id_of(held) in self._touched:
                marks += _below(f"in {self._name(held)}", self.marks(held, held, depth + 1))
        if after.is_of_library:
            # What a library's object works out and keeps is its own business. That it keeps something there is not.
            return [(way, kind, 0 if kind == "entry" else number) for way, kind, number in marks]
        return marks

    def _of_values(self, before: Parts, after: Parts, depth: int) -> list[Mark]:
        """This gives what `_of_entries` would, and names only the keys that it must."""
        marks: list[Mark] = []
        for key, old, new in zip(after.keys, before.values, after.values):
            inside = self.marks(old, new, depth + 1)
            if inside:
                marks += _below(self._name(key), inside)
        return marks

    def _of_entries(self, earlier: dict[str, object], later: dict[str, object], depth: int) -> list[Mark]:
        marks: list[Mark] = []
        for key, value in later.items():
            if key in earlier:
                marks += _below(key.partition("\0")[0], self.marks(earlier[key], value, depth + 1))
            else:
                marks.append((f"/{key}", "entry", number_of(self._outline(value))))
        marks += [(f"/{key}", "entry", number_of(repr(ABSENT))) for key in earlier if key not in later]
        if later.keys() != earlier.keys():
            marks.append(("/", "table", 0))
        return marks

    def _entries(self, parts: Parts) -> dict[str, Any]:
        entries = {}
        times: dict[str, int] = {}
        for key, value in zip(parts.keys, parts.values):
            # Two objects that hold the same have the same name, so a later one is told apart by its ending.
            name = self._name(key)
            times[name] = times.get(name, -1) + 1
            entries[f"{name}\0{times[name]}" if times[name] else name] = value
        return entries

    def _then(self, thing: Any) -> Parts:
        thing = raw.ORIGINALS.get(id_of(thing), thing)
        return self._start.parts_then(thing) if self._is_old(thing) else self._now(thing)

    def _now(self, thing: Any) -> Parts:
        thing = raw.ORIGINALS.get(id_of(thing), thing)
        if type(thing) is CodeType and not has_no_definition(thing):
            # The map knows who enters such code, so its body is no part of a value.
            return named(thing.co_name)
        return (self._start if self._is_old(thing) else self._end).parts_now(thing)

    def _is_old(self, thing: object) -> bool:
        return id_of(thing) in self._start.things and type(thing) is not CodeType

    def _name(self, thing: Any, levels: int = _LEVELS_OF_A_NAME) -> str:
        """An object that was there from the start is known by how it was then. What has become of it has own marks."""
        if type(thing) is str:
            return str(self._token_by_text[thing])
        if type(thing) is int:
            return "an address" if thing > addresses.SMALLEST and self._addresses.has(thing) else hex(thing)
        if id_of(type(thing)) in PLAIN:
            return repr(thing)
        if not levels:
            return ""
        key = (id_of(thing), levels)
        if key not in self._names:
            parts = self._then(thing)
            pairs = zip(parts.keys, parts.values)
            entries = sorted(f"{self._name(key, levels - 1)}={self._name(value, levels - 1)}" for key, value in pairs)
            self._names[key] = (digest_of(repr((self._names_of_items(parts, levels - 1), entries))), thing)
        return self._names[key][0]

    def _names_of_items(self, parts: Parts, levels: int = _LEVELS_OF_A_NAME) -> list[str]:
        names = [self._name(item, levels) for item in parts.items]
        return sorted(names) if parts.is_sorted else names

    def _outline(self, thing: object, levels: int = _LEVELS_OF_A_NEW_VALUE) -> str:
        """The top of a value. Further down it may lead to some large object, in which any test leaves something."""
        if id_of(type(thing)) in PLAIN or (self._is_old(thing) and levels < _LEVELS_OF_A_NEW_VALUE):
            return self._name(thing)
        parts = self._now(thing)
        if parts.is_of_library:
            return raw.full_name_of(type(thing))
        if not levels and parts.keys:
            return ""
        inside = [(self._name(key), self._outline(value, levels - 1)) for key, value in zip(parts.keys, parts.values)]
        return repr((self._names_of_items(parts), inside))


def _has_compiled_itself(before: Parts, after: Parts) -> bool:
    """Some functions make their code on the first call. Its names are often numbered, by the order of those calls."""
    return bool(before.values[0].co_name != after.values[0].co_name)


def _below(key: str, marks: list[Mark]) -> list[Mark]:
    return [(f"/{key}{way}", kind, number) for way, kind, number in marks]


def _changed(way: str, token: str) -> Mark:
    return way, "changed", number_of(token)


def _summary(marks: list[Mark]) -> list[Mark]:
    """An entry may come or go where the recording has seen its table change, so those are dropped first."""
    others = [mark for mark in marks if mark[1] != "entry"]
    return others if len(others) <= 10 * _MAX_MARKS else [_changed("", repr(sorted(others)))]


def number_of(text: str) -> int:
    return int(digest_of(text), 16)
