#!/usr/bin/env bash
# Holds `cargo vprof --census` to an allocator, on the values of three published parsers and on the
# containers that it knows, in several versions. Then it times the censuses of the three.
#
#   scripts/census-published.sh [--show]        --show also prints each report
#
# Needs Python 3.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset "${!VPROF_@}"

cargo build --quiet --manifest-path "$root/Cargo.toml" --features cli --bins
command=${CARGO_TARGET_DIR:-$root/target}/debug
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/published-census

cp -r "$root/scripts/published-census/src" "$work"
cat >"$work/Cargo.toml" <<'END'
package = { name = "driver", edition = "2024" }
workspace = {}

[dependencies]
regex-syntax = "=0.8.12"
serde_json = "=1.0.145"
toml_edit = "=0.22.27"
arrayvec = "0.7"
arrayvec5 = { package = "arrayvec", version = "0.5" }
bytes = "1"
hashbrown = "0.16"
hashbrown12 = { package = "hashbrown", version = "0.12" }
hashbrown14 = { package = "hashbrown", version = "0.14" }
indexmap = "2"
indexmap1 = { package = "indexmap", version = "1", features = ["std"] }
smallvec = "1"
END
cd "$work"

options=()
while IFS=: read -r line _; do
    options+=(--census "src/main.rs:$line value")
done < <(grep -n '// The census goes here' src/main.rs)
"$command/cargo-vprof" "${options[@]}" -o saved.json run --quiet --release >measured
[ "${1:-}" != --show ] || "$command/vprof" show saved.json
"$command/vprof" show saved.json --format csv --limit 0 | python3 "$root/scripts/published-census/compare.py" measured
