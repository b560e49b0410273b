//! Spans. A *span* is a range of values that a hit can count after a single comparison.
//!
//! A shard keeps its span within its extremes, so a value in the span is no new extreme. The span
//! also lies within the shard's counters, so the value's counter is found without a bounds check.
//!
//! # Invariant
//!
//! For each value that a span admits, the span's *origin* plus the top bits of that value is the
//! address of a permanent counter. The origin is where the counter for top bits of zero would be.
//!
//! Only `open` widens what a span admits. It checks that the counters of the least and the greatest
//! magnitude of each sign are in one slice. Top bits rise with the magnitude, so all others are too.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::buckets::{BucketId, FINE_BITS, Octave, STEPS};
use super::scalar::Integer;
use super::sum::{HUGE, IntSum};
use crate::record::memory::{Counter, Segment, Zeroable, cold_path, zeroable};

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

/// A span of integers, whose lowest `SHIFT` bits are dropped in finding their counters.
///
/// ```text
///      covered by counters
/// |---------------------------------------|
///           |-------------|
///           start         start + width
/// start - depth                           start + reach
/// ```
#[repr(C)]
pub struct IntSpan<V, const SHIFT: u32> {
    start: Cell<u64>,
    width: Cell<u64>,
    /// One for each sign.
    origins: [Cell<*const Counter>; 2],
    /// The width to which the span may grow.
    reach: Cell<u64>,
    /// How far the start may move down.
    depth: Cell<u64>,
    values: PhantomData<V>,
}

// SAFETY: a span of zeros admits nothing, and a copy refers to the same permanent counters.
unsafe impl<V: 'static, const SHIFT: u32> Zeroable for IntSpan<V, SHIFT> {}

impl<V: Integer, const SHIFT: u32> IntSpan<V, SHIFT> {
    /// The counter of `value`, if that is in the span or within its reach. In the second case the
    /// span grows to end at the value, and `on_growth` is called.
    #[inline(always)]
    pub fn counter(&self, value: V, on_growth: impl FnOnce()) -> Option<&'static Counter> {
        let position = value.bits().wrapping_sub(self.start.get());
        if position >= self.width.get() {
            cold_path();
            if position >= self.reach.get() {
                return None;
            }
            self.width.set(position + 1);
            on_growth();
        }
        let origin = self.origins[usize::from(value.into() < 0)].get();
        // SAFETY: the value is within the reach, which is within what `open` has checked.
        Some(unsafe { item(origin, BucketId::top_bits(value.shifted(SHIFT))) })
    }

    /// Moves the start down to `value`, if that lies below it and has a counter.
    #[inline(always)]
    pub fn try_lower(&self, value: V) -> bool {
        let distance = self.start.get().wrapping_sub(value.bits());
        let is_covered = (1..=self.depth.get()).contains(&distance);
        if is_covered {
            self.start.set(value.bits());
            self.depth.set(self.depth.get() - distance);
            self.reach.set(self.reach.get().saturating_add(distance));
            self.width.set(self.width.get().saturating_add(distance));
        }
        is_covered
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
        let of_each_sign = [[least.max(0), greatest], [least, greatest.min(-1)]];
        for (sign, ends) in
            of_each_sign.into_iter().enumerate().filter(|(_, ends)| ends.is_sorted())
        {
            let Some(Segment { first, items }) = counters[sign] else { return false };
            let counters = items.as_flattened();
            let first = (first - i64::from(SHIFT)) * STEPS + sign as i64 * BucketId::SIGN_BIT;
            let position = |value: i128| BucketId::top_bits((value >> SHIFT) as i64) - first;
            if !ends.iter().all(|&end| (0..counters.len() as i64).contains(&position(end))) {
                return false;
            }
            self.origins[sign].set(origin(counters, first));
        }
        let len_up_to = |end: i128| u64::try_from(end - first + 1).unwrap_or(u64::MAX);
        self.start.set(first as u64);
        self.depth.set((first - least) as u64);
        self.reach.set(len_up_to(greatest));
        self.width.set(len_up_to(last));
        true
    }

    /// Makes the span admit nothing.
    pub fn close(&self) {
        self.width.set(0);
        self.reach.set(0);
        self.depth.set(0);
    }
}

zeroable! {
    /// The part of a [`FloatSpan`] for one sign. Floats of one sign sort as their bits do.
    struct SignedSpan {
        start: Cell<u64>,
        width: Cell<u64>,
        counters: Cell<*const Counter>,
        sums: Cell<*const IntSum>,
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
        if bits.wrapping_sub(span.start.get()) >= span.width.get() {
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
        span.width.set(end.saturating_sub(start));
    }

    /// Makes the span admit nothing.
    pub fn close(&self) {
        self.signs.iter().for_each(|span| span.width.set(0));
    }
}
