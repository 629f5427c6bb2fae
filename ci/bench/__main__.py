"""Time the tools side by side with their peers, and print a Markdown table. Needs GNU time."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import ci_lanes
import coverage_diff
import dispatch
import prose_scan
import review_gate
import scenario_contract
import selection
from setting import Setting

ROOT = Path(__file__).resolve().parents[2]
BENCHMARKS = {
    "prose-scan": prose_scan.rows,
    "coverage-diff": coverage_diff.rows,
    "ci-lanes": ci_lanes.rows,
    "review-gate": review_gate.rows,
    "selection": selection.rows,
    "dispatch": dispatch.rows,
    "scenario-contract": scenario_contract.rows,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 ci/bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=BENCHMARKS, help="one tool; repeatable")
    parser.add_argument("--scale", type=int, nargs="+", default=[1, 10], help="input sizes (default: 1 10)")
    parser.add_argument("--project", type=Path, help="a full clone of a large Python project, for `history`")
    parser.add_argument(
        "--suite",
        type=Path,
        nargs=3,
        action="append",
        default=[],
        metavar=("CHECKOUT", "ENVIRONMENT", "BUGS"),
        help="a real project for `selection`, with the output of ci/bench/plant.py; repeatable",
    )
    parser.add_argument("--programs", type=Path, help="a folder of built programs (default: build them)")
    args = parser.parse_args()
    if not args.programs:
        subprocess.run(["cargo", "build", "--quiet", "--release", "--locked"], cwd=ROOT, check=True)
    programs = (args.programs or ROOT / "target/release").resolve()
    project = args.project.resolve() if args.project else None
    suites = [[path.resolve() for path in suite] for suite in args.suite]
    missed = []
    for tool in args.only or BENCHMARKS:
        print(f"\n### {tool}\n\n| Figure | Result | Detail |\n|---|---|---|", flush=True)
        for scale in args.scale:
            with tempfile.TemporaryDirectory() as scratch:
                setting = Setting(programs, Path(scratch), ROOT / "target/peers", scale, project, suites)
                for row in BENCHMARKS[tool](setting):
                    print(row.markdown(), flush=True)
                    if not row.met:
                        missed.append(row.miss())
    print(*missed, sep="\n", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
