"""Describes a failure or a skip: by its cause for the comparison with the base, and in full for the user."""

from __future__ import annotations

import linecache
import traceback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pytest

MAX_MESSAGE_LENGTH = 2000
# A traceback, and each kind of captured output, is cut to this many lines from its two ends.
MAX_LINES = 400


def of_test(report: pytest.TestReport, error: BaseException | None, test_file: str) -> dict[str, Any]:
    """`error` is None for a failure that nothing raised, such as an unexpected pass or a crashed worker."""
    failure: dict[str, Any] = {"kind": "", "message": _message(report, error), "statement": "", "line": None}
    if error is None:
        return failure
    failure["kind"] = type(error).__name__
    # The statement of the test itself tells two failures of one kind apart, and survives edits of the code under test.
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == test_file:
            failure.update(line=line, statement=linecache.getline(test_file, line).strip())
    doctest = _first_doctest_failure(error)
    if doctest is not None:
        failure["statement"] = doctest.example.source.strip()
        if doctest.test.lineno is not None:
            failure["line"] = doctest.test.lineno + doctest.example.lineno + 1
    return failure


def of_collection(report: pytest.CollectReport) -> dict[str, Any]:
    """pytest wraps what a module raised in a long report, whose last marked line is the error."""
    lines = str(report.longrepr).splitlines()
    marked = [line[1:].strip() for line in lines if line.startswith("E ")]
    return {"kind": "", "message": _first_line(marked[-1] if marked else "\n".join(lines)), "statement": ""}


def details(report: pytest.TestReport | pytest.CollectReport, config: pytest.Config) -> dict[str, Any]:
    """The traceback and the captured output, as pytest's own summary has them."""
    shown = getattr(config.option, "showcapture", "all")
    parts = [_shortened(report.longreprtext)]
    for title, text in report.sections:
        if shown == "all" or (shown != "no" and shown in title):
            parts.append(f"--- {title} ---\n{_shortened(text)}")
    # pytest-xdist reports a dead worker in a phase of its own, and Python's last words are in the output.
    has_crashed = report.when not in ("collect", "setup", "call", "teardown")
    return {"details": "\n".join(parts), "is_uncaptured": has_crashed or config.getoption("capture", "") == "no"}


def _shortened(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        half = MAX_LINES // 2
        lines[half:-half] = [f"[{len(lines) - MAX_LINES} lines are left out]"]
    return "\n".join(lines)


def kind_of_skip(report: pytest.TestReport | pytest.CollectReport, error: BaseException | None) -> str:
    """`error` is the exception by which pytest skipped. The answers are those of `Skip` in `test_run.rs`."""
    if error is not None:
        functions = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
        if "importorskip" in functions or isinstance(error.__context__, ImportError):
            return "failed_import"
    return "expected_failure" if hasattr(report, "wasxfail") else "other"


def _first_doctest_failure(error: BaseException) -> Any:
    """pytest raises a doctest's failure itself, or a wrapper around several."""
    if type(error).__name__ == "MultipleDoctestFailures":
        return vars(error)["failures"][0]
    return error if type(error).__module__ == "doctest" else None


def _message(report: pytest.TestReport, error: BaseException | None) -> str:
    doctest = _first_doctest_failure(error) if error else None
    if doctest is not None:
        got = doctest.got if hasattr(doctest, "got") else repr(doctest.exc_info[1])
        return _first_line(f"expected {doctest.example.want.strip()!r}, got {got.strip()!r}")
    # An exception is described by `reprcrash`, and a fixture that cannot be found by `errorstring`.
    crash = getattr(report.longrepr, "reprcrash", None)
    return _first_line(crash.message if crash else getattr(report.longrepr, "errorstring", str(report.longrepr)))


def _first_line(text: str) -> str:
    line = text.strip().partition("\n")[0]
    if len(line) <= MAX_MESSAGE_LENGTH:
        return line
    # Half of a secret would get past a CI's mask, so no word is cut.
    return line[:MAX_MESSAGE_LENGTH].rpartition(" ")[0]
