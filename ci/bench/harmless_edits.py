"""Edits of a function that change no outcome."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Edit:
    file: Path
    function: str
    # The whole file after the edit.
    text: str


def source_files(folder: Path) -> list[Path]:
    return sorted(it for it in folder.rglob("*.py") if "tests" not in it.relative_to(folder).parts)


def last_statements(source: str) -> Iterator[tuple[str, ast.stmt]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef) and node.body[-1].lineno > node.lineno:
            last = node.body[-1]
            if isinstance(last, ast.Return | ast.Assign | ast.If | ast.For):
                yield node.name, last


def draw_edit(files: list[Path], chance: random.Random) -> Edit:
    functions = [(file, *each) for file in files for each in last_statements(file.read_text())]
    file, name, statement = chance.choice(functions)
    lines = file.read_text().splitlines(keepends=True)
    lines.insert(statement.lineno - 1, " " * statement.col_offset + "_edited = True\n")
    return Edit(file, name, "".join(lines))
