"""Reports what a process ran with: its environment, whose code it loaded, and which files it read."""

from __future__ import annotations

import os
import sys

from _gatewright import own_code, places, reports, request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pytest

    from _gatewright.events import Events

_opened: set[str] = set()


def watch_files() -> None:
    """An audit hook slows every test a little, so review-gate asks for it only once a test has failed."""
    if request.WATCH_FILES and hasattr(sys, "addaudithook"):
        sys.addaudithook(_note_opened_file)


def _note_opened_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("open", "sqlite3.connect", "ctypes.dlopen") and isinstance(arguments[0], (str, bytes, os.PathLike)):
        try:
            _opened.add(os.path.abspath(os.fsdecode(arguments[0])))
        except (OSError, ValueError):
            # The current folder is gone. An error here would become an error of the test's own call.
            return


def report(events: Events, environment: list[str], config: pytest.Config) -> None:
    modules = own_code.loaded_modules()
    events.write(
        "usage",
        prefix=sys.prefix,
        environment=environment,
        started_in=os.path.realpath(config.invocation_params.dir),
        settings_file=places.from_root(str(config.inipath)) if config.inipath else None,
        foreign_modules=own_code.foreign_modules(modules),
        passed_over_copies=own_code.passed_over_copies(),
        files_only_in_copies=own_code.files_only_in_copies(modules),
        loaded=_in_checkout({file for file in modules.values() if not places.is_standard_file(file)}),
        failed_imports=_in_checkout(own_code.failed_imports()),
        reports=reports.of_user(config),
        opened=_in_checkout(set(_opened)),
    )


def _in_checkout(paths: set[str]) -> list[str]:
    inside = (places.from_root(path) for path in paths if "\0" not in path)
    return sorted(path for path in inside if path)
