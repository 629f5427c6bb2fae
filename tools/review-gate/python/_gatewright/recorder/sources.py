"""Which code is the project's."""

from __future__ import annotations

from types import CodeType

from _gatewright import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Python sets this flag on the code of functions, and not on that of modules and classes.
_CO_OPTIMIZED = 1
# These are a part of the statement around them, which is noted itself.
_INLINE_NAMES = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<generic parameters", "__annotate__")


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & _CO_OPTIMIZED) and not code.co_name.startswith(_INLINE_NAMES)


def with_inner_code(code: CodeType) -> Iterator[CodeType]:
    pending = [code]
    while pending:
        each = pending.pop()
        pending += [constant for constant in each.co_consts if isinstance(constant, CodeType)]
        yield each


def compiles_plainly(loader: object) -> bool:
    """Whether it gets from a file to its code by Python's own methods. An import hook replaces one of them."""
    for name in ("get_code", "get_data", "source_to_code"):
        code = getattr(getattr(loader, name, None), "__code__", None)
        if code is None or not code.co_filename.startswith("<frozen importlib"):
            return False
    return True


class Sources:
    def __init__(self) -> None:
        self._foreign: set[str] = set()
        # The path from the root for each of the project's files that Python has run, by the name that its code carries.
        self.paths: dict[str, str] = {}

    def adopt(self, file: str) -> bool:
        """Says whether code that is about to run is the project's."""
        if file in self.paths:
            return True
        if file in self._foreign or file.startswith("<") or places.is_standard_file(file):
            return False
        try:
            path = places.from_root(places.target(file))
        except Exception:
            # A test may have replaced a part of `os`. The report makes up for a module that was not seen to load.
            return False
        if path is None:
            self._foreign.add(file)
            return False
        self.paths[file] = path
        return True
