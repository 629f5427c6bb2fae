"""Credits each fact to whatever it happened for.

An *actor* is a test, a shared fixture, the collection of a path, or the session. One is current at a time, and gets the
facts of every thread. A *watched frame* is a module that is loading, or a *memoizer*: a function whose result can outlive
the test. What happens below a memoizer is credited to it as well. What happens below a module is credited to the line of
that module which is running, and not to the test that happened to import it first.
"""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    # A function that was entered is its file and first line. Any other fact is a word and a value.
    Fact = tuple[str, Any]
    Line = tuple[str, int]

# The facts of the current actor.
facts: set[Fact] = set()
# Whether pytest is running a test, with its set-up and teardown.
is_testing = False
# The facts below each line of a module, and below each memoizer.
by_module_line: dict[Line, set[Fact]] = defaultdict(set)
by_memoizer: dict[Line, set[Fact]] = defaultdict(set)
# The innermost watched frame of each thread that has one.
watched: dict[int, Watched] = {}
# The facts of the coroutine memoizers that have run for the current actor. Other tasks may do their work.
awaiting: dict[Line, set[Fact]] = {}

_CO_COROUTINE = 0x80


class Watched:
    __slots__ = ("_instruction", "_sets", "code", "frame", "is_loading", "memoizer", "lines", "outer")

    def __init__(self, frame: FrameType, code: CodeType, memoizer: Line | None, lines: range | None) -> None:
        """`memoizer` is None for a module. `lines` are those of a memoizer whose results it keeps."""
        self.frame = frame
        self.code = code
        self.memoizer = memoizer
        self.lines = lines
        self.outer = watched.get(get_ident())
        self.is_loading: bool = memoizer is None or (self.outer is not None and self.outer.is_loading)
        self._instruction = -2

    def sets(self) -> list[set[Fact]]:
        """The sets into which a fact goes now. Finding a frame's line is slow, so it is done once for each call."""
        if self._instruction != self.frame.f_lasti:
            instruction = self.frame.f_lasti
            self._sets = self._find_sets(self.frame.f_lineno)
            self._instruction = instruction
        return self._sets

    def _find_sets(self, line: int) -> list[set[Fact]]:
        if self.memoizer is None:
            return [by_module_line[self.code.co_filename, line]]
        outer_sets = self.outer.sets() if self.outer else []
        if self.lines is None or line not in self.lines:
            return outer_sets
        own = by_memoizer[self.memoizer]
        for other in outer_sets:
            # A memoizer that calls itself must not make the list grow.
            if other is own:
                return outer_sets
        return [*outer_sets, own]


def note(fact: Fact) -> None:
    innermost = watched.get(get_ident())
    if innermost is not None:
        for each in innermost.sets():
            each.add(fact)
        if innermost.is_loading:
            return
    elif watched:
        # This thread may be working for a frame that is watched in another one.
        for other in list(watched.values()):
            for each in other.sets():
                each.add(fact)
    if awaiting:
        for each in list(awaiting.values()):
            each.add(fact)
    facts.add(fact)


def enter(frame: Watched) -> None:
    watched[get_ident()] = frame


def leave(code: CodeType) -> FrameType | None:
    """Stops watching the innermost frame of this code, and returns it. With greenlets, others may lie inside it."""
    thread = get_ident()
    found = watched.get(thread)
    while found is not None and found.code is not code:
        found = found.outer
    if found is None:
        return None
    if found.memoizer is not None and code.co_flags & _CO_COROUTINE and found.frame.f_lineno in (found.lines or ()):
        awaiting[found.memoizer] = by_memoizer[found.memoizer]
    if found.outer is None:
        del watched[thread]
    else:
        watched[thread] = found.outer
    return found.frame


def switch_to(actor: set[Fact]) -> set[Fact]:
    """Makes `actor` the current one, and returns the one before it."""
    global facts
    before, facts = facts, actor
    awaiting.clear()
    return before


def is_innermost(frame: FrameType) -> bool:
    innermost = watched.get(get_ident())
    return innermost is not None and innermost.frame is frame
