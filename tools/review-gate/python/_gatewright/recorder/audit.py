"""Hands Python's audit events to the mechanisms that listen to them."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from types import CodeType, FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class AuditEvents:
    """A listener is called straight from the hook, so the frame that raised the event is two above its own."""

    def __init__(self) -> None:
        self._listeners: dict[str, list[Callable[..., None]]] = {}

    def listen(self, event: str, listener: Callable[..., None]) -> None:
        self._listeners.setdefault(event, []).append(listener)

    def listen_for_code_of_functions(self, listener: Callable[[CodeType], None]) -> None:
        """A function can be built from code, or be given other code. No `exec` event tells of that code."""

        def attribute_set(_owner: object, name: str, value: object) -> None:
            if name == "__code__" and isinstance(value, CodeType):
                listener(value)

        self.listen("function.__new__", listener)
        self.listen("object.__setattr__", attribute_set)

    def start(self) -> None:
        listeners = self._listeners

        # Python looks up an attribute of the hook for every event, which is quickest on a plain function.
        def on_event(event: str, arguments: tuple[Any, ...]) -> None:
            # Most events tell of reading a frame's attribute, so those are dismissed without another call.
            if event in listeners and (event != "object.__getattr__" or type(arguments[0]) is FunctionType):
                for listener in listeners[event]:
                    listener(*arguments)

        sys.addaudithook(on_event)

    def stop(self) -> None:
        """Python cannot remove an audit hook, so it is left with nobody to tell."""
        self._listeners.clear()

    @contextmanager
    def paused(self) -> Iterator[None]:
        listeners = self._listeners.copy()
        self._listeners.clear()
        try:
            yield
        finally:
            self._listeners.update(listeners)
