"""Reads `passed_over.txt`."""

from __future__ import annotations

import os


def _names_of(kind: str) -> frozenset[str]:
    with open(os.path.join(os.path.dirname(__file__), "passed_over.txt"), encoding="utf-8") as file:
        entries = [line.strip().partition(" ") for line in file]
    return frozenset(name for first_word, _, name in entries if first_word == kind)


PACKAGES = _names_of("package")
ATTRIBUTES = _names_of("name")
# These are for modules and classes.
NAMES = ATTRIBUTES | _names_of("origin")
# Each is a module's name, a space, and the name in that module.
SLOTS = _names_of("slot")
_RANDOM_PACKAGES = tuple(f"{name}." for name in _names_of("random"))
RANDOM_CLASSES = _names_of("random_class")


def is_random(module: str) -> bool:
    return f"{module}.".startswith(_RANDOM_PACKAGES)
