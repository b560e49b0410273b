#!/usr/bin/env bash
# Runs the tests of vprof.h as C99 and C++11 under gcc and clang, and runs its two examples. Installs
# the compilers that are missing.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

need gcc gcc
need g++ g++
need clang clang
need make make

for compiler in "gcc -std=c99" "clang -std=c99" "g++ -xc++ -std=c++11" "clang++ -xc++ -std=c++11"; do
    echo "$compiler"
    VPROF_TEST_CC="$compiler -O2" cargo test --quiet --workspace --all-features --test c
done

# expect TEXT PATTERN: fails unless a line of TEXT matches.
expect() {
    grep -E -- "$2" <<<"$1" || { echo "no line matches $2 in:"$'\n'"$1" >&2 && exit 1; }
}

VPROF_OUT=$WORK/threads.json make --silent -C capi/examples/threads
expect "$("$VPROF" show --format classic "$WORK/threads.json")" '^odd .* 2647775 8000000 $'
listing=$("$VPROF" annotate --source-root capi/examples/threads "$WORK/threads.json")
expect "$listing" '8,000,000.*_nvprof\("odd"'
"$VPROF" show --source-root capi/examples/threads "$WORK/threads.json" -o "$WORK/threads.html"
grep -q '_vprof(length, count_long);' "$WORK/threads.html"

# Three of the words are hashed in C, and six in Rust.
cargo build --quiet --workspace --all-features --bin vprof-mixed-example
report=$(VPROF_FORMAT=classic "$target/debug/vprof-mixed-example" 2>&1)
expect "$report" '^bytes hashed .* \[1 : 6\] 32 9 $'
expect "$report" '^src/hash.c:12 .* 16 17 $'
