"""Tells apart the objects that hold the same, such as two sentinels or two empty registries.

Code can ask which of them it has, or change one and read the other. An address would say which is which, but only
within one process. So such an object is known by the first name that it was given.
"""

from __future__ import annotations

import sys

from _gatewright.memory import passed_over, raw
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from _gatewright.memory.namespaces import Namespace, Namespaces

# A hash already says which of these it is.
_KNOWN_BY_CONTENT = {"builtins:function", "builtins:module", "builtins:type", "enum:Enum", "logging:Logger"}


class Identities:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        self._matters_by_class: dict[int, bool] = {}
        self._seen: set[int] = set()
        self.first_names: dict[int, str] = {}
        # A module takes its place in this table when it has loaded, and so before those that import from it.
        in_order = [namespaces.by_id.get(id_of(module)) for module in list(sys.modules.values())]
        for namespace in [*in_order, *namespaces.all]:
            if namespace is not None and (namespace.cls is None or namespace.file is not None):
                self._add(namespace)

    def _add(self, namespace: Namespace) -> None:
        if namespace.number in self._seen:
            return
        self._seen.add(namespace.number)
        for name, value in list(namespace.members.items()):
            if self._matters_for(type(value)) and id_of(value) not in raw.ORIGINALS:
                if id_of(value) not in self.first_names and type(name) is str and name not in passed_over.NAMES:
                    self.first_names[id_of(value)] = f"{namespace.module} {namespace.class_name} {name}"
            elif namespace.file is not None:
                inner = self._namespaces.by_id.get(id_of(value))
                if inner is not None and inner.cls is not None and inner.file == namespace.file:
                    self._add(inner)

    def _matters_for(self, cls: type) -> bool:
        """Python may share or copy a value that has a hash of its own, such as a tuple, so no code relies on that."""
        matters = self._matters_by_class.get(id_of(cls))
        if matters is None:
            ancestors = raw.ancestors_of(cls)
            owner = next(each for each in ancestors if "__hash__" in raw.members_of(each))
            is_changeable = raw.members_of(owner)["__hash__"] is None
            is_plain_object = owner is object and (cls is object or not raw.is_native(cls))
            matters = (is_changeable or is_plain_object) and _KNOWN_BY_CONTENT.isdisjoint(
                map(raw.full_name_of, ancestors)
            )
            self._matters_by_class[id_of(cls)] = matters
        return matters

    def sharing_among(self, things: Sequence[object]) -> str:
        """Says which of these are one object, as the rows of `[[0]] * 2` are."""
        first_places: dict[int, int] = {}
        changeable = [(at, id_of(thing)) for at, thing in enumerate(things) if self._matters_for(type(thing))]
        return " ".join(f"{at}={first_places[it]}" for at, it in changeable if first_places.setdefault(it, at) != at)
