#!/usr/bin/env bash
# Gives a real profile's exports to callgrind_annotate, go tool pprof and genhtml, and compares the
# figures that they print with vprof's own. Installs the readers that are missing.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

need callgrind_annotate valgrind
need genhtml lcov
need python3 python3
if ! command -v go >/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "check-exports.sh needs go on PATH, or micromamba to install it" >&2
        exit 2
    fi
    # This release comes with pprof built. Later ones compile it on first use.
    [ -x "$tools/go/bin/go" ] || micromamba create -q -y -p "$tools/go" -c conda-forge go-nocgo=1.23
    PATH=$tools/go/bin:$PATH
fi

python3 scripts/exports/readers.py
