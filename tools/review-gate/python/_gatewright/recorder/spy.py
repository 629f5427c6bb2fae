"""Replaces functions of the standard library with ones that tell the recorder of each call, and puts them back."""

from __future__ import annotations

import functools
from os import PathLike, fspath
from types import BuiltinFunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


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


class Patches:
    def __init__(self) -> None:
        self._originals: list[tuple[Any, str, Any]] = []

    def replace(self, owner: Any, name: str, replacement: Any) -> None:
        self._originals.append((owner, name, getattr(owner, name)))
        setattr(owner, name, replacement)

    def spy_on(self, owner: Any, name: str, on_call: Callable[..., None], with_keywords: bool = False) -> None:
        """Spies on a function or method. `on_call` gets the arguments of each call."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def spy(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            on_call(*arguments, **(keywords if with_keywords else {}))
            return original(*arguments, **keywords)

        self.replace(owner, name, spy)

    def undo(self) -> None:
        while self._originals:
            setattr(*self._originals.pop())
