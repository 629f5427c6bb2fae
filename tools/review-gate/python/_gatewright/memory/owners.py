"""Finds the objects that only one test file can get at. A look after any other test can skip those."""

from __future__ import annotations

from types import ModuleType

from _gatewright.memory.raw import id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture

# This stands for a test file where any test may get at the object.
SHARED = ""


def owners_by_id(namespaces: list[Namespace], picture: Picture, test_files: set[str]) -> dict[int, str]:
    """A module or a class is known by the id of itself."""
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
            held = picture.ids_held_by(its_id) if namespace is None else _ids_in(namespace)
            pending += [(each, owner) for each in held if each in picture.things]
    return owners


def _ids_in(namespace: Namespace) -> Iterator[int]:
    """A package gains a name for each of its test files, which nobody uses."""
    is_package = "__path__" in namespace.members
    for value in list(namespace.members.values()):
        if not (is_package and issubclass(type(value), ModuleType)):
            yield id_of(value)
