"""Runs only the tests that review-gate has selected.

The selection comes in a file, because tens of thousands of node ids overflow a command line. pytest starts from its
usual paths, so a selected file that it would not collect, or a test that is gone, is simply left out.
"""

from __future__ import annotations

import os

import pytest

from _gatewright import places, request
from _gatewright.outcomes import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from pathlib import Path
    from typing import Any


class Selection:
    def __init__(self) -> None:
        self._whole_paths: set[str] = set()
        self._names_by_file: dict[str, set[str]] = {}
        with open(os.path.join(request.FOLDER, "selection"), "rb") as file:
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

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """None leaves the decision to the project's own settings."""
        path = places.from_root(str(collection_path))
        # pytest 7 collects a package through its `__init__.py`.
        if path is None or path in self._names_by_file or self._runs_whole(path) or path.endswith("__init__.py"):
            return None
        # Any folder may hold a link that leads to a selected file, so only files are left out.
        return None if collection_path.is_dir() else True

    def _holds(self, item: pytest.Item) -> bool:
        path = places.from_root(str(item.path))
        if path is None or self._runs_whole(path):
            return True
        return not self._names_by_file.get(path, set()).isdisjoint(_with_parents(function_of(item), "::"))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        # The project's own hooks come first, and see the same tests of a file as in a full run.
        yield
        kept: list[pytest.Item] = []
        left_out: list[pytest.Item] = []
        for item in items:
            (kept if self._holds(item) else left_out).append(item)
        items[:] = kept
        config.hook.pytest_deselected(items=left_out)


def _with_parents(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[:end]) for end in range(1, len(parts) + 1)]
