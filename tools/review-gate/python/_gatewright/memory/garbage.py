"""Finds garbage that would fail a later test, such as a file that was left open.

Python warns of such an object when it collects it, and pytest blames the test that happens to run then. No snapshot
has the object, since nothing names it any more.
"""

from __future__ import annotations

import gc
import sys
import warnings
from contextlib import contextmanager

import pytest
from _pytest.config import apply_warning_filters

from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

# pytest keeps the last failure here for a debugger until the next test begins, and with it all that its frames hold.
_LAST_FAILURE = ("last_exc", "last_traceback", "last_type", "last_value")
# pytest gives this warning for any error in a finalizer, be that another warning which the filters have made an error.
_UNRAISABLE = pytest.PytestUnraisableExceptionWarning("Exception ignored in")


class GarbageWatcher:
    def __init__(self) -> None:
        self.is_harmful = False
        # The filters of warnings that the marks of each test add, once for all tests with the same.
        self._marked_filters: set[tuple[str, ...]] = {()}

    def note_filters_of(self, items: list[pytest.Item]) -> None:
        """These are all the collected tests, since any that is left out may be the one to get the warning."""
        for item in items:
            marks = item.iter_markers("filterwarnings")
            self._marked_filters.add(tuple(each for mark in marks for each in mark.args))

    @contextmanager
    def collecting_after(self, config: pytest.Config) -> Iterator[None]:
        """Collects the garbage as a later test might, and also judges what Python collects by itself until then."""
        strict = [filters for filters in self._marked_filters if _is_fatal(config, filters, _UNRAISABLE)]
        if not strict:
            yield
            return
        with warnings.catch_warnings(record=True) as warned, _noting_errors_of_finalizers() as errors:
            warnings.simplefilter("always")
            yield
            for name in _LAST_FAILURE:
                vars(sys).pop(name, None)
            gc.collect()
        is_warning_fatal = any(_is_fatal(config, filters, each.message) for each in warned for filters in strict)
        self.is_harmful |= bool(errors) or is_warning_fatal

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        if call.excinfo is not None:
            # Such an error hits another test when other tests run.
            self.is_harmful |= _is_from_garbage(call.excinfo.value)
        # pytest switches warnings off as it describes a failure, so what is collected then would go unnoticed.
        is_paused = call.excinfo is not None and gc.isenabled()
        if is_paused:
            gc.disable()
        yield
        if is_paused:
            gc.enable()


def _is_from_garbage(error: BaseException) -> bool:
    """pytest raises several such errors as a group."""
    members = getattr(error, "exceptions", ()) if type(error).__name__ == "ExceptionGroup" else [error]
    return any(isinstance(each, pytest.PytestUnraisableExceptionWarning) for each in members)


def _is_fatal(config: pytest.Config, marked_filters: tuple[str, ...], warning: Warning | str) -> bool:
    """Whether this warning is an error in a test with these marks."""
    with warnings.catch_warnings(record=True):
        apply_warning_filters(config.getini("filterwarnings"), config.known_args_namespace.pythonwarnings or [])
        try:
            apply_warning_filters(marked_filters, [])
            warnings.warn(warning, stacklevel=1)
        except (Warning, pytest.UsageError):
            return True
    return False


@contextmanager
def _noting_errors_of_finalizers() -> Iterator[list[sys.UnraisableHookArgs]]:
    errors: list[sys.UnraisableHookArgs] = []
    usual_hook, sys.unraisablehook = sys.unraisablehook, errors.append
    # The last look is made meanwhile, and must not take this hook for one that a test has left.
    raw.replaced(usual_hook, sys.unraisablehook)
    try:
        yield errors
    finally:
        sys.unraisablehook = usual_hook
    # From version 8.4 on, pytest fails the session for these, and it must still do so.
    for error in errors:
        usual_hook(error)
