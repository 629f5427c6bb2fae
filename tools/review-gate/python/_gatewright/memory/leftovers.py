"""Finds what the tests have left behind, by comparing the snapshot after them with the one before.

Each difference is a *mark*: a way into a slot's value, and what is there now. Marks are small, so that a few tests
leave some of the marks that the whole suite leaves, and no others. `lib/impact/src/leftovers.rs` is the other end.
"""

from __future__ import annotations

from _gatewright.memory.values import digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from _gatewright.memory.snapshot import Snapshot
    from _gatewright.memory.values import Value

    # The keys that lead there, the kind of difference, and a number for what is there.
    Mark = tuple[str, Literal["changed", "added", "counted"], int]

# A value with more marks, or with marks that lie deeper, gets one for the whole of it.
_MAX_MARKS = 200
_MAX_DEPTH = 12
_MAX_COUNT = 1 << 32


class Start:
    """The snapshot before the tests, without the objects themselves, which must be free to go."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._slots = snapshot.slots
        self._of_project = snapshot.of_project.by_id
        self._of_libraries = snapshot.of_libraries.by_id
        for values in [self._of_project, self._of_libraries, *self._slots.values()]:
            for value in values.values():
                value.thing = None

    def leftovers(self, end: Snapshot) -> list[dict[str, Any]]:
        in_project = Comparison(self._of_project, end.of_project.by_id)
        in_libraries = Comparison(self._of_libraries, end.of_libraries.by_id)
        found = []
        for place, slots in end.slots.items():
            is_library = place[0] in ("library", "process")
            # Of a module that has loaded meanwhile, all counts if it is the project's, and nothing otherwise.
            if is_library and place not in self._slots:
                continue
            before = self._slots.get(place, {})
            comparison = in_libraries if is_library else in_project
            for name in before.keys() | slots.keys():
                marks = comparison.of_slot(before.get(name), slots.get(name), is_whole=place[0] == "process")
                if marks:
                    numbers = [(_number(way), kind, number) for way, kind, number in marks]
                    found.append({"place": place, "name": name, "marks": numbers})
        return found


class Comparison:
    def __init__(self, before: dict[int, Value], after: dict[int, Value]) -> None:
        self._before = before
        self._after = after
        self._marks_by_id: dict[int, list[Mark]] = {}

    def of_slot(self, before: Value | None, after: Value | None, is_whole: bool) -> list[Mark]:
        if before is not None and after is not None and before.digest == after.digest:
            return []
        if before is None or after is None or is_whole:
            return [_changed("", after.digest if after else "gone")]
        if before.children != after.children:
            return [_replaced("", before.tokens[0], after.tokens[0])]
        return self._inside(after.children[0], after.digest, 0)

    def _inside(self, identity: int, token: str, depth: int) -> list[Mark]:
        """The marks in an object that has stayed in its place."""
        before, after = self._before.get(identity), self._after.get(identity)
        if before is None or after is None or before.items != after.items or depth > _MAX_DEPTH:
            return [_changed("", token)]
        if identity not in self._marks_by_id:
            # An object that leads back to itself has its marks from the first visit.
            self._marks_by_id[identity] = []
            marks = self._of_entries(before, after, depth)
            self._marks_by_id[identity] = marks if len(marks) <= _MAX_MARKS else _summary(marks, token)
        return self._marks_by_id[identity]

    def _of_entries(self, before: Value, after: Value, depth: int) -> list[Mark]:
        marks: list[Mark] = []
        earlier = dict(zip(before.keys, zip(before.tokens, before.children)))
        for key, token, child in zip(after.keys, after.tokens, after.children):
            old_token, old_child = earlier.pop(key, (None, None))
            if old_token is None:
                marks.append((f"/{key}", "added", _number(token)))
            elif old_token != token and old_child != child:
                marks.append(_replaced(f"/{key}", old_token, token))
            elif old_token != token:
                marks += [(f"/{key}{way}", kind, it) for way, kind, it in self._inside(child, token, depth + 1)]
        if not set(before.keys).issuperset(after.keys):
            marks.append(_changed("/", "grown"))
        return marks + [_changed(f"/{key}", "gone") for key in earlier]


def _changed(way: str, token: str) -> Mark:
    return way, "changed", _number(token)


def _replaced(way: str, old_token: str, token: str) -> Mark:
    """A few tests move a counter on by less than the whole suite does, so its mark says by how much."""
    if old_token.startswith("0x") and token.startswith("0x"):
        increase = int(token, 16) - int(old_token, 16)
        if 0 < increase < _MAX_COUNT:
            return way, "counted", increase
    return _changed(way, token)


def _summary(marks: list[Mark], token: str) -> list[Mark]:
    """A new entry is harmless where the recording has seen its table grow, so those are the first to be dropped."""
    others = [mark for mark in marks if mark[1] != "added"]
    return others if len(others) <= 10 * _MAX_MARKS else [_changed("", token)]


def _number(text: str) -> int:
    return int(digest_of(text), 16)
