"""A pytest plugin that writes each test's seconds, and the tests that failed, to the file named by $BENCH_OUTCOMES.

It has a folder to itself because that folder goes on a project's PYTHONPATH, where any other module could hide one of
the project's own.
"""

import json
import os

import pytest

seconds: dict[str, float] = {}
failed: set[str] = set()


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    seconds[report.nodeid] = seconds.get(report.nodeid, 0.0) + report.duration
    if report.failed:
        failed.add(report.nodeid)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        failed.add(report.nodeid)


def pytest_sessionfinish() -> None:
    with open(os.environ["BENCH_OUTCOMES"], "w", encoding="utf-8") as file:
        json.dump({"seconds": seconds, "failed": sorted(failed)}, file)
