"""Tells which of very many objects hold something else than at the last look, with no Python code for each of them.

The garbage collector lists what objects hold. The addresses in that list are compared as bytes, since comparing the
objects themselves could run the project's `__eq__`, and keeping them would keep them alive. Up to Python 3.13 a `dict`
also has a version that rises with each change (PEP 509), which is far quicker to read.
"""

from __future__ import annotations

import sys
from ctypes import c_char, string_at
from gc import get_referents
from itertools import chain, compress
from operator import ne
from struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_WORD = 8
_OBJECTS_IN_A_BATCH = 128
_HAS_VERSIONS = sys.version_info < (3, 14) and tuple.__itemsize__ == _WORD


def _addresses_held_by(objects: list[object]) -> bytes:
    return _addresses_in(tuple(get_referents(*objects)))


def _addresses_of_keys(tables: list[Any]) -> bytes:
    """The garbage collector does not list the keys of a `dict` if all are texts."""
    return _addresses_in(tuple(chain.from_iterable(tables)))


def _addresses_in(held: tuple[object, ...]) -> bytes:
    # A tuple has the addresses of its items right behind its header.
    return string_at(id(held) + tuple.__basicsize__, len(held) * tuple.__itemsize__)


_END_OF_OBJECT = (object(),)
_SEPARATOR = _addresses_held_by([_END_OF_OBJECT])


class Contents:
    """Each object comes with the number of its group."""

    def __init__(self, objects: list[tuple[int, object]], read: Callable[[list[Any]], bytes]) -> None:
        self._read = read
        self._numbers = [number for number, _ in objects]
        self._objects = [each for _, thing in objects for each in (thing, _END_OF_OBJECT)]
        self._addresses = read(self._objects)

    def changed(self) -> list[int]:
        before, now = self._addresses, self._read(self._objects)
        if before == now:
            return []
        self._addresses = now
        return list(compress(self._numbers, map(ne, before.split(_SEPARATOR), now.split(_SEPARATOR))))


class Versions:
    """Each `dict` comes with the number of its group."""

    def __init__(self, tables: list[tuple[int, object]]) -> None:
        # The memory of each is read for as long as this lives, so they must live too.
        self._tables = tables
        numbers_by_address: dict[int, list[int]] = {}
        for number, table in tables:
            # The version follows the header and the number of entries.
            numbers_by_address.setdefault(id(table) + object.__basicsize__ + _WORD, []).append(number)
        addresses = sorted(numbers_by_address)
        self._numbers = [numbers_by_address[address] for address in addresses]
        # The versions are read as the fields of one record, whose padding is all the memory between them.
        gaps = [later - earlier - _WORD for earlier, later in zip(addresses, addresses[1:])]
        self._record = Struct("=Q" + "".join(f"{gap}xQ" for gap in gaps))
        self._memory = (c_char * self._record.size).from_address(addresses[0])
        self._versions = self._record.unpack(self._memory)

    def changed(self) -> list[int]:
        before, self._versions = self._versions, self._record.unpack(self._memory)
        if before == self._versions:
            return []
        return list(chain.from_iterable(compress(self._numbers, map(ne, before, self._versions))))


class EmptyTables:
    """Most of these hold the attributes of a function, and stay empty. That is the quickest thing to check."""

    def __init__(self, tables: list[tuple[int, object]]) -> None:
        self._numbers = [number for number, _ in tables]
        self._tables = [table for _, table in tables]
        self._readers: list[Contents | Versions] = []

    def changed(self) -> list[int]:
        if self._readers:
            return [number for reader in self._readers for number in reader.changed()]
        if not any(self._tables):
            return []
        self._readers = _readers_of_tables(list(zip(self._numbers, self._tables)))
        return list(compress(self._numbers, self._tables))


def _readers_of_tables(tables: list[tuple[int, object]]) -> list[Contents | Versions]:
    if _HAS_VERSIONS:
        return [Versions(tables)]
    return [Contents(tables, _addresses_held_by), Contents(tables, _addresses_of_keys)]


def _in_batches(objects: list[tuple[int, object]]) -> list[list[tuple[int, object]]]:
    """Most batches are the same as a whole, and then no object of theirs is compared by itself."""
    return [objects[at : at + _OBJECTS_IN_A_BATCH] for at in range(0, len(objects), _OBJECTS_IN_A_BATCH)]


class Page:
    """Some groups that are read in one go."""

    def __init__(self, groups_by_position: dict[int, list[object]]) -> None:
        tables: list[tuple[int, object]] = []
        empty_tables: list[tuple[int, object]] = []
        others: list[tuple[int, object]] = []
        for position, group in groups_by_position.items():
            for thing in group:
                if type(thing) is dict and not thing:
                    empty_tables.append((position, thing))
                elif type(thing) is dict:
                    tables.append((position, thing))
                else:
                    others.append((position, thing))
        self._readers: list[Contents | Versions | EmptyTables] = [
            *(Contents(each, _addresses_held_by) for each in _in_batches(others)),
            *(reader for each in _in_batches(tables) for reader in _readers_of_tables(each)),
            *map(EmptyTables, _in_batches(empty_tables)),
        ]

    def changed(self) -> list[int]:
        return [position for reader in self._readers for position in reader.changed()]


class Groups:
    """Each group is a list of objects, and is known by its position."""

    def __init__(self, groups: list[list[object]]) -> None:
        self._first_members = Page(dict(enumerate(groups)))
        # Few groups gain members, and some of those with every test, so these have a page that is quick to make anew.
        self._more_by_position: dict[int, list[object]] = {}
        self._more_members = Page({})

    def changed(self) -> set[int]:
        return {*self._first_members.changed(), *self._more_members.changed()}

    def set_more_members(self, more_by_position: dict[int, list[object]]) -> None:
        """These take the place of any that were added to those groups before."""
        if more_by_position:
            self._more_by_position.update(more_by_position)
            self._more_members = Page(self._more_by_position)
