"""Tells the numbers that are addresses in memory, which differ from one process to the next."""

from __future__ import annotations

import re

from _gatewright.memory import raw

# A number that lies near one of these is taken for the address of an object or of a C function.
_LANDMARKS = (id(object()), id(bytes(4096)))
_NEAR = 1 << 36
# Some builds of Python keep their classes below this, among the everyday numbers. There only an exact match counts.
_SMALLEST_GUESS = 1 << 32
SMALLEST = 1 << 20
_LONG_NUMBER = re.compile(r"\b[0-9]{7,15}\b")
_DIGITS_IN_A_NAME = re.compile(r"(?:(?<=0x)|(?<![^\W_]))[0-9a-f]{7,15}(?![^\W_])")


class Addresses:
    def __init__(self) -> None:
        self._of_classes = set(map(id, raw.all_classes())) if min(_LANDMARKS) < _SMALLEST_GUESS else set()

    def has(self, number: int) -> bool:
        if number < _SMALLEST_GUESS:
            return number in self._of_classes
        return any(abs(number - landmark) < _NEAR for landmark in _LANDMARKS)

    def taken_out_of(self, text: str) -> str:
        """A library may name something after an object's `id`, as pydantic does each model."""
        return _LONG_NUMBER.sub(lambda match: "<address>" if self.has(int(match[0])) else match[0], text)

    def is_in_name(self, name: str) -> bool:
        """In a name the number may follow an underscore, and be hexadecimal. In any text that could be a hash."""
        numbers = _DIGITS_IN_A_NAME.findall(name)
        return any(self.has(int(it, 16)) or (it.isdigit() and self.has(int(it))) for it in numbers)
