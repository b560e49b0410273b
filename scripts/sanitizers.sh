#!/usr/bin/env bash
# Runs the tests of recording and reporting, and the programs that they start, under
# AddressSanitizer with its leak check, and ThreadSanitizer. Linux only. Without rustup's rust-src it
# takes std's source from conda-forge, with micromamba.
#
#   scripts/sanitizers.sh [address|thread [ARGUMENTS FOR THE TEST BINARY..]]
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# == 0)); then
    scripts/sanitizers.sh address
    exec scripts/sanitizers.sh thread
fi
sanitizer=$1
shift

host=$(rustc --print host-tuple)
version=$(rustc --version | cut -d' ' -f2)
work=$PWD/target/sanitizers
export RUSTC_BOOTSTRAP=1 CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=line-tables-only
# With a target named, the flags stay off build scripts and procedural macros.
export CARGO_BUILD_TARGET=$host RUSTFLAGS="-Zsanitizer=$sanitizer"

# ThreadSanitizer must see std's own locks, so std is built with it. As a sysroot it serves the
# programs that the tests build too, where -Zbuild-std would build it again for each.
build_sysroot() {
    local library libs=lib/rustlib/$host/lib
    library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
    if [[ ! -d $library ]]; then
        library=$work/rust-src-$version/lib/rustlib/src/rust/library
        [[ -d $library ]] || micromamba create --yes --quiet --no-deps --channel conda-forge \
            --prefix "$work/rust-src-$version" "rust-src=$version"
    fi
    # Shared generics would tie std to the unwinding runtime, and some tests build with abort.
    RUSTFLAGS="$RUSTFLAGS -Zforce-unstable-if-unmarked -Zshare-generics=no --cap-lints=allow" \
        cargo build --locked --quiet --manifest-path "$library/sysroot/Cargo.toml" \
        --target-dir "$work/std-$version"
    rm -rf "$1.new"
    mkdir -p "$1.new/$libs"
    cp "$work/std-$version/$host"/debug/deps/*.rlib "$(rustc --print sysroot)/$libs"/*.tsan.a \
        "$1.new/$libs"
    mv "$1.new" "$1"
}

case $sanitizer in
address) ;;
thread)
    sysroot=$work/sysroot-$version
    [[ -d $sysroot ]] || build_sysroot "$sysroot"
    RUSTFLAGS+=" --sysroot=$sysroot"
    ;;
*)
    echo "the sanitizer is '$sanitizer', but must be address or thread" >&2
    exit 2
    ;;
esac

# Findings go to files, since many of the tests' children are meant to die or have no stderr.
findings=$work/findings-$sanitizer
rm -rf "$findings"
mkdir -p "$findings"
# A test asks for more memory than there is.
refusing=allocator_may_return_null=1
# `tprof!` tells the stack from the heap by address, which fake stacks would defeat.
export ASAN_OPTIONS="log_path=$findings/asan:detect_stack_use_after_return=0:detect_leaks=1:$refusing"
# The tests fork, and exit, with threads running.
export TSAN_OPTIONS="log_path=$findings/tsan:die_after_fork=0:report_thread_leaks=0:atexit_sleep_ms=0:$refusing"

skipped=(
    # These test what the compiler makes and says.
    attributes::unchanged:: callers:: compile_errors::
    # It needs the command.
    flame_graph::
    # Their hosts do not export the sanitizer's symbols.
    endings::c_host:: endings::copies:: endings::libraries::
    # `Heap` looks for its record after a block of C's, which is past the end of that block.
    heap_blocks::blocks_can_come_from_c
)
[[ $sanitizer == address ]] || skipped+=(
    # It allocates in a handler on purpose, which is sound after `raise` but is always reported.
    places::in_the_handler_of_a_signal_that_the_thread_raises
    # ThreadSanitizer's own record of the stack has no room for 100,000 nested calls.
    timing::tree::deep_recursion sampled::recursion_beyond
)

status=0
VPROF_FORMAT=none cargo test --quiet --target-dir "$work/$sanitizer" --workspace \
    --features vprof/load --test it --test with_allocator --test ecosystem -- "${skipped[@]/#/--skip=}" "$@" || status=$?
if [[ -n $(grep -rhs 'Sanitizer' "$findings" | grep -v 'failed to allocate') ]]; then
    cat "$findings"/*
    exit 1
fi
((status == 0)) && echo "$sanitizer: no findings"
