"""A *mark* is one difference inside a value: the way that leads there, and what is there now.

Marks are small, so that a few tests leave some of the marks that the whole suite leaves, and no others. They are the
same in every process. A way is a text with a slash before each key.
"""

from __future__ import annotations

from functools import lru_cache

from _gatewright.memory.picture import ABSENT, PLAIN
from _gatewright.memory.raw import id_of
from _gatewright.memory.values import digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # See `MarkKind` in Rust.
    Kind = Literal["changed", "counted", "entry", "memo", "field", "table", "large_table", "followed"]
    # The way, the kind of difference, and a number for what is there.
    Mark = tuple[str, Kind, int]

TABLE: Mark = ("/", "table", 0)
LARGE_TABLE: Mark = ("/", "large_table", 0)
FOLLOWED: Mark = ("/", "followed", 0)
# A value with more marks than this loses those of its entries.
MAX_MARKS = 20_000
# A way that starts at a library's class, and not at a slot, begins with this.
_CLASS = "in any "
_OF_TABLES = ("entry", "memo", "table", "large_table")


def changed(token: str) -> Mark:
    return "", "changed", number_of(token)


def below(key: str, marks: list[Mark]) -> list[Mark]:
    return [mark if mark[0].startswith(_CLASS) else (f"/{key}{mark[0]}", mark[1], mark[2]) for mark in marks]


def in_object_of_library(class_name: str, marks: list[Mark]) -> list[Mark]:
    """The ways of its entries start at its class. A library fills the same cache in each object that a test uses."""
    return [
        (_CLASS + class_name + way, kind, number) if way.startswith("/") and kind in _OF_TABLES else (way, kind, number)
        for way, kind, number in marks
    ]


def as_memo(marks: list[Mark]) -> list[Mark]:
    return [(way, "memo" if kind in ("entry", "table") else kind, number) for way, kind, number in marks]


def beside_timeline(marks: list[Mark], old: object, new: object) -> list[Mark]:
    """The marks of a key that the timeline follows. That has the key, and all of a plain value but a counter's."""
    if type(old) is float and type(new) is float:
        return marks
    if id_of(type(new)) in PLAIN:
        return [(way, kind if kind == "counted" else "followed", number) for way, kind, number in marks]
    if old is ABSENT:
        return [(way, kind if kind in ("followed", "field") else "memo", number) for way, kind, number in marks]
    return as_memo(marks) if id_of(type(old)) in PLAIN else marks


def within_limit(marks: list[Mark]) -> list[Mark]:
    """The entries are dropped first, and their tables then count as large."""
    marks = list(dict.fromkeys(marks))
    if len(marks) <= MAX_MARKS:
        return marks
    others: list[Mark] = []
    for way, kind, number in marks:
        if kind not in ("entry", "memo", "field", "followed"):
            others.append((way, "large_table" if kind == "table" else kind, number))
    return others if len(others) <= MAX_MARKS else [changed(repr(sorted(others)))]


def as_numbers(marks: list[Mark]) -> list[tuple[int, Kind, int, int, bool]]:
    """See `Mark` in Rust."""
    reported = []
    for way, kind, number in marks:
        table = way.rpartition("/")[0] + "/"
        reported.append((number_of(way), kind, number, number_of(table), way.startswith(_CLASS)))
    return reported


@lru_cache(maxsize=None)
def number_of(text: str) -> int:
    return int(digest_of(text), 16)
