"""Credits each fact to whatever it happened for.

An *actor* is a test, a shared fixture, the collection of a path, or the session. One is current at a time, and gets the
facts of every thread. A *watched frame* is a module that is loading, or a *memoizer*: a function whose result can
outlive the test. What happens below a memoizer is credited to it as well. What happens below a module is credited to
the line of that module which is running, and not to the test that happened to import it first.
"""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict

from _gatewright.recorder.facts import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _gatewright.recorder.facts import Kind, Line

_CO_COROUTINE = 0x80


class WatchedFrame:
    __slots__ = ("code", "frame", "instruction", "is_loading", "kept_lines", "outer", "traces")

    def __init__(self, frame: FrameType, code: CodeType, kept_lines: range | None, outer: WatchedFrame | None) -> None:
        """`kept_lines` are the lines of a memoizer whose results it keeps. A module has None."""
        self.frame = frame
        self.code = code
        self.kept_lines = kept_lines
        self.outer = outer
        self.is_loading: bool = kept_lines is None or (outer is not None and outer.is_loading)
        # Finding a frame's line is slow, so its traces are kept until it moves on to another instruction.
        self.instruction = -2
        self.traces: list[Trace] = []


class Ledger:
    def __init__(self) -> None:
        self.session = Trace()
        # The trace of the current actor.
        self.current = self.session
        # Whether pytest is running a test, with its set-up and teardown.
        self.is_testing = False
        self.by_module_line: dict[Line, Trace] = defaultdict(Trace)
        self.by_memoizer: dict[Line, Trace] = defaultdict(Trace)
        # The innermost watched frame of each thread that has one.
        self.watched: dict[int, WatchedFrame] = {}
        # The coroutine memoizers that have run for the current actor. Other tasks may do their work.
        self.awaiting: dict[Line, Trace] = {}

    def note(self, kind: Kind, value: str) -> None:
        for trace in self.credited():
            trace.noted.add((kind, value))

    def note_entered(self, function: Line) -> None:
        for trace in self.credited():
            trace.entered.add(function)

    def note_inspected(self, function: Line) -> None:
        for trace in self.credited():
            trace.inspected.add(function)

    def credited(self) -> list[Trace]:
        """The traces into which a fact of this thread goes now."""
        innermost = self.watched.get(get_ident())
        if innermost is not None and innermost.is_loading:
            return self._traces_of(innermost)
        traces = [self.current, *self.awaiting.values()]
        if innermost is not None:
            return traces + self._traces_of(innermost)
        # This thread may be working for a frame that is watched in another one.
        for other in list(self.watched.values()):
            traces += self._traces_of(other)
        return traces

    def _traces_of(self, watched: WatchedFrame) -> list[Trace]:
        instruction = watched.frame.f_lasti
        if watched.instruction != instruction:
            watched.traces = self._find_traces(watched, watched.frame.f_lineno)
            watched.instruction = instruction
        return watched.traces

    def _find_traces(self, watched: WatchedFrame, line: int) -> list[Trace]:
        code = watched.code
        if watched.kept_lines is None:
            return [self.by_module_line[code.co_filename, line]]
        outer_traces = self._traces_of(watched.outer) if watched.outer else []
        if line not in watched.kept_lines:
            return outer_traces
        own = self.by_memoizer[code.co_filename, code.co_firstlineno]
        # A memoizer that calls itself must not make the list grow.
        return outer_traces if own in outer_traces else [*outer_traces, own]

    def watch(self, frame: FrameType, code: CodeType, kept_lines: range | None) -> None:
        thread = get_ident()
        self.watched[thread] = WatchedFrame(frame, code, kept_lines, self.watched.get(thread))

    def leave(self, code: CodeType) -> FrameType | None:
        """Stops watching the innermost frame of this code, and returns it. With greenlets, others may lie inside it."""
        thread = get_ident()
        found = self.watched.get(thread)
        while found is not None and found.code is not code:
            found = found.outer
        if found is None:
            return None
        if code.co_flags & _CO_COROUTINE and found.frame.f_lineno in (found.kept_lines or ()):
            memoizer = (code.co_filename, code.co_firstlineno)
            self.awaiting[memoizer] = self.by_memoizer[memoizer]
        if found.outer is None:
            del self.watched[thread]
        else:
            self.watched[thread] = found.outer
        return found.frame

    def is_innermost(self, frame: FrameType) -> bool:
        innermost = self.watched.get(get_ident())
        return innermost is not None and innermost.frame is frame

    def switch_to(self, actor: Trace) -> Trace:
        """Makes `actor` the current one, and returns the one before it."""
        before, self.current = self.current, actor
        self.awaiting.clear()
        return before
