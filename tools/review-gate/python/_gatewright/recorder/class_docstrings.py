"""Notes who reads the docstring of one of the project's classes, be it from the class or from one of its objects."""

from __future__ import annotations

from _gatewright.memory import raw
from _gatewright.recorder.spy import set_in_class

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.ledger import Ledger


class WatchedDocstring(str):
    """Python asks a member with `__get__` for its value. Whoever lists the class finds an equal text."""

    ledger: Ledger
    description: str
    original: str

    def __get__(self, _instance: object, _owner: object = None) -> str:
        if self.ledger.is_testing:
            self.ledger.note_once("described", self.description)
        return self.original

    def __reduce_ex__(self, _protocol: object) -> tuple[type[str], tuple[str]]:
        return str, (self.original,)


def watch(ledger: Ledger, module_names: set[str]) -> None:
    """This covers the classes that the snapshot after collection has. `Reading::Observed` in Rust relies on it."""
    for cls in raw.all_classes():
        docstring = raw.members_of(cls).get("__doc__")
        if type(docstring) is str and raw.module_name_of(cls) in module_names:
            watched = WatchedDocstring(docstring)
            watched.ledger, watched.original = ledger, docstring
            watched.description = f"{raw.full_name_of(cls)}.__doc__"
            raw.replaced(docstring, watched)
            set_in_class(cls, "__doc__", watched)
