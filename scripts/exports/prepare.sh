# Shared by the check-*.sh scripts that source it. It moves to the repository's root, builds the
# command as $VPROF, and saves the sample's profile in $WORK, a temporary folder.

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
tools=$target/tools

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM PACKAGE: installs Debian's PACKAGE unless PROGRAM is on PATH.
need() {
    command -v "$1" >/dev/null && return
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$2" >/dev/null
}

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export WORK VPROF=$target/debug/vprof

unset "${!VPROF_@}"
cargo build --quiet --workspace --all-features --bin vprof --example export-sample
VPROF_OUT=$WORK/sample.json "$target/debug/examples/export-sample"
