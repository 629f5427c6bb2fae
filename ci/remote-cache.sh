#!/usr/bin/env bash
# Proves the remote cache against a real one on loopback: what one checkout of HEAD builds and tests, a second gets
# without compiling, and it still builds once the cache is down. Needs Bazel, and nginx with WebDAV (Debian's has it).
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
port=${CACHE_PORT:-18080}
work=$(mktemp -d)
fail() { echo "error: $1" >&2; exit 1; }
server() { nginx -p "$work" -e "$work/error.log" -c nginx.conf "$@"; }

in_checkout() (
  cd "$work/$1"
  exec bazel --output_base="$work/$1.out" "${@:2}"
)

# cached CHECKOUT read|write COMMAND TARGET [-- ARGS]. The log says of each action whether it ran or came from the cache.
cached() {
  in_checkout "$1" "$3" --config="cache-$2" --remote_cache="http://127.0.0.1:$port" --disk_cache= --color=no \
    --execution_log_json_file="$work/actions.json" "${@:4}" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
  hits=$(grep -c '"cacheHit": true' "$work/actions.json" || true)
  ran=$(($(grep -c '"mnemonic":' "$work/actions.json" || true) - hits))
  echo "$1 checkout, bazel $3 $4: $hits from the cache, $ran run"
}

stored() { find "$work/store" -type f | wc -l; }

clean_up() {
  [ ! -e "$work/nginx.pid" ] || server -s stop
  for checkout in first second; do in_checkout "$checkout" shutdown || true; done
  chmod -R u+w "$work"
  rm -rf "$work"
}
trap clean_up EXIT

for checkout in first second; do git clone --quiet "$source" "$work/$checkout"; done
mkdir "$work/store"
cat >"$work/nginx.conf" <<EOF
$([ "$(id -u)" != 0 ] || echo 'user root;')
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  server {
    listen 127.0.0.1:$port;
    root store;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 0;
  }
}
EOF
server

cached first write test //...
in_checkout first shutdown

cached second read run //tools/prose-scan -- --version
((hits > 0 && ran == 0)) || fail "the second checkout compiled; compare the two builds' actions"
cached second read test //...
((hits > 0 && ran == 0)) || fail "the second checkout ran actions; compare the two builds' actions"
grep '^Executed 0 out of' "$work/log" || fail "the tests did not come from the cache"

before=$(stored)
echo '// An edit.' >>"$work/second/tools/prose-scan/src/main.rs"
cached second read build //tools/prose-scan
((ran > 0 && before == $(stored))) || fail "a read-only build wrote to the cache, or an edit compiled nothing"

server -s stop
echo '// An edit with the cache down.' >>"$work/second/tools/prose-scan/src/lib.rs"
cached second write run //tools/prose-scan -- --version
((ran > 0)) || fail "an edit compiled nothing"
echo "The cache works, and the build does not depend on it."
