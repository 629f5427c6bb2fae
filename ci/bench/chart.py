"""Draw the benchmark tables on stdin as an SVG: one bar for each figure, by how far it is from its target."""

import html
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

JUDGED_ROW = re.compile(r"\| (?P<what>[^|]+) \| (?P<value>[\d,.]+) [^|]+ \| (?P<sign>[<>])= (?P<target>[\d,.]+) \|")
WIDTH, ROW_HEIGHT, TARGET_X, PIXELS_PER_DOUBLING = 940, 18, 640, 48
TICKS = (0.5, 1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Bar:
    tool: str
    what: str
    # Over 1 is better than the target, whichever way the target points.
    margin: float


def bars(lines: Iterable[str]) -> Iterator[Bar]:
    tool = ""
    for line in lines:
        if line.startswith("### "):
            tool = line.removeprefix("### ").strip()
        elif row := JUDGED_ROW.match(line):
            value, target = (float(row[part].replace(",", "")) for part in ("value", "target"))
            # A target of zero has no ratio to its figure, so it gets no bar.
            if target:
                yield Bar(tool, row["what"].replace("`", ""), value / target if row["sign"] == ">" else target / value)


def x_of(margin: float) -> float:
    return TARGET_X + PIXELS_PER_DOUBLING * math.log2(min(max(margin, TICKS[0]), TICKS[-1]))


def text(x: float, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def svg(shown: list[Bar]) -> Iterator[str]:
    height = ROW_HEIGHT * (len(shown) + 3)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" style="font: 12px sans-serif">'
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield text(WIDTH - 8, ROW_HEIGHT, "Times better than the target (log scale)", "end")
    for tick in TICKS:
        yield text(x_of(tick), 2 * ROW_HEIGHT, "target" if tick == 1 else f"{tick:g}", "middle")
        yield f'<path d="M{x_of(tick):.0f} {2 * ROW_HEIGHT + 4}V{height}" stroke="{"#000" if tick == 1 else "#ddd"}"/>'
    for number, bar in enumerate(shown):
        y = ROW_HEIGHT * (number + 3)
        if number == 0 or bar.tool != shown[number - 1].tool:
            yield f'<path d="M0 {y - 13}H{WIDTH}" stroke="#ddd"/><g font-weight="bold">{text(8, y, bar.tool)}</g>'
        left, right = sorted((TARGET_X, x_of(bar.margin)))
        colour = "#0072b2" if bar.margin >= 1 else "#d55e00"
        yield text(140, y, bar.what)
        yield f'<rect x="{left:.0f}" y="{y - 10}" width="{right - left:.0f}" height="12" fill="{colour}"/>'
        yield text(right + 4, y, f"{bar.margin:.2f}" if bar.margin < 10 else f"{bar.margin:.0f}")
    yield "</svg>"


if __name__ == "__main__":
    found = list(bars(sys.stdin))
    if not found:
        raise SystemExit("stdin has no figure with a target; give it the output of `python3 ci/bench`")
    print(*svg(found), sep="\n")
