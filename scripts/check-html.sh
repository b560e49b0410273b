#!/usr/bin/env bash
# Tests the html report in headless Chromium. Installs the browser and its driver if they are
# missing. CHROMIUM names a browser that is not on PATH as `chromium`. With --time it measures the
# page instead.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

[ -n "${CHROMIUM:-}" ] || need chromium chromium
need node nodejs
need npm npm
[ -d "$tools/node_modules/playwright-core" ] ||
    npm install --silent --no-save --no-audit --no-fund --prefix "$tools" playwright-core@1.66.1

script=report.test.cjs
[ "${1:-}" != --time ] || script=timing.cjs
CHROMIUM=${CHROMIUM:-$(command -v chromium)} NODE_PATH=$tools/node_modules node --test-reporter=spec "scripts/html/$script"
