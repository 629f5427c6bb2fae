"""Stands in for pytest in `selection.py`, and writes the events of a recording of the generated project.

Each test enters 100 functions: 60 of ten modules that all tests share, and 40 of four modules that are its file's own.
"""

import json
import os
import random
from pathlib import Path


def module_path(number: int) -> str:
    return f"shop/p{number // 100}/m{number}.py"


def main() -> None:
    events = Path(os.environ["PYTHONPATH"].split(os.pathsep)[0], "events", "all").open("w")  # noqa: SIM115
    pick = random.Random(1)

    def write(event: str, **fields: object) -> None:
        events.write(json.dumps({event: fields or None}) + "\n")

    def first_lines(count: int) -> list[int]:
        return [2 + 2 * function for function in pick.sample(range(20), count)]

    write("started")
    test_files = [str(path) for path in Path("tests").rglob("*.py")]
    for file in test_files:
        own = 4 * int(Path(file).stem.removeprefix("test_"))
        write("trace", actor={"collection": file}, loaded=[file])
        write("trace", actor={"load": {"file": file, "line": 1}}, imported=[module_path(own)[:-3].replace("/", ".")])
        for test in range(50):
            entered = {module_path(shared): first_lines(6) for shared in range(100, 110)}
            entered |= {module_path(own + offset): first_lines(10) for offset in range(4)}
            name = f"test_{test}"
            write("trace", actor={"test": {"file": file, "name": name}}, entered={**entered, file: [2 + 2 * test]})
            write("test", id=f"{file}.{name}", file=file, name=name, status="passed", failures=[], seconds=0.01)
    modules = [
        {"file": file, "name": file[:-3].replace("/", "."), "package": ""}
        for file in [*test_files, *map(str, Path("shop").rglob("*.py"))]
    ]
    suite = {"folders": ["tests"], "patterns": ["test_*.py"], "read_as_tests": []}
    write("recorded", suite=suite, modules=modules)
    write("finished", cut_short=None)
    events.close()


if __name__ == "__main__":
    main()
