"""Recorded test selection: its speed with a large map, and what it saves on real projects beside pytest-testmon."""

import json
import os
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bugs import Bug, BugFile
from measure import Command, Cost, Row, measure, versus
from real_suite import PYTEST, Suite
from selector import ReviewGate, Selector, Testmon
from setting import Setting, commit, write

# A shared machine can be half as fast for seconds on end, so a median needs many runs.
RECORDING_ROUNDS = 9
# The time of `scope` at the usual size, with which the larger size is compared.
usual_cost: list[Cost] = []


def large_map(setting: Setting) -> Iterator[Row]:
    """A real recording of this many tests takes too long, so `fake_pytest.py` writes down what one would."""
    files, tests = 5000 * setting.scale, 50_000 * setting.scale
    root, program = setting.repository("map"), setting.programs / "review-gate"
    functions = "".join(f"def f{n}(x):\n    return x + RATE + {n}\n" for n in range(20))
    modules = {f"shop/p{n // 100}/m{n}.py": f"RATE = {n}\n{functions}" for n in range(files * 4 // 5)}
    test_functions = "".join(f"def test_{n}():\n    assert f{n % 20}(1)\n" for n in range(50))
    for n in range(files // 5):
        imports = f"from shop.p{n * 4 // 100}.m{n * 4} import {', '.join(f'f{each}' for each in range(20))}\n"
        modules[f"tests/t{n // 100}/test_{n}.py"] = imports + test_functions
    base = commit(root, {**modules, "pytest.py": Path(__file__).with_name("fake_pytest.py").read_text()})
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    measure([program, "record"], root, 1, env=env)
    write(root, {"shop/p0/m4.py": modules["shop/p0/m4.py"].replace("RATE + 0", "RATE - 0")})

    answer = setting.scratch / "scope.json"
    cost = measure([program, "scope", f"--base={base}", "--json"], root, 11, stdout=answer, env=env)
    selected = json.loads(answer.read_text())["tests_selected"]
    size = (root / ".git/gatewright/test-map").stat().st_size / 2**20
    what, detail = f"`scope`, {tests:,} tests and {files:,} files", f"{selected:,} selected; the map is {size:.0f} MiB"
    if setting.scale == 1:
        usual_cost.append(cost)
        yield Row(f"{what}: time", cost.seconds * 1000, "ms", at_most=200, detail=detail)
        yield Row(f"{what}: memory", cost.peak_mib, "MiB", at_most=150)
    for usual in usual_cost if setting.scale > 1 else []:
        limit = 1.2 * setting.scale
        yield Row(f"{what}: time over the usual", cost.seconds / usual.seconds, "x", None, limit, versus(cost, usual))
        memory = f"{cost.peak_mib:.0f} MiB; {detail}"
        yield Row(f"{what}: memory over the usual", cost.peak_mib / usual.peak_mib, "x", None, limit, memory)


def star_imports(setting: Setting) -> Iterator[Row]:
    """A package that gathers its modules with `import *` gives every test all of them."""
    python = setting.peer("python", "pytest==9.2.0")
    env = {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}
    costs, sizes = [], []
    for count in (100, 1000):
        root = setting.repository(f"stars-{count}")
        files = {"shop/__init__.py": "".join(f"from .item{n} import *\n" for n in range(count))}
        for n in range(count):
            files[f"shop/item{n}.py"] = f"class Item{n}:\n    def price(self):\n        return {n + 1}\n"
            files[f"tests/test_item{n}.py"] = f"from shop import Item{n}\ndef test_price(): assert Item{n}().price()\n"
        commit(root, files)
        costs.append(measure([setting.programs / "review-gate", "record", "--refresh"], root, 3, env=env))
        sizes.append((root / ".git/gatewright/test-map").stat().st_size)
    what, (small, large) = "1,000 modules with star imports over 100", costs
    yield Row(f"{what}: time of `record`", large.seconds / small.seconds, "x", None, 12, versus(large, small))
    yield Row(f"{what}: size of the map", sizes[1] / sizes[0], "x", None, 12, f"{sizes[1] / 2**20:.1f} MiB")


def recording_row(ours: ReviewGate, peer: Testmon, tests: int) -> Row:
    """Leaves both tools with a recording of the checkout."""
    suite = ours.suite
    record: Command = [ours.program, "record", f"--map={ours.test_map}", "--refresh"]
    peer_env = {**suite.env, "TESTMON_DATAFILE": str(peer.folder / "data")}
    bare, recorded, theirs = [], [], []
    for _ in range(RECORDING_ROUNDS):
        shutil.rmtree(peer.folder, ignore_errors=True)
        peer.folder.mkdir()
        bare.append(measure(PYTEST, suite.root, 1, env=suite.env, exits=None).seconds)
        recorded.append(measure(record, suite.root, 1, env=suite.env).seconds)
        theirs.append(measure([*PYTEST, "--testmon"], suite.root, 1, env=peer_env, exits=None).seconds)
    plain = statistics.median(bare)
    ratio, peer_ratio = statistics.median(recorded) / plain, statistics.median(theirs) / plain
    detail = f"testmon: {peer_ratio:.2f} x; {tests:,} tests in {plain:.1f} s"
    return Row(f"{suite.root.name}: recording over bare pytest", ratio, "x", None, 2, detail)


@dataclass(frozen=True)
class Judgement:
    bug: Bug
    share: float
    left_out: list[str]


def judge(suite: Suite, selector: Selector, planted: BugFile) -> Iterator[Judgement]:
    for bug in planted.bugs:
        with bug.planted(suite):
            targets = selector.select("HEAD")
        yield Judgement(bug, targets.share(planted.seconds), targets.left_out(bug.breaks))


def bug_rows(name: str, ours: list[Judgement], theirs: list[Judgement]) -> Iterator[Row]:
    def percent(judgements: list[Judgement], is_in_function: bool) -> float:
        return 100 * statistics.mean(it.share for it in judgements if it.bug.kind.is_in_function == is_in_function)

    missed = [each for each in ours if each.left_out]
    details = [f"testmon: {sum(bool(each.left_out) for each in theirs)}"]
    details += [f"{each.bug.path}:{each.bug.line} ({each.bug.kind}) breaks `{each.left_out[0]}`" for each in missed]
    what = f"{name}: of {len(ours)} bugs, those with a broken test outside the scope"
    yield Row(what, len(missed), "bugs", None, 0, "; ".join(details))
    if any(each.bug.kind.is_in_function for each in ours):
        peer = percent(theirs, True)
        what = f"{name}: time that runs, for a bug in a function"
        yield Row(what, percent(ours, True), "%", None, round(peer + 15, 1), f"testmon: {peer:.0f}%")
    # To leave a broken test out saves time too, but not in a way that is worth matching.
    both = [(one, other) for one, other in zip(ours, theirs, strict=True) if one.bug.kind.is_in_function]
    caught = [(one, other) for one, other in both if not other.left_out]
    if 0 < len(caught) < len(both):
        own, peer = percent([one for one, _ in caught], True), percent([other for _, other in caught], True)
        what = f"{name}: the same, for the {len(caught)} of which testmon runs every broken test"
        yield Row(what, own, "%", None, round(peer + 15, 1), f"testmon: {peer:.0f}%")
    if not all(each.bug.kind.is_in_function for each in ours):
        what = f"{name}: time that runs, for a bug at import"
        yield Row(what, percent(ours, False), "%", None, 70, f"testmon: {percent(theirs, False):.0f}%")


def rows(setting: Setting) -> Iterator[Row]:
    yield from large_map(setting)
    if setting.scale > 1:
        return
    yield from star_imports(setting)
    for number, (checkout, environment, bugs) in enumerate(setting.suites):
        suite, planted = Suite.open(checkout, environment), BugFile.read(bugs)
        ours = ReviewGate(suite, setting.programs / "review-gate", setting.scratch / f"map-{number}")
        peer = Testmon(suite, setting.scratch / "testmon")
        yield recording_row(ours, peer, len(planted.seconds))
        yield from bug_rows(suite.root.name, list(judge(suite, ours, planted)), list(judge(suite, peer, planted)))
