"""prose-scan against the CPython oracle and against git merely reading the same blobs."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import oracle
from measure import Row, in_turns, measure, versus
from setting import Setting, commit, git


def rows(setting: Setting) -> Iterator[Row]:
    commits = 3000 * setting.scale
    if setting.project and int(git(setting.project, "rev-list", "--count", "--no-merges", "HEAD")) >= commits:
        yield from history(setting, setting.project, commits)
    else:
        print(f"Left out `history`; name a clone of {commits:,} commits or more with --project.", file=sys.stderr)
    yield from verdict(setting)


def history(setting: Setting, project: Path, commits: int) -> Iterator[Row]:
    ids, ours_out, oracle_out = (setting.scratch / name for name in ("ids", "ours.jsonl", "oracle.jsonl"))
    pairs = list(oracle.modified_python(str(project), commits))
    ids.write_text("".join(f"{base}\n{head}\n" for _, _, base, head in pairs))
    replay: list[str | Path] = [setting.programs / "prose-scan", "history", "-n", str(commits), "--json"]
    ours, reading = in_turns(
        9,
        lambda: measure(replay, project, 1, stdout=ours_out),
        lambda: measure(["git", "cat-file", "--batch"], project, 1, stdin=ids),
    )
    theirs = measure([sys.executable, oracle.__file__, "commits", ".", str(commits)], project, 1, stdout=oracle_out)
    what = f"`history`, {len(pairs):,} pairs"
    yield Row(f"{what}: speed over the oracle", theirs.seconds / ours.seconds, "x", 50, detail=versus(ours, theirs))
    yield Row(f"{what}: time over `git cat-file`", ours.seconds / reading.seconds, "x", None, 4, versus(ours, reading))
    yield from agreement(ours_out, oracle_out)


def agreement(ours_out: Path, oracle_out: Path) -> Iterator[Row]:
    ours = {
        (verdict["commit"], file["path"]): file["reason"]
        for verdict in map(json.loads, ours_out.read_bytes().splitlines())
        for file in verdict["files"]
    }
    theirs = map(json.loads, oracle_out.read_bytes().splitlines())
    both = [(ours[pair["commit"], pair["path"]], pair["reason"]) for pair in theirs]
    of_oracle = Counter(here for here, there in both if there == "prose_only")
    only_here = Counter(there for here, there in both if here == "prose_only" and there != "prose_only")
    share = 100 * of_oracle["prose_only"] / max(of_oracle.total(), 1)
    yield Row("The oracle's prose-only pairs that are proven here", share, "%", 85, detail=tally(of_oracle))
    yield Row("Pairs that are prose-only here alone", only_here.total(), "pairs", detail=tally(only_here))


def tally(reasons: Counter[str]) -> str:
    return ", ".join(f"{count} `{reason}`" for reason, count in reasons.most_common())


def verdict(setting: Setting) -> Iterator[Row]:
    """One docstring changes in every file and no function repeats, so every file is parsed whole."""

    def files(word: str) -> dict[str, str]:
        function = (
            'def total_{0}(items, rate=0):\n    """{1} the items."""\n    # Nothing to add.\n    if not items:\n'
            "        return 0\n    result = sum(item.price * (1 + rate) for item in items)\n    return result\n\n\n"
        )
        return {
            f"src/module_{module}.py": "".join(
                function.format(f"{module}_{n}", word if n == 30 else "Add") for n in range(55)
            )
            for module in range(20 * setting.scale)
        }

    root = setting.repository("verdict")
    base, head = commit(root, files("Add")), commit(root, files("Sum"))
    answer = setting.scratch / "verdict.json"
    command: list[str | Path] = [setting.programs / "prose-scan", "--base", base, "--head", head, "--json"]
    cost = measure(command, root, 21, stdout=answer)
    if not json.loads(answer.read_text())["prose_only"]:
        raise SystemExit("the timed verdict was not prose-only, so it did not parse every file")
    what = f"`verdict`, {20 * setting.scale} files of 500 lines"
    yield Row(f"{what}: time", cost.seconds * 1000, "ms", at_most=50 * setting.scale)
    yield Row(f"{what}: memory", cost.peak_mib, "MiB", at_most=50)
