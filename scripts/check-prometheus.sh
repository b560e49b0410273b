#!/usr/bin/env bash
# Checks the Prometheus format with promtool. Then it starts two probed services, node_exporter and
# Prometheus on loopback, and compares what Prometheus answers with vprof's own figures.
#
# Programs that are not on PATH are unpacked from Debian's packages into target/tools. Installing
# the packages would start them as system services that listen on every interface.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

need python3 python3
PATH=$PATH:$tools/prometheus/usr/bin
if ! type promtool prometheus prometheus-node-exporter >/dev/null 2>&1; then
    download() { (cd "$WORK" && apt-get download -qq prometheus prometheus-node-exporter); }
    download || { as_root apt-get update -qq && download; }
    mkdir -p "$tools/prometheus"
    for package in "$WORK"/*.deb; do
        dpkg --extract "$package" "$tools/prometheus"
    done
fi

# The sample has every kind of probe, and names with quotes and line breaks.
"$VPROF" show "$WORK/sample.json" --format prometheus | promtool check metrics
echo "promtool accepts the sample's metrics"

cargo build --quiet --workspace --all-features --example service
SERVICE=$target/debug/examples/service python3 scripts/prometheus/fleet.py
