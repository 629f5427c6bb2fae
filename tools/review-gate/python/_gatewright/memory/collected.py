"""What collection has made of each test function: its cases, with their parameters, marks and fixtures."""

from __future__ import annotations

from types import MethodType, ModuleType

import pytest

from _gatewright import places
from _gatewright.memory import package_set_up, raw
from _gatewright.memory.raw import id_of
from _gatewright.outcomes import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class TestFunction:
    def __init__(self) -> None:
        self.cases: list[Any] = []
        # The fixtures through which it can hand something on to a later test.
        self.shared_fixtures: set[str] = set()
        # Whether it runs just the function that its module or class has, with no parameters.
        self.is_as_written = True


def functions_by_file(
    items: list[pytest.Item], of_packages: package_set_up.Answers
) -> dict[str, dict[str, TestFunction]]:
    """The functions of a file are in the order in which they run."""
    files: dict[str, dict[str, TestFunction]] = {}
    paths: dict[object, str | None] = {}
    # Most fixtures serve many tests, and one object for each is fingerprinted only once.
    fixtures: dict[int, Any] = {}
    for item in items:
        if item.path not in paths:
            paths[item.path] = places.from_root(str(item.path))
        path = paths[item.path]
        if path is None:
            continue
        function = files.setdefault(path, {}).setdefault(function_of(item), TestFunction())
        definitions = _fixtures_of(item)
        for each in definitions:
            fixtures.setdefault(id_of(each), (each.argname, each.scope, each.func, each.params))
            if _is_shared(each):
                function.shared_fixtures.add(key_of(each))
        # Asking a node for `obj` could make an instance of the test's class.
        owners = [vars(node).get("_obj") for node in (item, item.getparent(pytest.Class)) if node is not None]
        parameters = getattr(getattr(item, "callspec", None), "params", None)
        function.is_as_written &= parameters is None and _runs_member_of_parent(item)
        marks = [mark for mark in item.iter_markers() if mark.name != "xdist_group"]
        function.cases += [item.name, *owners, parameters, *marks, *(fixtures[id_of(each)] for each in definitions)]
    for path, functions in files.items():
        of_own_packages = package_set_up.above(path, of_packages)
        for function in functions.values():
            function.cases += of_own_packages
    return files


def _runs_member_of_parent(item: pytest.Item) -> bool:
    """A hook can make a test of any object that it likes."""
    if not isinstance(item, pytest.Function):
        return False
    runs = vars(item).get("_obj")
    # pytest has not looked the function up yet, and will do so by its name.
    if runs is None:
        return True
    function = runs.__func__ if type(runs) is MethodType else runs
    parent: Any = vars(item.parent).get("_obj")
    if issubclass(type(parent), ModuleType):
        return raw.globals_of(parent).get(item.originalname) is function
    owners = raw.ancestors_of(parent) if issubclass(type(parent), type) else ()
    return any(raw.members_of(owner).get(item.originalname) is function for owner in owners)


def key_of(fixture: Any) -> str:
    return f"{fixture.baseid}::{fixture.argname}"


def _fixtures_of(item: pytest.Item) -> list[Any]:
    by_name = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return [each for definitions in by_name.values() for each in definitions]


def _is_shared(fixture: Any) -> bool:
    """A plugin's fixture that comes unasked sets the plugin up, and one with parameters only hands those out."""
    if fixture.scope == "function":
        return False
    gives_no_state = getattr(fixture, "_autouse", False) or fixture.params is not None
    return bool(fixture.baseid) or not gives_no_state or not _is_plugins(fixture)


def _is_plugins(fixture: Any) -> bool:
    code = getattr(fixture.func, "__code__", None)
    return code is not None and places.from_root(code.co_filename) is None


def modules_of(items: list[pytest.Item]) -> list[object]:
    files = {item.getparent(pytest.Module): None for item in items}
    return [vars(file).get("_obj") for file in files if file is not None]
