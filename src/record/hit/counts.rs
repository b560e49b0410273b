//! Hits that only add to a counter.

use super::{hit_slowly, try_hit};
use crate::record::memory::{Counter, out_of_line};
use crate::record::shard::{AuxShard, ValueType};
use crate::record::site::Site;
use crate::record::thread;
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::{Primitive, Sample};
use crate::stats::series::Unit;

/// Adds `amount` to `counter`, and gives true for [`try_hit`].
#[inline(always)]
pub(super) fn added(counter: &Counter, amount: u64) -> bool {
    counter.add(amount);
    true
}

/// Counts a call or a block.
#[inline(always)]
pub fn count(site: &'static Site) {
    if !try_hit(&site.slots.count, |shard, ()| added(&shard.count, 1)) {
        count_slowly(site);
    }
}

out_of_line! {
    fn count_slowly(site: &'static Site) {
        hit_slowly(site, &site.slots.count, |shard, (), _| shard.count.add(1));
    }
}

#[inline(always)]
fn add_beside(site: &'static Site, counter: impl Fn(&AuxShard) -> &Counter, amount: u64) {
    let slot = &site.slots.auxiliary;
    if !try_hit(slot, |shard, ()| added(counter(shard), amount)) {
        hit_slowly(site, slot, |shard, (), _| counter(shard).add(amount));
    }
}

/// Adds `amount` to the count of `counter`.
#[inline(never)]
pub fn auxiliary(site: &'static Site, counter: AuxCounter, amount: u64) {
    add_beside(site, move |shard| shard.counter(counter), amount);
}

/// Takes one off the count of `counter`, even if the site is paused.
pub(super) fn retract(site: &'static Site, counter: AuxCounter) {
    const MINUS_ONE: u64 = u64::MAX;
    if site.is_running() {
        auxiliary(site, counter, MINUS_ONE);
    } else {
        let slot = &site.slots.auxiliary;
        thread::write_shard(slot, |entry, _| entry.shared.counter(counter).add(MINUS_ONE));
    }
}

/// Counts a value of this `unit` at a site with a hook.
#[inline(always)]
pub(super) fn hooked_value(site: &'static Site, unit: Unit) {
    out_of_line! {
        fn slowly(site: &'static Site, unit: Unit) {
            add_beside(site, move |shard| shard.hooked_values(unit), 1);
        }
    }
    if !try_hit(&site.slots.auxiliary, |shard, ()| added(shard.hooked_values(unit), 1)) {
        slowly(site, unit);
    }
}

/// The value of `sample`. If that was clamped, this counts it as such.
#[inline(always)]
pub(super) fn primitive_of(site: &'static Site, sample: Sample) -> Primitive {
    out_of_line! {
        fn count_clamped(site: &'static Site) {
            auxiliary(site, AuxCounter::Clamped, 1);
        }
    }
    if sample.clamped {
        count_clamped(site);
    }
    sample.primitive
}

/// Whether `primitive` belongs in a probe's figures, as all but NaN and the infinities do.
#[inline(always)]
pub(super) fn is_finite(primitive: Primitive) -> bool {
    !matches!(primitive, Primitive::Float(value) if !value.is_finite())
}

/// The value with this type and these bits if it is finite. Otherwise this counts it as what it is.
#[inline]
pub(super) fn finite(site: &'static Site, value_type: ValueType, bits: u64) -> Option<Primitive> {
    let counter = match value_type.join(bits) {
        Primitive::Float(f64::INFINITY) => AuxCounter::Infinity,
        Primitive::Float(f64::NEG_INFINITY) => AuxCounter::NegativeInfinity,
        Primitive::Float(value) if value.is_nan() => AuxCounter::Nan,
        primitive => return Some(primitive),
    };
    auxiliary(site, counter, 1);
    None
}
