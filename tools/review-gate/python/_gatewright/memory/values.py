"""Fingerprints a value with all that it holds."""

from __future__ import annotations

import sys
from hashlib import blake2b
from types import FunctionType

from _gatewright.memory import addresses, raw
from _gatewright.memory.functions import Functions
from _gatewright.memory.identities import Identities
from _gatewright.memory.raw import id_of
from _gatewright.memory.reader import Reader, named
from _gatewright.memory.texts import portable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.namespaces import Namespaces
    from _gatewright.memory.parts import Parts

    # A label, and the object of the same circle that lies there.
    Link = tuple[str, "Value"]

# These are the bits of `Value.holds`. The higher ones stand for the project's namespaces, by their numbers.
OPAQUE = 1
CODE_OF_PROJECT = 2
TABLE_OF_GLOBALS = 4
FIRST_NAMESPACE_BIT = 3

# Anything deeper counts as opaque. Each level takes two frames.
MAX_DEPTH = 1500
# Each object takes about a kilobyte and ten microseconds, in each of up to three copies of the process.
MAX_OBJECTS = 2_000_000
_FINISHED = sys.maxsize
_IN_CIRCLE = "in the circle"
_ROUNDS_IN_A_CIRCLE = 2


class TooLargeError(Exception):
    """Memory holds more than `MAX_OBJECTS`."""


