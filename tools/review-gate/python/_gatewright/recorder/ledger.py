"""Credits each fact to whatever it happened for.

An *actor* is a test, a shared fixture, the collection of a path, or the session. One is current at a time, and gets the
facts of every thread. What happens while a module loads goes to the line of that module which is running.

Later tests may live off work that was done before them. During the tests, the facts are therefore also tallied, for
`once_only`. Before the tests nothing can be repeated, so each fact also goes to the function that it happened in.
"""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict
from sys import _getframe

from _gatewright.recorder.facts import Trace
from _gatewright.recorder.sources import is_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _gatewright.recorder.facts import Fact, Kind, Line, Tally
    from _gatewright.recorder.sources import Sources

# A module loads only once, but each import of it is seen, and the map leads from there to all that it loads.
_OF_LOADING = ("loaded", "imported")


class LoadingModule:
    __slots__ = ("code", "frame", "instruction", "outer", "trace")

    def __init__(self, frame: FrameType, code: CodeType, outer: LoadingModule | None) -> None:
        self.frame = frame
        self.code = code
        self.outer = outer
        # Finding a frame's line is slow, so its trace is kept until it moves on to another instruction.
        self.instruction = -2
        self.trace = Trace()


class Ledger:
    def __init__(self, sources: Sources) -> None:
        self._project_files = sources.paths
        self.session = Trace()
        # The trace of the current actor.
        self.current = self.session
        # What a child process did that may serve other actors than the current one.
        self.of_any_child = Trace()
        # Whether pytest is running a test, with its set-up and teardown.
        self.is_testing = False
        self.by_module_line: dict[Line, Trace] = defaultdict(Trace)
        self.by_early_call: dict[Line, Trace] = defaultdict(Trace)
        # The innermost loading module of each thread that has one.
        self.loading: dict[int, LoadingModule] = {}
        # A call of one of these functions needs only to be counted, which a tracer does by itself.
        self.further_calls: dict[Line, int] = {}
        self._tally: Tally = defaultdict(int)

    def note(self, kind: Kind, value: str) -> None:
        self._credit((kind, value), None)

    def note_inspected(self, function: Line) -> None:
        self._credit(("inspected", function), None)

    def note_entered(self, function: Line, frame: FrameType | None = None) -> None:
        """`frame` is the function's own, if it is running."""
        self._credit(("entered", function), frame)
        if not self.is_testing:
            # The function's own code is a part of whatever it has left behind.
            self.by_early_call[function].entered.add(function)
        # A module's code begins on the first line too, and a tracer must not mistake it for this function.
        elif not self.loading and function[1] != 1:
            self.further_calls.setdefault(function, 0)

    def note_for_actor(self, kind: Kind, value: str) -> None:
        """This is for a fact that is learned after it came about, when the stack says nothing of it."""
        self._credit_actor((kind, value))

    def _credit_actor(self, fact: Fact) -> None:
        self.current.add(fact)
        if self.current.is_tallied and fact[0] not in _OF_LOADING:
            self._tally[fact] += 1

    def _credit(self, fact: Fact, own_frame: FrameType | None) -> None:
        module = self.loading.get(get_ident())
        if module is None or self.is_testing:
            self._credit_actor(fact)
        if module is not None:
            self._trace_of(module).add(fact)
        elif self.loading:
            # This thread may be working for a module that loads in another one.
            for other in list(self.loading.values()):
                self._trace_of(other).add(fact)
        if not self.is_testing:
            caller = self._nearest_function(own_frame.f_back if own_frame else _getframe(2))
            if caller is not None:
                self.by_early_call[caller].add(fact)

    def _trace_of(self, module: LoadingModule) -> Trace:
        instruction = module.frame.f_lasti
        if module.instruction != instruction:
            module.trace = self.by_module_line[module.code.co_filename, module.frame.f_lineno]
            module.instruction = instruction
        return module.trace

    def _nearest_function(self, frame: FrameType | None) -> Line | None:
        """The project's innermost function on the stack, unless one of its modules is loading inside that."""
        while frame is not None:
            # Reading a frame's code raises an audit event, which costs far more than reading its globals.
            if frame.f_globals.get("__file__") in self._project_files:
                code = frame.f_code
                if code.co_name == "<module>":
                    return None
                if is_function(code) and code.co_filename in self._project_files:
                    return code.co_filename, code.co_firstlineno
            frame = frame.f_back
        return None

    def begin_loading(self, frame: FrameType, code: CodeType) -> None:
        thread = get_ident()
        self.loading[thread] = LoadingModule(frame, code, self.loading.get(thread))
        self._count_further_calls(self.current)

    def end_loading(self, code: CodeType) -> FrameType | None:
        """Returns the frame in which this code was loading. With greenlets, other modules may lie inside it."""
        thread = get_ident()
        found = self.loading.get(thread)
        while found is not None and found.code is not code:
            found = found.outer
        if found is None:
            return None
        if found.outer is None:
            del self.loading[thread]
        else:
            self.loading[thread] = found.outer
        return found.frame

    def is_loading_in(self, frame: FrameType) -> bool:
        innermost = self.loading.get(get_ident())
        return innermost is not None and innermost.frame is frame

    def switch_to(self, actor: Trace) -> Trace:
        """Makes `actor` the current one, and returns the one before it."""
        before, self.current = self.current, actor
        self._count_further_calls(before)
        return before

    def _count_further_calls(self, actor: Trace) -> None:
        calls = self.further_calls.copy()
        self.further_calls.clear()
        if actor.is_tallied:
            for function, count in calls.items():
                if count:
                    self._tally["entered", function] += count

    def take_tally(self) -> Tally:
        """What has been tallied since the last call."""
        tally, self._tally = self._tally, defaultdict(int)
        return dict(tally)
