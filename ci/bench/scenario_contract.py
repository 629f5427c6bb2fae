"""scenario-contract against `behave --dry-run`, on a generated suite in which both must find every step bound."""

import random
from collections.abc import Iterator
from pathlib import Path

from measure import Row, measure, versus
from setting import Setting, write

KEYWORDS = ["Given", "When", "Then"]
DEFINITIONS = 300
USUAL_FILES = 1000


def suite(files: int) -> dict[str, str]:
    choose = random.Random(0)

    def step(kind: int) -> str:
        shelf = choose.randrange(kind, DEFINITIONS, 3)
        return f'    {KEYWORDS[kind]} shelf s{shelf} holds {choose.randrange(1000)} of "item {choose.randrange(99)}"\n'

    def scenario(number: int) -> str:
        return f"  Scenario: Case {number}\n" + "".join(map(step, [0, 0, 1, 2, 2]))

    definitions = "".join(
        f"@{KEYWORDS[n % 3].lower()}('shelf s{n} holds {{count:d}} of \"{{name}}\"')\n"
        f"def step_{n}(context, count, name): ...\n"
        for n in range(DEFINITIONS)
    )
    features = {f"features/f{n}.feature": f"Feature: F{n}\n" + "".join(map(scenario, range(10))) for n in range(files)}
    return {**features, "features/steps/steps.py": "from behave import given, then, when\n" + definitions}


def rows(setting: Setting) -> Iterator[Row]:
    files = USUAL_FILES * setting.scale
    write(setting.scratch, suite(files))
    check: list[str | Path] = [
        setting.programs / "scenario-contract",
        "check",
        "--features=features",
        "--steps=features",
    ]
    ours = measure(check, setting.scratch, 11)
    dry_run: list[str | Path] = [setting.peer("behave", "behave==1.3.3"), "--dry-run", "--format=null", "--no-summary"]
    theirs = measure(dry_run, setting.scratch, 3 if setting.scale == 1 else 1)
    what = f"`check`, {files:,} files, {files * 50:,} steps"
    yield Row(f"{what}: speed over behave", theirs.seconds / ours.seconds, "x", 100, detail=versus(ours, theirs))
    yield Row(f"{what}: memory", ours.peak_mib, "MiB", at_most=100, detail=f"behave: {theirs.peak_mib:.0f} MiB")
    if setting.scale > 1:
        write(setting.scratch / "usual", suite(USUAL_FILES))
        usual = measure(check, setting.scratch / "usual", 11)
        growth = ours.seconds / usual.seconds
        yield Row(f"{what}: time over the usual size", growth, "x", None, setting.scale, versus(ours, usual))
