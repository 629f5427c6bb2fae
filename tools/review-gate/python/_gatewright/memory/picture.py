"""Keeps what each object holds at one moment, so that a later look shows which of them have changed.

It hashes nothing, and so takes a fraction of a snapshot's time. The price is that it keeps those objects alive.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import filterfalse
from operator import attrgetter, is_, itemgetter
from types import CodeType, FunctionType
from weakref import ReferenceType

from _gatewright.memory import passed_over, raw, values
from _gatewright.memory.parts import Parts
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from _gatewright.memory.reader import Reader

    # The number of an object's items, and then its items, keys and values. One tuple is least work for the collector.
    Content = tuple[Any, ...]

# This stands for the value of a slot or an entry that is not there.
ABSENT = b"\0absent"
# The ids of the classes whose objects are nothing but their value. Hashing a class could run a metaclass's code.
PLAIN = frozenset(map(id_of, (bool, bytes, float, int, str, type(None))))
_OF_FUNCTION = ("__code__", "__defaults__", "__kwdefaults__", "__closure__")
_values_of_function = attrgetter(*_OF_FUNCTION)


class Picture:
    def __init__(self, reader: Reader, slots: Iterable[tuple[str, object]], left_out: Iterable[int] = ()) -> None:
        """`slots` has names with their values, and `left_out` the ids of objects that it does not look into."""
        self._reader = reader
        self.things: dict[int, Any] = {}
        self._contents: dict[int, Content] = {}
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._slots: list[tuple[str, object]] = []
        self._name_by_id: dict[int, str] = {}
        self._seen = set(left_out)
        self.add(slots)

    def add(self, slots: Iterable[tuple[str, object]]) -> None:
        """Goes level by level, so that C code sorts out what has been seen. Most of what objects hold has been."""
        self._holders.clear()
        self._name_by_id.clear()
        count, seen = len(self._slots), self._seen
        self._slots += slots
        level: list[Any] = [value for _, value in self._slots[count:]]
        while level:
            by_id, level = dict(zip(map(id_of, level), level)), []
            for its_id in filterfalse(seen.__contains__, by_id):
                thing = by_id[its_id]
                kind = type(thing)
                if id_of(kind) in PLAIN:
                    continue
                self.things[its_id] = thing
                if kind is tuple:
                    level += thing
                # Code never changes, and what is only weakly held must be free to die.
                elif kind is not CodeType and not issubclass(kind, ReferenceType):
                    content = self._contents[its_id] = self._content_of(thing)
                    level += content
            seen.update(by_id)
            if len(self.things) > values.MAX_OBJECTS:
                raise values.TooLargeError

    def _holders_by_id(self) -> dict[int, list[int]]:
        """This is worked out on demand, since the libraries need it only after the tests."""
        if not self._holders:
            is_thing = self.things.__contains__
            for its_id in list(self.things):
                for held in filter(is_thing, self.ids_held_by(its_id)):
                    self._holders[held].append(its_id)
        return self._holders

    def _content_of(self, thing: Any) -> Content:
        """Most objects are of these two classes, which therefore go the shortest way."""
        thing = raw.ORIGINALS.get(id_of(thing), thing)
        kind = type(thing)
        if kind is FunctionType:
            members = thing.__dict__
            if members:
                members = {name: it for name, it in members.copy().items() if name not in passed_over.ATTRIBUTES}
            return (1, thing.__qualname__, *_OF_FUNCTION, *members, *_values_of_function(thing), *members.values())
        if kind is list:
            return (0, *range(len(thing)), *thing)
        parts = self._reader.parts_of(thing)
        return (len(parts.items), *parts.items, *parts.keys, *parts.values)

    def touched(self) -> set[int]:
        """The ids of the objects that hold something else now, and of all that lead to one of those."""
        # Another thread may be loading a library, which adds to them.
        contents = self._contents.copy().items()
        return self.leading_to([it for it, then in contents if not is_same(then, self._content_of(self.things[it]))])

    def leading_to(self, ids: Iterable[int]) -> set[int]:
        """These ids, and those of all objects that lead to one of them."""
        found = set(ids)
        pending = list(found)
        while pending:
            holders = set(self._holders_by_id().get(pending.pop(), ())) - found
            found |= holders
            pending += holders
        return found

    def ids_held_by(self, its_id: int) -> Iterable[int]:
        thing = self.things.get(its_id)
        return map(id_of, thing if type(thing) is tuple else self._contents.get(its_id, ()))

    def chain_to(self, thing: object) -> tuple[str, list[object]]:
        """The name of the nearest slot that led to this object, and the objects from its value to this one."""
        if not self._name_by_id:
            by_name = sorted(self._slots, key=itemgetter(0), reverse=True)
            self._name_by_id = {id_of(value): name for name, value in by_name}
        chains = {id_of(thing): [thing]}
        seen = set(chains)
        while self._name_by_id.keys().isdisjoint(chains):
            held, chains = chains, {}
            for its_id, chain in held.items():
                for holder in self._holders_by_id()[its_id]:
                    if holder not in seen:
                        seen.add(holder)
                        chains[holder] = [self.things[holder], *chain]
        named = [(self._name_by_id[it], chain) for it, chain in chains.items() if it in self._name_by_id]
        return min(named, key=itemgetter(0))

    def parts_then(self, thing: object) -> Parts:
        return self._parts(thing, self._contents.get(id_of(thing)))

    def parts_now(self, thing: object) -> Parts:
        return self._parts(thing, None)

    def _parts(self, thing: object, content: Content | None) -> Parts:
        is_quick = type(thing) is FunctionType or type(thing) is list
        parts = Parts() if is_quick else self._reader.parts_of(thing)
        if content is not None or is_quick:
            count, *all_parts = content or self._content_of(thing)
            parts.items, entries = all_parts[:count], all_parts[count:]
            parts.keys, parts.values = entries[: len(entries) // 2], entries[len(entries) // 2 :]
        return parts


def has_same_parts(one: Parts, other: Parts) -> bool:
    return is_same(one.values, other.values) and is_same(one.keys, other.keys) and is_same(one.items, other.items)


def is_same(one: Content | list[Any], other: Content | list[Any]) -> bool:
    """Whether these are the very same objects, or equal plain values."""
    if len(one) != len(other):
        return False
    return all(map(is_, one, other)) or all(map(_is_same_thing, one, other))


def _is_same_thing(one: Any, other: Any) -> bool:
    if type(one) is not type(other):
        return False
    # A few objects are taken apart into a new tuple each time.
    return one is other or (is_same(one, other) if type(one) is tuple else id_of(type(one)) in PLAIN and one == other)
