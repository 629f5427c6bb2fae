"""Gives objects names that are the same in every process, for the ways and numbers of marks."""

from __future__ import annotations

from collections import deque
from types import CodeType, FunctionType, ModuleType
from weakref import ReferenceType

from _gatewright.memory import addresses, raw
from _gatewright.memory.functions import has_no_definition
from _gatewright.memory.picture import PLAIN, is_same
from _gatewright.memory.raw import id_of
from _gatewright.memory.reader import named
from _gatewright.memory.values import TokensOfTexts, digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from _gatewright.memory.parts import Parts
    from _gatewright.memory.picture import Picture

ADDRESS = "an address"
_LEVELS_OF_A_NEW_VALUE = 2
_LEVELS_OF_A_NAME = 3
_SMALLEST_TIME = 1 << 30


class Naming:
    def __init__(self, start: Picture, end: Picture, is_for_project: bool, ids_elsewhere: Container[int] = ()) -> None:
        """`end` is only asked for the parts of what is new, so it may be empty. `ids_elsewhere` are old objects too."""
        self._ids_elsewhere = ids_elsewhere
        self._start = start
        self._end = end
        self._is_for_project = is_for_project
        self._addresses = addresses.Addresses()
        self._token_by_text = TokensOfTexts(self._addresses)
        # This keeps the objects too, since Python may give an id to another once the first is gone.
        self._names: dict[tuple[int, int], tuple[str, object]] = {}
        self._of_new_objects: list[tuple[int, int]] = []

    def forget_new_objects(self) -> None:
        """Those may change before they are named again, and must be free to die."""
        for key in self._of_new_objects:
            self._names.pop(key, None)
        self._of_new_objects.clear()

    def entries_then_and_now(self, thing: object, before: Parts, now: Parts) -> tuple[dict[str, Any], dict[str, Any]]:
        """The position of what is appended to a list depends on which tests have run, so it is left out."""
        if self.lists_listeners(thing, before):
            return self.entries_of(thing, before, unordered_from=0), self.entries_of(thing, now, unordered_from=0)
        count = sum(type(key) is int for key in before.keys)
        has_only_grown = is_same(before.values[:count], now.values[:count])
        earlier = self.entries_of(thing, before, unordered_from=len(before.keys))
        return earlier, self.entries_of(thing, now, unordered_from=count if has_only_grown else len(now.keys))

    def lists_listeners(self, thing: object, before: Parts) -> bool:
        """A library takes its own listeners off and puts them back, so their order depends on which test ran last."""
        return not self._is_for_project and type(thing) is list and any(map(weakly_held_by, before.values[:1]))

    def entries_of(self, thing: object, parts: Parts, unordered_from: int) -> dict[str, Any]:
        """A set's members are their own keys, and so are a list's items from the position `unordered_from` on."""
        members = parts.items if issubclass(type(thing), set) else []
        named: list[tuple[str, Any]] = []
        is_sequence = issubclass(type(thing), (list, deque))
        for key, value in [*zip(parts.keys, parts.values), *((member, None) for member in members)]:
            if is_sequence and type(key) is int and key >= unordered_from:
                named.append((self._name_of_item(value), value))
            # A library's weak table lists the objects that are alive, which depends on when garbage was collected.
            elif self._is_for_project or not issubclass(type(key), ReferenceType):
                name = self.name_of(key)
                if name == ADDRESS:
                    name = f"{ADDRESS} of {' '.join(map(self._kind_of, weakly_held_by(value) or [value]))}"
                named.append((name, value))

        entries = {}
        times: dict[str, int] = {}
        for name, value in named:
            # Two objects that hold the same have the same name, so a later one is told apart by its ending.
            times[name] = times.get(name, -1) + 1
            entries[f"{name}\0{times[name]}" if times[name] else name] = value
        return entries

    def _name_of_item(self, item: Any) -> str:
        """A list of listeners holds them weakly, often beside their addresses."""
        listeners = weakly_held_by(item)
        if not listeners:
            return digest_of(self.outline_of(item))
        return f"{ADDRESS} of {' '.join(map(self._kind_of, listeners))}"

    def _kind_of(self, thing: Any) -> str:
        """Where an entry is known by an address, only this tells it from the others."""
        if type(thing) is FunctionType:
            return str.__str__(thing.__qualname__)
        # Whether a new object is garbage, or gone already, is a matter of chance. Only the timeline can tell its class.
        return raw.full_name_of(type(thing)) if self._is_for_project or self.was_there(thing) else "a passing object"

    def was_there(self, thing: object) -> bool:
        return self.is_old(thing) or id_of(thing) in self._ids_elsewhere

    def parts_then(self, thing: Any) -> Parts:
        thing = raw.ORIGINALS.get(id_of(thing), thing)
        return self._start.parts_then(thing) if self.is_old(thing) else self.parts_now(thing)

    def parts_now(self, thing: Any) -> Parts:
        thing = raw.ORIGINALS.get(id_of(thing), thing)
        if issubclass(type(thing), ModuleType):
            return named(str(raw.globals_of(thing).get("__name__")))
        if type(thing) is CodeType and not has_no_definition(thing):
            # The map knows who enters such code, so its body is no part of a value.
            return named(thing.co_name)
        return (self._start if self.is_old(thing) else self._end).parts_now(thing)

    def is_old(self, thing: object) -> bool:
        return id_of(thing) in self._start.things and not issubclass(type(thing), (CodeType, ModuleType))

    def name_of(self, thing: Any, levels: int = _LEVELS_OF_A_NAME) -> str:
        """An object that was there from the start is known by how it was then. What has become of it has own marks."""
        if type(thing) is str:
            # In a way, a slash stands between two keys.
            return str(self._token_by_text[thing]).replace("/", "\\")
        if type(thing) is int:
            return ADDRESS if thing > addresses.SMALLEST and self._addresses.has(thing) else hex(thing)
        if id_of(type(thing)) in PLAIN:
            return digest_of(repr(thing))
        if not levels:
            return ""
        key = (id_of(thing), levels)
        if key not in self._names:
            parts = self.parts_then(thing)
            pairs = zip(parts.keys, parts.values)
            entries = sorted(
                f"{self.name_of(key, levels - 1)}={self.name_of(value, levels - 1)}" for key, value in pairs
            )
            self._names[key] = (digest_of(repr((self.names_of_items(parts, levels - 1), entries))), thing)
            if not self.is_old(thing):
                self._of_new_objects.append(key)
        return self._names[key][0]

    def names_of_items(self, parts: Parts, levels: int = _LEVELS_OF_A_NAME) -> list[str]:
        names = [self.name_of(item, levels) for item in parts.items]
        return sorted(names) if parts.is_sorted else names

    def outline_of(self, thing: object, levels: int = _LEVELS_OF_A_NEW_VALUE) -> str:
        """The top of a value. Further down it may lead to some large object, in which any test leaves something."""
        # A library notes when it last did something.
        if not self._is_for_project and (type(thing) is float or (type(thing) is int and thing >= _SMALLEST_TIME)):
            return "a time"
        if id_of(type(thing)) in PLAIN or (self.is_old(thing) and levels < _LEVELS_OF_A_NEW_VALUE):
            return self.name_of(thing)
        parts = self.parts_now(thing)
        if parts.is_of_library or issubclass(type(thing), ReferenceType):
            return raw.full_name_of(type(thing))
        # What compiled code keeps for a library, such as a connection's cursors, differs with every use.
        if parts.is_opaque and not self._is_for_project:
            return repr((raw.full_name_of(type(thing)), self.names_of_items(parts)))
        if not levels and parts.keys:
            return ""
        inside = [
            (self.name_of(key), self.outline_of(value, levels - 1)) for key, value in zip(parts.keys, parts.values)
        ]
        return repr((self.names_of_items(parts), inside))


def weakly_held_by(entry: Any) -> list[object]:
    """What a weak reference leads to, or those in a tuple. It is None for an object that is gone."""
    members = entry if type(entry) is tuple else [entry]
    return [ReferenceType.__call__(it) for it in members if issubclass(type(it), ReferenceType)]


def without_number(key: str) -> str:
    """Takes off the ending by which `entries_of` tells namesakes apart."""
    return key.partition("\0")[0]


def has_compiled_itself(thing: object, before: Parts, after: Parts) -> bool:
    """Some functions make their code on the first call. Its names are often numbered, by the order of those calls."""
    return type(thing) is FunctionType and bool(before.values[0].co_name != after.values[0].co_name)
