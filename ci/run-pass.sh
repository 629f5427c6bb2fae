#!/usr/bin/env bash
# Runs one pass of the scenarios afresh under Bazel, and leaves its results in ROOT/PASS, however it ended.
set -uo pipefail
pass=${1:?usage: ci/run-pass.sh PASS ROOT}
root=${2:?usage: ci/run-pass.sh PASS ROOT}
results=bazel-testlogs/scenarios/$pass/test.outputs/$pass

# If the build fails, an earlier run's results must not stand for this one.
[ ! -d "$results" ] || chmod -R u+w "$results/.."
rm -rf "$results" "${root:?}/$pass"
bazel test --config=evidence "//scenarios:$pass"
status=$?
if [ -d "$results" ]; then
  mkdir -p "$root" && cp -R "$results" "$root/" && chmod -R u+w "$root/$pass" || exit 2
fi
exit "$status"
