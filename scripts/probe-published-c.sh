#!/usr/bin/env bash
# Probes the loop in which zlib's compressor spends its time, in a scratch copy from the crate
# libz-sys. Then it checks every figure against a second build, whose vprof.h prints each value.
#
# Needs a C compiler, Python 3 and GNU sed.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cargo build -q --release --manifest-path "$root/Cargo.toml" --package vprof-c
library=$(cd "$root" && realpath "${CARGO_TARGET_DIR:-target}")/release/libvprof_c.a
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset "${!VPROF_@}"

cargo new -q --lib --vcs none fetch
(cd fetch && cargo add -q libz-sys@=1.1.33 && cargo vendor -q ../crates >/dev/null)
cd crates/libz-sys/src/zlib
cat ./*.c >input

sed -i -e '/^#include "deflate.h"/a #include "vprof.h"\
static void count_rises(void *vprofID) { _IVAR0 += _VAL > _I64VAR0; _I64VAR0 = _VAL; }' \
    -e '/^        Assert(cur_match < s->strstart, "no future");/a _vprof(chain_length);\
_nvprof("distance", s->strstart - cur_match);\
_nhprof("reach", s->strstart - cur_match, 3, 256, 4096, 16384);' \
    -e '/^        if (len > best_len) {/i _vprof(len, count_rises); _nvprof("gain", len - best_len);' \
    -e '/^    if ((uInt)best_len <= s->lookahead) return/i _nvprof("best", best_len);' deflate.c

cat >main.c <<'C'
#include <stdio.h>
#include "zlib.h"

int main(void) {
    static unsigned char text[1 << 20], packed[1 << 20];
    uLongf size = sizeof packed;
    return compress(packed, &size, text, fread(text, 1, sizeof text, stdin));
}
C
mkdir printing
cat >printing/vprof.h <<'C'
#include <stdio.h>
static long long _VAL, _IVAR0, _I64VAR0;
#define _nvprof(name, v) printf("%s %lld\n", name, (long long)(v))
#define _vprof(v, ...) _nvprof(#v, v)
#define _nhprof(...)
C
sources=(main.c adler32.c compress.c crc32.c deflate.c trees.c zutil.c)
cc -O2 -Iprinting "${sources[@]}" -o printed
cc -O2 -Wall -Wextra -DDOPROF -I"$root/capi/include" "${sources[@]}" "$library" -pthread -lm -ldl -o probed

./printed <input >values
VPROF_FILTER=-reach VPROF_OUT=report.csv ./probed <input
python3 "$root/scripts/published-values/compare.py" values report.csv

VPROF_FORMAT=classic VPROF_OUT=dump ./probed <input
awk '$1 == "distance" { buckets[($2 >= 256) + ($2 >= 4096) + ($2 >= 16384)]++ }
     $1 == "len" { rises += $2 > last; last = $2 }
     END { printf "(%d < 256) (%d < 4096) (%d < 16384) (%d >= 16384)\n", buckets[0], buckets[1], buckets[2], buckets[3]
           printf " IVAR0 %d I64VAR0 %d \n", rises, last }' values |
    while IFS= read -r expected; do grep -F -- "$expected" dump; done
echo "The histogram and the hook's registers agree too."
