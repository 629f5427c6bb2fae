"""Which tests enter each function of a real project, when each test is the first to run and in a usual run."""

import ast
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from real_suite import Suite, last_words

Node = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass
class Function:
    """A function or method, with all that is nested in it."""

    path: str
    node: Node
    runs_at_import: bool = False
    # These are node ids without parameters.
    cold: set[str] = field(default_factory=set)
    warm: set[str] = field(default_factory=set)

    @property
    def lines(self) -> range:
        first = min(each.lineno for each in [self.node, *self.node.decorator_list])
        return range(first, (self.node.end_lineno or first) + 1)

    @property
    def is_below_cache(self) -> bool:
        return not self.cold <= self.warm

    def edited(self, source: bytes) -> bytes:
        """Adds a statement to the end of the body."""
        lines = source.splitlines(keepends=True)
        lines.insert(self.lines.stop - 1, b" " * self.node.body[-1].col_offset + b"pass\n")
        return b"".join(lines)


@dataclass(frozen=True)
class Footprints:
    # Only those that anything enters are here.
    functions: list[Function]
    # A footprint lacks what a child process enters.
    tests_with_children: set[str]


def outermost_functions(node: ast.AST) -> Iterator[Node]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Node):
            yield child
        else:
            yield from outermost_functions(child)


def run_each_test_first(suite: Suite, source: str) -> str:
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as report:
        variables = {"BENCH_FOOTPRINTS": report.name, "BENCH_SOURCE": str(suite.root / source)}
        done = suite.run_with_plugin("bench_footprints", [], None, **variables)
        text = report.read()
    if '"cold"' not in text:
        raise SystemExit(f"no test ran; make `python -m pytest` work in {suite.root}:\n{last_words(done)}")
    return text


def measure_footprints(suite: Suite, source: str, kept: Path | None = None) -> Footprints:
    """`source` is the folder of the functions. The measurement is slow, so it is taken from `kept` if that has it."""
    by_line: dict[tuple[str, int], Function] = {}
    functions = []
    for file in sorted((suite.root / source).rglob("*.py")):
        for node in outermost_functions(ast.parse(file.read_bytes())):
            functions.append(function := Function(file.relative_to(suite.root).as_posix(), node))
            by_line.update({(str(file), line): function for line in function.lines})

    text = kept.read_text() if kept and kept.exists() else run_each_test_first(suite, source)
    if kept:
        kept.write_text(text)
    rows = [json.loads(line) for line in text.splitlines()]
    for row in rows:
        for found in filter(None, (by_line.get((file, line)) for file, line in row["entered"])):
            if row["kind"] == "import":
                found.runs_at_import = True
            else:
                (found.cold if row["kind"] == "cold" else found.warm).add(row["test"])
    with_children = {row["test"] for row in rows if row["kind"] == "cold" and row["has_child"]}
    return Footprints([it for it in functions if it.cold or it.runs_at_import], with_children)
