"""Asks each package of tests for the names that pytest will ask it for, ahead of the snapshot.

Before the first test below a package, pytest looks in its `__init__.py` for a function such as `setup_module`. That
enters the package's `__getattr__`, if it has one. With the answers in the snapshot, an edit of that function reaches
all those tests only if an answer differs.
"""

from __future__ import annotations

import os
import sys
from types import ModuleType

from _gatewright import places
from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest

    # What a package has under those names, by its folder. The list is empty if it has none of them.
    Answers = dict[str, list[tuple[str, object]]]

_NAMES = ("pytest_plugins", "setUpModule", "setup_module", "tearDownModule", "teardown_module")


def ask(items: list[pytest.Item]) -> Answers:
    folders_of_tests = {str(folder) for file in {item.path for item in items} for folder in file.parents}
    answers: Answers = {}
    for module in sys.modules.copy().values():
        members = raw.globals_of(module) if issubclass(type(module), ModuleType) else {}
        file = members.get("__file__")
        if "__getattr__" not in members or type(file) is not str or os.path.basename(file) != "__init__.py":
            continue
        folder = os.path.dirname(file)
        from_root = places.from_root(folder)
        if folder in folders_of_tests and from_root is not None:
            answers.setdefault(from_root, []).extend(_answers_of(module))
    return answers


def _answers_of(package: ModuleType) -> list[tuple[str, object]]:
    answers: list[tuple[str, object]] = []
    for name in _NAMES:
        try:
            answers.append((name, getattr(package, name)))
        except AttributeError:
            continue
        except BaseException as error:
            # pytest will meet the same error, be it a skip or an exit, and then it counts.
            answers.append((name, type(error)))
    return answers


def above(file: str, answers: Answers) -> list[tuple[str, object]]:
    """The answers of all the packages that hold this test file."""
    return [it for folder in sorted(answers) if not folder or file.startswith(f"{folder}/") for it in answers[folder]]
