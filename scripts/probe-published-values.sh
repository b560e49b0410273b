#!/usr/bin/env bash
# Probes the hot loops of two published crates in scratch copies, with one dependency line each:
# miniz_oxide, which is no_std and forbids unsafe code, and regex-lite. Then it
#   - checks every figure against a second copy, which prints the same values;
#   - times the probed compressor against a third copy, which is unchanged.
#
# Needs Python 3 and GNU sed.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=${WORK:-$(mktemp -d)}
[[ -n ${WORK:-} ]] || trap 'rm -rf "$work"' EXIT
cd "$work"
rm -rf fetch driver plain probed printed

cargo new -q --lib --vcs none fetch
(cd fetch && cargo add -q miniz_oxide@=0.9.1 regex-lite@=0.1.9 && cargo vendor -q ../plain >/dev/null)
find plain -name '*.rs' | LC_ALL=C sort | xargs cat >input

# Copies both crates to the folder $1, and puts in the line $2 for each NAME and VALUE.
copy() {
    local folder=$1 line=$2
    after() {
        local filled=${line//NAME/$3}
        sed -i "/$2/a ${filled//VALUE/$4}" "$folder/$1"
    }
    cp -r plain "$folder"
    after miniz_oxide/src/deflate/core.rs '^pub(crate) fn record_literal(' literal lit
    after miniz_oxide/src/deflate/core.rs '^fn record_match(' length match_len
    after miniz_oxide/src/deflate/core.rs '^fn record_match(' distance match_dist
    after regex-lite/src/pikevm.rs 'let ActiveStates { ref set, ref mut slot_table } = .curr;' states 'set.iter().count()'
    after regex-lite/src/pikevm.rs 'while let Some(frame) = stack.pop() {' stack 'stack.len()'
    # Cargo tells the copies apart by their versions.
    sed -i -E "0,/^(version = \".*)\"/s//\1-$folder\"/" "$folder"/{miniz_oxide,regex-lite}/Cargo.toml
}
copy probed 'vprof::nvprof!("NAME", VALUE);'
copy printed '{ extern crate std; std::println!("NAME {}", VALUE); }'
for crate in miniz_oxide regex-lite; do
    cargo add -q --manifest-path "probed/$crate/Cargo.toml" vprof --path "$root"
done

cargo new -q --vcs none driver
cp "$root/scripts/published-values/driver.rs" driver/src/main.rs
for folder in plain probed printed; do
    echo "${folder}_deflate = { package = 'miniz_oxide', path = '../$folder/miniz_oxide' }"
    echo "${folder}_regex = { package = 'regex-lite', path = '../$folder/regex-lite' }"
done >>driver/Cargo.toml
cargo build -q --release --manifest-path driver/Cargo.toml --target-dir target

target/release/driver printed input >values
VPROF_OUT=report.csv target/release/driver probed input
python3 "$root/scripts/published-values/compare.py" values report.csv
VPROF_FORMAT=none target/release/driver race input
