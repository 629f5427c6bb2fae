#!/usr/bin/env bash
# Builds a small Python project, and walks a docstring edit, a code edit and a regression through the programs.
# Needs them on PATH, and pytest and coverage. `.ci/run` holds the README to what this prints.
set -euo pipefail
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"

# Fixed, so that commit ids are the same on every run.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 PYTHONDONTWRITEBYTECODE=1
export GIT_{AUTHOR,COMMITTER}_NAME=Demo GIT_{AUTHOR,COMMITTER}_EMAIL=demo@example.invalid
export GIT_{AUTHOR,COMMITTER}_DATE=2026-01-01T00:00:00Z
unset GITHUB_ACTIONS

# show STATUS COMMAND...: prints the command and its answer, and stops unless it ends with that status.
show() {
  local status=0
  echo "\$ ${*:2}"
  "${@:2}" 2>.git/progress || status=$?
  [ "$status" = "$1" ] || { cat .git/progress; echo "error: exit $status, not $1"; exit 1; } >&2
}

# edit TITLE SED_SCRIPT: a new change to main.
edit() {
  git show main:shop/price.py | sed "$2" >shop/price.py
  echo "# $1"
}

mkdir -p shop tests .github
cat >shop/price.py <<'EOF'
def total(prices):
    """Add up."""
    return sum(prices)
EOF
cat >tests/test_price.py <<'EOF'
from shop.price import total

def test_total():
    assert total([1, 2]) == 3

def test_already_broken():
    assert total(["1"]) == 1
EOF
echo 'modules: [{module: shop, tier: fast, shard_count: 1, roots: ["shop/**"], test_dirs: [tests]}]' >.github/modules.yml
printf '[pytest]\npythonpath = .\n' >pytest.ini
printf '.*cache\n.coverage\ncoverage.xml\n' >.gitignore
git init --quiet --initial-branch=main
git add --all
git commit --quiet --message=Start
git switch --quiet --create change

edit "A docstring edit needs no tests." 's/Add up/Add up the prices/'
show 0 prose-scan
show 0 ci-lanes select --registry .github/modules.yml

echo
edit "A code edit does, and its new branch has none." 's/^    return/    if None in prices:\
        raise ValueError("no price")\
&/'
show 0 ci-lanes select --registry .github/modules.yml
coverage run --source=shop -m pytest -k test_total >/dev/null
coverage xml --quiet
show 1 coverage-diff coverage.xml

echo
edit "A regression is blamed for its own failure, not for the one on main." 's/sum(prices)/sum(prices, 1)/'
show 1 review-gate run --block
