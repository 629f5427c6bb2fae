"""Replaces functions of the standard library with ones that tell the recorder of each call, and puts them back."""

from __future__ import annotations

import ctypes
import functools
import gc
from os import PathLike, fspath
from types import BuiltinFunctionType

from _gatewright.memory import raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])


class PathSpy:
    """Stands for a built-in function that takes a path. Unlike a Python function, it is no method in a class."""

    def __init__(self, original: Callable[..., Any], on_call: Callable[[Any], None]) -> None:
        functools.update_wrapper(self, original)
        self.__module__ = "os"
        self._original = original
        self._on_call = on_call

    def __call__(self, path: Any, *arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        # The path is asked for its text only once, as the original would do.
        if isinstance(path, PathLike):
            path = fspath(path)
        self._on_call(path)
        return self._original(path, *arguments, **keywords)

    def __reduce__(self) -> str:
        return self._original.__name__

    # pyfakefs replaces a module's copy of `os.stat` only if `inspect` takes it for a built-in function.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return BuiltinFunctionType


class _ClassMethodSpy:
    """Hands out the built-in method itself, so that no frame of ours is on the stack while it runs."""

    def __init__(self, original: Any, on_read: Callable[[type], None]) -> None:
        self._original = original
        self._on_read = on_read

    def __get__(self, instance: object, cls: type | None = None) -> object:
        if cls is not None:
            self._on_read(cls)
        return self._original.__get__(instance, cls)


def disguised(wrapper: Function, original: Callable[..., Any]) -> Function:
    # `warnings` skips the frames of files with such a name, so a warning still points at the wrapper's caller.
    wrapper.__code__ = wrapper.__code__.replace(co_filename="<frozen importlib._bootstrap, recorded>")
    functools.update_wrapper(wrapper, original)
    return wrapper


def set_in_class(cls: type, name: str, value: object) -> None:
    """`setattr` would run a metaclass, and a built-in class refuses it. This goes behind the read-only view."""
    gc.get_referents(raw.members_of(cls))[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))


def _spy_on(original: Callable[..., Any], on_call: Callable[..., None], with_keywords: bool) -> Callable[..., Any]:
    @functools.wraps(original)
    def spy(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        on_call(*arguments, **(keywords if with_keywords else {}))
        return original(*arguments, **keywords)

    return spy


class Patches:
    def __init__(self) -> None:
        self._originals: list[tuple[Any, str, Any]] = []
        self._descriptors: list[tuple[type, str, Any]] = []

    def spy_on_descriptor(self, cls: type, name: str, on_read: Callable[[Any], None]) -> property:
        """Spies on an attribute of all the objects of a built-in class. This sees what C code reads, too."""
        original = raw.members_of(cls)[name]
        read = original.__get__

        def spy(owner: object) -> object:
            on_read(owner)
            return read(owner)

        replacement = property(spy, original.__set__, original.__delete__)
        self._replace_in_class(cls, name, replacement)
        return replacement

    def replace(self, owner: Any, name: str, replacement: Any) -> None:
        self._originals.append((owner, name, getattr(owner, name)))
        raw.replaced(getattr(owner, name), replacement)
        setattr(owner, name, replacement)

    def spy_on(self, owner: Any, name: str, on_call: Callable[..., None], with_keywords: bool = False) -> None:
        """Spies on a function or method. `on_call` gets the arguments of each call."""
        self.replace(owner, name, _spy_on(getattr(owner, name), on_call, with_keywords))

    def spy_on_built_in_method(self, cls: type, name: str, on_call: Callable[..., None]) -> None:
        original = raw.members_of(cls)[name]
        self._replace_in_class(cls, name, _spy_on(original, on_call, with_keywords=False))

    def spy_on_built_in_class_method(self, cls: type, name: str, on_read: Callable[[type], None]) -> None:
        """`on_read` gets each class for which the method is looked up."""
        self._replace_in_class(cls, name, _ClassMethodSpy(raw.members_of(cls)[name], on_read))

    def _replace_in_class(self, cls: type, name: str, replacement: object) -> None:
        original = raw.members_of(cls)[name]
        self._descriptors.append((cls, name, original))
        raw.replaced(original, replacement)
        set_in_class(cls, name, replacement)

    def undo(self) -> None:
        while self._originals:
            setattr(*self._originals.pop())
        while self._descriptors:
            set_in_class(*self._descriptors.pop())
