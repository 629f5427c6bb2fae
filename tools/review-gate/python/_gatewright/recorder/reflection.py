"""Notes who reads a function's signature or its code."""

from __future__ import annotations

from sys import _getframe
from types import CodeType

from _gatewright.memory.raw import globals_of_frame, globals_of_function
from _gatewright.recorder.sources import is_function, with_inner_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, FunctionType

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.callers import Callers
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.modules import Modules
    from _gatewright.recorder.sources import Sources
    from _gatewright.recorder.spy import Patches

# What these modules read of a function is its signature. Any other reader may take its code, as Numba does.
_SIGNATURE_READERS = ("inspect", "asyncio.", "functools", "typing", "types", "unittest.", "doctest")


class ReflectionWatcher:
    def __init__(
        self, ledger: Ledger, sources: Sources, modules: Modules, callers: Callers, audit: AuditEvents
    ) -> None:
        self._ledger = ledger
        self._sources = sources
        self._modules = modules
        self._callers = callers
        audit.listen("object.__getattr__", self._read_attribute)

    def watch_bytecode(self, patches: Patches) -> None:
        """What an import takes from code shows in the snapshot, so this can wait until the tests begin."""
        for name in ("co_code", "co_consts", "co_names"):
            patches.spy_on_descriptor(CodeType, name, self._read_bytecode)

    def _read_bytecode(self, code: CodeType) -> None:
        """Code can also come from a generator that has not started, and its constants include the docstring."""
        if not self._ledger.is_testing or code.co_filename not in self._sources.paths:
            return
        is_recorders = str(globals_of_frame(_getframe(2)).get("__name__")).startswith("_gatewright.")
        if not is_recorders and self._callers.of_this_call() in ("project", "library"):
            self._ledger.note_once("read", code.co_filename)

    def _read_attribute(self, owner: FunctionType, _name: str) -> None:
        """Python raises this for a function's `__code__` and `__defaults__`, among others."""
        if globals_of_function(owner).get("__name__") not in self._modules.names:
            return
        frame = _getframe(2)
        reader = globals_of_frame(frame)
        if reader is globals() or _is_pytest_inspecting(frame):
            return
        code = owner.__code__
        if code.co_filename in self._sources.paths and self._callers.has_project_frame():
            function = (code.co_filename, code.co_firstlineno)
            self._ledger.note_inspected(function)
            is_for_signature = str(reader.get("__name__")).startswith(_SIGNATURE_READERS)
            # That one function of `inspect` gives the values of the globals that the code names.
            if not is_for_signature or frame.f_code.co_name == "getclosurevars":
                # The code of a function has that of the nested ones in it.
                for each in filter(is_function, with_inner_code(code)):
                    self._ledger.note_entered((each.co_filename, each.co_firstlineno))


def _is_pytest_inspecting(frame: FrameType | None) -> bool:
    """pytest inspects every test and fixture several times, so this looks at as few frames as it can."""
    while frame is not None:
        package = str(globals_of_frame(frame).get("__name__")).partition(".")[0]
        if package not in ("inspect", "asyncio", "functools"):
            return package == "_pytest"
        frame = frame.f_back
    return False
