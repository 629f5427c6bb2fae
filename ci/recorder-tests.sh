#!/usr/bin/env bash
# Runs the recorder's own tests on the oldest and the newest Python and pytest that it supports.
set -euo pipefail
cd "$(dirname "$0")/.."

for versions in "3.9 7.0.0" "3.15 9.2.0"; do
  read -r python pytest <<<"$versions"
  environment="$PWD/target/ci-tools/python-$python-pytest-$pytest"
  if [ ! -x "$environment/bin/pytest" ]; then
    rm -rf "$environment"
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge "python=$python" pip
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check "pytest==$pytest"
  fi
  echo "The recorder on Python $python, with pytest $pytest"
  "$environment/bin/python" -B -m pytest -q -p no:cacheprovider tools/review-gate/tests/recorder
done
