//! Hits of key probes.

use super::counts::{finite, is_finite, primitive_of};
use super::{hit_slowly, try_hit};
use crate::record::memory::{Slot, out_of_line};
use crate::record::shard::{AnyKey, KeyShard, Payload, ValueType};
use crate::record::site::{Site, with_slot};
use crate::stats::key::Key;
use crate::stats::sample::Sample;

/// Counts a key at a site of `Kind::Key`.
#[inline(always)]
pub fn key<K: Key + ?Sized>(site: &'static Site, key: &K) {
    if !try_key(&site.slots.keys, key, ()) {
        key_slowly(site, key, None, 0);
    }
}

/// Records a key and its value at a site of `Kind::Key`.
#[inline(always)]
pub fn key_and_value<K: Key + ?Sized>(site: &'static Site, key: &K, sample: Sample) {
    let primitive = primitive_of(site, sample);
    let is_done = is_finite(primitive)
        && with_slot!(site.slots.keyed, primitive, |slot, value| try_key(slot, key, value));
    if !is_done {
        let (value_type, bits) = ValueType::split(primitive);
        key_slowly(site, key, Some(value_type), bits);
    }
}

/// PERF: hashing and comparing a string takes loops. They are slow to compile at each site, and a call
/// costs little beside them, so each type of long key has one copy.
#[inline(always)]
fn try_key<P: Payload, K: Key + ?Sized>(
    slot: &Slot<KeyShard<P>>,
    key: &K,
    value: P::Value,
) -> bool {
    if K::IS_SHORT { try_inline(slot, key, value) } else { try_out_of_line(slot, key, value) }
}

#[inline(never)]
fn try_out_of_line<P: Payload, K: Key + ?Sized>(
    slot: &Slot<KeyShard<P>>,
    key: &K,
    value: P::Value,
) -> bool {
    try_inline(slot, key, value)
}

#[inline(always)]
fn try_inline<P: Payload, K: Key + ?Sized>(
    slot: &Slot<KeyShard<P>>,
    key: &K,
    value: P::Value,
) -> bool {
    try_hit(
        slot,
        #[inline(always)]
        |_, index| index.try_add(key, value),
    )
}

out_of_line! {
    fn key_slowly<K: Key + ?Sized>(
        site: &'static Site,
        key: &K,
        value_type: Option<ValueType>,
        bits: u64,
    ) {
        any_key_slowly(site, &AnyKey(&|mut put| key.words(&mut put)), value_type, bits);
    }
}

fn any_key_slowly(site: &'static Site, key: &AnyKey, value_type: Option<ValueType>, bits: u64) {
    fn add<P: Payload>(
        site: &'static Site,
        slot: &Slot<KeyShard<P>>,
        key: &AnyKey,
        value: P::Value,
    ) {
        hit_slowly(site, slot, |shard, index, memory| {
            shard.add(index, key, value, &mut memory.arena)
        });
    }
    let Some(value_type) = value_type else { return add(site, &site.slots.keys, key, ()) };
    if let Some(primitive) = finite(site, value_type, bits) {
        with_slot!(site.slots.keyed, primitive, |slot, value| add(site, slot, key, value));
    }
}
