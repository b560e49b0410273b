#!/usr/bin/env bash
# Asks rust-analyzer for completions inside each probe, and for completions and parameter hints
# under each attribute. It must give what it gives without vprof.
#
# Needs Python 3. If rust-analyzer is missing, it installs Debian's (apt-get) with the sources of
# the standard library. RUST_SRC_PATH names another copy of those sources.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! rust-analyzer --version >/dev/null 2>&1; then
    apt-get update -qq
    apt-get install -qq -y rust-web-analyzer rust-web-src
fi
if [[ -z ${RUST_SRC_PATH:-} && ! -d $(rustc --print sysroot)/lib/rustlib/src ]]; then
    export RUST_SRC_PATH=/usr/lib/rustlib/src/rust/library
fi

work=$(realpath -m "${CARGO_TARGET_DIR:-target}/check-editor")
mkdir -p "$work/src"
cp Cargo.lock "$work/"
printf '[package]\nname = "edited"\nedition = "2024"\n[workspace]\n[dependencies]\nvprof.path = "%s"\n' \
    "$PWD" >"$work/Cargo.toml"
CARGO_TARGET_DIR=$work/target python3 scripts/check-editor.py "$work"
