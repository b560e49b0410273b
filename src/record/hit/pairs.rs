//! Hits of pair probes.

use super::counts::{finite, is_finite, primitive_of};
use super::{hit_slowly, try_hit};
use crate::record::memory::out_of_line;
use crate::record::shard::ValueType;
use crate::record::site::Site;
use crate::stats::sample::Sample;

/// Records two values at a site of `Kind::Pair`. A pair with a side that is not finite is only counted.
#[inline(always)]
pub fn pair(site: &'static Site, x: Sample, y: Sample) {
    let (x, y) = (primitive_of(site, x), primitive_of(site, y));
    let ((x_type, x_bits), (y_type, y_bits)) = (ValueType::split(x), ValueType::split(y));
    let types = [x_type, y_type];
    let is_done = is_finite(x)
        && is_finite(y)
        && try_hit(
            &site.slots.pairs,
            #[inline(always)]
            |shard, cache| shard.try_add(cache, types, [x_bits, y_bits]),
        );
    if !is_done {
        pair_slowly(site, types, x_bits, y_bits);
    }
}

out_of_line! {
    fn pair_slowly(site: &'static Site, types: [ValueType; 2], x_bits: u64, y_bits: u64) {
        if finite(site, types[0], x_bits).is_some() && finite(site, types[1], y_bits).is_some() {
            hit_slowly(site, &site.slots.pairs, |shard, cache, memory| {
                shard.add(cache, types, [x_bits, y_bits], &mut memory.arena);
            });
        }
    }
}
