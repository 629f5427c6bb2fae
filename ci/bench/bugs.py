"""Small edits that may break Python code, and the file that lists those which did break a test."""

import ast
import itertools
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from real_suite import Suite

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Kind(StrEnum):
    ATTRIBUTE = "attribute"
    CONDITION = "condition"
    CONSTANT = "constant"
    DEFAULT = "default"
    METHOD_REMOVED = "method removed"
    RETURN = "return"

    @property
    def is_in_function(self) -> bool:
        """The other kinds take effect when their module is imported."""
        return self in (Kind.CONDITION, Kind.RETURN)


@dataclass(frozen=True)
class Bug:
    """`new` takes the place of the bytes from the start to the end of `span`."""

    kind: Kind
    path: str
    line: int
    span: tuple[int, int]
    new: str
    breaks: list[str] = field(default_factory=list)

    def applied_to(self, source: bytes) -> bytes:
        start, end = self.span
        return source[:start] + self.new.encode() + source[end:]

    def planted(self, suite: Suite) -> AbstractContextManager[None]:
        return suite.with_file(self.path, self.applied_to((suite.root / self.path).read_bytes()))


@dataclass(frozen=True)
class BugFile:
    """JSON Lines: first the time of each test without a bug, and then a line for each bug."""

    seconds: dict[str, float]
    bugs: list[Bug]

    def text(self) -> str:
        return "\n".join(map(json.dumps, [{"seconds": self.seconds}, *map(asdict, self.bugs)]))

    @staticmethod
    def read(file: Path) -> "BugFile":
        try:
            header, *rows = map(json.loads, file.read_text().splitlines())
            bugs = [Bug(**{**row, "kind": Kind(row["kind"]), "span": tuple(row["span"])}) for row in rows]
            return BugFile(header["seconds"], bugs)
        except (OSError, ValueError, KeyError, TypeError) as cause:
            raise SystemExit(f"{file} is no file of bugs ({cause}); write one with ci/bench/plant.py") from None


def possible_bugs(path: str, source: bytes) -> Iterator[Bug]:
    line_starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    for kind, node, new in edits(ast.parse(source, path)):
        if new is not None and node.end_lineno and node.end_col_offset is not None:
            start = line_starts[node.lineno - 1] + node.col_offset
            end = line_starts[node.end_lineno - 1] + node.end_col_offset
            yield Bug(kind, path, node.lineno, (start, end), new)


# The node to replace, and its replacement if there is one.
Edit = tuple[Kind, ast.expr | ast.stmt, str | None]


def edits(tree: ast.Module) -> Iterator[Edit]:
    for owner in ast.walk(tree):
        if isinstance(owner, ast.Module | ast.ClassDef):
            yield from edits_of_definitions(owner)
        elif isinstance(owner, Function):
            yield from edits_of_function(owner)


def edits_of_definitions(owner: ast.Module | ast.ClassDef) -> Iterator[Edit]:
    is_class = isinstance(owner, ast.ClassDef)
    for statement in owner.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            for node in ast.walk(statement.value):
                if isinstance(node, ast.Constant):
                    yield Kind.ATTRIBUTE if is_class else Kind.CONSTANT, node, another_value(node)
        elif is_class and isinstance(statement, Function) and not statement.decorator_list:
            yield Kind.METHOD_REMOVED, statement, "pass"


def edits_of_function(function: Function) -> Iterator[Edit]:
    for default in function.args.defaults:
        if isinstance(default, ast.Constant):
            yield Kind.DEFAULT, default, another_value(default)
    for node in ast.walk(function):
        if isinstance(node, ast.If):
            yield Kind.CONDITION, node.test, f"not ({ast.unparse(node.test)})"
        elif isinstance(node, ast.Return) and node.value:
            yield Kind.RETURN, node.value, "None"


def another_value(node: ast.Constant) -> str | None:
    """A literal of the constant's type, with a different value."""
    match node.value:
        case bool(value):
            return repr(not value)
        case int(value):
            return repr(value + 1)
        case str(value) if node.lineno == node.end_lineno:
            return repr(value + "x")
    return None
