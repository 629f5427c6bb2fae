"""Count how often `review-gate run` adds tests to a selection, after edits that change no outcome.

Each is a false alarm of the check on what the tests leave behind. `scope` runs no test, so no replay shows those.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from enum import Enum
from pathlib import Path

from harmless_edits import draw_edit, source_files
from real_suite import Suite, last_words
from replay import BUILT_PROGRAMS
from selector import ReviewGate

# An edit that reaches more of the suite than this has little to widen.
MAX_SHARE_OF_TESTS = 0.25
DRAWS_FOR_EACH_EDIT = 10


class Ending(Enum):
    AS_SELECTED = "ran the selection alone"
    ASKED_BASE = "asked the base, and added nothing"
    MORE_TESTS = "ran more tests"
    WHOLE_SUITE = "ran the whole suite"


def ending_of(messages: str) -> Ending:
    if "the whole suite ran, because" in messages:
        return Ending.WHOLE_SUITE
    if "more tests ran, because" in messages:
        return Ending.MORE_TESTS
    return Ending.ASKED_BASE if "leave behind at the base" in messages else Ending.AS_SELECTED


def is_narrow(gate: ReviewGate) -> bool:
    scope = json.loads(gate.suite.output([gate.program, "scope", *options_of(gate)]).stdout)
    selected, left_out = scope.get("tests_selected") or 0, scope.get("tests_left_out") or 0
    return 0 < selected <= MAX_SHARE_OF_TESTS * (selected + left_out)


def run(gate: ReviewGate) -> Ending:
    done = gate.suite.output([gate.program, "run", *options_of(gate)])
    if done.returncode != 0:
        raise SystemExit(f"`review-gate run` failed in {gate.suite.root}; mend this first:\n{last_words(done)}")
    return ending_of(done.stderr)


def options_of(gate: ReviewGate) -> list[str]:
    return [f"--map={gate.test_map}", "--base=HEAD", "--json"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a scratch clone of the project")
    parser.add_argument("environment", type=Path, help="a virtual environment with an editable install of it")
    parser.add_argument("--source", default="src", help="the folder of the functions to edit (default: src)")
    parser.add_argument("--programs", type=Path, default=BUILT_PROGRAMS, help="a folder of built programs")
    parser.add_argument("--count", type=int, default=6, help="how many edits (default: 6)")
    args = parser.parse_args()
    suite = Suite.open(args.checkout, args.environment)
    files, chance = source_files(suite.root / args.source), random.Random(1)
    endings: Counter[Ending] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        gate = ReviewGate(suite, args.programs.resolve() / "review-gate", Path(scratch) / "map")
        gate.record()
        for _ in range(DRAWS_FOR_EACH_EDIT * args.count):
            edit = draw_edit(files, chance)
            with suite.with_file(str(edit.file.relative_to(suite.root)), edit.text.encode()):
                if is_narrow(gate):
                    ending = run(gate)
                    endings[ending] += 1
                    print(f"{edit.file.name}: {edit.function}: {ending.value}", flush=True)
            if endings.total() == args.count:
                break
    print(f"| {suite.root.name} | {' | '.join(str(endings[ending]) for ending in Ending)} |")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
