"""Takes functions apart. A function's body is no part of its value, since the map knows who enters it."""

from __future__ import annotations

import sys
from types import CodeType, FunctionType

from _gatewright.memory.implicit import LibraryNames
from _gatewright.memory.parts import Parts
from _gatewright.memory.raw import globals_of_function, id_of, members_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from _gatewright.memory.namespaces import Namespaces

_IS_NESTED = 0x10
_VARIABLE_ARGUMENTS = (0x04, 0x08)
# These flags say whether a call gives a generator or a coroutine, and whether there are `*args` and `**kwargs`.
_KIND_OF_CALL = 0x04 | 0x08 | 0x20 | 0x80 | 0x200
# The recorder replaces these two descriptors.
docstring_of = vars(FunctionType)["__doc__"].__get__
_annotations_of = vars(FunctionType)["__annotations__"].__get__


def description_name(function: FunctionType) -> str:
    """A wrapper takes these names along with the docstring, so it shares the description of what it wraps."""
    module = function.__module__
    return f"{module if type(module) is str else ''}:{function.__qualname__}"


def has_no_definition(code: CodeType) -> bool:
    """Such code has no definition of its own in the source, so its name does not say which it is."""
    return bool(code.co_flags & _IS_NESTED) or "<" in code.co_name or _is_made_from_text(code)


def _own_path(code: CodeType, module_globals: Mapping[str, Any]) -> str | None:
    """A name for nested code, such as `logged.<locals>.wrapper`, if the function around it has no namesake of it."""
    # Before Python 3.11, code does not know where it is nested.
    path: str = getattr(code, "co_qualname", "")
    outer_path, is_nested, _ = path.partition(".<locals>.")
    if not is_nested or "<" in code.co_name:
        return None
    first, *others = outer_path.split(".")
    outer = module_globals.get(first)
    for name in others:
        outer = members_of(outer).get(name) if issubclass(type(outer), type) and outer is not None else None
    if type(outer) is not FunctionType:
        return None
    pending, namesakes = [outer.__code__], []
    while pending:
        inner = [it for it in pending.pop().co_consts if type(it) is CodeType]
        namesakes += [it for it in inner if it.co_name == code.co_name]
        pending += inner
    return path if len(namesakes) == 1 and namesakes[0] is code else None


def _is_made_from_text(code: CodeType) -> bool:
    return not (code.co_filename.endswith(".py") or code.co_filename.startswith("<frozen"))


class Functions:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        # The project's functions that were met, by their description's name and their id.
        self.of_project: dict[str, dict[int, FunctionType]] = {}
        self.library_names = LibraryNames()

    def is_projects(self, function: FunctionType) -> bool:
        home = self._namespaces.by_id.get(id_of(globals_of_function(function)))
        if home is not None and home.file is not None:
            return True
        return type(function.__module__) is str and function.__module__ in self._namespaces.file_by_module

    def parts_of(self, function: FunctionType) -> Parts:
        parts = Parts()
        code = function.__code__
        home = self._namespaces.by_id.get(id_of(globals_of_function(function)))
        parts.items += [description_name(function), function.__name__, code.co_name]
        if self.is_projects(function):
            self.of_project.setdefault(description_name(function), {})[id_of(function)] = function
        if home is not None and home.file is None:
            self.library_names.add(code)
        is_nameless = home is not None and home.file is not None and has_no_definition(code)
        path = _own_path(code, globals_of_function(function)) if is_nameless else None
        if home is not None and path is not None:
            parts.items += [home.file, path]
            is_nameless = False
        if _is_made_from_text(code) or is_nameless:
            parts.add("__code__", code)
        else:
            count = (
                code.co_argcount + code.co_kwonlyargcount + sum(bool(code.co_flags & it) for it in _VARIABLE_ARGUMENTS)
            )
            shape = (code.co_varnames[:count], code.co_argcount, code.co_posonlyargcount, code.co_flags & _KIND_OF_CALL)
            parts.add("__code__", repr(shape))
        if sys.version_info >= (3, 12):
            parts.items += [each.__name__ for each in function.__type_params__]
        for name, value in [("__defaults__", function.__defaults__), ("__kwdefaults__", function.__kwdefaults__)]:
            if value:
                parts.add(name, value)
        parts.keys += [*code.co_freevars, *vars(function)]
        parts.values += [*(function.__closure__ or ()), *vars(function).values()]
        return parts


def annotations_of(function: FunctionType) -> Any:
    """From Python 3.14 on, reading the annotations would run the code that makes them, so this gives that code."""
    if sys.version_info >= (3, 14) and type(function.__annotate__) is FunctionType:
        return function.__annotate__.__code__
    return _annotations_of(function)
