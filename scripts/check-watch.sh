#!/usr/bin/env bash
# Runs `vprof watch` on the example service in a real terminal, through tmux: its keys, its messages,
# and the state of the terminal after each way of ending. Installs tmux if it is missing.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

need tmux tmux
need python3 python3
cargo build --quiet --workspace --all-features --example service
SERVICE=$target/debug/examples/service python3 scripts/watch/in_tmux.py
