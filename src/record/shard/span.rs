//! Spans. A *span* is a range of values that a hit can count as soon as it knows that it is in it.
//!
//! A shard keeps its span within its extremes, so a value in the span is no new extreme. The span
//! also lies within the shard's counters, so the value's counter is found without a bounds check.
//!
//! # Invariant
//!
//! For each value that a span admits, the span's *origin* plus the top bits of that value is the
//! address of a permanent counter. The origin is where the counter for top bits of zero would be.
//!
//! Only `open` sets a limit beyond the earlier ones. It checks that all values between the limits have
//! counters: those of each sign are in one slice, and top bits rise with the magnitude.
//!
//! A signal handler can open a span anew between any two loads of a hit, which then sees limits of
//! different ages. That is safe for three reasons:
//!
//! - A span is always opened on the same counters, which only grow and have no gap. So all values
//!   between any lower limit and any upper one have counters.
//! - A hit reads an upper limit, then a lower one, and then the origin. `open` writes them in the
//!   reverse order, so the origin is never older than the limits.
//! - Zero as an upper limit admits nothing, and `close` changes no other limit. So the zero in the
//!   lower limit of a new span is never relied on.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::buckets::{BucketId, FINE_BITS, Octave, STEPS};
use super::scalar::{Integer, Scalar};
use super::sum::{HUGE, IntSum};
use crate::record::memory::{Counter, OrderedCell, Segment, Zeroable, cold_path, zeroable};

/// The bits of a float after its exponent.
pub const FRACTION_BITS: u32 = 52;

/// Where the item with the index 0 would be, if the first of `items` has the index `first`.
fn origin<T>(items: &'static [T], first: i64) -> *const T {
    items.as_ptr().wrapping_offset(-first as isize)
}

/// The item at `index` from `origin`.
///
/// # Safety
///
/// That must be an item of the slice for which [`origin`] gave it.
#[inline(always)]
unsafe fn item<T>(origin: *const T, index: i64) -> &'static T {
    let item = origin.wrapping_offset(index as isize);
    // SAFETY: the slice is permanent. PERF: the hint spares the test for `None` in the caller.
    unsafe {
        std::hint::assert_unchecked(!item.is_null());
        &*item
    }
}

/// The span of a tally, in which a value itself is the index of its counter. Its length is its upper limit.
#[repr(C)]
pub struct TallySpan<V> {
    len: OrderedCell<u64>,
    first: OrderedCell<u64>,
    origin: OrderedCell<*const Counter>,
    values: PhantomData<V>,
}

// SAFETY: a span of zeros admits nothing, and a copy refers to the same permanent counters.
unsafe impl<V: 'static> Zeroable for TallySpan<V> {}

impl<V: Integer> TallySpan<V> {
    /// The counter of `value`, if that is in the span.
    #[inline(always)]
    pub fn counter(&self, value: V) -> Option<&'static Counter> {
        let len = self.len.get();
        // PERF: a hit is bound by its loads, and an unsigned tally is known to start at 0.
        let first = if V::IS_SIGNED { self.first.get() } else { 0 };
        // SAFETY: the tally that starts at `first` has at least `len` counters, since it is no older.
        (value.bits().wrapping_sub(first) < len)
            .then(|| unsafe { item(self.origin.get(), value.bits() as i64) })
    }

    /// Makes all of `tally` the span.
    pub fn open(&self, tally: &Segment<Counter>) {
        assert!(V::IS_SIGNED || tally.first == 0);
        self.origin.set(origin(tally.items, tally.first));
        self.first.set(tally.first as u64);
        self.len.set(tally.items.len() as u64);
    }

    /// Makes the span admit nothing.
    pub fn close(&self) {
        self.len.set(0);
    }
}

/// A span of integers, whose lowest `SHIFT` bits are dropped in finding their counters. Its limits are
/// [positions](IntSpan::position), and the upper ones are exclusive.
///
/// ```text
///            covered by counters
/// |---------------------------------------|
/// floor     |-------------|               ceiling
///           start         end
/// ```
#[repr(C)]
pub struct IntSpan<V, const SHIFT: u32> {
    end: OrderedCell<u64>,
    start: OrderedCell<u64>,
    /// One for each sign.
    origins: [OrderedCell<*const Counter>; 2],
    ceiling: OrderedCell<u64>,
    floor: OrderedCell<u64>,
    values: PhantomData<V>,
}

// SAFETY: a span of zeros admits nothing, and a copy refers to the same permanent counters.
unsafe impl<V: 'static, const SHIFT: u32> Zeroable for IntSpan<V, SHIFT> {}

impl<V: Integer, const SHIFT: u32> IntSpan<V, SHIFT> {
    /// An exclusive limit leaves out one value. For huge values this makes it the least of the type
    /// and not the greatest, which programs often use for "none".
    const LEFT_OUT: u64 = (SHIFT > 0) as u64;

    /// An unsigned number that sorts as the value does.
    #[inline(always)]
    fn position(value: V) -> u64 {
        value.rank().wrapping_sub(Self::LEFT_OUT)
    }

