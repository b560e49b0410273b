//! Recording one hit.
//!
//! Each function that is inlined into the probed code handles the common case alone, and makes one
//! call for all the others. A lane is a constant there, so every `match` on it folds away.

use super::layout::{Lane, Layout};
use super::shard::figures::Form;
use super::shard::float::FloatShard;
use super::shard::int::IntShard;
use super::shard::keyed::KeyedShard;
use super::shard::{Words, histogram};
use super::site::Site;
use super::thread::{self, Lookup};
use crate::stats::bound::{Bound, bucket_of};
use crate::stats::key::Key;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::{Primitive, Sample};

/// Declares a function that a hit calls when it leaves the inlined path.
///
/// PERF: even a call that is never made costs the probed function every register that the callee may
/// change. `win64` keeps two more integer registers and ten vector ones than System V does, on any
/// system, and needs no landing pad.
macro_rules! out_of_line {
    (fn $($rest:tt)*) => {
        #[cfg(target_arch = "x86_64")]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        #[cold]
        #[inline(never)]
        extern "win64" fn $($rest)*

        #[cfg(not(target_arch = "x86_64"))]
        #[cold]
        #[inline(never)]
        fn $($rest)*
    };
}

/// Adds `amount` to the counter at `index` of a lane that has plain counters at a site of `kind`.
#[inline(always)]
fn counter(site: &'static Site, kind: Kind, lane: Lane, index: usize, amount: u64) {
    match thread::lookup(site, lane, Layout::new(kind, 0, lane)) {
        Lookup::Ready(counters) => counters[index].add(amount),
        Lookup::Halted => {}
        Lookup::Unknown => counter_slowly(site, lane, index, amount),
    }
}

out_of_line! {
    fn counter_slowly(site: &'static Site, lane: Lane, index: usize, amount: u64) {
        if thread::records(site) {
            thread::with_shard(site, lane, &|counters, _| counters[index].add(amount));
        }
    }
}

/// Counts a call or a block.
#[inline(always)]
pub fn count(site: &'static Site) {
    counter(site, Kind::Calls, Lane::Count, 0, 1);
}

/// Adds `amount` to the counter at `index` of [`Lane::Auxiliary`].
#[inline(always)]
pub fn beside(site: &'static Site, index: usize, amount: u64) {
    counter(site, Kind::Value, Lane::Auxiliary, index, amount);
}

/// Adds `amount` to the count of `counter`.
#[inline(never)]
pub fn auxiliary(site: &'static Site, counter: AuxCounter, amount: u64) {
    beside(site, counter as usize, amount);
}

/// Takes one off the count of `counter`, even if the site is paused.
pub fn retract(site: &'static Site, counter: AuxCounter) {
    if site.is_running() {
        beside(site, counter as usize, u64::MAX);
    } else {
        thread::with_shard(site, Lane::Auxiliary, &|counters, _| {
            counters[counter as usize].add(u64::MAX)
        });
    }
}

/// Whether `sample` belongs in a probe's figures, as all but NaN and the infinities do.
#[inline(always)]
pub fn is_finite(sample: Sample) -> bool {
    !matches!(sample.primitive, Primitive::Float(value) if !value.is_finite())
}

out_of_line! {
    fn not_finite(site: &'static Site, value: f64) {
        let infinity = if value > 0.0 { AuxCounter::Infinity } else { AuxCounter::NegativeInfinity };
        auxiliary(site, if value.is_nan() { AuxCounter::Nan } else { infinity }, 1);
    }
}

out_of_line! {
    fn clamped(site: &'static Site) {
        auxiliary(site, AuxCounter::Clamped, 1);
    }
}

#[inline(always)]
fn lane_of(site: &'static Site, sample: Sample) -> (Lane, u64) {
    if sample.clamped {
        clamped(site);
    }
    Lane::of(sample.primitive)
}

/// Records a value at a site of [`Kind::Value`].
#[inline(always)]
pub fn value(site: &'static Site, sample: Sample) {
    let (lane, bits) = lane_of(site, sample);
    let layout = Layout::new(Kind::Value, 0, lane);
    match (thread::lookup(site, lane, layout), lane) {
        (Lookup::Halted, _) => {}
        (Lookup::Ready(counters), Lane::Bool | Lane::Byte) => counters[bits as usize].add(1),
        (Lookup::Unknown, Lane::Bool | Lane::Byte) => counter_slowly(site, lane, bits as usize, 1),
        (Lookup::Ready(words), Lane::Float) if FloatShard::of(words).try_add(bits) => {}
        (_, Lane::Float) => float_outside(site, bits),
        (Lookup::Ready(words), _) if IntShard::of(words).try_add(lane.form(), bits) => {}
        (found, _) => {
            let shard =
                if let Lookup::Ready(words) = found { Some(IntShard::of(words)) } else { None };
            match lane {
                Lane::Signed => int_outside::<{ Lane::Signed as usize }>(site, bits, shard),
                Lane::Nanos => int_outside::<{ Lane::Nanos as usize }>(site, bits, shard),
                _ => int_outside::<{ Lane::Unsigned as usize }>(site, bits, shard),
            }
        }
    }
}

