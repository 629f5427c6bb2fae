#!/bin/sh
# install.sh URL VERSION FOLDER [SHA256]: unpacks this machine's release from under URL into FOLDER, if its checksum is
# right. Without SHA256 it trusts the checksum published beside the archive, which shows damage but not tampering.
set -eu
fail() { echo "error: $1" >&2; exit 2; }
[ $# -ge 3 ] || fail "give URL VERSION FOLDER [SHA256]"
url=$1 version=${2#v} folder=$3 wanted=${4:-}

case $(uname -s) in Darwin) os=macos ;; Linux) os=linux ;; *) os=windows ;; esac
case $(uname -m) in arm64 | aarch64) arch=aarch64 ;; *) arch=$(uname -m) ;; esac
name=gatewright-$version-$os-$arch.tar.gz

download() {
  curl --fail --silent --show-error --location --retry 3 --url "$url/$1" ||
    fail "cannot download $1; check the version, and that it was released for this platform"
}
sha256() { if [ "$os" = macos ]; then shasum -a 256; else sha256sum; fi; }

archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
download "$name" >"$archive"
[ -n "$wanted" ] || wanted=$(download "$name.sha256")
wanted=$(printf %s "$wanted" | cut -c 1-64 | tr A-F a-f)
[ "$(sha256 <"$archive" | cut -c 1-64)" = "$wanted" ] ||
  fail "$name does not have the expected checksum, so nothing was installed; check where it came from"
mkdir -p "$folder"
(cd "$folder" && tar -xzf - --strip-components=1) <"$archive"
