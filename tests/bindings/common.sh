#!/usr/bin/env bash
# What the scripts here share. They start in the build folder, and go on in a scratch one.
# shellcheck disable=SC2034
set -euo pipefail
build=$PWD
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

skip() {
    echo "SKIP   : bindings::$(basename "$0" | tr - _)() $*"
    exit 77
}
