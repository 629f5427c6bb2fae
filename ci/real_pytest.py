"""Checks review-gate against the real pytest that this interpreter has: `python ci/real_pytest.py PROGRAM`."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

SOURCE, TEST = "src/shop/price.py", "tests/test_price.py"
READS = "from shop.price import RATE\ndef test_rate(): assert RATE == 1\n"
OLD = "def test_old(): assert False\n"
BREAK, HARMLESS = {SOURCE: "RATE = 2\n"}, {SOURCE: "RATE = 1\nOTHER = 2\n"}
PYPROJECT = '[project]\nname = "shop"\nversion = "1"\n'
WORKFLOW = """jobs:
  changes:
    steps:
      - uses: dorny/paths-filter@v3
        with:
          filters: "{price: [src/shop/price.py, 'tests/consumers/**'], core_misc: ['src/**', 'tests/**']}"
"""
ROUTED = {".github/workflows/ci-quality.yml": WORKFLOW, "tests/consumers/test_use.py": READS, TEST: OLD}

# The outcome, the new failures and the removed tests.
Answer = tuple[str, list[str], list[str]]


@dataclass
class Case:
    name: str
    base: Mapping[str, str]
    head: Mapping[str, str]
    outcome: str
    new: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


RATE = ["tests.test_price.test_rate"]
CONSUMER = ["tests.consumers.test_use.test_rate"]
FAIL_FAST = f"--test-command={sys.executable} -m pytest -x --junitxml={{output_file}} {{targets}}"
FLAKY = "import os\ndef test_f():\n  seen = os.path.exists('seen'); open('seen', 'w').close(); assert seen\n"
CONFTEST = "tests/conftest.py"
FIXTURE = "import pytest\n@pytest.fixture(autouse=True)\ndef broken(): assert False\n"
OR_SKIPS = "import pytest\npytest.importorskip('shop.price')\n"
CASES = [
    Case("a broken consumer", ROUTED, BREAK, "new_failures", CONSUMER),
    Case("only the shard runs", ROUTED, HARMLESS, "no_new_failures"),
    Case("only a catch-all", ROUTED, {"src/shop/other.py": ""}, "no_coverage"),
    Case("an old failure", {TEST: OLD + READS}, HARMLESS, "no_new_failures"),
    Case("a break behind an old failure", {TEST: OLD + READS}, BREAK, "new_failures", RATE),
    Case("-x in the project", {TEST: OLD + READS, "pytest.ini": "[pytest]\naddopts = -x"}, BREAK, "new_failures", RATE),
    Case("-x in the command", {TEST: OLD + READS}, BREAK, "incomplete", flags=[FAIL_FAST]),
    Case("a missing target", {".gatewright.yml": "review-gate: {test_scope: nowhere tests}"}, BREAK, "incomplete"),
    Case("no tests", {TEST: ""}, BREAK, "incomplete"),
    Case("all skipped", {TEST: "import pytest\ndef test_s(): pytest.skip()\n"}, BREAK, "incomplete"),
    Case("the same collection error", {TEST: "import absent\n"}, BREAK, "incomplete"),
    Case("pytest.exit", {TEST: "import pytest\ndef test_e(): pytest.exit('', 0)\n" + READS}, BREAK, "incomplete"),
    Case("a new collection error", {}, {SOURCE: ""}, "new_failures", ["tests.test_price"], removed=RATE),
    Case("a broken conftest", {CONFTEST: "from shop.price import RATE\n"}, {SOURCE: ""}, "new_failures", [CONFTEST]),
    Case("a flake", {TEST: FLAKY}, HARMLESS, "no_new_failures"),
    Case("a broken fixture", {}, {CONFTEST: FIXTURE}, "new_failures", RATE),
    Case("importorskip", {TEST: OR_SKIPS + READS}, {SOURCE: "import absent\n"}, "incomplete", removed=RATE),
]
# setuptools installs the first through sys.path, and the second through an import hook.
LAYOUTS = [("src/shop", ""), ("code", '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {shop = "code"}\n')]


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def answer(program: Path, root: Path, case: Case, environment: Mapping[str, str], package: str = "src/shop") -> Answer:
    write(root, {f"{package}/__init__.py": "", f"{package}/price.py": "RATE = 1\n", TEST: READS, **case.base})
    identity = "-c user.name=Check -c user.email=check@example.invalid"
    subprocess.run(
        f"git init -qb main && git add -A && git {identity} commit -qm base", shell=True, cwd=root, check=True
    )
    write(root, case.head)
    command: list[str | Path] = [program, "run", "--json", "--base=HEAD", *case.flags]
    record = json.loads(
        subprocess.run(command, cwd=root, env={**os.environ, **environment}, capture_output=True).stdout
    )
    return record["outcome"], record["new_failure_nodeids"], record["removed"]


def editable(program: Path, root: Path, package: str, settings: str) -> Answer:
    """The install points at the head, so a base run that trusted it would call the break old."""
    write(
        root,
        {f"{package}/__init__.py": "", "pyproject.toml": PYPROJECT + settings, ".gitignore": ".venv\n*.egg-info\n"},
    )
    subprocess.run([sys.executable, "-m", "venv", root / ".venv"], check=True)
    pip = ["install", "--quiet", "--disable-pip-version-check", "pytest", "--editable", str(root)]
    subprocess.run([root / ".venv/bin/pip", *pip], check=True)
    case = Case("", {}, {f"{package}/price.py": "RATE = 2\n"}, "")
    return answer(program, root, case, {"VIRTUAL_ENV": str(root / ".venv")}, package)


def main() -> int:
    if not importlib.util.find_spec("pytest"):
        raise SystemExit(f"{sys.executable} has no pytest; run `source ci/install-tools.sh`")
    program, misses = Path(sys.argv[1]).resolve(), 0
    with tempfile.TemporaryDirectory() as scratch:
        results = []
        for index, case in enumerate(CASES):
            root = Path(scratch, str(index))
            environment = {"VIRTUAL_ENV": sys.prefix, "PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
            results.append(
                (case.name, answer(program, root, case, environment), (case.outcome, case.new, case.removed))
            )
        for index, (package, settings) in enumerate(LAYOUTS):
            got = editable(program, Path(scratch, f"editable-{index}"), package, settings)
            results.append((f"{package}, installed editable", got, ("new_failures", RATE, [])))
    for name, got, want in results:
        if got != want:
            print(f"{name}: got {got}, want {want}")
            misses += 1
    print(f"review-gate with real pytest: {len(results) - misses} passed, {misses} failed")
    return 1 if misses else 0


if __name__ == "__main__":
    raise SystemExit(main())
