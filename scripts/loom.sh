#!/usr/bin/env bash
# Checks the engine under loom: hits, reading and control functions, each against
# another thread. LOOM_MAX_PREEMPTIONS raises the bound of 2.
#
#   scripts/loom.sh [PART OF A MODEL'S NAME]
set -euo pipefail
cd "$(dirname "$0")/.."

cargo run --quiet --locked --manifest-path tests/loom/Cargo.toml --target-dir target/loom -- "$@"
