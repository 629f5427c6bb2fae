"""Replaces a function of the standard library with one that tells the recorder of each call."""

from __future__ import annotations

import functools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Spy:
    """It stands for a built-in function, so unlike a Python function it does not become a method in a class."""

    def __init__(self, original: Callable[..., Any], on_call: Callable[[Any], None]) -> None:
        functools.update_wrapper(self, original)
        self._original = original
        self._on_call = on_call

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        self._on_call(arguments[0] if arguments else next(iter(keywords.values()), None))
        return self._original(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._original.__name__


def on_function(owner: Any, name: str, on_call: Callable[[Any], None]) -> None:
    """`on_call` gets the first argument of each call."""
    spy = Spy(getattr(owner, name), on_call)
    spy.__module__ = owner.__name__
    setattr(owner, name, spy)


def on_method(owner: type, name: str, on_call: Callable[[], None]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        on_call()
        return original(*arguments, **keywords)

    setattr(owner, name, method)
