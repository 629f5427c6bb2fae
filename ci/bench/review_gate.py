"""What review-gate adds to a bare test command, and how fast it reads a large report."""

import os
from collections.abc import Iterator
from pathlib import Path

from measure import Row, in_turns, measure, versus
from setting import Setting, commit, write

GREEN = """echo '<testsuite><testcase name="t"/></testsuite>' > "$1"\n"""


def report(cases: int) -> str:
    failure = '<failure message="assert 1 == 2">Traceback\n' + "  a line of it\n" * 20 + "</failure>"
    body = "".join(
        f'<testcase classname="tests.part_{n // 1000}.test_module_{n // 50}" name="test_case[{n}]" time="0.01">'
        f"{failure if n % 100 == 0 else ''}</testcase>"
        for n in range(cases)
    )
    return f'<testsuites><testsuite name="pytest">{body}</testsuite></testsuites>'


def over_real_pytest(setting: Setting) -> Row:
    """The plugin's own cost shows only with the real pytest."""
    root, python = setting.repository("pytest"), setting.peer("python", "pytest==9.2.0")
    tests = "from shop import RATE\n" + "".join(f"def test_{n}(): assert RATE\n" for n in range(10))
    files = {f"tests/test_{n}.py": tests for n in range(10 * setting.scale)}
    base = commit(root, {**files, "shop.py": "RATE = 1\n", ".gitignore": "__pycache__\n"})
    commit(root, {"shop.py": "RATE = 2\n"})
    env = {**os.environ, "VIRTUAL_ENV": str(python.parents[1])}
    options = ["-q", f"--override-ini=cache_dir={setting.scratch}/cache"]
    gate: list[str | Path] = [setting.programs / "review-gate", "run", "--strict", f"--base={base}"]
    gated, bare = in_turns(
        81, lambda: measure(gate, root, 1, env=env), lambda: measure([python, "-m", "pytest", *options], root, 1)
    )
    what = f"`run`, green, {100 * setting.scale:,} tests of real pytest: added time"
    return Row(what, (gated.seconds - bare.seconds) * 1000, "ms", None, 50 * setting.scale, versus(gated, bare))


def rows(setting: Setting) -> Iterator[Row]:
    yield over_real_pytest(setting)
    files, cases = 2000 * setting.scale, 100_000 * setting.scale
    root, program = setting.repository("review"), setting.programs / "review-gate"
    names = [f"part_{n // 50}/{{}}module_{n}.py" for n in range(files // 2)]
    base = commit(
        root, {path: "" for name in names for path in ("src/" + name.format(""), "tests/" + name.format("test_"))}
    )
    commit(root, {"src/" + names[0].format(""): "x = 1\n"})
    write(setting.scratch, {"runner.sh": GREEN, "junit.xml": report(cases)})
    # The runner does next to nothing, so that its own noise does not hide the difference.
    bare = measure(["sh", "../runner.sh", "../bare.xml"], root, 21)
    command = "--test-command=sh ../runner.sh {output_file} {targets}"
    gated = measure([program, "run", "--strict", f"--base={base}", command], root, 21)
    added = (gated.seconds - bare.seconds) * 1000
    yield Row(f"`run`, green, {files:,} files: added time", added, "ms", None, 50 * setting.scale, versus(gated, bare))
    read: list[str | Path] = [program, "results", "junit.xml", "--json"]
    cost = measure(read, setting.scratch)
    yield Row(f"`results`, {cases:,} cases: time", cost.seconds, "s", at_most=0.3 * setting.scale)
    yield Row(f"`results`, {cases:,} cases: memory", cost.peak_mib, "MiB", at_most=100 * setting.scale)
