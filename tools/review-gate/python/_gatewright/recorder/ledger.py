"""Credits each fact to whatever it happened for.

An *actor* is a test, a shared fixture, the collection of a path, or the session. One is current at a time, and gets the
facts of every thread. What happens while a module loads goes to the line of that module which is running.

Later tests may live off work that was done before them. During the tests, the facts are therefore also tallied, for
`once_only`. What was done before the tests shows in the snapshot of memory.
"""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict

from _gatewright.recorder.facts import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType

    from _gatewright.recorder.facts import Fact, Kind, Line, Tally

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
    def __init__(self) -> None:
        self.session = Trace()
        self.after_tests = Trace()
        # The trace of the current actor.
        self.current = self.session
        # What a child process did that may serve other actors than the current one.
        self.of_any_child = Trace()
        # Whether pytest is running a test, with its set-up and teardown.
        self.is_testing = False
        self.by_module_line: dict[Line, Trace] = defaultdict(Trace)
        # The innermost loading module of each thread that has one.
        self.loading: dict[int, LoadingModule] = {}
        # How often the current actor has called each function. A tracer counts every call after the first by itself.
        # It stays empty outside the tests and while a module loads, when each call has to be credited.
        self.calls: dict[Line, int] = {}
        self._is_counting = False
        self._calls_by_actor: dict[Trace, dict[Line, int]] = defaultdict(dict)
        # A tracer sets this to learn when `calls` is replaced.
        self.on_other_calls: Callable[[], None] = lambda: None
        self._tally: Tally = defaultdict(int)
        # What a mechanism has dealt with since the current actor took over, and need not look at again.
        self.seen_by_actor: set[object] = set()

    def note(self, kind: Kind, value: str) -> None:
        self.credit((kind, value))

    def note_once(self, kind: Kind, value: str) -> None:
        """This is for a fact of a test that comes about too often to be counted."""
        fact = (kind, value)
        if fact not in self.seen_by_actor:
            self.seen_by_actor.add(fact)
            self.current.noted.add(fact)
            if self.current.is_tallied:
                self._tally[fact] = 1

    def note_lookup(self, kind: Kind, value: str) -> None:
        """A statement that looks something up as its module loads may put the answer where no snapshot sees it."""
        if self.loading:
            self.note(kind, value)
        else:
            self.note_once(kind, value)

    def note_inspected(self, function: Line) -> None:
        self.credit(("inspected", function))

    def note_entered(self, function: Line) -> None:
        # A module's code begins on the first line too, and a tracer must not mistake it for this function.
        if self._is_counting and function[1] != 1:
            self.current.entered.add(function)
            self.calls[function] = self.calls.get(function, 0) + 1
        else:
            self.credit(("entered", function))

    def note_for_actor(self, kind: Kind, value: str) -> None:
        """This is for a fact that is learned after it came about, when the stack says nothing of it."""
        self.credit_actor((kind, value))

    def credit_actor(self, fact: Fact) -> None:
        self.current.add(fact)
        if self.current.is_tallied and fact[0] not in _OF_LOADING:
            self._tally[fact] += 1

    def credit(self, fact: Fact) -> None:
        module = self.loading.get(get_ident())
        if module is None or self.is_testing:
            self.credit_actor(fact)
        if module is not None:
            self._trace_of(module).add(fact)
        elif self.loading:
            # This thread may be working for a module that loads in another one.
            for other in list(self.loading.values()):
                self._trace_of(other).add(fact)

    def _trace_of(self, module: LoadingModule) -> Trace:
        instruction = module.frame.f_lasti
        if module.instruction != instruction:
            module.trace = self.by_module_line[module.code.co_filename, module.frame.f_lineno]
            module.instruction = instruction
        return module.trace

    def begin_loading(self, frame: FrameType, code: CodeType) -> None:
        thread = get_ident()
        self.loading[thread] = LoadingModule(frame, code, self.loading.get(thread))
        self._choose_calls()

    def end_loading(self, code: CodeType) -> None:
        """With greenlets, other modules may lie inside this one."""
        thread = get_ident()
        found = self.loading.get(thread)
        while found is not None and found.code is not code:
            found = found.outer
        if found is None:
            return
        if found.outer is None:
            del self.loading[thread]
        else:
            self.loading[thread] = found.outer
        self._choose_calls()

    def is_loading_in(self, frame: FrameType) -> bool:
        innermost = self.loading.get(get_ident())
        return innermost is not None and innermost.frame is frame

    def switch_to(self, actor: Trace) -> Trace:
        """Makes `actor` the current one, and returns the one before it."""
        before, self.current = self.current, actor
        self._choose_calls()
        self.seen_by_actor.clear()
        return before

    def set_testing(self, is_testing: bool) -> None:
        self.is_testing = is_testing
        self._choose_calls()

    def _choose_calls(self) -> None:
        self._is_counting = self.is_testing and not self.loading
        self.calls = self._calls_by_actor[self.current] if self._is_counting else {}
        self.on_other_calls()

    def take_tally(self) -> Tally:
        """What has been tallied since the last call."""
        tally, self._tally = self._tally, defaultdict(int)
        calls_by_actor, self._calls_by_actor = self._calls_by_actor, defaultdict(dict)
        self._choose_calls()
        # Another thread may still be adding to these, so they are copied.
        for actor, calls in calls_by_actor.copy().items():
            if actor.is_tallied:
                for function, count in calls.copy().items():
                    tally["entered", function] += count
        return dict(tally)
