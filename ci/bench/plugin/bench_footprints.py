"""A pytest plugin that writes which functions each test enters, to the file named by $BENCH_FOOTPRINTS.

Each test function runs in a fork of its own, right after collection, which gives its *cold* footprint. Then they all
run as usual, which gives the *warm* one. This shares no code with the recorder, whose yardstick it is. It needs
Python 3.12 or later.
"""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

monitoring: Any = vars(sys)["monitoring"]
SOURCE = os.environ["BENCH_SOURCE"] + os.sep
entered: set[tuple[str, int]] = set()
children: list[str] = []


def started(code: CodeType, _offset: int) -> Any:
    if code.co_filename.startswith(SOURCE) and code.co_name != "<module>":
        entered.add((code.co_filename, code.co_firstlineno))
    return monitoring.DISABLE


def audit(event: str, _arguments: object) -> None:
    if event in ("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"):
        children.append(event)


sys.addaudithook(audit)
monitoring.use_tool_id(monitoring.PROFILER_ID, "footprints")
monitoring.register_callback(monitoring.PROFILER_ID, monitoring.events.PY_START, started)
monitoring.register_callback(monitoring.PROFILER_ID, monitoring.events.PY_RESUME, started)
monitoring.set_events(monitoring.PROFILER_ID, monitoring.events.PY_START | monitoring.events.PY_RESUME)


def write(kind: str, test: str) -> None:
    with Path(os.environ["BENCH_FOOTPRINTS"]).open("a", encoding="utf-8") as file:
        row = {"kind": kind, "test": test, "entered": list(entered.copy()), "has_child": bool(children)}
        print(json.dumps(row), file=file)
    entered.clear()
    monitoring.restart_events()


def run(cases: list[pytest.Item], after: pytest.Item | None) -> None:
    for case, following in zip(cases, [*cases[1:], after], strict=True):
        case.config.hook.pytest_runtest_protocol(item=case, nextitem=following)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    write("import", "")
    cases_by_test = defaultdict(list)
    for item in session.items:
        cases_by_test[item.nodeid.partition("[")[0]].append(item)
    for test, cases in cases_by_test.items():
        if (child := os.fork()) == 0:
            children.clear()
            run(cases, None)
            write("cold", test)
            os._exit(0)
        os.waitpid(child, 0)
    firsts = [cases[0] for cases in cases_by_test.values()]
    for (test, cases), following in zip(cases_by_test.items(), [*firsts[1:], None], strict=True):
        run(cases, following)
        write("warm", test)
    return True
