#!/usr/bin/env bash
# Proves the released Bazel module with examples/shop and a release that is served from loopback: each test passes, fails
# after a break, comes from a remote cache in a second checkout, and passes on a remote worker.
#
#   ci/example-module.sh [FOLDER_OF_ARCHIVES PACKER]     by default, Bazel builds both
#
# Needs Bazel, nginx, bubblewrap and python3, on x86-64 Linux. BAZEL_REGISTRY names a mirror of the central registry.
set -euo pipefail
release_port=${RELEASE_PORT:-18780}
module=examples/shop
downloads=
# shellcheck source=ci/remote/cache.sh
source "$(dirname "$0")/remote/cache.sh"
# shellcheck source=ci/remote/engine.sh
source "$(dirname "$0")/remote/engine.sh"
stop_service() {
  stop_cache
  stop_engine
  [ -z "$downloads" ] || kill "$downloads"
}
# shellcheck source=ci/remote/checkouts.sh
source "$(dirname "$0")/remote/checkouts.sh"

if [ $# -eq 0 ]; then
  (cd "$source" && bazel build //ci/release:archive //ci/release:gw-release)
  set -- "$source/bazel-bin/ci/release/archive" "$source/bazel-bin/ci/release/gw-release"
fi

serve_release() {
  local address=http://127.0.0.1:$release_port version folder checkout
  version=$(basename "$1"/gatewright-*-linux-x86_64.tar.gz | cut -d- -f2)
  folder=$work/site/releases/download/v$version
  mkdir -p "$folder"
  cp "$1"/gatewright-*-linux-x86_64.tar.gz "$folder"
  # A copy stands for another platform's archive, to show which one Bazel asks for.
  cp "$1"/gatewright-*-linux-x86_64.tar.gz "$folder/gatewright-$version-macos-aarch64.tar.gz"
  "$2" --out "$folder" module --source "$source" --archives "$folder" --url "$address" --maintainer nobody
  python3 -u -m http.server --bind 127.0.0.1 --directory "$work/site" "$release_port" >"$work/downloads.log" 2>&1 &
  downloads=$!
  until (: >"/dev/tcp/127.0.0.1/$release_port") 2>/dev/null; do
    kill -0 "$downloads" || fail "the release cannot be served; is port $release_port free?"
    sleep 0.2
  done
  for checkout in first second; do
    cat >>"$work/$checkout/$module/.bazelrc" <<EOF
common --registry=$address/releases/download/v$version/registry --registry=${BAZEL_REGISTRY:-https://bcr.bazel.build}
common --repository_cache=$work/repositories --repo_contents_cache=
EOF
  done
}

# fails_after FILE SED_SCRIPT TEST TEXT: the edit fails that test, with TEXT in its output. The caller undoes the edit.
fails_after() {
  sed -i "$2" "$work/first/$module/$1"
  ! attempt first test "$3" || fail "$3 passes after a break of $1"
  grep -F -- "$4" "$work/log" || { cat "$work/log"; fail "$3 did not say: $4"; }
}
undo() { git -C "$work/first/$module" checkout --quiet -- "$@"; }

serve_release "$@"
start_cache
cache=(--remote_cache="http://127.0.0.1:$cache_port")

counted first test //... "${cache[@]}"
grep '^Executed 3 out of 3 tests' "$work/log" || fail "not every test ran"
counted first run @gatewright//:prose-scan -- --version
grep '^prose-scan ' "$work/log" || fail "prose-scan did not start"
! grep macos "$work/downloads.log" || fail "the archive of another platform was downloaded"
# Bazel itself lists the C toolchains in `local_config_cc_toolchains`. Only a use of one sets up `local_config_cc`.
! find "$work/first.out/external" -maxdepth 1 | grep -E 'rules_rust|local_config_cc$' || fail "a compiler's toolchain was fetched"

fails_after .github/workflows/ci.yml '/if: always()/d' //:workflows_test GATE_CAN_SKIP
undo .github
fails_after features/cart.feature 's/an empty cart/a new cart/' //:scenarios_test UNBOUND_STEP
undo features
fails_after .github/filters.yml 's/"\*.md"/"*.md", "shop\/**"/' //:lanes_test '+ jobs: docs runs, and is not expected'
counted first run //:lanes_test.update
counted first test //:lanes_test
[ "$(git -C "$work/first/$module" diff --numstat lanes.yml | cut -f1,2)" = $'1\t1' ] || fail "the update did not rewrite exactly one line"
undo .github lanes.yml

# Where the tests execute on another platform, they get its programs, and `bazel run` keeps those of this machine.
mkdir "$work/first/$module/workers"
echo 'platform(name = "mac", constraint_values = ["@platforms//os:macos", "@platforms//cpu:aarch64"])' >"$work/first/$module/workers/BUILD.bazel"
echo 'bazel_dep(name = "platforms", version = "1.0.0")' >>"$work/first/$module/MODULE.bazel"
elsewhere=(--extra_execution_platforms=//workers:mac --platforms=//workers:mac)
counted first run @gatewright//:prose-scan "${elsewhere[@]}" -- --version
counted first run //:lanes_test.update "${elsewhere[@]}"
! grep macos "$work/downloads.log" || fail "bazel run took the programs of the workers"
counted first build //:lanes_test "${elsewhere[@]}"
grep -q macos "$work/downloads.log" || fail "a test did not take the programs of the platform on which it executes"
in_checkout first shutdown

counted second test //... "${cache[@]}"
((cached > 0 && here == 0)) || fail "the second checkout ran actions; compare the two builds' actions"
grep '^Executed 0 out of 3 tests' "$work/log" || fail "the tests did not come from the cache"

start_engine
counted second test //... --remote_executor="grpc://127.0.0.1:$engine_port" --spawn_strategy=remote --nocache_test_results \
  --remote_default_exec_properties=ISA=x86-64 --remote_default_exec_properties=OSFamily=linux
((remote > 0 && here == 0)) || fail "not every action ran on the worker"
grep '^Executed 3 out of 3 tests' "$work/log" || fail "not every test ran on the worker"
echo "The module works from a release, from a remote cache, and on a remote worker."
