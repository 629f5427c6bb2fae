"""Reports each test's outcome, and whether the run reached every test that it collected.

Under pytest-xdist the tests run in workers and their reports arrive in the controller. `Describer` works where the
tests run, and attaches to each report what only that process knows. `Reporter` works where the reports arrive.
"""

from __future__ import annotations

import functools
import os
from collections import Counter

import pytest

from _gatewright import failures, markers, places, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Sequence
    from pathlib import Path
    from typing import Any

    from _gatewright.events import Events


def name_in_file(item: pytest.Item) -> str:
    """The part of a node id after the file, without the `@group` that pytest-xdist may append."""
    name = item.nodeid.partition("::")[2]
    end = name.rfind(item.name)
    return name[: end + len(item.name)] if end >= 0 else name


def function_of(item: pytest.Item) -> str:
    """The name that all the cases of a test function share."""
    return name_in_file(item).partition("[")[0]


@functools.lru_cache(maxsize=None)
def _shown_path(path: str) -> str:
    inside = places.from_root(path)
    return path if inside is None else inside


@functools.lru_cache(maxsize=None)
def _place(path: Path, started_in: Path) -> dict[str, str]:
    """A node id starts at pytest's rootdir, so tests of two packages can share one. Their files tell them apart."""
    argument = os.path.relpath(path, started_in) if path.drive == started_in.drive else str(path)
    return {"file": _shown_path(str(path)), "file_argument": argument}


def _function_place(item: pytest.Item) -> dict[str, str]:
    return {"file": _shown_path(str(item.path)), "name": function_of(item)}


class Describer:
    def __init__(self, config: pytest.Config) -> None:
        self._started_in = config.invocation_params.dir

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if report.when == "setup":
            report.gatewright_test = {**_place(item.path, self._started_in), "name": name_in_file(item)}
            if markers.has(item, markers.QUARANTINE):
                report.gatewright_test["is_quarantined"] = True
        if report.failed:
            report.gatewright_failure = failures.of_test(report, error, str(item.path))
        elif report.skipped:
            report.gatewright_skip = failures.kind_of_skip(report, error)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed:
            report.gatewright_test = {**_place(collector.path, self._started_in), "name": ""}
        if report.skipped:
            excinfo = getattr(getattr(report, "call", None), "excinfo", None)
            report.gatewright_skip = failures.kind_of_skip(report, excinfo.value if excinfo else None)


class Reporter:
    def __init__(self, config: pytest.Config, events: Events) -> None:
        self._config = config
        self._events = events
        self._running: dict[str, dict[str, Any]] = {}
        self._waiting: Counter[str] = Counter()
        self._has_collected = False
        self._stopped_because = ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if request.PURPOSE != "collect":
            self._expect([item.nodeid for item in session.items])
            return
        for item in session.items:
            self._events.write("collected", **_function_place(item))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A run that `-x` has stopped still makes a map, if it can name the tests that are left."""
        left = [item for item in session.items if self._waiting[item.nodeid] > 0] if session.shouldfail else []
        if left:
            self._events.write("stopped_at_failure", left=[_function_place(item) for item in left])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._expect(ids)

    def _expect(self, node_ids: Sequence[str]) -> None:
        # Every worker collects the same tests.
        if not self._has_collected:
            self._waiting.update(node_ids)
            self._has_collected = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            return
        test = self._new_test(report)
        test["status"] = "failed_to_load" if report.failed else "skipped"
        if report.failed:
            details = failures.details(report, self._config)
            test["failures"].append({"phase": "collect", **failures.of_collection(report), **details})
        else:
            test["skip"] = getattr(report, "gatewright_skip", "other")
        self._events.write("test", **test)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The reports of two workers interleave, and their tests can share a node id.
        key = f"{getattr(report, 'worker_id', '')} {report.nodeid}"
        if key not in self._running:
            self._running[key] = self._new_test(report)
            self._events.write("running", **self._running[key])
        test = self._running[key]
        _add_report(test, report, self._config)
        # pytest-xdist reports a test whose worker died in a phase of its own, with no teardown to follow.
        is_last = report.when not in ("setup", "call")
        if is_last and test["status"] is not None:
            self._waiting[report.nodeid] -= 1
            self._events.write("test", **self._running.pop(key))
        elif report.failed and len(test["failures"]) == 1:
            # The run may be stopped before the test ends, and the failure must not be lost with it.
            self._events.write("failing", **test)

    def _new_test(self, report: pytest.TestReport | pytest.CollectReport) -> dict[str, Any]:
        path, _, name = report.nodeid.partition("::")
        known = getattr(report, "gatewright_test", None)
        if known is None:
            known = {**_place(self._config.rootpath / path, self._config.invocation_params.dir), "name": name}
        prefix = getattr(self._config.option, "junitprefix", None)
        # A file outside pytest's rootdir can have an empty node id.
        return {
            "id": _junit_id(report.nodeid, prefix) or known["file"],
            **known,
            "status": None,
            "failures": [],
            "seconds": 0.0,
        }

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._stopped_because = f"pytest was stopped ({excinfo.value})"

    def pytest_internalerror(self) -> None:
        self._stopped_because = "pytest had an internal error"

    def pytest_unconfigure(self) -> None:
        never_ran = list(+self._waiting)
        cut_short = self._stopped_because
        if never_ran and not cut_short:
            cut_short = f"{len(never_ran)} of the collected tests never ran, such as {never_ran[0]}"
        self._events.write("finished", cut_short=cut_short or None)


def _add_report(test: dict[str, Any], report: pytest.TestReport, config: pytest.Config) -> None:
    subtest = _subtest_of(report)
    if not subtest:
        test["seconds"] += report.duration
    if str(report.outcome) == "rerun":
        # pytest-rerunfailures is about to try again, and only its last try counts.
        test.update(status=None, failures=[], retried=True)
    elif report.failed:
        failure = getattr(report, "gatewright_failure", None)
        # pytest also fails a test for holding failed subtests, which adds no cause of its own.
        if failure is not None or not test["failures"]:
            failure = failure or failures.of_test(report, None, "")
            phase = report.when if report.when in ("setup", "call", "teardown") else "crash"
            details = failures.details(report, config)
            test["failures"].append({"phase": phase, "subtest": subtest, **failure, **details})
        test["status"] = "failed"
    elif subtest or test["status"] is not None:
        return
    elif report.skipped:
        test.update(status="skipped", skip=getattr(report, "gatewright_skip", "other"))
    elif report.when == "call":
        test["status"] = "flaky" if test.get("retried") else "passed"


def _subtest_of(report: pytest.TestReport) -> str:
    """Describes a subtest of pytest 9 or of pytest-subtests. It is empty for any other report."""
    context = getattr(report, "context", None)
    if context is None or not hasattr(context, "kwargs"):
        return ""
    parts = [] if context.msg is None else [str(context.msg)]
    parts += [f"{key}={value}" for key, value in context.kwargs.items()]
    return ", ".join(parts) or "subtest"


def _junit_id(node_id: str, prefix: str | None) -> str:
    """The id that the same test has in pytest's JUnit XML, such as `tests.test_cart.test_total[1]`."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    module = path[: -len(".py")] if path.endswith(".py") else path
    parts = [prefix, module.replace("/", "."), *names]
    return ".".join(part for part in parts if part) + bracket + parameters
