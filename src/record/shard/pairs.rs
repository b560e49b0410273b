//! Pairs of values, for their correlation.
//!
//! A hit only stores its pair in a buffer. A full buffer is turned into moments, which are measured from
//! its first pair, and those are merged with the moments so far.

use std::cell::Cell;
use std::iter::successors;

use super::scalar::ValueType;
use super::{PATIENCE, Shard};
use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{
    Arena, AtomicRef, Counter, Critical, GrowingArray, SliceCell, Stored, cold_path, zeroable,
};
use crate::stats::number::Number;
use crate::stats::pairs::Pairs;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::signed_sum::SignedSum;
use crate::sys::lock::Lock;

const FIRST_BUFFER_LEN: usize = 8;
const BUFFER_LIMIT: usize = 256;

/// The pairs whose sides have two given types. Only a site in generic code has more than one group.
struct Group {
    types: [ValueType; 2],
    /// The number of pairs in the buffer.
    len: AtomicU64,
    buffer: GrowingArray<[Counter; 2]>,
    /// The pairs that have left the buffer. The lock is held for emptying it, and for reading it.
    moments: Lock<Option<Pairs>>,
    older: Option<&'static Group>,
}

zeroable! {
    /// A shard of pairs.
    pub struct PairShard {
        newest: AtomicRef<Group>,
    }
}

zeroable! {
    /// The group of the latest hit.
    pub struct PairCache {
        /// What [`signature`] gives for its types.
        signature: Cell<u64>,
        buffer: SliceCell<[Counter; 2]>,
        group: Cell<Option<&'static Group>>,
    }
}

impl Stored for PairShard {
    type Cache = PairCache;
}

#[inline(always)]
fn signature([x, y]: [ValueType; 2]) -> u64 {
    (x as u64) << 8 | y as u64
}

impl PairShard {
    /// Adds the finite values with these `bits`, if they have the types of the last and there is room.
    #[inline(always)]
    pub fn try_add(&self, cache: &PairCache, types: [ValueType; 2], bits: [u64; 2]) -> bool {
        let Some(group) = cache.group.get() else { return false };
        let len = group.len.load(Relaxed);
        match cache.buffer.get(len) {
            Some([x, y]) if cache.signature.get() == signature(types) => {
                x.set(bits[0]);
                y.set(bits[1]);
                group.len.store(len + 1, Release);
                true
            }
            _ => false,
        }
    }

    /// Adds the finite values with these `types` and `bits`.
    pub fn add(&self, cache: &PairCache, types: [ValueType; 2], bits: [u64; 2], arena: &mut Arena) {
        let group = self.groups().find(|group| group.types == types).unwrap_or_else(|| {
            let (len, buffer, older) = (AtomicU64::new(0), GrowingArray::new(), self.newest.load());
            let group = arena.leak(Group { types, len, buffer, moments: Lock::new(None), older });
            self.newest.store(Some(group));
            group
        });
        let len = group.len.load(Relaxed) as usize;
        if len == BUFFER_LIMIT {
            let buffered = group.buffered();
            let mut moments = group.moments.hold();
            *moments = merged(*moments, buffered);
            group.len.store(0, Relaxed);
        }
        // The cache may hold the longer buffer of another group, and cannot take a shorter one.
        let room = (len + 1).clamp(FIRST_BUFFER_LEN, BUFFER_LIMIT).max(cache.buffer.len());
        cache.signature.set(signature(types));
        cache.buffer.set(group.buffer.reserve(room, arena));
        cache.group.set(Some(group));
        let is_added = self.try_add(cache, types, bits);
        debug_assert!(is_added);
    }

    fn groups(&self) -> impl Iterator<Item = &'static Group> {
        successors(self.newest.load(), |group| group.older)
    }
}

impl Group {
    /// The moments of the pairs in the buffer. It allocates nothing.
    fn buffered(&self) -> Option<Pairs> {
        let len = self.len.load(Acquire) as usize;
        let pairs = self.buffer.items().get(..len).filter(|pairs| !pairs.is_empty())?;
        let mut all = self.moments_of(pairs);
        let sums = all.sums.unwrap_or_else(|| {
            let [x, y] = self.types;
            Pairs::sums_of(pairs.iter().map(|it| [float(x, it[0].get()), float(y, it[1].get())]))
        });
        if all.lacks_squares() {
            // The sums may have overflowed too. Merging the pairs one by one keeps the means right.
            all = pairs.chunks(1).map(|pair| Some(self.moments_of(pair))).fold(None, merged)?;
        }
        Some(Pairs { sums: Some(sums), ..all })
    }

