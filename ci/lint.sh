#!/usr/bin/env bash
# Format, lint and type checks. `source ci/install-tools.sh` provides the tools.
set -euo pipefail
cd "$(dirname "$0")/.."

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# The examples name each other and their filters by the paths that they have once copied.
lint_workflows() (
  examples=$PWD/ci/workflows
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  cd "$copy"
  git init --quiet
  mkdir -p .github/workflows
  cp "$examples"/{router,modules,aggregate}.yml .github/workflows
  actionlint
)

cargo fmt --all --check
tracked '*.bazel' '*.bzl' | xargs -0 buildifier -mode=check -lint=warn
lint_workflows
actionlint
ruff format --check --quiet
ruff check --quiet
mypy
tracked '*.sh' .ci/run ci/fuzz/run ':!testdata' | xargs -0 shellcheck
cargo deny --locked check --config third_party/deny.toml licenses
cargo clippy --workspace --all-targets --all-features --locked -- -D warnings
