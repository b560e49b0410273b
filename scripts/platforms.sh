#!/usr/bin/env bash
# Builds and runs vprof for other platforms, from Debian or Ubuntu on x86-64. It needs micromamba,
# and installs the rest. With no argument it does every step.
#
#   scripts/platforms.sh [STEP..]
#
#   check     compiles for macOS, Windows, aarch64 and i686 Linux, wasm32, and a target without std
#   aarch64   runs the library's tests under qemu
#   i686      runs them as a 32-bit program
#   wine      runs the ways in which a Windows program can end
#   wasm      takes a report from a wasm32 module in Node.js
#   wasi      runs the ways in which a wasm32-wasip1 command can end, in Node.js
#   miri      runs every kind of probe natively with `--cfg miri`, where none may leave a trace
#   oldest    runs the tests with the manifest's rust-version
#   workflow  checks the GitHub workflow
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/platforms/toolchains.sh

unset "${!VPROF_@}"
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

# build_program PACKAGE ARGUMENTS..: builds a package of tests/programs.
build_program() {
    cp Cargo.lock "tests/programs/$1/"
    cargo build --quiet --manifest-path "tests/programs/$1/Cargo.toml" "${@:2}"
}

check() {
    use_cross_linux i686 i386
    export RUSTFLAGS=-Dwarnings
    local platform
    for platform in aarch64-apple-darwin x86_64-pc-windows-msvc {aarch64,i686}-unknown-linux-gnu; do
        cargo check --quiet --locked --target "$platform" --all-features --package={vprof,vprof-c}
    done
    cargo check --quiet --locked --target wasm32-unknown-unknown --features load
    # Only a caller has the sections that list the sites, and only code generation checks them.
    for platform in aarch64-apple-darwin x86_64-pc-windows-msvc; do
        build_program callers --target "$platform" --package edition2024 --features profiler/enabled
    done
    # This one has neither std nor atomic read-modify-write.
    RUSTC_BOOTSTRAP=1 cargo check --quiet --locked -Zbuild-std=core --target thumbv6m-none-eabi \
        --no-default-features --features macros
}

# test_on ARCHITECTURE ARGUMENTS..: runs the library's tests, but for those that are about compiling.
test_on() {
    CARGO_BUILD_TARGET=$1-unknown-linux-gnu VPROF_FORMAT=none \
        cargo test --quiet --locked --no-fail-fast --workspace --exclude vprof-macros \
        --exclude vprof-c --exclude vprof-mixed-example \
        --features vprof/load --lib --test it --test ecosystem -- --skip flame_graph \
        --skip compile_errors --skip attributes::unchanged --skip callers --skip c_host "${@:2}"
}

aarch64() {
    need qemu-aarch64 qemu-user
    use_cross_linux aarch64 arm64
    export {CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU,VPROF_TEST}_RUNNER=qemu-aarch64
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    # qemu cannot exec its guest's programs or start a thread after a fork, and has its own handlers.
    test_on aarch64 --skip a_process_id_that_comes_round_again --skip a_fork_may_come_at_any_moment \
        --skip a_child_reports_on_its_own_signal --skip every_copy_reports_in_a_forked_child_too \
        --skip by_default_there_is_no_handler
}

i686() {
    use_cross_linux i686 i386
    local libraries=/usr/i686-linux-gnu/lib
    export CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_RUSTFLAGS="-Clink-arg=-Wl,--dynamic-linker=$libraries/ld-linux.so.2,--disable-new-dtags,-rpath=$libraries"
    test_on i686
}

wine() {
    need /usr/bin/wine wine wine64
    need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
    need python3 python3
    use_cross_rust
    local platform=x86_64-pc-windows-gnu
    build_std $platform
    build_program scenarios --target $platform
    build_program scenarios --target $platform --bin scenarios --profile abort --no-default-features
    x86_64-w64-mingw32-gcc -shared -o "$tools/bcryptprimitives.dll" scripts/platforms/process_prng.c
    export WINEPREFIX=$tools/wine WINEPATH=$tools WINEDEBUG=-all
    mkdir -p "$WINEPREFIX"
    # A server that is already running does not inherit, and hold open, a program's pipes.
    wineserver --persistent
    trap 'wineserver --kill' EXIT
    wineboot --init >/dev/null 2>&1
    python3 scripts/platforms/windows_endings.py "$CARGO_TARGET_DIR/$platform"
}

wasm() {
    need node nodejs
    use_cross_rust
    build_program wasm --lib --target wasm32-unknown-unknown
    node scripts/platforms/wasm_report.cjs "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/wasm.wasm"
}

wasi() {
    local libc=/usr/lib/wasm32-wasi
    need node nodejs
    need $libc/libc.a wasi-libc
    use_cross_rust
    export CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS="-Clink-self-contained=no -L$libc -Clink-arg=$libc/crt1-command.o"
    RUSTC_BOOTSTRAP=1 build_program wasm --bin command --target wasm32-wasip1 -Zbuild-std=std,panic_abort
    node --no-warnings scripts/platforms/wasi_endings.cjs "$CARGO_TARGET_DIR/wasm32-wasip1/debug/command.wasm"
}

miri() {
    export CARGO_TARGET_DIR=$target/platforms/miri RUSTFLAGS="--cfg miri"
    build_program scenarios --bin under_miri
    # glibc counts the freed blocks in its thread cache as allocated.
    export GLIBC_TUNABLES=glibc.malloc.tcache_count=0
    diff <(echo "0 bytes, 0 probes") <(VPROF_FILTER=nothing VPROF_EVERY=1ms "$CARGO_TARGET_DIR/debug/under_miri" 2>&1)
}

oldest() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
    from_conda "rust-$version" "rust=$version"
    export CARGO_TARGET_DIR=$target/oldest
    # The expected errors and names of types are in the words of one compiler.
    VPROF_FORMAT=none cargo test --quiet --locked --no-fail-fast --workspace --all-features -- \
        --skip compile_errors --skip off_refuses_what_on_refuses \
        --skip a_name_from_the_report_chooses_its_function
}

workflow() {
    from_conda actionlint actionlint shellcheck
    actionlint .github/workflows/*.yml
}

steps=(check aarch64 i686 wine wasm wasi miri oldest workflow)
(($#)) || set -- "${steps[@]}"
for step in "$@"; do
    if [[ " ${steps[*]} " != *" $step "* ]]; then
        echo "there is no step '$step'; the steps are: ${steps[*]}" >&2
        exit 2
    fi
done
for step in "$@"; do
    ("$step")
    printf '[%3d s] %s passed\n' "$SECONDS" "$step"
done
