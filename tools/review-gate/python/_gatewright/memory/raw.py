"""Reads classes and modules past any metaclass or lazy module, whose code an attribute access would run."""

from __future__ import annotations

import gc
from contextlib import contextmanager
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any

# This tells live objects apart as `id` does. That one raises an audit event, which takes ten times as long.
id_of: Callable[[object], int] = object.__hash__

_OF_TYPE: Any = vars(type)
_members_of: Callable[[type], Mapping[str, Any] | None] = _OF_TYPE["__dict__"].__get__
_ancestors_of: Callable[[type], tuple[type, ...] | None] = _OF_TYPE["__mro__"].__get__
name_of: Callable[[type], str] = _OF_TYPE["__name__"].__get__
bases_of: Callable[[type], tuple[type, ...]] = _OF_TYPE["__bases__"].__get__
_qualified_name_of: Callable[[type], str] = _OF_TYPE["__qualname__"].__get__
globals_of: Callable[[ModuleType], dict[str, Any]] = vars(ModuleType)["__dict__"].__get__
# The recorder spies on these two, and is quicker if it passes its own spies by.
globals_of_frame: Callable[[FrameType], dict[str, Any]] = vars(FrameType)["f_globals"].__get__
globals_of_function: Callable[[FunctionType], dict[str, Any]] = vars(FunctionType)["__globals__"].__get__
_flags_of: Callable[[type], int] = _OF_TYPE["__flags__"].__get__
_IS_IMMUTABLE = 1 << 8
_IS_ON_HEAP = 1 << 9

# The recorder replaces some functions. This has the original of each replacement, by the replacement's id.
ORIGINALS: dict[int, Any] = {}
_replacements: list[object] = []


def replaced(original: object, replacement: object) -> None:
    ORIGINALS[id_of(replacement)] = ORIGINALS.get(id_of(original), original)
    # No other object may get the replacement's id.
    _replacements.append(replacement)


def members_of(cls: type) -> Mapping[str, Any]:
    """Some old C code leaves a class unfinished until it is first used. It has no members or ancestors until then."""
    members = _members_of(cls)
    return {} if members is None else members


def ancestors_of(cls: type) -> tuple[type, ...]:
    return _ancestors_of(cls) or (cls, object)


def qualified_name_of(cls: type) -> str:
    """The name can be an object of a subclass of `str`, such as a member of an enum, so it is copied."""
    return str.__str__(_qualified_name_of(cls))


def module_name_of(cls: type) -> str:
    try:
        name = _OF_TYPE["__module__"].__get__(cls)
    except AttributeError:
        return ""
    return name if type(name) is str else ""


def full_name_of(cls: type) -> str:
    return f"{module_name_of(cls)}:{qualified_name_of(cls)}"


def is_native(cls: type) -> bool:
    """Whether the class was written in C, or in another compiled language."""
    flags = _flags_of(cls)
    is_static = bool(flags & _IS_IMMUTABLE or not flags & _IS_ON_HEAP)
    return is_static or type(members_of(cls).get("__new__")) is BuiltinFunctionType


def relatives_of(cls: type) -> list[type]:
    """The other classes in which an object of this one may find a name: its ancestors, and what it is mixed with."""
    mixtures = [each for each in with_descendants(cls) if len(bases_of(each)) > 1]
    found = {id_of(ancestor): ancestor for each in [cls, *mixtures] for ancestor in ancestors_of(each)[1:]}
    # A class's own descendants only hide its names, and it can hide none of theirs.
    return [each for each in found.values() if not any(it is cls for it in ancestors_of(each))]


def all_classes() -> list[type]:
    return with_descendants(object)


def with_descendants(root: type) -> list[type]:
    found = {id_of(root): root}
    pending = [root]
    while pending:
        for cls in type.__subclasses__(pending.pop()):
            if id_of(cls) not in found:
                found[id_of(cls)] = cls
                pending.append(cls)
    return list(found.values())


@contextmanager
def without_collector() -> Iterator[None]:
    """The garbage collector would cost time, and could run an object's `__del__`."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
