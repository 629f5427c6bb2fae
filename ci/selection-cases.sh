#!/usr/bin/env bash
# Plays a set of the selection's acceptance cases, each in an environment that has what it needs.
# usage: ci/selection-cases.sh FOLDER_OF_THE_CASE_PLAYER SET, after ci/recorder-tests.sh
set -euo pipefail
cd "$(dirname "$0")/.."

check=$1
cases=$2
frameworks="$PWD/target/ci-tools/frameworks"
newest_python="$PWD/target/ci-tools/python-3.15-pytest-9.2.0"

if ! cmp -s "$check/frameworks.txt" "$frameworks/frameworks.txt"; then
  python3 -m venv --clear "$frameworks"
  "$frameworks/bin/pip" install --quiet --disable-pip-version-check --requirement "$check/frameworks.txt"
  cp "$check/frameworks.txt" "$frameworks/"
fi

echo "The set $cases, with frameworks"
report=$(mktemp)
trap 'rm -f "$report"' EXIT
PATH="$frameworks/bin:$PATH" "$check/play" "$cases" --bin target/debug | tee "$report"

# The player fails if it passes no case, so a case that is skipped here too is an error.
mapfile -t skipped < <(sed -n 's/: skipped, for want of .*//p' "$report")
for name in "${skipped[@]}"; do
  echo "$name, on the newest Python"
  PATH="$newest_python/bin:$PATH" "$check/play" "$cases" --only "$name" --bin target/debug
done