    /// The moments of `pairs`, of which there is at least one. They have their plain sums too, unless a
    /// value has its top bit set, as a negative one does.
    fn moments_of(&self, pairs: &[[Counter; 2]]) -> Pairs {
        let [x, y] = [0, 1].map(|side| (self.types[side], pairs[0][side].get()));
        let origins =
            [x, y].map(|(value_type, bits)| (value_type.unit(), value_type.join(bits).number()));
        // PERF: each of these is a loop of its own, with no test of the types in it. Sums with no
        // negative part take half the work of `Pairs::sums_of`, and come out the same.
        fn moments(
            origins: [(Unit, Number); 2],
            pairs: &[[Counter; 2]],
            (x, y): (impl Fn(u64) -> [f64; 2], impl Fn(u64) -> [f64; 2]),
        ) -> Pairs {
            let (mut all_bits, mut sums) = (0, [0.0; 5]);
            let offsets = pairs.iter().map(|pair| {
                let bits = [pair[0].get(), pair[1].get()];
                let ([x, of_x], [y, of_y]) = (x(bits[0]), y(bits[1]));
                all_bits |= bits[0] | bits[1];
                sums =
                    [sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + y * y, sums[4] + x * y];
                [of_x, of_y]
            });
            let moments = Pairs::from_offsets(origins, offsets);
            let sums = sums.map(|sum| SignedSum::of(sum).finite());
            Pairs { sums: (all_bits as i64 >= 0).then_some(sums), ..moments }
        }
        // Each gives a value whose top bit is clear, and the offset of any value.
        let of_int = |side| {
            let offset = int_offset(side);
            move |bits| [bits as i64 as f64, offset(bits)]
        };
        let of_float = |side| {
            let offset = float_offset(side);
            move |bits| [f64::from_bits(bits), offset(bits)]
        };
        match self.types.map(|value_type| value_type == ValueType::Float) {
            [false, false] => moments(origins, pairs, (of_int(x), of_int(y))),
            [false, true] => moments(origins, pairs, (of_int(x), of_float(y))),
            [true, false] => moments(origins, pairs, (of_float(x), of_int(y))),
            [true, true] => moments(origins, pairs, (of_float(x), of_float(y))),
        }
    }
}

/// The value with this type and these `bits`, rounded.
#[inline(always)]
fn float(value_type: ValueType, bits: u64) -> f64 {
    match value_type {
        ValueType::Float => f64::from_bits(bits),
        ValueType::Signed => bits as i64 as f64,
        _ => bits as f64,
    }
}

/// Takes the float with the bits of `origin` from another.
fn float_offset((_, origin): (ValueType, u64)) -> impl Fn(u64) -> f64 {
    move |bits| f64::from_bits(bits) - f64::from_bits(origin)
}

/// Takes the integer with the bits of `origin` from another, exactly, and rounds the difference.
fn int_offset((value_type, origin): (ValueType, u64)) -> impl Fn(u64) -> f64 {
    // Flipping their top bits makes unsigned integers signed, and keeps their differences.
    let flip = if value_type == ValueType::Signed { 0 } else { 1 << 63 };
    move |bits| {
        let (narrow, has_wrapped) = ((bits ^ flip) as i64).overflowing_sub((origin ^ flip) as i64);
        if has_wrapped {
            cold_path();
            return narrow as f64 - (u64::MAX as f64).copysign(narrow as f64);
        }
        narrow as f64
    }
}

fn merged(earlier: Option<Pairs>, later: Option<Pairs>) -> Option<Pairs> {
    let (Some(mut all), Some(later)) = (earlier, later) else { return earlier.or(later) };
    all.merge(&later);
    Some(all)
}

impl Shard for PairShard {
    fn clear(&self, _: &PairCache) {
        for group in self.groups() {
            let mut moments = group.moments.hold();
            *moments = None;
            group.len.store(0, Relaxed);
        }
    }

    fn read(shards: impl Iterator<Item = &'static Self>, _: Unit, recorded: &mut Recorded) {
        for group in shards.flat_map(PairShard::groups) {
            let section = Critical::enter();
            let moments = group.moments.hold_within(PATIENCE);
            let pairs = merged(moments.as_deref().copied().flatten(), group.buffered());
            // Adding allocates, and the allocator may hit this very probe.
            drop((moments, section));
            pairs.inspect(|pairs| recorded.add_pairs(pairs));
        }
    }
}
