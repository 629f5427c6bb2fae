"""Says in which ways one object differs from what it was before the tests, in words that hold in every process."""

from __future__ import annotations

from collections import deque
from itertools import compress, count
from operator import is_not, or_
from types import CodeType, FunctionType, MethodType, ModuleType

from _gatewright.memory import addresses, raw
from _gatewright.memory.picture import ABSENT, PLAIN, is_same
from _gatewright.memory.raw import id_of
from _gatewright.memory.reader import CachedFunction
from _gatewright.memory.values import TokensOfTexts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from _gatewright.memory.parts import Parts
    from _gatewright.memory.picture import Picture

    # The name of a slot, and the keys that lead from there.
    Way = tuple[str, ...]
    # Some keys, and their values.
    Entries = tuple[list[Any], list[Any]]
    # A key, its value before the tests, and its value now.
    Change = tuple[Any, Any, Any]

# One object is followed for this many entries.
MAX_ENTRIES = 200
_NEVER_CHANGE = frozenset(map(id_of, (CodeType, MethodType, classmethod, frozenset, property, staticmethod, tuple)))


class Differences:
    def __init__(self) -> None:
        self.ways: set[Way] = set()
        # The objects that the tests have made, and that those ways lead through.
        self.new_objects: dict[int, object] = {}


class Ways:
    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._addresses = addresses.Addresses()
        self._token_by_text = TokensOfTexts(self._addresses)
        self._way_by_id: dict[int, Way] = {}

    def changes_of(self, thing: object) -> list[Change]:
        found = changes(self._entries_then(thing), _entries(thing, self._picture.parts_now(thing)))
        return [change for change in found if not is_worked_out_on_demand(thing, change[0])]

    def was_empty(self, thing: object) -> bool:
        """Every object has at least the entry for its class."""
        keys, _ = self._entries_then(thing)
        return all(type(key) is str and key == "__class__" for key in keys)

    def follow(self, changed: Iterable[tuple[Way, Any, Any]]) -> Differences:
        """Each way comes with what it led to before the tests, and with what it leads to now."""
        found = Differences()
        pending = deque(changed)
        for _ in range(MAX_ENTRIES):
            if not pending:
                break
            way, old, new = pending.popleft()
            is_new_object = can_change(new) and type(new) is not FunctionType and id_of(new) not in self._picture.things
            # A new object of the old one's class is no news by itself. A cache is refilled with such.
            if not is_new_object or type(old) is not type(new):
                found.ways.add(way)
                # A counter has another value in every selection.
                if new is not ABSENT and type(new) is not int and type(new) is not float:
                    found.ways.add((*way, "=", self.token_of(new)))
            if not is_new_object or id_of(new) in found.new_objects:
                continue
            parts = self._picture.parts_now(new)
            # What a library's new object holds is its own business.
            if not parts.is_of_library and not parts.is_opaque:
                found.new_objects[id_of(new)] = new
                before = self._entries_then(old) if type(old) is type(new) else ([], [])
                inside = changes(before, _entries(new, parts))[:MAX_ENTRIES]
                pending += [((*way, self.token_of(key)), was, now) for key, was, now in inside]
        return found

    def way_to(self, thing: object) -> Way:
        """It leaves the slot's module out, since any import gives the same object a slot in one more."""
        if id_of(thing) not in self._way_by_id:
            name, chain = self._picture.chain_to(thing)
            keys = []
            for holder, held in zip(chain, chain[1:]):
                keys += [self.token_of(key) for key, value in zip(*self._entries_then(holder)) if value is held][:1]
            self._way_by_id[id_of(thing)] = (name, *keys)
        return self._way_by_id[id_of(thing)]

    def token_of(self, thing: Any) -> str:
        kind = type(thing)
        if kind is str:
            return str(self._token_by_text[thing])
        if kind is bytes:
            return str(self._token_by_text[thing.decode("latin-1")])
        if kind is int:
            return "an address" if self._addresses.has(thing) else hex(thing)
        if id_of(kind) in PLAIN:
            return repr(thing)
        if kind is tuple:
            return repr(["tuple" if type(each) is tuple else self.token_of(each) for each in thing])
        if kind is FunctionType:
            return str.__str__(thing.__qualname__)
        return raw.full_name_of(thing if issubclass(kind, type) else kind)

    def _entries_then(self, thing: object) -> Entries:
        return _entries(thing, self._picture.parts_then(thing))


def can_change(thing: Any) -> bool:
    """Modules and classes do too, but count as the tables of their names."""
    kind = type(thing)
    if kind is CachedFunction:
        # What a function without parameters keeps is one shared object. Any other keeps a memo table.
        function = vars(thing).get("__wrapped__")
        return type(function) is FunctionType and function.__code__.co_argcount == 0
    return id_of(kind) not in PLAIN and id_of(kind) not in _NEVER_CHANGE and not issubclass(kind, (type, ModuleType))


def changes(before: Entries, now: Entries) -> list[Change]:
    # Most entries are just where they were, and C code sorts those out.
    differs = map(or_, map(is_not, before[0], now[0]), map(is_not, before[1], now[1]))
    differing = list(compress(count(), differs))
    shared_length = min(len(before[0]), len(now[0]))

    def others_of(entries: Entries) -> list[tuple[Any, Any]]:
        keys, values = entries
        return [(keys[at], values[at]) for at in [*differing, *range(shared_length, len(keys))]]

    old_entries = {_identity_of(key): (key, value) for key, value in others_of(before)}
    found = []
    for key, value in others_of(now):
        _, old = old_entries.pop(_identity_of(key), (key, ABSENT))
        new = raw.ORIGINALS.get(id_of(value), value)
        if old is not new and not is_same([old], [new]):
            found.append((key, old, new))
    return found + [(key, old, ABSENT) for key, old in old_entries.values()]


def _entries(thing: object, parts: Parts) -> Entries:
    """A position in a list depends on which tests have run, so there each item is its own key."""
    if issubclass(type(thing), (list, deque)):
        return parts.values, parts.values
    members = parts.items if issubclass(type(thing), set) else []
    return parts.keys + members, parts.values + members


def keys_worked_out_on_demand(thing: object, keys: list[Any]) -> list[str]:
    if issubclass(type(thing), (dict, list, set)):
        return []
    names = {key for key in keys if type(key) is str}
    of_class = {name for cls in raw.ancestors_of(type(thing)) for name in raw.members_of(cls).keys() & names}
    return [name for name in of_class if is_worked_out_on_demand(thing, name)]


def is_worked_out_on_demand(thing: object, name: object) -> bool:
    """No test needs an earlier one to have filled a `cached_property`, or another descriptor of that kind."""
    if type(name) is not str or issubclass(type(thing), (dict, list, set)):
        return False
    for cls in raw.ancestors_of(type(thing)):
        kind = type(raw.members_of(cls).get(name))
        if kind is not type(None):
            methods = raw.members_of(kind)
            return not raw.is_native(kind) and "__get__" in methods and "__set__" not in methods
    return False


def _identity_of(key: Any) -> object:
    return key if type(key) is str or type(key) is bytes else id_of(key)
