"""Keeps the user's JUnit and coverage reports apart from review-gate's, so that neither replaces the other."""

from __future__ import annotations

import atexit
import os
import sys

from _gatewright import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Any

    import pytest

# The setting of coverage.py that says where each kind of report goes.
_COVERAGE_OUTPUTS = {"html": "html_dir", "json": "json_output", "lcov": "lcov_output", "xml": "xml_output"}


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
    _keep_plugin_out_of_coverage(getattr(coverage, "cov_controller", None))


def _keep_plugin_out_of_coverage(controller: Any) -> None:
    """With no `source` setting, coverage.py measures this plugin too. A later report would stop at its lost files."""
    coverage = sys.modules.get("coverage")
    # pytest-cov measures with one object, and reports with another.
    measurement = getattr(controller, "combining_cov", None) or (coverage and coverage.Coverage.current())
    if not measurement:
        return
    pattern = os.path.join(os.path.realpath(request.FOLDER), "*")
    measurement.set_option("report:omit", [*(measurement.get_option("report:omit") or []), pattern])
    # `coverage run` has saved its data by the time that Python exits.
    atexit.register(_forget_files, measurement, pattern)


def _forget_files(measurement: Any, pattern: str) -> None:
    """coverage.py has no call that makes it forget a file, but it documents its tables."""
    import sqlite3
    from contextlib import closing, suppress

    data_file = measurement.get_data().data_filename()
    if os.path.isfile(data_file):
        with suppress(sqlite3.Error), closing(sqlite3.connect(data_file)) as database, database:
            database.execute("DELETE FROM file WHERE path GLOB ?", [pattern])


def write_coverage(config: pytest.Config) -> None:
    """Writes review-gate's own report, whichever reports the project's options ask for or switch off."""
    controller = getattr(config.pluginmanager.getplugin("_cov"), "cov_controller", None)
    if not request.COVERAGE_SOURCES or controller is None or hasattr(config, "workerinput"):
        return
    from importlib import import_module

    report = os.path.join(request.FOLDER, "coverage.json")
    files = _files_to_report(controller.cov)
    if files == []:
        with open(report, "w", encoding="utf-8") as file:
            file.write('{"meta": {}, "files": {}}')
        return
    try:
        controller.cov.json_report(files, outfile=report, ignore_errors=True)
    except import_module("coverage").CoverageException as error:
        # review-gate finds no report then, and shows the end of pytest's output.
        print(f"coverage.py wrote no report: {error}")


def _files_to_report(measurement: Any) -> list[str] | None:
    """coverage.py parses each file of a report, which can take far longer than a selection. None stands for all."""
    if not request.COVERAGE_FILES:
        return None
    # With `relative_files`, the data has paths from the folder in which pytest started.
    measured = {os.path.realpath(path) for path in measurement.get_data().measured_files()}
    return sorted(measured.intersection(map(os.path.realpath, request.COVERAGE_FILES)))


def carry_over_first_run() -> None:
    """A command may run pytest under `coverage run`, and then write a report. A second try must not shrink that."""
    coverage = sys.modules.get("coverage")
    if coverage is None or not request.FIRST_COVERAGE_FILE or not os.path.isfile(request.FIRST_COVERAGE_FILE):
        return
    measurement = coverage.Coverage.current()
    if measurement is not None:
        first = coverage.CoverageData(request.FIRST_COVERAGE_FILE)
        first.read()
        data = measurement.get_data()
        # Data with branches and data without cannot be joined, and are then of different runs.
        if first.has_arcs() == data.has_arcs():
            data.update(first)


def of_user(config: pytest.Config) -> dict[str, Any]:
    """Where the user's own reports go, as full paths."""

    def full(path: str) -> str:
        return os.path.join(config.invocation_params.dir, os.path.expanduser(os.path.expandvars(path)))

    junit = getattr(config.option, "xmlpath", None)
    coverage = []
    plugin = config.pluginmanager.getplugin("_cov")
    controller = getattr(plugin, "cov_controller", None)
    if plugin is not None and controller is not None:
        settings = controller.cov.config
        coverage.append(settings.data_file)
        for kind, setting in _COVERAGE_OUTPUTS.items():
            if kind in plugin.options.cov_report:
                coverage.append(plugin.options.cov_report[kind] or getattr(settings, setting))
    return {"junit": full(junit) if junit else None, "coverage": [full(path) for path in coverage]}
