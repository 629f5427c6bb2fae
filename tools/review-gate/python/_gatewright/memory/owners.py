"""Finds the objects in which tests can set state, and which tests can get at each. A look skips all others."""

from __future__ import annotations

from types import ModuleType

from _gatewright.memory.implicit import is_of_installed_library
from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture

# This stands for a test file where any test may get at the object.
SHARED = ""


def owners_by_id(namespaces: list[Namespace], picture: Picture, test_files: set[str]) -> dict[int, str]:
    """Gives the one test file that leads to each object, or else `SHARED`."""
    namespace_by_id = {id_of(each.thing): each for each in namespaces}
    owners: dict[int, str] = {}
    for root in namespaces:
        pending = [(id_of(root.thing), root.file if root.file and root.file in test_files else SHARED)]
        while pending:
            its_id, owner = pending.pop()
            known = owners.get(its_id)
            if known in (owner, SHARED):
                continue
            owner = owners[its_id] = owner if known is None else SHARED
            namespace = namespace_by_id.get(its_id)
            held = picture.ids_held_by(its_id) if namespace is None else map(id_of, _values_in(namespace))
            pending += [(each, owner) for each in filter(picture.things.__contains__, held)]
    return owners


def _values_in(namespace: Namespace) -> Iterator[object]:
    is_package = "__path__" in namespace.members
    # Such a class is a declaration, as a model is, and its library keeps its own books in it.
    is_declaration = namespace.cls is not None and is_of_installed_library(type(namespace.cls))
    for value in list(namespace.members.values()):
        # A package gains a name for each of its test files, which nobody uses.
        if is_package and issubclass(type(value), ModuleType):
            continue
        if not (is_declaration and is_of_installed_library(type(value))):
            yield value
