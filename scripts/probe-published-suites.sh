#!/usr/bin/env bash
# Runs the test suites of ten published crates under `cargo vprof`, with each of its four options on
# every function. Each run must pass the tests that a plain run passes, record something, and leave
# the crate's files as they were. Arguments choose some of the crates by name.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset "${!VPROF_@}"
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

# Each crate, its version, and the arguments of `cargo test`. `--tests` leaves out the doctests of
# those that have hundreds.
suites=(
    'bytes 1.10.1 --tests'       # unsafe code, and tests with allocators of their own
    'futures-lite 2.6.0'         # async code
    'heck 0.5.0'                 # no_std and forbid(unsafe_code)
    'itoa 1.0.15'                # no_std, and functions made by macros
    'json 0.12.4 --tests'        # a parser made of macros
    'miniz_oxide 0.8.9'          # no_std, forbid(unsafe_code) and const fns
    'roxmltree 0.20.0 --tests'   # lifetimes and deep recursion
    'semver 1.0.26'              # a build script, and test modules that several crates share
    'shlex 1.3.0'                # edition 2015
    'strsim 0.11.1'              # edition 2015 and forbid(unsafe_code)
)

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

for suite in "${suites[@]}"; do
    read -r crate version arguments <<<"$suite"
    (($# == 0)) || [[ " $* " == *" $crate "* ]] || continue
    cargo new --quiet --lib --vcs none "$work/get-$crate"
    cd "$work/get-$crate"
    cargo add --quiet "$crate@=$version"
    cargo vendor --quiet "$work/$crate" >/dev/null
    cd "$work/$crate/$crate"
    rm -f Cargo.lock

    passes cargo test $arguments >"$work/plain"
    before=$(checksums)
    for option in --time --calls --blocks --values; do
        passes "$work/bin/cargo-vprof" $option '*' -o "$work/report.csv" test --locked $arguments |
            diff "$work/plain" -
        hits=$(python3 -c 'import csv, sys; print(sum(int(row["count"]) for row in csv.DictReader(sys.stdin)))' <"$work/report.csv")
        rm "$work/report.csv"
        ((hits > 0))
        printf '%-20s %-8s %4d tests pass, %11d hits\n' "$crate $version" $option "$(wc -l <"$work/plain")" "$hits"
    done
    diff <(echo "$before") <(checksums)
done
