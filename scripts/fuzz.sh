#!/bin/sh
# Fuzzes the loader and the pattern matcher with libFuzzer, which needs a C++ compiler.
# Usage: scripts/fuzz.sh [SECONDS] [TARGET..]. An input that fails is saved in fuzz/artifacts/.
set -eu
cd "$(dirname "$0")/../fuzz"
seconds=${1:-60}
[ $# -gt 1 ] && shift || set -- load pattern

# A seed for each site keeps the inputs small, and the whole fixture brings the call tree.
mkdir -p artifacts corpus/load corpus/pattern
cp ../tests/fixtures/v1.json corpus/load/
grep '^{"kind"' ../tests/fixtures/v1.json | sed 's/]*,$//' | cat -n | while read -r number site; do
    printf '{"format":"vprof","version":1,"runs":[],"sources":[%s],"sites":[%s],"tree":[],"notes":[]}' \
        '{"package":"","path":"load.rs"}' "$site" >"corpus/load/$number.json"
done

# What is fuzzed has no unsafe code, so overflow checks and assertions do without a sanitizer.
RUSTFLAGS="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3"
for option in inline-8bit-counters pc-table trace-compares; do
    RUSTFLAGS="$RUSTFLAGS -Cllvm-args=-sanitizer-coverage-$option"
done
export RUSTFLAGS

# Naming the target keeps those flags away from build scripts.
host=$(rustc --print host-tuple)
for target in "$@"; do
    cargo run --target "$host" --bin "$target" -- "corpus/$target" -artifact_prefix=artifacts/ \
        -max_total_time="$seconds" -timeout=5 -use_value_profile=1 -dict=words.txt
done