    /// The counter of `value`, if that lies between the floor and the ceiling. If the span has to grow
    /// to take it in, `on_max` or `on_min` is called.
    #[inline(always)]
    pub fn counter(
        &self,
        value: V,
        on_max: impl FnOnce(),
        on_min: impl FnOnce(),
    ) -> Option<&'static Counter> {
        let position = Self::position(value);
        if position >= self.end.get() {
            cold_path();
            if position >= self.ceiling.get() {
                return None;
            }
            self.end.set(position + 1);
            on_max();
        }
        if position < self.start.get() {
            cold_path();
            if position < self.floor.get() {
                return None;
            }
            self.start.set(position);
            on_min();
        }
        let origin = self.origins[usize::from(value.into() < 0)].get();
        // SAFETY: the value lies between two limits that `open` has checked.
        Some(unsafe { item(origin, BucketId::top_bits(value.shifted(SHIFT))) })
    }

    /// Makes `values` the span, which may grow to `limits`. If those are not all covered by
    /// `counters`, which are given for each sign, it closes the span and returns false.
    pub fn open(
        &self,
        values: RangeInclusive<i128>,
        limits: RangeInclusive<i128>,
        counters: [Option<&'static Segment<Octave>>; 2],
    ) -> bool {
        self.close();
        let ((first, last), (least, greatest)) = (values.into_inner(), limits.into_inner());
        let fits = |value: i128| {
            V::from_bits(value as u64).into() == value && (-HUGE..HUGE).contains(&(value >> SHIFT))
        };
        if !([least, first, last, greatest].is_sorted() && fits(least) && fits(greatest)) {
            return false;
        }
        let counters_of = |sign: usize| {
            let Segment { first, items } = counters[sign]?;
            let first = (first - i64::from(SHIFT)) * STEPS + sign as i64 * BucketId::SIGN_BIT;
            Some((items.as_flattened(), first))
        };
        let index_of = |value: i128| {
            let (counters, first) = counters_of(usize::from(value < 0))?;
            Some((BucketId::top_bits((value >> SHIFT) as i64) - first, counters.len() as i64))
        };
        let is_covered = |value| index_of(value).is_some_and(|(at, len)| (0..len).contains(&at));
        // Where both signs have counters, neither's may start further from zero than the span can.
        let has_gap =
            index_of(-1).zip(index_of(0)).is_some_and(|(below, above)| below.0.min(above.0) < 0);
        if has_gap || !is_covered(least) || !is_covered(greatest) {
            return false;
        }
        for (sign, cell) in self.origins.iter().enumerate() {
            counters_of(sign).inspect(|&(counters, first)| cell.set(origin(counters, first)));
        }
        let rank = |value: i128| V::from_bits(value as u64).rank();
        self.start.set(rank(first).saturating_sub(Self::LEFT_OUT));
        self.floor.set(rank(least).saturating_sub(Self::LEFT_OUT));
        self.end.set(rank(last) + (1 - Self::LEFT_OUT));
        self.ceiling.set(rank(greatest) + (1 - Self::LEFT_OUT));
        true
    }

    /// Makes the span admit nothing.
    pub fn close(&self) {
        self.ceiling.set(0);
        self.end.set(0);
    }
}

zeroable! {
    /// The part of a [`FloatSpan`] for one sign. Floats of one sign sort as their bits do.
    struct SignedSpan {
        end: OrderedCell<u64>,
        start: OrderedCell<u64>,
        counters: OrderedCell<*const Counter>,
        sums: OrderedCell<*const IntSum>,
    }
}

zeroable! {
    /// A span of normal floats, with a range for each sign. Each value has a counter, and a sum that
    /// it shares with its octave.
    pub struct FloatSpan {
        signs: [SignedSpan; 2],
    }
}

impl FloatSpan {
    /// The counter and the sum of `value`, if that is in the span.
    #[inline(always)]
    pub fn find(&self, value: f64) -> Option<(&'static Counter, &'static IntSum)> {
        let bits = value.to_bits();
        let span = &self.signs[(bits >> 63) as usize];
        if bits >= span.end.get() || bits < span.start.get() {
            return None;
        }
        let (place, octave) = ((bits >> FINE_BITS) as i64, (bits >> FRACTION_BITS) as i64);
        // SAFETY: `open` has cut the span down to the octaves that are in both slices.
        Some(unsafe { (item(span.counters.get(), place), item(span.sums.get(), octave)) })
    }

    /// Makes the span of this `sign` as much of `magnitudes` as has both `counters` and `sums`.
    #[inline]
    pub fn open(
        &self,
        sign: usize,
        magnitudes: RangeInclusive<f64>,
        counters: &Segment<Octave>,
        sums: &Segment<IntSum>,
    ) {
        const SIGN_IN_OCTAVES: i64 = BucketId::SIGN_BIT / STEPS;
        let first_octave = counters.first.max(sums.first).clamp(1, SIGN_IN_OCTAVES - 1);
        let end_octave = (counters.last().min(sums.last()) + 1).clamp(0, SIGN_IN_OCTAVES - 1);
        let bits = |magnitude: &f64| magnitude.abs().to_bits();
        let start = bits(magnitudes.start()).max((first_octave as u64) << FRACTION_BITS);
        let end = (bits(magnitudes.end()) + 1).min((end_octave as u64) << FRACTION_BITS);

        let (span, sign_offset) = (&self.signs[sign], sign as i64 * SIGN_IN_OCTAVES);
        let first_counter = (counters.first + sign_offset) * STEPS;
        span.counters.set(origin(counters.items.as_flattened(), first_counter));
        span.sums.set(origin(sums.items, sums.first + sign_offset));
        span.start.set(start | (sign as u64) << 63);
        span.end.set(end | (sign as u64) << 63);
    }

    /// Makes the span admit nothing.
    pub fn close(&self) {
        self.signs.iter().for_each(|span| span.end.set(0));
    }
}
