#!/bin/sh
# Fuzzes the loader and the parsers of patterns, of --probe and of rules with libFuzzer, which needs
# a C++ compiler.
# Usage: scripts/fuzz.sh [SECONDS] [TARGET..]. An input that fails is saved in fuzz/artifacts/.
set -eu
cd "$(dirname "$0")/../fuzz"
seconds=${1:-60}
[ $# -gt 1 ] && shift || set -- load pattern probe rule

mkdir -p artifacts corpus/load corpus/pattern corpus/probe corpus/rule

# A seed for each site keeps the inputs small, and each whole fixture brings the call tree.
for fixture in ../tests/fixtures/v*.json; do
    cp "$fixture" corpus/load/
    version=$(basename "$fixture" .json | tr -d v)
    grep '^{"kind"' "$fixture" | sed 's/]*,$//' | cat -n | while read -r number site; do
        printf '{"format":"vprof","version":%s,"runs":[],"sources":[%s],"sites":[%s],"tree":[],"notes":[]}' \
            "$version" '{"package":"","path":"load.rs"}' "$site" >"corpus/load/$version-$number.json"
    done
done

# seed TARGET TEXT..: adds each text to the target's corpus.
seed() {
    folder=corpus/$1
    shift
    for text in "$@"; do
        printf %s "$text" >"$folder/seed-$(printf %s "$text" | cksum | cut -d' ' -f1)"
    done
}
seed rule 'rate(cache hit) >= -2% # why' 'allocs/call <= +5%' 'p99.9(f(x) > 4) < 1.5e3ms' 'bytes ≤ 1,024KiB'
seed probe 'src/vm.rs:88 stack.len()' 'a.rs:1:2: vprof::kprof!((variant(op), thread()));' \
    'a.rs:3 tprof!(r#"x"#)' "a.rs:4 timer!(\"t\") /* c */ == 'a'"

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
