#!/usr/bin/env bash
# Format, lint and type checks. `source ci/install-tools.sh` provides the tools.
set -euo pipefail
cd "$(dirname "$0")/.."

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

cargo fmt --all --check
tracked '*.bazel' '*.bzl' | xargs -0 buildifier -mode=check -lint=warn
ruff format --check --quiet
ruff check --quiet
mypy
cargo clippy --workspace --all-targets --locked -- -D warnings
