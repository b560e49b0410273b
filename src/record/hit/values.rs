//! Hits of value probes and histograms.

use super::counts::{added, finite, primitive_of};
use super::{hit_slowly, try_hit, try_hit_on};
use crate::record::memory::{Counter, Critical, Slot, out_of_line};
use crate::record::shard::{Integer, TallyShard, ValueType, Values};
use crate::record::site::{Site, with_slot};
use crate::record::thread::ThisThread;
use crate::stats::bound::{Bound, bucket_of};
use crate::stats::kind::Kind;
use crate::stats::sample::{Primitive, Sample};

/// Records a value at a site of [`Kind::Value`].
#[inline(always)]
pub fn value(site: &'static Site, sample: Sample) {
    let (slots, primitive) = (&site.slots, primitive_of(site, sample));
    let is_done = match primitive {
        Primitive::Bool(value) => try_tally(&slots.bools, value.into()),
        Primitive::Byte(value) => try_tally(&slots.bytes, value.into()),
        Primitive::Unsigned(value) => try_integer(&slots.unsigned, value),
        Primitive::Nanos(value) => try_integer(&slots.nanos, value),
        Primitive::Signed(value) => try_integer(&slots.signed, value),
        Primitive::Float(value) => try_hit(
            &slots.floats,
            #[inline(always)]
            |shard, span| shard.try_add(span, value),
        ),
    };
    if !is_done {
        let (value_type, bits) = ValueType::split(primitive);
        value_slowly(site, value_type, bits);
    }
}

#[inline(always)]
fn try_tally<const N: usize>(slot: &Slot<[Counter; N]>, value: usize) -> bool {
    try_hit(slot, |tally, ()| added(&tally[value], 1))
}

#[inline(always)]
fn try_integer<V: Integer>(slot: &Slot<TallyShard<V>>, value: V) -> bool {
    try_hit(
        slot,
        #[inline(always)]
        |shard, cache| shard.try_add(cache, value),
    )
}

/// The inlined part of [`value`] for an `i64`. It says whether the hit needs nothing more.
#[inline(always)]
pub fn try_signed(thread: &ThisThread, site: &'static Site, value: i64) -> bool {
    try_hit_on(
        thread,
        &site.slots.signed,
        #[inline(always)]
        |shard, cache| shard.try_add(cache, value),
    )
}

out_of_line! {
    fn value_slowly(site: &'static Site, value_type: ValueType, bits: u64) {
        let slots = &site.slots;
        match finite(site, value_type, bits) {
            Some(Primitive::Bool(value)) => tally_slowly(site, &slots.bools, value.into()),
            Some(Primitive::Byte(value)) => tally_slowly(site, &slots.bytes, value.into()),
            Some(Primitive::Unsigned(value)) => integer_slowly(site, &slots.unsigned, value),
            Some(Primitive::Nanos(value)) => integer_slowly(site, &slots.nanos, value),
            Some(Primitive::Signed(value)) => integer_slowly(site, &slots.signed, value),
            Some(Primitive::Float(value)) => float_slowly(site, value),
            None => {}
        }
    }
}

fn tally_slowly<const N: usize>(site: &'static Site, slot: &Slot<[Counter; N]>, value: usize) {
    hit_slowly(site, slot, |tally, (), _| tally[value].add(1));
}

fn integer_slowly<V: Integer>(site: &'static Site, slot: &Slot<TallyShard<V>>, value: V) {
    if !Critical::attempt(|| try_hit(slot, |shard, cache| shard.try_extend(cache, value))) {
        let may_tally = site.hook_group.load().is_none();
        hit_slowly(site, slot, |shard, cache, memory| shard.add(cache, value, may_tally, memory));
    }
}

fn float_slowly(site: &'static Site, value: f64) {
    let slot = &site.slots.floats;
    if !Critical::attempt(|| try_hit(slot, |shard, span| shard.try_extend(span, value))) {
        hit_slowly(site, slot, |shard, span, memory| shard.add(span, value, &mut memory.arena));
    }
}

/// Records a value at a site of [`Kind::Histogram`]. `bounds` are the site's, as constants.
#[inline(always)]
pub fn bounded(site: &'static Site, bounds: &[Bound], sample: Sample) {
    let primitive = primitive_of(site, sample);
    let bucket = bucket_of(bounds, primitive.number());
    let is_done = with_slot!(site.slots.bounded, primitive, |slot, value| try_hit(
        slot,
        #[inline(always)]
        |shard, counters| shard.try_add(counters, value, bucket)
    ));
    if !is_done {
        let (value_type, bits) = ValueType::split(primitive);
        bounded_slowly(site, value_type, bits, bucket);
    }
}

out_of_line! {
    fn bounded_slowly(site: &'static Site, value_type: ValueType, bits: u64, bucket: usize) {
        let Some(primitive) = finite(site, value_type, bits) else { return };
        with_slot!(site.slots.bounded, primitive, |slot, value| {
            if !try_hit(slot, |shard, counters| shard.try_extend(counters, value, bucket)) {
                hit_slowly(site, slot, |shard, counters, memory| {
                    shard.prepare(counters, site.declared.bounds.len(), &mut memory.arena);
                    shard.try_extend(counters, value, bucket);
                });
            }
        });
    }
}

/// Records a value at a site of either kind, whose bounds are not known until run time.
#[inline(always)]
pub fn any_value(site: &'static Site, sample: Sample) {
    #[inline(never)]
    fn with_bounds<V>(site: &'static Site, value: V, primitive: impl Fn(V) -> Primitive) {
        bounded(site, site.declared.bounds, Sample { primitive: primitive(value), clamped: false });
    }
    if site.declared.kind == Kind::Value {
        return value(site, sample);
    }
    match primitive_of(site, sample) {
        Primitive::Bool(value) => with_bounds(site, value, Primitive::Bool),
        Primitive::Byte(value) => with_bounds(site, value, Primitive::Byte),
        Primitive::Unsigned(value) => with_bounds(site, value, Primitive::Unsigned),
        Primitive::Signed(value) => with_bounds(site, value, Primitive::Signed),
        Primitive::Nanos(value) => with_bounds(site, value, Primitive::Nanos),
        Primitive::Float(value) => with_bounds(site, value, Primitive::Float),
    }
}
