"""Notes who makes code of a project's file in another way than by a plain import.

An import hook or a decorator may rewrite a function, as typeguard does to check its annotations. What then runs can
depend on anything in the file, and on the rewriter. This listens to audit events, so it has nothing to start.
"""

from __future__ import annotations

from sys import _getframe
from types import CodeType

from _gatewright.recorder.sources import compiles_plainly, with_inner_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from _gatewright.recorder.audit import AuditEvents
    from _gatewright.recorder.facts import Line
    from _gatewright.recorder.ledger import Ledger
    from _gatewright.recorder.sources import Sources


class RewriteWatcher:
    def __init__(self, ledger: Ledger, sources: Sources, audit: AuditEvents) -> None:
        self._ledger = ledger
        self._sources = sources
        # The code that plain imports have made, by the place where it begins.
        self._imported: dict[Line, list[CodeType]] = {}
        audit.listen("exec", self._about_to_run)
        audit.listen_for_code_of_functions(self._check)

    def _about_to_run(self, code: object) -> None:
        if not isinstance(code, CodeType) or not self._is_of_module(code):
            return
        if not _is_plain_import(_getframe(2)):
            self._check(code)
            return
        for each in with_inner_code(code):
            known = self._imported.setdefault((each.co_filename, each.co_firstlineno), [])
            if each not in known:
                known.append(each)

    def _check(self, code: CodeType) -> None:
        """A copy of a function, such as one that was pickled, has the very code that the import gave it."""
        if self._is_of_module(code) and code not in self._imported.get((code.co_filename, code.co_firstlineno), ()):
            self._ledger.note("rewrote", code.co_filename)

    def _is_of_module(self, code: CodeType) -> bool:
        """Code that is made from another kind of file, such as a template, always counts as all of that file."""
        return code.co_filename.endswith(".py") and self._sources.adopt(code.co_filename)


def _is_plain_import(caller_of_exec: FrameType) -> bool:
    frame: FrameType | None = caller_of_exec
    if caller_of_exec.f_code.co_name == "_call_with_frames_removed":
        frame = caller_of_exec.f_back
    if frame is None or frame.f_code.co_name != "exec_module":
        return False
    # pytest rewrites only assertions, each from its own text.
    if frame.f_globals.get("__name__") == "_pytest.assertion.rewrite":
        return True
    return frame.f_code.co_filename.startswith("<frozen importlib") and compiles_plainly(frame.f_locals["self"])
