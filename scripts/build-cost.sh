#!/usr/bin/env bash
# Measures what vprof adds to a build. Run it on an idle machine. With no argument it does all.
#
#   scripts/build-cost.sh [cold] [sites] [large]
#
#   cold   the crates and the cold debug build of a program with hotpath and with vprof's features
#   sites  compile time and code size for each site, at 100 and at 1,000 sites
#   large  the release build of one large function: a match under #[vprof::blocks], and a loop of kprof!
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A compiler cache would make no build cold.
export CARGO_INCREMENTAL=0 RUSTC_WRAPPER='' LC_ALL=C

# timed COMMAND..: prints the seconds that it took, on the clock and on the processors.
timed() {
    local TIMEFORMAT='%R %U %S'
    { time "$@" 2>&3; } 3>&2 2>"$work/time"
    awk '{ print $1, $2 + $3 }' "$work/time"
}

# cold_build NAME DEPENDENCY MAIN: prints the name, the crates added and the two times.
cold_build() {
    mkdir -p "$work/$1/src"
    cd "$work/$1"
    printf '[package]\nname = "user"\nedition = "2024"\n[dependencies]\n%s\n' "$2" >Cargo.toml
    echo "$3" >src/main.rs
    cargo fetch --quiet --target "$(rustc --print host-tuple)"
    printf '%s %d ' "$1" "$(cargo tree --prefix none | awk '$1 != "user" { print $1, $2 }' | sort -u | wc -l)"
    timed cargo build --quiet --frozen --target-dir target
}

cold() {
    {
        cold_build hotpath 'hotpath = { version = "0.30", features = ["hotpath"] }' \
            '#[hotpath::main] fn main() {}'
        cold_build default "vprof.path = '$root'" '#[vprof::time] fn main() { vprof::vprof!(1); }'
        cold_build enabled "vprof = { path = '$root', default-features = false, features = ['enabled'] }" \
            'fn main() { vprof::vprof!(1); }'
        cold_build off "vprof = { path = '$root', default-features = false }" 'fn main() { vprof::vprof!(1); }'
    } >"$work/cold"
    awk 'NR == 1 { clock = $3; cpu = $4; print "          crates  clock s    ratio    CPU s    ratio" }
         { printf "%-8s %7d %8.1f %8.2f %8.1f %8.2f\n", $1, $2, $3, $3 / clock, $4, $4 / cpu }' "$work/cold"
}

# compile PROFILE FUNCTIONS PROBED ITEM: prints the CPU seconds and the bytes of code and data of a
# library of small functions. The first PROBED of them are ITEM, where @ stands for the number.
compile() {
    local number item seconds libraries=$target/$1 flags=(-Cdebuginfo=2)
    [[ $1 == debug ]] || flags=(-Copt-level=3)
    for ((number = 0; number < $2; number++)); do
        if ((number < $3)); then item=$4; else item='pub fn f@(n: u64) -> u64 { n ^ @ }'; fi
        echo "#[inline(never)] ${item//@/$number}"
    done >"$work/sites.rs"
    seconds=$(timed rustc --edition 2024 --crate-type lib --emit obj "${flags[@]}" "$work/sites.rs" \
        --extern "vprof=$libraries/libvprof.rlib" -L "$libraries/deps" --out-dir "$work")
    echo "${seconds#* } $(size "$work/sites.o" | awk 'NR == 2 { print $4 }')"
}

sites() {
    local target=$root/target/build-cost profile label item count
    cargo build --quiet --target-dir "$target"
    cargo build --quiet --target-dir "$target" --release
    printf '%-18s %22s %22s\n' '' 'ms for each site' 'bytes for each site'
    printf '%-18s %11s%11s %11s%11s\n' sites 100 1,000 100 1,000
    for profile in debug release; do
        while read -r label item; do
            # The same functions with one probe carry what is paid only once.
            for count in 100 1000; do
                echo "$((count - 1)) $(compile $profile $count 1 "$item") $(compile $profile $count $count "$item")"
            done | awk -v label="$profile $label" '
                { ms[NR] = 1000 * ($4 - $2) / $1; bytes[NR] = ($5 - $3) / $1 }
                END { printf "%-18s %11.1f%11.1f %11d%11d\n", label, ms[1], ms[2], bytes[1], bytes[2] }'
        done <<'ITEMS'
vprof!    pub fn f@(n: u64) -> u64 { vprof::vprof!(n ^ @) }
nhprof!   pub fn f@(n: u64) -> u64 { vprof::nhprof!("size @", n ^ @, [16, 256, 4096, 65536]) }
kprof!    pub fn f@(n: u64) -> u64 { vprof::kprof!(n); n ^ @ }
#[calls]  #[vprof::calls] pub fn f@(n: u64) -> u64 { n ^ @ }
#[time]   #[vprof::time] pub fn f@(n: u64) -> u64 { n ^ @ }
ITEMS
    done
}

# optimise: prints the CPU seconds of the quickest of three release builds of the library on stdin.
optimise() {
    cat >"$work/large.rs"
    for _ in 1 2 3; do
        timed rustc --edition 2024 --crate-type lib --emit obj -Copt-level=3 "$work/large.rs" \
            --extern "vprof=$target/release/libvprof.rlib" -L "$target/release/deps" --out-dir "$work"
    done | awk '{ print $2 }' | sort -n | head -n 1
}

# interpreter ATTRIBUTE: a match of 256 arms, each with an `if`, in a loop.
interpreter() {
    local arm
    echo "$1 pub fn run(code: &[u8], slots: &mut [u64; 256]) -> u64 {"
    echo 'let mut top = 1_u64; for &op in code { match op {'
    for ((arm = 0; arm < 256; arm++)); do
        echo "$arm => if top > slots[$arm] { top = top.wrapping_mul($((2 * arm + 3))) } else { slots[$((arm * 7 % 256))] ^= top },"
    done
    echo '} } top }'
}

# probes PROBE: a loop with 100 of PROBE, where @ stands for the number.
probes() {
    local number
    echo 'pub fn run(rows: &[[&str; 100]]) { for row in rows {'
    for ((number = 0; number < 100; number++)); do echo "${1//@/$number};"; done
    echo '} }'
}

large() {
    local target=$root/target/build-cost
    cargo build --quiet --target-dir "$target" --release
    {
        echo "$(interpreter '#[vprof::blocks]' | optimise) $(interpreter '' | optimise) 256 arms under #[vprof::blocks], and plain"
        echo "$(probes 'vprof::kprof!(row[@])' | optimise) $(probes 'vprof::vprof!(row[@].len())' | optimise) 100 kprof! of a string, and 100 vprof!"
    } | awk 'BEGIN { print "  CPU s   CPU s   ratio" }
             { figures = sprintf("%7.2f %7.2f %7.1f", $1, $2, $1 / $2); $1 = $2 = ""; print figures $0 }'
}

(($#)) || set -- cold sites large
for part in "$@"; do
    case $part in
    cold | sites | large) ("$part") ;;
    *)
        echo "there is no part '$part'; the parts are cold, sites and large" >&2
        exit 2
        ;;
    esac
done
