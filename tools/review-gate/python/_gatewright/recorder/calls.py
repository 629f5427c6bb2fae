"""What the two tracers share. A *tracer* notes each of the project's functions that is entered."""

from __future__ import annotations

from abc import ABC, abstractmethod

from _gatewright.recorder.sources import is_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources


class Tracer(ABC):
    def __init__(self, ledger: Ledger, sources: Sources, modules: Modules) -> None:
        self._ledger = ledger
        self._sources = sources
        self._modules = modules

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
            self._ledger.note_entered((code.co_filename, code.co_firstlineno))

    def _leave(self, code: CodeType, _offset: int = 0, _value: object = None) -> None:
        self._ledger.end_loading(code)
