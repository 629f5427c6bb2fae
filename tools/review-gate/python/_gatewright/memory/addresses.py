"""Tells the numbers that are addresses in memory, which differ from one process to the next."""

from __future__ import annotations

import re
from io import FileIO

from _gatewright.memory import raw

# Only a number that lies near one of these can be the address of an object or of a C function.
_LANDMARKS = (id(object()), id(bytes(4096)))
_NEAR = 1 << 36
# Python gives memory back, so the address of an object that is gone may lie this far outside of what is mapped.
_GIVEN_BACK = 1 << 28
# Linux lists the first and the last address of each mapping. The stack and its neighbours have names, and no objects.
_MAPPING = re.compile(rb"^([0-9a-f]+)-([0-9a-f]+) (?!.* \[(?:stack|v))", re.MULTILINE)
# Some builds of Python keep their classes below this, among the everyday numbers. There only an exact match counts.
_SMALLEST_GUESS = 1 << 32
SMALLEST = 1 << 20
_LONG_NUMBER = re.compile(r"\b[0-9]{7,15}\b")
_DIGITS_IN_A_NAME = re.compile(r"(?:(?<=0x)|(?<![^\W_]))[0-9a-f]{7,15}(?![^\W_])")


class Addresses:
    def __init__(self) -> None:
        self._of_classes = set(map(id, raw.all_classes())) if min(_LANDMARKS) < _SMALLEST_GUESS else set()
        self._mappings: list[range] = []

    def has(self, number: int) -> bool:
        if number < _SMALLEST_GUESS:
            return number in self._of_classes
        if all(abs(number - landmark) >= _NEAR for landmark in _LANDMARKS):
            return False
        # The landmarks are placed at random, and in one process of twenty a constant such as 10**14 is that near.
        if not self._is_mapped(number):
            self._mappings = _mappings_now()
        return self._is_mapped(number)

    def _is_mapped(self, number: int) -> bool:
        return any(number in mapping for mapping in self._mappings)

    def taken_out_of(self, text: str) -> str:
        """A library may name something after an object's `id`, as pydantic does each model."""
        return _LONG_NUMBER.sub(lambda match: "<address>" if self.has(int(match[0])) else match[0], text)

    def is_in_name(self, name: str) -> bool:
        """In a name the number may follow an underscore, and be hexadecimal. In any text that could be a hash."""
        numbers = _DIGITS_IN_A_NAME.findall(name)
        return any(self.has(int(it, 16)) or (it.isdigit() and self.has(int(it))) for it in numbers)


def _mappings_now() -> list[range]:
    """Where the system does not list them, all that is near a landmark counts."""
    try:
        with FileIO("/proc/self/maps") as listing:
            found = _MAPPING.findall(listing.readall())
    except OSError:
        return [range(landmark - _NEAR, landmark + _NEAR) for landmark in _LANDMARKS]
    return [range(int(start, 16) - _GIVEN_BACK, int(end, 16) + _GIVEN_BACK) for start, end in found]
