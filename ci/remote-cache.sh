#!/usr/bin/env bash
# Proves the remote cache against a real one on loopback: what one checkout of HEAD builds and tests, a second gets
# without compiling, and it still builds once the cache is down. Needs Bazel, and nginx with WebDAV (Debian's has it).
set -euo pipefail
# shellcheck source=ci/remote/cache.sh
source "$(dirname "$0")/remote/cache.sh"
stop_service() { stop_cache; }
# shellcheck source=ci/remote/checkouts.sh
source "$(dirname "$0")/remote/checkouts.sh"

# with_cache CHECKOUT read|write COMMAND TARGET [-- ARGS]
with_cache() { counted "$1" "$3" "$4" --config="cache-$2" --remote_cache="http://127.0.0.1:$cache_port" "${@:5}"; }

stored() { find "$work/store" -type f | wc -l; }

start_cache

with_cache first write test //...
in_checkout first shutdown

with_cache second read run //tools/prose-scan -- --version
((cached > 0 && here == 0)) || fail "the second checkout compiled; compare the two builds' actions"
with_cache second read test //...
((cached > 0 && here == 0)) || fail "the second checkout ran actions; compare the two builds' actions"
grep '^Executed 0 out of' "$work/log" || fail "the tests did not come from the cache"

before=$(stored)
echo '// An edit.' >>"$work/second/tools/prose-scan/src/main.rs"
with_cache second read build //tools/prose-scan
((here > 0 && before == $(stored))) || fail "a read-only build wrote to the cache, or an edit compiled nothing"

stop_cache
echo '// An edit with the cache down.' >>"$work/second/tools/prose-scan/src/lib.rs"
with_cache second write run //tools/prose-scan -- --version
((here > 0)) || fail "an edit compiled nothing"
echo "The cache works, and the build does not depend on it."
