"""Draw the benchmark tables on stdin as an SVG: one bar for each speed that is measured against a peer."""

import html
import math
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

SPEED_ROW = re.compile(r"\| (?P<what>[^|]+: speed over [^|]+) \| (?P<value>[\d,.]+) x ")
WIDTH, ROW_HEIGHT, PEER_X, PIXELS_PER_TENFOLD = 1040, 18, 640, 120
TICKS = (1, 10, 100, 1000)


@dataclass(frozen=True)
class Bar:
    tool: str
    what: str
    times_as_fast: float


def bars(lines: Iterable[str]) -> Iterator[Bar]:
    tool = ""
    for line in lines:
        if line.startswith("### "):
            tool = line.removeprefix("### ").strip()
        elif row := SPEED_ROW.match(line):
            yield Bar(tool, row["what"].replace("`", ""), float(row["value"].replace(",", "")))


def x_of(times_as_fast: float) -> float:
    return PEER_X + PIXELS_PER_TENFOLD * math.log10(times_as_fast)


def text(x: float, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def svg(shown: list[Bar]) -> Iterator[str]:
    height = ROW_HEIGHT * (len(shown) + 3)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" style="font: 12px sans-serif">'
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield text(WIDTH - 8, ROW_HEIGHT, "Times as fast as the peer (log scale)", "end")
    for tick in TICKS:
        yield text(x_of(tick), 2 * ROW_HEIGHT, "peer" if tick == 1 else f"{tick:g}", "middle")
        yield f'<path d="M{x_of(tick):.0f} {2 * ROW_HEIGHT + 4}V{height}" stroke="{"#000" if tick == 1 else "#ddd"}"/>'
    for number, bar in enumerate(shown):
        y = ROW_HEIGHT * (number + 3)
        if number == 0 or bar.tool != shown[number - 1].tool:
            yield f'<path d="M0 {y - 13}H{WIDTH}" stroke="#ddd"/><g font-weight="bold">{text(8, y, bar.tool)}</g>'
        left, right = sorted((PEER_X, x_of(bar.times_as_fast)))
        colour = "#0072b2" if bar.times_as_fast >= 1 else "#d55e00"
        yield text(140, y, bar.what)
        yield f'<rect x="{left:.0f}" y="{y - 10}" width="{right - left:.0f}" height="12" fill="{colour}"/>'
        yield text(right + 4, y, f"{bar.times_as_fast:.2f}" if bar.times_as_fast < 10 else f"{bar.times_as_fast:.0f}")
    yield "</svg>"


if __name__ == "__main__":
    found = list(bars(sys.stdin))
    if not found:
        raise SystemExit("stdin has no speed over a peer; give it the output of `python3 ci/bench`")
    print(*svg(found), sep="\n")
