"""What the two tracers share. A *tracer* notes each of the project's functions that is entered."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources

# Python sets this flag on the code of functions, and not on that of modules and classes.
_CO_OPTIMIZED = 1
# These are a part of the statement around them, which is noted itself.
_INLINE_NAMES = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<generic parameters", "__annotate__")


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & _CO_OPTIMIZED) and not code.co_name.startswith(_INLINE_NAMES)


class Tracer(ABC):
    def __init__(self, ledger: Ledger, sources: Sources, modules: Modules) -> None:
        self._ledger = ledger
        self._sources = sources
        self._modules = modules
        self._memoizers = sources.memoizers

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def check_still_watching(self) -> None:
        """Marks the current actor as unobserved if calls may have been missed."""

    def _enter(self, frame: FrameType, code: CodeType) -> None:
        if code.co_name == "<module>":
            self._modules.began(frame, code)
        elif is_function(code):
            ledger = self._ledger
            function = (code.co_filename, code.co_firstlineno)
            if ledger.watched or ledger.awaiting:
                ledger.note_entered(function)
            else:
                ledger.current.entered.add(function)
            if function in self._memoizers:
                ledger.watch(frame, code, self._memoizers[function])

    def _leave(self, code: CodeType, _offset: int = 0, _value: object = None) -> None:
        frame = self._ledger.leave(code)
        if frame is not None and code.co_name == "<module>":
            self._modules.ended(frame, code.co_filename)