def digest_of(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


class Value:
    """What is known of one object."""

    __slots__ = (
        "children",
        "digest",
        "holds",
        "in_circle",
        "is_black_box",
        "is_of_library",
        "items",
        "keys",
        "oldest",
        "thing",
        "tokens",
    )

    def __init__(self, thing: object, position: int) -> None:
        # Python may give an id to another object once the first is gone, so the object is kept.
        self.thing = thing
        self.digest = ""
        self.holds = 0
        self.is_of_library = False
        # Whether the object itself is opaque, and is neither a function nor an array whose bytes were seen.
        self.is_black_box = False
        # While the object is being read, this is the earliest unfinished one that it leads back to.
        self.oldest = position
        # A token is a plain value as it is printed, or an object's digest.
        self.keys: list[str] = []
        self.tokens: list[str] = []
        self.items = ""
        # The ids of the objects for which `tokens` stand.
        self.children: list[int] = []
        # The objects that it holds and that lead back to it, each with its position among the keys, values or items.
        self.in_circle: list[tuple[int, Value]] = []

    def take_in_circle(self) -> list[tuple[int, Value]]:
        found, self.in_circle = self.in_circle, []
        return found


class Slot:
    """What is known of the value of one name."""

    __slots__ = ("holds", "thing", "token")

    def __init__(self, thing: object, token: str, holds: int) -> None:
        self.thing = thing
        self.token = token
        self.holds = holds

    @property
    def digest(self) -> str:
        return digest_of(self.token)


class TokensOfTexts(dict):  # type: ignore[type-arg]
    """Most texts are names, which come up again and again."""

    def __init__(self, known: addresses.Addresses) -> None:
        self._addresses = known

    def __missing__(self, text: str) -> str:
        token = self[text] = repr(text if text.isidentifier() else self._addresses.taken_out_of(portable(text)))
        return token


class Fingerprinter:
    def __init__(self, namespaces: Namespaces, functions: Functions, is_for_project: bool) -> None:
        self._namespaces = namespaces
        self._functions = functions
        self._is_for_project = is_for_project
        # Any difference in a library runs everything, and no change to the project swaps two of its own objects.
        self._identities = Identities(namespaces) if is_for_project else None
        self._reader = Reader(namespaces, functions, is_for_project, opens_random=True)
        # Objects in a circle hold each other, so none is finished before the first of them is.
        self._unfinished: list[Value] = []
        self._links: dict[int, list[Link]] = {}
        self._depth = 0
        self._addresses = addresses.Addresses()
        self._holder_of_slots = Value(None, _FINISHED)
        self._token_by_text = TokensOfTexts(self._addresses)
        self.by_id: dict[int, Value] = {}

    def of(self, thing: object) -> Slot:
        holder = self._holder_of_slots
        holder.holds = 0
        return Slot(thing, self._tokens([thing], holder)[0], holder.holds)

    def _tokens(self, things: list[Any], holder: Value) -> list[str]:
        tokens = []
        for thing in things:
            kind = type(thing)
            if kind is str:
                tokens.append(self._token_by_text[thing])
            elif kind is int and thing > addresses.SMALLEST and self._addresses.has(thing):
                tokens.append("an address")
                holder.holds |= OPAQUE
            elif kind is int:
                tokens.append(hex(thing))
            elif thing is None or kind is bool or kind is float or kind is bytes:
                tokens.append(repr(thing))
            else:
                value = self.by_id.get(id_of(thing)) or self._read(thing)
                if value.holds:
                    holder.holds |= value.holds
                if value.oldest == _FINISHED:
                    tokens.append(value.digest)
                else:
                    holder.oldest = min(holder.oldest, value.oldest)
                    holder.in_circle.append((len(tokens), value))
                    tokens.append(_IN_CIRCLE)
        return tokens

    def _read(self, thing: Any) -> Value:
        if len(self.by_id) >= MAX_OBJECTS:
            raise TooLargeError
        position = len(self._unfinished)
        value = self.by_id[id_of(thing)] = Value(thing, position)
        self._unfinished.append(value)
        self._depth += 1
        own = self._parts_of(raw.ORIGINALS.get(id_of(thing), thing), value)
        if own.is_opaque:
            value.holds |= OPAQUE
            value.is_black_box = not own.items and "__name__" not in raw.members_of(type(thing))
        value.is_of_library = own.is_of_library
        links: list[Link] = []
        if own.items:
            items = self._tokens(own.items, value)
            if value.in_circle:
                links += [("" if own.is_sorted else str(at), held) for at, held in value.take_in_circle()]
            value.items = "\0".join(sorted(items) if own.is_sorted else items)
        entries = ""
        if own.keys:
            value.keys = self._tokens(own.keys, value)
            if value.in_circle:
                links += [(str(at) if self._is_for_project else "", held) for at, held in value.take_in_circle()]
            value.tokens = self._tokens(own.values, value)
            value.children = list(map(id_of, own.values))
            labels = value.keys if own.has_order else _without_positions(value.keys)
            # Libraries fill many a table from a set, whose order differs from one process to the next.
            counts_order = own.has_order and self._is_for_project
            if value.in_circle:
                links += [(str(at) if counts_order else labels[at], held) for at, held in value.in_circle]
            pairs = map("=".join, zip(labels, value.tokens))
            entries = "\0".join(pairs if counts_order else sorted(pairs))
        value.digest = digest_of(f"{value.items}\1{entries}\1{self._identity_of(value, own)}")
        self._depth -= 1
        if links:
            self._links[id_of(value)] = links
        if value.oldest == position and links:
            self._finish_circle(value, position)
        elif value.oldest == position:
            self._unfinished.pop().oldest = _FINISHED
        return value

    def _identity_of(self, value: Value, own: Parts) -> str:
        if self._identities is None:
            return ""
        name = self._identities.first_names.get(id_of(value.thing), "")
        holds_one_twice = own.has_order and len(set(value.children)) < len(value.children)
        return name + self._identities.sharing_among(own.values) if holds_one_twice else name

    def _finish_circle(self, first: Value, position: int) -> None:
        members = self._unfinished[position:]
        del self._unfinished[position:]
        self._hash_circle(members)
        for member in members:
            member.holds = first.holds
            member.oldest = _FINISHED

    def _hash_circle(self, members: list[Value]) -> None:
        """The digests must not depend on where the walk came in, which the order of a set can decide."""
        links = [self._links.pop(id_of(member)) for member in members]
        for _ in range(_ROUNDS_IN_A_CIRCLE):
            around = ["".join(sorted(label + held.digest for label, held in each)) for each in links]
            for member, neighbours in zip(members, around):
                member.digest = digest_of(member.digest + neighbours)
        whole = digest_of("".join(sorted(member.digest for member in members)))
        for member in members:
            member.digest = digest_of(member.digest + whole)
        for member in members:
            for at, held in member.take_in_circle():
                member.tokens[at] = held.digest

    def _parts_of(self, thing: Any, value: Value) -> Parts:
        if self._depth > MAX_DEPTH:
            return named("too deep", is_opaque=True)
        namespace = self._namespaces.by_id.get(id_of(thing))
        if namespace is not None and namespace.file is not None:
            value.holds |= 1 << (FIRST_NAMESPACE_BIT + namespace.number)
            if thing is namespace.members:
                value.holds |= TABLE_OF_GLOBALS
        elif type(thing) is FunctionType and self._functions.is_projects(thing):
            value.holds |= CODE_OF_PROJECT
        return self._reader.parts_of(thing)


def _without_positions(keys: list[str]) -> list[str]:
    return ["" if key.startswith("0x") else key for key in keys]
