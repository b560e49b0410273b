#!/usr/bin/env bash
# Puts each attribute on every function of two published crates, in scratch copies, and checks that
#   - their own tests still pass, with no warning that they did not have before;
#   - the calls that `calls` and `time` count are those that callgrind sees;
#   - the blocks that `blocks` counts agree with rustc's own coverage counters;
#   - the figures of `values` agree with those of a copy that prints its values.
# No oracle's copy has an attribute in it. With no argument the script does all three parts.
#
#   scripts/probe-published-functions.sh [calls] [blocks] [values]
#
# Needs Linux and Python 3. Installs valgrind (apt-get) and the LLVM tools that match rustc
# (micromamba) if they are missing; LLVM_BIN names a folder that already has the latter.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
steps=(python3 "$root/scripts/probe-published-functions.py")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target
crates=(semver@=1.0.26 json@=0.12.4)

cargo new -q --lib --vcs none "$work/fetch"
(cd "$work/fetch" && cargo add -q "${crates[@]}" && cargo vendor -q "$work/published" >/dev/null)

# Makes a copy of the crate with these attributes, or none, and enters it.
copy() {
    local folder=$work/$crate-$1
    shift
    cp -r "$work/published/$crate" "$folder"
    cd "$folder"
    rm -f Cargo.lock
    "${steps[@]}" annotate "$@"
    if (($#)); then cargo add -q vprof --path "$root"; fi
}

# Runs the tests on one thread, and keeps the compiler's messages and the tests' output in `log`.
# The one that is skipped takes other branches in each run, since it follows a HashMap's order.
run_tests() {
    cargo test --message-format=json "$@" -- --test-threads=1 --skip stringify_hash_map >log 2>errors || {
        "${steps[@]}" errors log
        cat errors
        exit 1
    }
}

calls() {
    if ! command -v valgrind >/dev/null; then
        apt-get update -qq
        apt-get install -qq -y valgrind
    fi
    copy callgrind
    local watched=$PWD attribute
    mkdir callgrind
    local runner="['valgrind', '-q', '--tool=callgrind', '--compress-strings=no', '--compress-pos=no',
                   '--separate-recs=1', '--callgrind-out-file=$watched/callgrind/%p']"
    run_tests --tests --config "target.'cfg(all())'.runner = ${runner//$'\n'/}"

    for attribute in calls time; do
        probe "$attribute"
        "${steps[@]}" calls profiles "$watched"
    done
}

blocks() {
    if [[ -z ${LLVM_BIN:-} ]]; then
        local major
        major=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
        micromamba create -q -y -p "$work/llvm" -c conda-forge "llvm-tools=$major" >/dev/null
        LLVM_BIN=$work/llvm/bin
    fi
    copy coverage
    local coverage=$PWD objects
    RUSTFLAGS=-Cinstrument-coverage LLVM_PROFILE_FILE=$PWD/raw/%p.profraw run_tests --tests
    "$LLVM_BIN/llvm-profdata" merge -sparse raw/*.profraw -o merged.profdata
    mapfile -t objects < <("${steps[@]}" executables log)
    "$LLVM_BIN/llvm-cov" export -instr-profile=merged.profdata "${objects[@]/#/-object=}" >coverage.json

    probe blocks
    "${steps[@]}" blocks profiles "$coverage"
}

values() {
    copy printed
    local printed=$PWD
    python3 "$root/scripts/published-values/printed.py" insert
    run_tests --tests

    probe values
    python3 "$root/scripts/published-values/printed.py" compare "$printed/errors" profiles
}

# Runs the tests of a copy with the attribute $1, which leaves its profiles in `profiles`.
probe() {
    copy "$1" "$1"
    VPROF_OUT=$PWD/profiles/ run_tests --tests
    "${steps[@]}" suite "$1" "$work/$crate-plain/log" log
}

(($#)) || set -- calls blocks values
for part in "$@"; do
    if [[ ! $part =~ ^(calls|blocks|values)$ ]]; then
        echo "there is no part '$part'; the parts are calls, blocks and values" >&2
        exit 2
    fi
done

for crate in "${crates[@]%@*}"; do
    echo "== $crate"
    copy plain
    run_tests --tests
    for part in "$@"; do "$part"; done

    copy all calls time blocks values
    VPROF_FORMAT=none run_tests --doc
    echo "all four: $(grep -c '^test .* ok$' log) doctests pass"
done
