//! Pairs of values, for their correlation.
//!
//! A hit only stores its pair in a buffer. A full buffer is turned into moments, in two passes that
//! lose no precision, and those are merged with the moments so far.

use std::cell::Cell;
use std::iter::successors;

use super::scalar::ValueType;
use super::{PATIENCE, Shard};
use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{Arena, AtomicRef, Counter, GrowingArray, SliceCell, Stored, zeroable};
use crate::stats::pairs::Pairs;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::sys::lock::Lock;

const FIRST_BUFFER_LEN: usize = 8;
const BUFFER_LIMIT: usize = 128;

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
        } else {
            group.buffer.reserve((len + 1).max(FIRST_BUFFER_LEN), arena);
        }
        cache.signature.set(signature(types));
        cache.buffer.set(group.buffer.items());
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
        let mut offsets = [[0.0; 2]; BUFFER_LIMIT];
        let origins = [0, 1].map(|side| {
            let origin = pairs[0][side].get();
            let values = pairs.iter().map(|pair| pair[side].get());
            let offsets = offsets.iter_mut().map(|pair| &mut pair[side]).zip(values);
            match self.types[side] {
                ValueType::Float => {
                    let origin = f64::from_bits(origin);
                    offsets.for_each(|(offset, bits)| *offset = f64::from_bits(bits) - origin);
                }
                ValueType::Signed => offsets.for_each(|(offset, bits)| {
                    *offset = int_offset(bits, origin, (bits as i64) < origin as i64);
                }),
                _ => offsets.for_each(|(offset, bits)| {
                    *offset = int_offset(bits, origin, bits < origin);
                }),
            }
            (self.types[side].unit(), self.types[side].join(origin).number())
        });
        Some(Pairs::from_offsets(origins, &offsets[..len]))
    }
}

/// The integer with these `bits` less the one with those of `origin`, which it may be below.
#[inline(always)]
fn int_offset(bits: u64, origin: u64, is_below: bool) -> f64 {
    #[cold]
    fn wide(bits: u64, origin: u64, is_below: bool) -> f64 {
        if is_below {
            -(origin.wrapping_sub(bits) as f64)
        } else {
            bits.wrapping_sub(origin) as f64
        }
    }
    let offset = bits.wrapping_sub(origin) as i64;
    if (offset < 0) == is_below { offset as f64 } else { wide(bits, origin, is_below) }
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
            let moments = group.moments.hold_within(PATIENCE);
            let pairs = merged(moments.as_deref().copied().flatten(), group.buffered());
            // Adding allocates, and the allocator may hit this very probe.
            drop(moments);
            pairs.inspect(|pairs| recorded.add_pairs(pairs));
        }
    }
}
