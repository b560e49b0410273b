# Each job is one command, which runs the same way on a developer's machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The errors that tests/ecosystem/ui expects are in this compiler's words.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  script:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script:
          - .ci/run
          - cargo test --release --all-features --test it
          - scripts/check-package.sh
          - scripts/fuzz.sh
          - scripts/probe-published-c.sh
          - scripts/probe-published-functions.sh
          - scripts/probe-published-suites.sh
          - scripts/probe-published-values.sh
          - scripts/sanitizers.sh
          - scripts/platforms.sh check wasm wasi miri workflow
          - scripts/platforms.sh aarch64
          - scripts/platforms.sh i686
          - scripts/platforms.sh wine
          - scripts/platforms.sh oldest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: ${{ matrix.script }}
