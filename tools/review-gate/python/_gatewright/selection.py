"""Runs only the tests that review-gate has selected.

pytest collects as it does for the whole suite, since loading any test file can change what the tests of another find.
The selection comes in a file, because tens of thousands of node ids overflow a command line.
"""

from __future__ import annotations

import os
from os.path import exists as _exists
from time import sleep as _sleep

import pytest

from _gatewright import places, request
from _gatewright.outcomes import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from contextlib import AbstractContextManager
    from typing import Any

_SECONDS_BETWEEN_LOOKS = 0.005
_PARENT = os.getppid()


class Selection:
    def __init__(self, while_waiting: Callable[[], AbstractContextManager[None]]) -> None:
        """review-gate opens files as it chooses, which a recorder must not take for the project's doing."""
        self._while_waiting = while_waiting
        self._whole_paths: set[str] = set()
        self._names_by_file: dict[str, set[str]] = {}

    def _read(self) -> None:
        """review-gate may choose the tests only once it has seen this run's snapshot, and then the run waits for it."""
        path = os.path.join(request.FOLDER, "selection")
        if not _exists(path):
            with self._while_waiting():
                while not _exists(path):
                    if os.getppid() != _PARENT:
                        pytest.exit("review-gate has ended without choosing the tests")
                    _sleep(_SECONDS_BETWEEN_LOOKS)
        with open(path, "rb") as file:
            for target in os.fsdecode(file.read()).split("\0")[:-1]:
                self._add(target)

    def _add(self, target: str) -> None:
        path, _, name = target.partition("::")
        if name:
            self._names_by_file.setdefault(path, set()).add(name)
        else:
            self._whole_paths.add("" if path == "." else path.rstrip("/"))

    def _runs_whole(self, path: str) -> bool:
        return "" in self._whole_paths or not self._whole_paths.isdisjoint(_with_parents(path, "/"))

    def _holds(self, item: pytest.Item) -> bool:
        path = places.from_root(str(item.path))
        if path is None or self._runs_whole(path):
            return True
        return not self._names_by_file.get(path, set()).isdisjoint(_with_parents(function_of(item), "::"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        # The project's own hooks come first, and see the same tests as in a full run.
        yield
        self._read()
        kept: list[pytest.Item] = []
        left_out: list[pytest.Item] = []
        for item in items:
            (kept if self._holds(item) else left_out).append(item)
        if request.FIRST:
            kept.sort(key=lambda item: f"{places.from_root(str(item.path))}::{function_of(item)}" not in request.FIRST)
        items[:] = kept
        config.hook.pytest_deselected(items=left_out)


def _with_parents(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[:end]) for end in range(1, len(parts) + 1)]
