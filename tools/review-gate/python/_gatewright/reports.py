"""Keeps the user's JUnit and coverage reports apart from review-gate's, so that neither replaces the other."""

from __future__ import annotations

import os

from _gatewright import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    import pytest


def before_coverage_starts(options: Namespace) -> None:
    """pytest-cov reads these options, and erases its data file, before pytest is configured."""
    sources = getattr(options, "cov_source", [])
    if not request.WRITES_REPORTS:
        # Coverage is still measured, because a test may fail only then. This is how `--cov-report=` is stored.
        options.cov_report = {"": None}
    elif sources and len(sources) == len(request.COVERAGE_SOURCES):
        # The user has not asked for coverage, so the project's own data file is left as it is.
        os.environ["COVERAGE_FILE"] = os.path.join(request.FOLDER, "coverage-data")


def configure(config: pytest.Config) -> None:
    if not request.WRITES_REPORTS:
        if getattr(config.option, "xmlpath", None) != request.JUNIT_FILE:
            config.option.xmlpath = None
        # This is the report of pytest-html.
        config.option.htmlpath = None
    # pytest-cov's threshold is meant for a run of the whole suite.
    coverage = config.pluginmanager.getplugin("_cov")
    if coverage is not None and (request.SELECT or request.PURPOSE != "test"):
        coverage.options.cov_fail_under = 0


def write_coverage(config: pytest.Config) -> None:
    """Writes review-gate's own report, whichever reports the project's options ask for or switch off."""
    controller = getattr(config.pluginmanager.getplugin("_cov"), "cov_controller", None)
    if not request.COVERAGE_SOURCES or controller is None or hasattr(config, "workerinput"):
        return
    from importlib import import_module

    try:
        controller.cov.json_report(outfile=os.path.join(request.FOLDER, "coverage.json"), ignore_errors=True)
    except import_module("coverage").CoverageException as error:
        # review-gate finds no report then, and shows the end of pytest's output.
        print(f"coverage.py wrote no report: {error}")
