# The tools of platforms.sh, which sources it. Rust comes from conda-forge and is kept in
# target/tools, so the machine's own toolchain is left as it is. The rest comes from Debian.

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
tools=$target/tools

# need FILE PACKAGE..: installs Debian's packages unless FILE exists or is on PATH.
need() {
    if [[ -e $1 ]] || command -v "$1" >/dev/null; then return; fi
    local sudo=
    ((EUID == 0)) || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >/dev/null
}

# from_conda NAME PACKAGE..: installs conda-forge's packages in $tools/NAME, and puts them on PATH.
from_conda() {
    if [[ ! -d $tools/$1/bin ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "platforms.sh needs micromamba on PATH, to install $2" >&2
            exit 2
        fi
        micromamba create --yes --quiet --channel conda-forge --prefix "$tools/$1" "${@:2}"
    fi
    PATH=$tools/$1/bin:$PATH
}

# The newest release for which conda-forge has all these standard libraries.
use_cross_rust() {
    local version=1.94.0
    from_conda "rust-$version" rust{,-src}=$version \
        rust-std-{aarch64-apple-darwin,aarch64-unknown-linux-gnu}=$version \
        rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc}=$version
    export CARGO_TARGET_DIR=$target/platforms
}

# use_cross_linux ARCHITECTURE DEBIAN_ARCHITECTURE: the cross toolchain, able to link for that Linux.
use_cross_linux() {
    need "/usr/$1-linux-gnu/lib/libc.a" "libc6-dev-$2-cross"
    need "$1-linux-gnu-gcc" "gcc-$1-linux-gnu"
    export "CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU_LINKER=$1-linux-gnu-gcc"
    use_cross_rust
    build_std "$1-unknown-linux-gnu"
}

# build_std TARGET: adds a standard library that conda-forge does not have to the cross toolchain.
build_std() {
    local rustlib object
    rustlib=$(rustc --print sysroot)/lib/rustlib
    [[ ! -d $rustlib/$1/lib ]] || return 0
    local library=$rustlib/src/rust/library new=$rustlib/$1/new
    rm -rf "$tools/std" "$new"
    # Shared generics would tie std to panic_unwind, which a program that aborts does not link.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Zshare-generics=no --cap-lints=allow" \
        cargo build --locked --quiet --manifest-path "$library/sysroot/Cargo.toml" \
        --target "$1" --target-dir "$tools/std"
    mkdir -p "$new"
    cp "$tools/std/$1"/debug/deps/*.rlib "$new"
    if [[ $1 == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            RUSTC_BOOTSTRAP=1 rustc --target "$1" --emit obj --cap-lints allow \
                -o "$new/$object.o" "$library/rtstartup/$object.rs"
        done
    fi
    mv "$new" "$rustlib/$1/lib"
}
