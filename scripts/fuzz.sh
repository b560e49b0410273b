#!/bin/sh
# Fuzzes the loader and the pattern matcher. Usage: scripts/fuzz.sh [SECONDS] [TARGET..]
# It needs a C++ compiler, and installs cargo-fuzz.
set -eu
cd "$(dirname "$0")/.."
seconds=${1:-60}
[ $# -gt 1 ] && shift || set -- load pattern
cargo fuzz --version >/dev/null 2>&1 || cargo install --locked --debug cargo-fuzz

# A seed for each site keeps the inputs small, and the whole fixture brings the call tree.
mkdir -p fuzz/corpus/load
cp tests/fixtures/v1.json fuzz/corpus/load/
grep '^{"kind"' tests/fixtures/v1.json | sed 's/]*,$//' | cat -n | while read -r number site; do
    printf '{"format":"vprof","version":1,"runs":[],"sources":[%s],"sites":[%s],"tree":[],"notes":[]}' \
        '{"package":"","path":"load.rs"}' "$site" >"fuzz/corpus/load/$number.json"
done

# What is fuzzed has no unsafe code, so overflow checks and assertions do without a sanitizer.
for target in "$@"; do
    RUSTC_BOOTSTRAP=1 cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" -- \
        -max_total_time="$seconds" -timeout=5 -use_value_profile=1 -dict=fuzz/words.txt
done
