"""coverage-diff against diff-cover, on generated projects in which both must give the same score."""

import json
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Cost, Row, measure, versus
from setting import Setting, commit, git

SHARDS = 40


@dataclass(frozen=True)
class Shape:
    files: int
    lines: int
    changed: int
    # The least speed over diff-cover that this shape must show, if any.
    target: float | None = None


USUAL_SHAPES = (Shape(200, 200, 10), Shape(2000, 200, 10), Shape(2000, 200, 300, 25), Shape(400, 1000, 60))
TENFOLD_SHAPES = (Shape(20000, 200, 3000, 25),)


def source(module: int, lines: int, edited: bool) -> str:
    def line(number: int) -> str:
        if number % 10 == 1:
            return f"def step_{module}_{number}(value):\n"
        return f"    value = combine(value, {-number if edited and number % 6 == 0 else number})\n"

    return "".join(map(line, range(1, lines + 1)))


def path(module: int) -> str:
    return f"pkg_{module // 50}/module_{module}.py"


def cobertura(shape: Shape) -> str:
    lines = "".join(f'\t\t\t\t\t\t<line number="{n}" hits="{int(n % 7 > 0)}"/>\n' for n in range(1, shape.lines + 1))
    classes = "".join(
        f'<class name="m" filename="{path(module)}"><methods/><lines>\n{lines}</lines></class>\n'
        for module in range(shape.files)
    )
    return (
        "<coverage><sources><source>src</source></sources>"
        f'<packages><package name="."><classes>\n{classes}</classes></package></packages></coverage>\n'
    )


def rows(setting: Setting) -> Iterator[Row]:
    for shape in USUAL_SHAPES if setting.scale == 1 else TENFOLD_SHAPES:
        yield from rows_of(shape, setting)


def speed(what: str, pairs: list[tuple[Cost, Cost]], target: float | None) -> Row:
    """Each pair is a run of ours and then one of the peer's."""
    ratios = sorted(theirs.seconds / ours.seconds for ours, theirs in pairs)
    medians = [Cost(statistics.median(cost.seconds for cost in side), 0) for side in zip(*pairs, strict=True)]
    detail = f"{ratios[0]:.0f} to {ratios[-1]:.0f} in {len(pairs)} runs; {versus(*medians)}"
    return Row(what, statistics.median(ratios), "x", target, detail=detail)


def rows_of(shape: Shape, setting: Setting) -> Iterator[Row]:
    root = setting.repository(f"coverage-{shape.files}-{shape.changed}")
    base = commit(root, {f"src/{path(module)}": source(module, shape.lines, False) for module in range(shape.files)})
    commit(
        root, {f"src/{path(module)}": source(module, shape.lines, True) for module in range(0, shape.changed * 6, 6)}
    )
    report = setting.scratch / "coverage.xml"
    report.write_text(cobertura(shape))

    def command(program: Path, reports: int) -> list[str | Path]:
        answer = f"--format=json:{setting.scratch / program.name}.json"
        return [program, *[report] * reports, f"--compare-branch={base}", "--fail-under=0", answer]

    def violations(name: str) -> object:
        stats = json.loads((setting.scratch / f"{name}.json").read_text())["src_stats"]
        return {file: (lines["violation_lines"], lines["covered_lines"]) for file, lines in stats.items()}

    def at_the_desk(program: Path) -> Cost:
        return measure(command(program, 1), root, 1)

    def after_a_checkout(program: Path) -> Cost:
        """Git cannot trust the timestamps of files that are as new as its index, so it reads them."""
        shutil.rmtree(root / "src")
        git(root, "reset", "--quiet", "--hard")
        # As in CI, the tests run after the checkout.
        report.touch()
        return at_the_desk(program)

    program, peer = setting.programs / "coverage-diff", setting.peer("diff-cover", "diff-cover==12.0.0")
    rounds = range(7 if setting.scale == 1 else 2)
    warm = [(at_the_desk(program), at_the_desk(peer)) for _ in rounds]
    if violations("coverage-diff") != violations("diff-cover"):
        raise SystemExit("the two programs scored different lines, so their times cannot be compared")
    fresh = [(after_a_checkout(program), after_a_checkout(peer)) for _ in rounds]

    what = f"{shape.files:,} files of {shape.lines:,} lines, {shape.changed:,} changed"
    yield speed(f"{what}: speed over diff-cover", warm, shape.target)
    yield speed(f"{what}: the same in a fresh checkout", fresh, shape.target)
    if shape.target:
        ours, theirs = warm[0]
        memory = f"{ours.peak_mib:.0f} MiB against {theirs.peak_mib:.0f} MiB"
        yield Row(f"{what}: diff-cover's memory over ours", theirs.peak_mib / ours.peak_mib, "x", 8, detail=memory)
        sharded = measure(command(program, SHARDS), root, 1)
        detail = f"{sharded.peak_mib:.0f} MiB, {sharded.seconds:.2g} s"
        yield Row(
            f"{what}: memory with {SHARDS} shards over one", sharded.peak_mib / ours.peak_mib, "x", None, 2, detail
        )
