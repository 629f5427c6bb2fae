"""Tells which of very many objects hold something else than at the last look, with no Python code for each of them.

The garbage collector lists what objects hold. The addresses in that list are compared as bytes, since comparing the
objects themselves could run the project's `__eq__`, and keeping them would keep them alive.
"""

from __future__ import annotations

from ctypes import string_at
from gc import get_referents
from itertools import chain, compress, count
from operator import ne

_GROUPS_ON_A_PAGE = 200


def _addresses_held_by(objects: list[object]) -> bytes:
    held = tuple(get_referents(*objects))
    # A tuple has the addresses of its items right behind its header.
    return string_at(id(held) + tuple.__basicsize__, len(held) * tuple.__itemsize__)


_END_OF_GROUP = (object(),)
_SEPARATOR = _addresses_held_by([_END_OF_GROUP])


class Page:
    """Some groups that are read in one go. Most pages are the same as before, and need no closer look."""

    def __init__(self, groups: list[list[object]]) -> None:
        self.groups = groups
        self.renew()

    def renew(self) -> None:
        self._objects = list(chain.from_iterable([*group, _END_OF_GROUP] for group in self.groups))
        self._addresses = _addresses_held_by(self._objects)

    def changed(self) -> list[int]:
        before, now = self._addresses, _addresses_held_by(self._objects)
        if before == now:
            return []
        self._addresses = now
        return list(compress(count(), map(ne, before.split(_SEPARATOR), now.split(_SEPARATOR))))


class Groups:
    """Each group is a list of objects, and is known by its position."""

    def __init__(self, groups: list[list[object]]) -> None:
        starts = range(0, len(groups), _GROUPS_ON_A_PAGE)
        self._pages = [Page(groups[start : start + _GROUPS_ON_A_PAGE]) for start in starts]

    def changed(self) -> list[int]:
        return [number * _GROUPS_ON_A_PAGE + at for number, page in enumerate(self._pages) for at in page.changed()]

    def replace(self, groups_by_position: dict[int, list[object]]) -> None:
        for position, group in groups_by_position.items():
            self._pages[position // _GROUPS_ON_A_PAGE].groups[position % _GROUPS_ON_A_PAGE] = group
        for number in {position // _GROUPS_ON_A_PAGE for position in groups_by_position}:
            self._pages[number].renew()
