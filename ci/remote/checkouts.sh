# shellcheck shell=bash
# Sourced by the scripts that prove a remote service. It makes two checkouts of HEAD, `first` and `second`, each with an
# output base of its own. The script must define `stop_service`. With `module`, Bazel runs in that folder of each.

source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)

fail() { echo "error: $1" >&2; exit 1; }

# in_checkout CHECKOUT ARGS...: runs Bazel there.
in_checkout() (
  cd "$work/$1/${module:-}" || exit
  exec bazel --output_base="$work/$1.out" "${@:2}"
)

# attempt CHECKOUT COMMAND ARGS...: leaves Bazel's output in $work/log, and a record of each action in $work/actions.json.
attempt() {
  in_checkout "$1" "$2" --disk_cache= --color=no --noshow_progress --noexecution_log_sort \
    --execution_log_json_file="$work/actions.json" "${@:3}" >"$work/log" 2>&1
}

# Sets `cached`, `remote` and `here` to the numbers of the last attempt's actions that were done in each way.
count_actions() {
  grep -E '^  "runner":' "$work/actions.json" >"$work/runners" || true
  cached=$(grep -c '"remote cache hit"' "$work/runners" || true)
  remote=$(grep -c '"remote"' "$work/runners" || true)
  here=$(($(wc -l <"$work/runners") - cached - remote))
}

# counted CHECKOUT COMMAND TARGET ARGS...: an attempt that must succeed, with its actions counted.
counted() {
  attempt "$@" || { cat "$work/log"; fail "bazel $2 $3 failed in the $1 checkout"; }
  count_actions
  echo "$1 checkout, bazel $2 $3: $cached from the cache, $remote run remotely, $here run here"
}

clean_up() {
  stop_service
  for checkout in first second; do in_checkout "$checkout" shutdown || true; done
  chmod -R u+w "$work"
  rm -rf "$work"
}
trap clean_up EXIT

for checkout in first second; do git clone --quiet "$source" "$work/$checkout"; done
