"""Score the wide router on the model-labelled titles of public issues and pull requests."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

LABELS = Path(__file__).resolve().parents[2] / "testdata/dispatch-requests/public-titles.jsonl"


def titles(urls: list[str], cache: Path) -> list[str]:
    """GitHub is asked only for the titles that the cache lacks, and each answer is added to it."""
    lines = cache.read_text().splitlines() if cache.exists() else []
    known = {row["url"]: row["request"] for row in map(json.loads, lines)}
    for url in urls:
        if url not in known:
            owner, name, _, number = url.split("/")[-4:]
            # GitHub's API lists a pull request among the issues too.
            answer = subprocess.check_output(["gh", "api", f"repos/{owner}/{name}/issues/{number}"])
            known[url] = json.loads(answer)["title"]
            with cache.open("a") as file:
                print(json.dumps({"url": url, "request": known[url]}), file=file)
    return [known[url] for url in urls]


def routes(program: Path, requests: list[str]) -> list[str | None]:
    with tempfile.TemporaryDirectory() as project:
        subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
        subprocess.run([program, "init"], cwd=project, check=True, capture_output=True)
        answers = subprocess.check_output([program, "--batch"], cwd=project, input="\n".join(requests), text=True)
    return [json.loads(answer).get("profile_id") for answer in answers.splitlines()]


def outcome(role: str | None, right_roles: list[str]) -> str:
    if role is None:
        return "not routed" if right_roles else "right"
    return "right" if role in right_roles else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="the built dispatch")
    parser.add_argument("--cache", type=Path, required=True, help="a file for the titles, outside the repository")
    args = parser.parse_args()
    rows = [json.loads(line) for line in LABELS.read_text().splitlines()]
    roles = routes(args.program.resolve(), titles([row["url"] for row in rows], args.cache))
    tally = Counter(outcome(role, row["roles"]) for role, row in zip(roles, rows, strict=True))
    for name, count in tally.most_common():
        print(f"{name}: {count} of {len(rows)} ({count / len(rows):.1%})")


if __name__ == "__main__":
    main()
