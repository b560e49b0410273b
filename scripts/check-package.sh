#!/usr/bin/env bash
# Packages the three crates, then uses them from outside the checkout: once unpacked, and once through a
# git URL. Each time a new crate runs a probe and an attribute, and the command is installed and
# reads that crate's profile. Then all of vprof's source is deleted, and each installed `cargo vprof`
# probes a crate that has never heard of it.
set -euo pipefail
cd "$(dirname "$0")/.."

unset "${!VPROF_@}"
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}/check-package")
export CARGO_TARGET_DIR CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

work=$(mktemp -d)
# Cargo names its copies of a repository after the last part of the URL.
repository=$work/vprof-check-${work##*.}
trap 'rm -rf "$work" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"${repository##*/}"-*' EXIT

# try NAME ARGUMENTS..: the arguments say where vprof is, both to `cargo add` and to `cargo install`.
try() {
    local name=$1 found
    shift
    cargo new --quiet --vcs none "$name"
    cat >"$name/src/main.rs" <<'RUST'
#[vprof::calls]
fn square(n: u32) -> u32 {
    vprof::vprof!(n * n)
}

fn main() {
    assert_eq!((1..=10).map(square).sum::<u32>(), 385);
}
RUST
    (cd "$name" && cargo add --quiet vprof "$@" && VPROF_OUT=profile.json cargo run --quiet)
    cargo install --quiet --debug --root "$name" --features cli vprof "$@"
    found=$("$name/bin/vprof" show --format csv "$name/profile.json" | tail -n +2 | cut -d, -f1,2,6 | sort)
    diff <(printf 'calls,%s::square,10\nvalue,n * n,10\n' "$name") - <<<"$found"
    echo "$name: the probe, the attribute and the command work"
}

version=$(cargo pkgid | sed 's/.*[#@]//')
cargo package --quiet --workspace --exclude={vprof-ecosystem-tests,vprof-mixed-example} --allow-dirty
for package in vprof vprof-c vprof-macros; do
    tar -xzf "$CARGO_TARGET_DIR/package/$package-$version.crate" -C "$work"
    ls "$work/$package-$version"/LICENSE-{APACHE,MIT} >/dev/null
done
ls "$work/vprof-$version/README.md" "$work/vprof-c-$version/include/vprof.h" >/dev/null

# The repository is the working tree as it is now, so that a change can be checked before its commit.
git init --quiet "$repository"
git --git-dir "$repository/.git" --work-tree . add --all
git -C "$repository" -c user.name=check -c user.email= commit --quiet --no-gpg-sign --message check

cd "$work"
try cloned --git "file://$repository"
# The packaged vprof asks the registry for vprof-macros.
mkdir .cargo
printf '[patch.crates-io]\nvprof-macros.path = "%s"\n' "$work/vprof-macros-$version" |
    tee .cargo/config.toml >>"vprof-$version/Cargo.toml"
try unpacked --path "$work/vprof-$version"

rm -rf .cargo vprof-* "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"${repository##*/}"-*
for name in cloned unpacked; do
    cargo new --quiet --vcs none "for-$name"
    echo 'fn one() {} fn main() { one(); one() }' >"for-$name/src/main.rs"
    # With no network and a new target folder, the library can only come from the command itself.
    found=$(cd "for-$name" && PATH=$work/$name/bin:$PATH CARGO_TARGET_DIR=$work/probed \
        cargo vprof --calls '*::one' --format csv run --quiet --offline | tail -n +2 | cut -d, -f1,2,6)
    diff <(echo "calls,for_$name::one,2") - <<<"$found"
    echo "$name: cargo vprof works without the source"
done
