# shellcheck shell=bash
# Sourced from the repository's root: puts the linters on PATH, installing the missing ones under target/.

tools="$PWD/target/ci-tools"
export PATH="$tools/python/bin:$PATH:$tools/conda/bin"

if ! cmp -s ci/requirements.txt "$tools/python/requirements.txt"; then
  python3 -m venv --clear "$tools/python"
  "$tools/python/bin/pip" install --quiet --disable-pip-version-check --requirement ci/requirements.txt
  cp ci/requirements.txt "$tools/python/"
  # Bash remembers where it found python3 before the environment was made.
  hash -r
fi

from_conda=(actionlint buildifier cargo-deny git-lfs shellcheck)
if ! type -P "${from_conda[@]}" >/dev/null; then
  if ! type -P micromamba >/dev/null; then
    echo "error: install ${from_conda[*]}, or micromamba to have them fetched from conda-forge" >&2
    exit 2
  fi
  rm -rf "$tools/conda"
  micromamba create --yes --quiet --prefix "$tools/conda" --channel conda-forge "${from_conda[@]}"
fi

# The real cucumber-js judges one of the differential tests.
export GATEWRIGHT_TEST_NODE_MODULES="$tools/node/node_modules"
if ! type -P npm >/dev/null; then
  [ -d "$tools/nodejs" ] || micromamba create --yes --quiet --prefix "$tools/nodejs" --channel conda-forge nodejs=22
  export PATH="$PATH:$tools/nodejs/bin"
fi
if [ ! -x "$GATEWRIGHT_TEST_NODE_MODULES/.bin/cucumber-js" ]; then
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$tools/node" @cucumber/cucumber@12.9.0
fi

cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
