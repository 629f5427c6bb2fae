"""Finds the loaded modules, and the classes that those name. Each is a namespace, and each of its names a *slot*."""

from __future__ import annotations

import sys
from types import ModuleType

from _gatewright import places
from _gatewright.memory import passed_over, raw
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any


class Namespace:
    def __init__(self, module: str, file: str | None, thing: Any, members: Mapping[str, Any]) -> None:
        """`file` is the path from the root, or None in a library. `thing` is the module or the class."""
        self.thing = thing
        self.module = module
        self.file = file
        self.cls: type | None = thing if issubclass(type(thing), type) else None
        self.class_name = "" if self.cls is None else raw.qualified_name_of(self.cls)
        self.members = members
        # The position in the list of namespaces.
        self.number = 0


class Namespaces:
    def __init__(self, more_modules: Iterable[object]) -> None:
        """pytest keeps modules that `sys.modules` has lost, as it does with each `conftest.py`."""
        self.all: list[Namespace] = []
        # The namespace by the id of its class, of its module, and of that module's dictionary.
        self.by_id: dict[int, Namespace] = {}
        self.file_by_module: dict[str, str] = {}
        self._class_names: set[tuple[str | None, str]] = set()
        loaded = sys.modules.copy()
        for module in [*(loaded[name] for name in sorted(loaded)), *more_modules]:
            if issubclass(type(module), ModuleType) and id_of(module) not in self.by_id:
                self._add_module(module, _path_in_project(module))
        # A class of a library is that library's, whoever else names it.
        for namespace in sorted(self.all, key=lambda each: each.file is not None):
            self._add_classes_in(namespace)

    def copy(self) -> Namespaces:
        other = Namespaces.__new__(Namespaces)
        vars(other).update({name: table.copy() for name, table in vars(self).items()})
        return other

    def add_libraries(self, modules: Iterable[ModuleType]) -> list[Namespace]:
        """Returns the namespaces that are new."""
        count = len(self.all)
        for module in modules:
            if id_of(module) not in self.by_id:
                self._add_module(module, path=None)
        for namespace in self.all[count:]:
            self._add_classes_in(namespace)
        return self.all[count:]

    def _add(self, namespace: Namespace) -> None:
        namespace.number = len(self.all)
        self.all.append(namespace)
        self.by_id[id_of(namespace.thing)] = namespace

    def _add_module(self, module: Any, path: str | None) -> None:
        members = raw.globals_of(module)
        name = members.get("__name__")
        if type(name) is not str:
            return
        if path is None and name.partition(".")[0] in passed_over.PACKAGES:
            return
        namespace = Namespace(name, path, module, members)
        self._add(namespace)
        self.by_id[id_of(members)] = namespace
        if path is not None:
            self.file_by_module[name] = path

    def _add_classes_in(self, outer: Namespace) -> None:
        for value in list(outer.members.values()):
            if not issubclass(type(value), type) or id_of(value) in self.by_id or raw.is_native(value):
                continue
            module = raw.module_name_of(value)
            file = outer.file if module == outer.module else self.file_by_module.get(module)
            name = (file, raw.full_name_of(value))
            # A class that a factory has made has no name of its own. It is a part of the value that holds it.
            is_nameless = name in self._class_names or "<locals>" in name[1] or (file is None) != (outer.file is None)
            is_nameless = is_nameless or (outer.cls is not None and _is_unknown_to_its_module(value))
            if not is_nameless and module.partition(".")[0] not in passed_over.PACKAGES:
                self._class_names.add(name)
                namespace = Namespace(module, file, value, raw.members_of(value))
                self._add(namespace)
                self._add_classes_in(namespace)


def _is_unknown_to_its_module(cls: type) -> bool:
    """`type("Meta", ...)` makes a class that claims a name in the caller's module, which that module does not have."""
    module: Any = sys.modules.get(raw.module_name_of(cls))
    name = raw.qualified_name_of(cls)
    return issubclass(type(module), ModuleType) and "." not in name and name not in raw.globals_of(module)


def _path_in_project(module: Any) -> str | None:
    file = raw.globals_of(module).get("__file__")
    if type(file) is not str or places.is_standard_file(file):
        return None
    return places.from_root(places.target(file))
