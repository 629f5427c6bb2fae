"""Time `pytest --gatewright` beside `pytest --testmon`, after each of some edits of a function. Needs Linux.

The environment must have both pytest-testmon and Gatewright's wheel.
"""

import argparse
import ctypes
import os
import random
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harmless_edits import draw_edit, source_files
from measure import Row
from real_suite import Suite

# This is from `<linux/prctl.h>`.
PR_SET_CHILD_SUBREAPER = 36
OURS, THEIRS = "--gatewright", "--testmon"


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    tests: int


def run(suite: Suite, flag: str) -> Run:
    """The time includes that of the copies which pytest detaches, since this process adopts them."""
    # Python keeps bytecode at a desk.
    env = {name: value for name, value in suite.env.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before = os.times()
    done = subprocess.run(["pytest", "-q", "--tb=no", flag], cwd=suite.root, env=env, capture_output=True, text=True)
    if done.returncode not in (0, 1, 5):
        raise SystemExit(f"`pytest {flag}` failed; mend this first:\n{(done.stdout + done.stderr)[-2000:]}")
    wait_for_orphans()
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, sum(map(int, re.findall(r"(?<!subtests )\b(\d+) (?:passed|failed)", done.stdout))))


def wait_for_orphans() -> None:
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a scratch clone, whose files are edited")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("--source", default="src", help="the folder of the source (default: src)")
    parser.add_argument("--count", type=int, default=9, help="how many edits (default: 9)")
    args = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    suite = Suite.open(args.checkout, args.environment)
    files = source_files(suite.root / args.source)
    for flag in (THEIRS, OURS):
        run(suite, flag)

    chance, pairs = random.Random(1), []
    for _ in range(args.count):
        # The edits pile up, as they do at a desk.
        edit = draw_edit(files, chance)
        edit.file.write_text(edit.text)
        ours, theirs = run(suite, OURS), run(suite, THEIRS)
        pairs.append((ours.cpu_seconds, theirs.cpu_seconds))
        print(f"{edit.file.name}: {edit.function}: {ours.tests} tests in {ours.cpu_seconds:.1f} s;", end=" ")
        print(f"testmon: {theirs.tests} in {theirs.cpu_seconds:.1f} s", flush=True)
    own, peer = map(statistics.median, zip(*pairs, strict=True))
    what = f"{suite.root.name}: CPU time after an edit, over testmon's"
    row = Row(what, own / peer, "x", None, 1.25, f"{own:.1f} s against {peer:.1f} s")
    print(row.markdown())
    return 0 if row.met else 1


if __name__ == "__main__":
    raise SystemExit(main())