out_of_line! {
    // PERF: every hit of a rising series comes here, so the rarer cases are one more call away.
    fn int_outside<const LANE: usize>(site: &'static Site, bits: u64, shard: Option<&IntShard>) {
        let lane = Lane::ALL[LANE];
        match shard {
            Some(shard) if shard.try_raise(lane.form(), bits) => {}
            _ => int_slowly(site, bits, shard, lane),
        }
    }
}

out_of_line! {
    fn int_slowly(site: &'static Site, bits: u64, shard: Option<&IntShard>, lane: Lane) {
        if !shard.is_some_and(|shard| shard.try_extend(lane.form(), bits)) && thread::records(site) {
            thread::with_shard(site, lane, &|words, table| {
                IntShard::of(words).add(lane.form(), bits, site.group.get().is_none(), &table.arena)
            });
        }
    }
}

out_of_line! {
    fn float_outside(site: &'static Site, bits: u64) {
        let value = f64::from_bits(bits);
        match thread::lookup(site, Lane::Float, Layout::Float) {
            _ if !value.is_finite() => not_finite(site, value),
            Lookup::Ready(words) if FloatShard::of(words).try_extend(value) => {}
            _ => float_slowly(site, value),
        }
    }
}

out_of_line! {
    fn float_slowly(site: &'static Site, value: f64) {
        if thread::records(site) {
            thread::with_shard(site, Lane::Float, &|words, table| {
                FloatShard::of(words).add(value, &table.arena)
            });
        }
    }
}

/// Records a value at a site of [`Kind::Histogram`]. `bounds` are the site's, as constants.
#[inline(always)]
pub fn bounded(site: &'static Site, bounds: &[Bound], sample: Sample) {
    let (lane, bits) = lane_of(site, sample);
    let bucket = bucket_of(bounds, sample.primitive.number());
    match thread::lookup(site, lane, Layout::Histogram(bounds.len())) {
        Lookup::Ready(words) if histogram::try_add(words, lane.form(), bits, bucket) => {}
        Lookup::Halted => {}
        _ => bounded_outside(site, bits, bucket, lane),
    }
}

out_of_line! {
    fn bounded_outside(site: &'static Site, bits: u64, bucket: usize, lane: Lane) {
        match thread::lookup(site, lane, Layout::Histogram(site.declared.bounds.len())) {
            _ if lane == Lane::Float && !f64::from_bits(bits).is_finite() => {
                not_finite(site, f64::from_bits(bits))
            }
            Lookup::Ready(words) => histogram::add(words, lane.form(), bits, bucket),
            _ if thread::records(site) => {
                thread::with_shard(site, lane, &|words, _| {
                    histogram::add(words, lane.form(), bits, bucket)
                });
            }
            _ => {}
        }
    }
}

/// Records a value at a site of either kind, whose bounds are not known until run time.
#[inline(always)]
pub fn any_value(site: &'static Site, sample: Sample) {
    #[inline(never)]
    fn with_bounds(site: &'static Site, primitive: Primitive, clamped: bool) {
        bounded(site, site.declared.bounds, Sample { primitive, clamped });
    }
    if site.declared.kind == Kind::Value {
        value(site, sample)
    } else {
        with_bounds(site, sample.primitive, sample.clamped)
    }
}

/// Records a key, and its value if the probe takes one, at a site of [`Kind::Key`].
#[inline(always)]
pub fn keyed<K: Key + ?Sized>(site: &'static Site, key: &K, sample: Option<Sample>) {
    let (lane, value) = match sample {
        None => (Lane::Count, None),
        Some(sample) => match sample.primitive.number() {
            Number::Float(value) if !value.is_finite() => return not_finite(site, value),
            _ => {
                let (lane, bits) = lane_of(site, sample);
                (lane, Some((lane.form(), bits)))
            }
        },
    };
    match thread::lookup(site, lane, Layout::Keyed) {
        Lookup::Ready(words) if KeyedShard::of(words).try_add(key, value) => {}
        Lookup::Halted => {}
        _ => keyed_slowly(site, key, lane, value),
    }
}

out_of_line! {
    fn keyed_slowly<K: Key + ?Sized>(
        site: &'static Site,
        key: &K,
        lane: Lane,
        value: Option<(Form, u64)>,
    ) {
        if thread::records(site) {
            thread::with_shard(site, lane, &|words, table| {
                KeyedShard::of(words).add(key, value, table)
            });
        }
    }
}
