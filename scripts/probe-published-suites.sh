#!/usr/bin/env bash
# Runs the test suites of ten published crates and three published workspaces under `cargo vprof`, with
# each of its options on every function. Each run must pass the tests that a plain run passes, record
# something, and leave the files as they were. In pest, `--calls` must also agree with rustc's coverage.
# Under `--census` the tests are only built, and every crate must take the derive.
#
#   scripts/probe-published-suites.sh [SUITE..] [OPTION..]        such as: itoa pest --calls
#
# Needs Python 3, and for pest the LLVM tools that match rustc. It installs those with micromamba, unless
# LLVM_BIN names their folder.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset "${!VPROF_@}"
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

# The packages of each suite, of which the first gives its name, and then the arguments of `cargo test`.
# `--tests` leaves out the doctests of those that have hundreds.
suites=(
    'bytes@1.10.1 --tests'       # unsafe code, and tests with allocators of their own
    'futures-lite@2.6.0'         # async code
    'heck@0.5.0'                 # no_std and forbid(unsafe_code)
    'itoa@1.0.15'                # no_std, and functions made by macros
    'json@0.12.4 --tests'        # a parser made of macros
    'miniz_oxide@0.8.9'          # no_std, forbid(unsafe_code) and const fns
    'roxmltree@0.20.0 --tests'   # lifetimes and deep recursion
    'semver@1.0.26'              # a build script, and test modules that several crates share
    'shlex@1.3.0'                # edition 2015
    'strsim@0.11.1'              # edition 2015 and forbid(unsafe_code)
    # Build scripts that probe the compiler, and a proc macro whose output calls probed code.
    "$(echo serde{,_core,_derive}@1.0.228,) serde_derive_internals@0.29.1 serde_json@1.0.145 --test=test --test=stream"
    # Code that build scripts generate, and a proc macro around whole function bodies.
    "$(echo {html5ever,markup5ever,xml5ever,match_token}@0.35.0,) web_atoms@0.1.3 --tests"
    # Libraries that are part of both the program and a proc macro. Its unit tests read files that are not published.
    "$(echo pest{,_derive,_generator,_grammars,_meta,_vm}@2.7.15,) --test=*"
)
names=() options=()
for word in "$@"; do
    if [[ $word == --* ]]; then options+=("$word"); else names+=("$word"); fi
done
((${#options[@]})) || options=(--time --calls --blocks --values --heap --census)

cargo build --quiet --manifest-path "$root/Cargo.toml" --features cli --bins
mkdir "$work/bin"
cp "${CARGO_TARGET_DIR:-$root/target}"/debug/{vprof,cargo-vprof} "$work/bin"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/published-suites

# passes COMMAND..: runs the tests, and lists those that passed.
passes() {
    "$@" >"$work/out" 2>"$work/errors" || {
        cat "$work/out" "$work/errors" >&2
        return 1
    }
    grep '^test .* \.\.\. ok$' "$work/out" | sort
}

checksums() { find . -type f -exec cksum {} + | sort; }

# assemble PACKAGE@VERSION..: makes a workspace of those published packages in the current folder.
assemble() {
    local package members='' patches=''
    cargo new --quiet --lib --vcs none "$PWD-get"
    (cd "$PWD-get" && cargo add --quiet "${@/@/@=}" && cargo vendor --quiet >/dev/null)
    for package in "${@%@*}"; do
        mv "$PWD-get/vendor/$package" .
        members+="'$package', " patches+="$package.path = '$package'"$'\n'
    done
    # A census in a package that depends on all the others puts the derive on all their types.
    cargo new --quiet --lib --vcs none "$PWD-census" --name census && mv "$PWD-census" census
    printf 'pub fn take() {\n    drop(0);\n}\n' >census/src/lib.rs
    for package in "${@%@*}"; do echo "$package.path = '../$package'"; done >>census/Cargo.toml
    members+="'census'"
    printf '[workspace]\nresolver = "2"\nmembers = [%s]\n[patch.crates-io]\n%s' "$members" "$patches" >Cargo.toml
}

# against_coverage ARGUMENT..: compares the calls in the tests of the workspace with rustc's counters.
against_coverage() {
    if [[ -z ${LLVM_BIN:-} ]]; then
        micromamba create -q -y -p "$work/llvm" -c conda-forge \
            "llvm-tools=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')" >/dev/null
        LLVM_BIN=$work/llvm/bin
    fi
    local counting=(env RUSTFLAGS=-Cinstrument-coverage CARGO_TARGET_DIR="$CARGO_TARGET_DIR/coverage")
    # What the proc macros count is thrown away, and rustc's counters lose hits on threads.
    LLVM_PROFILE_FILE=$work/build/%p.profraw "${counting[@]}" cargo test --quiet "$@" --no-run --message-format=json >"$work/built"
    LLVM_PROFILE_FILE=$work/raw/%p.profraw passes "${counting[@]}" cargo test "$@" -- --test-threads=1 >/dev/null
    "$LLVM_BIN/llvm-profdata" merge -sparse "$work"/raw/*.profraw -o "$work/merged.profdata"
    mapfile -t objects < <(python3 "$root/scripts/probe-published-functions.py" executables "$work/built")
    "$LLVM_BIN/llvm-cov" export -instr-profile="$work/merged.profdata" "${objects[@]/#/-object=}" >"$work/coverage.json"
    passes "$work/bin/cargo-vprof" --calls '*' --unreached -o "$work/report.csv" test "$@" >/dev/null
    python3 "$root/scripts/calls-against-coverage.py" "$work/report.csv" "$work/errors" "$work/coverage.json"
}

for suite in "${suites[@]}"; do
    packages=() arguments=(--workspace)
    for word in ${suite//,/ }; do
        if [[ $word == *@* ]]; then packages+=("$word"); else arguments+=("$word"); fi
    done
    name=${packages[0]%@*}
    ((${#names[@]} == 0)) || [[ " ${names[*]} " == *" $name "* ]] || continue
    mkdir "$work/$name"
    cd "$work/$name"
    assemble "${packages[@]}"

    passes cargo test "${arguments[@]}" >"$work/plain"
    before=$(checksums)
    for option in "${options[@]}"; do
        if [[ $option == --census ]]; then
            "$work/bin/cargo-vprof" --census 'census/src/lib.rs:2 0' test --no-run --locked "${arguments[@]}" >"$work/out" 2>&1 &&
                ! grep -q 'stay opaque' "$work/out" || { cat "$work/out" >&2 && false; }
            printf '%-20s %-8s the tests build\n' "${packages[0]}" "$option"
            continue
        fi
        chosen=("$option" '*')
        [[ $option != --heap ]] || chosen=(--heap)
        passes "$work/bin/cargo-vprof" "${chosen[@]}" -o "$work/report.csv" test --locked "${arguments[@]}" |
            diff "$work/plain" -
        hits=$(python3 -c 'import csv, sys; print(sum(int(row["count"]) for row in csv.DictReader(sys.stdin)))' <"$work/report.csv")
        rm "$work/report.csv"
        ((hits > 0))
        printf '%-20s %-8s %4d tests pass, %11d hits\n' "${packages[0]}" "$option" "$(wc -l <"$work/plain")" "$hits"
    done
    diff <(echo "$before") <(checksums)
    if [[ $name == pest ]]; then against_coverage "${arguments[@]}"; fi
done
