"""Replaces a function of the standard library with one that tells the recorder of each call."""

from __future__ import annotations

import functools
from os import PathLike, fspath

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


def on_function(owner: Any, name: str, on_call: Callable[..., None]) -> None:
    """Spies on a Python function or method. `on_call` gets the positional arguments of each call."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def spy(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        on_call(*arguments)
        return original(*arguments, **keywords)

    setattr(owner, name, spy)
