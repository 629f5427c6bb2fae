"""ci-lanes against actionlint, on a generated workflow that both must find sound."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import Row, in_turns, measure, versus
from setting import Setting, write


def workflow(groups: int, lanes: int) -> str:
    """Each lane reads three groups chosen at random, which is what makes a naive proof exponential."""
    choose = random.Random(0)
    job = "  {}:\n    runs-on: ubuntu-latest\n{}    steps:\n{}"
    outputs = "".join(f"      g{n}: ${{{{ steps.filter.outputs.g{n} }}}}\n" for n in range(groups))
    filters = "".join(
        f"            g{n}: ['src/p{n}/**', 'tests/p{n}/**', '**/p{n}_*.{{py,pyi}}']\n" for n in range(groups)
    )
    dorny = f"      - uses: dorny/paths-filter@v3\n        id: filter\n        with:\n          filters: |\n{filters}"
    signal = "    outputs:\n      prose_only: ${{ steps.scan.outputs.prose_only }}\n"
    jobs = [
        job.format("changes", f"    outputs:\n{outputs}", dorny),
        job.format("prose", signal, "      - id: scan\n        run: prose-scan --github\n"),
    ]
    for lane in range(lanes):
        lit = " || ".join(f"needs.changes.outputs.g{n} == 'true'" for n in choose.sample(range(groups), 3))
        guard = f"    needs: [changes, prose]\n    if: ({lit}) && needs.prose.outputs.prose_only != 'true'\n"
        jobs.append(job.format(f"lane{lane}", guard, "      - uses: actions/checkout@v4\n      - run: pytest\n"))
    needs = ", ".join(["changes", "prose", *(f"lane{lane}" for lane in range(lanes))])
    step = '      - run: ci-lanes gate --needs "$NEEDS"\n        env:\n          NEEDS: ${{ toJSON(needs) }}\n'
    jobs.append(job.format("gate", f"    needs: [{needs}]\n    if: always()\n", step))
    return "on: pull_request\njobs:\n" + "".join(jobs)


def rows(setting: Setting) -> Iterator[Row]:
    actionlint = shutil.which("actionlint")
    if not actionlint:
        raise SystemExit("actionlint is not on PATH; run `source ci/install-tools.sh`")
    groups, jobs, paths = (size * setting.scale for size in (30, 60, 100_000))
    root = setting.repository("lanes")
    listed = "".join(f"src/p{n % (groups + 5)}/part_{n // 100}/module_{n}.py\n" for n in range(paths))
    write(root, {"ci.yml": workflow(groups, jobs - 3), "paths": listed})
    program = setting.programs / "ci-lanes"
    ours, theirs = in_turns(
        11,
        lambda: measure([program, "check", "ci.yml"], root),
        lambda: measure([actionlint, "-shellcheck=", "-pyflakes=", "ci.yml"], root),
    )
    what = f"`check`, {jobs} jobs and {groups} groups"
    yield Row(f"{what}: time", ours.seconds * 1000, "ms", at_most=100 * setting.scale)
    yield Row(f"{what}: speed over actionlint", theirs.seconds / ours.seconds, "x", 1, detail=versus(ours, theirs))
    select: list[str | Path] = [program, "select", "--workflow=ci.yml", "--paths-from=paths", "--json"]
    yield Row(f"`select`, {paths:,} paths: time", measure(select, root, 3).seconds, "s", at_most=setting.scale)
