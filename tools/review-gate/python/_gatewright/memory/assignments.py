"""Says which names of a class take part when an attribute of its objects is assigned or deleted.

Such a *data descriptor* overrides what an object itself keeps under that name. Nothing shows who sets a name that is
computed, and a refusal enters no function, so a difference here reaches all who use the class.
"""

from __future__ import annotations

from types import GetSetDescriptorType, MemberDescriptorType

from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SETTER_AND_DELETER = [vars(property)[name].__get__ for name in ("fset", "fdel")]


def slots_of(cls: type) -> dict[str, object]:
    """The slot of the name `total` is `total.__set__`."""
    inherited = [raw.members_of(each) for each in raw.relatives_of(cls)]
    slots: dict[str, object] = {}
    for name, member in list(raw.members_of(cls).items()):
        if type(name) is not str:
            continue
        if issubclass(type(member), property):
            # Whoever depends on more than this enters one of the property's functions, or reads it.
            slots[f"{name}.__set__"] = tuple(read(member) is None for read in _SETTER_AND_DELETER)
        elif _is_data_descriptor(member):
            slots[f"{name}.__set__"] = member
        elif any(_is_data_descriptor(members[name]) for members in inherited if name in members):
            slots[f"{name}.__set__"] = "hides a data descriptor"
    return slots


def _is_data_descriptor(member: Any) -> bool:
    kind = type(member)
    # Python makes these two from `__slots__`, which is a slot itself.
    if kind is MemberDescriptorType or kind is GetSetDescriptorType:
        return False
    return any("__set__" in it or "__delete__" in it for it in map(raw.members_of, raw.ancestors_of(kind)))
