//! The number of buckets in a hash table of `std`.
//!
//! `capacity()` does not tell it: a removal can leave a mark that takes one off the capacity, so a table
//! that was full and has been emptied shows a quarter of its room. The number is therefore read from the
//! table itself.
//!
//! # Invariant
//!
//! Beside its hasher, such a table is a pointer and three counts, in some order and with no padding. Only
//! a table of just that size is read, and only as integers.
#![allow(unsafe_code)]

use std::collections::{HashMap, HashSet};
use std::ptr;

type Words = [usize; 4];

pub fn of_map<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    buckets(words(map, map.hasher()), map.len(), map.capacity())
}

pub fn of_set<T, S>(set: &HashSet<T, S>) -> usize {
    buckets(words(set, set.hasher()), set.len(), set.capacity())
}

fn words<T, S>(table: &T, hasher: &S) -> Option<Words> {
    let start = ptr::from_ref(table);
    let hasher_at = ptr::from_ref(hasher).addr().checked_sub(start.addr())?;
    let at = match hasher_at {
        0 => size_of::<S>().next_multiple_of(align_of::<Words>()),
        _ if hasher_at >= size_of::<Words>() => 0,
        _ => return None,
    };
    // SAFETY: the size shows that the words are inside the table. See also the top of the file.
    (size_of::<T>() == size_of::<(Words, S)>())
        .then(|| unsafe { start.byte_add(at).cast::<Words>().read_unaligned() })
}

/// The counts are the items, the room that is left, and one less than the buckets, which is the largest.
/// If `words` are not those, it is the fewest buckets that have this `capacity`.
fn buckets(words: Option<Words>, len: usize, capacity: usize) -> usize {
    let words = words.filter(|words| words.contains(&len) && words.contains(&(capacity - len)));
    let candidates = words.into_iter().flatten().map(|word| word.wrapping_add(1));
    let fewest = (capacity + capacity.div_ceil(7)).next_power_of_two();
    candidates.filter(|count| count.is_power_of_two()).fold(fewest, usize::max)
}
