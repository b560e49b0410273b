//! Integers with their automatic distribution.
//!
//! While all values are small, each has a counter in the tally, and a hit is one increment. The
//! first that is not closes the tally, which keeps its counts, and later ones go to the figures and
//! a slot. Closing spares a wide distribution a branch that would go either way.
//!
//! A value's slot is the top 19 bits of `2v + 1` as a float: sign, exponent and seven bits more.
//! That is the bucket of `stats::bucket` under another number, and costs one conversion. The odd
//! number keeps zero next to one, and mirrors `v` and `!v`.
//!
//! Unsafe code: the runs cover the slot of every value in the window of the extremes. The tally is
//! open only while the extremes are empty, and then their window starts where the tally does.
#![allow(unsafe_code)]

use super::figures::{EXACT_MAGNITUDE, Figures, Form, plausible};
use super::{Words, tally};
use crate::record::memory::Arena;
use crate::record::run::Run;
use crate::record::word::{self, Word};
use crate::stats::bucket::{self, PER_OCTAVE};
use crate::stats::distribution::Distribution;
use crate::stats::summary::{Summary, Totals};

/// The slots of 0 and of -1.
const NEAREST_ZERO: [i64; 2] = [1023 << 7, (2048 + 1023) << 7];
const SLOTS_OF_A_SIGN: i64 = 65 * PER_OCTAVE as i64;
/// The tally takes values from minus this up to just below it.
const TALLY_LIMIT: i64 = 1 << 14;
/// Up to here it takes no more memory than the slots of one value would.
const FREE_TALLY_LIMIT: i64 = 1 << 4;
/// It goes further only while the thread's shards have fewer words than this, and so fit in a cache.
const TALLY_BUDGET: usize = 1 << 18;

/// A shard of integers. There is no count: that is the sum of the tally and the slots.
#[derive(Debug, Default)]
#[repr(C)]
pub struct IntShard {
    figures: Figures,
    /// The length of the tally while it is open, else 0.
    open: Word,
    tally: Run,
    /// The slots of values from zero up, and of negative ones.
    runs: [Run; 2],
}

// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for IntShard {}

#[inline(always)]
fn side(form: Form, bits: u64) -> usize {
    if form == Form::Signed { (bits >> 63) as usize } else { 0 }
}

#[inline(always)]
fn small_slot(value: i64) -> i64 {
    (((2 * value + 1) as f64).to_bits() >> 45) as i64
}

#[inline(always)]
fn slot(form: Form, bits: u64) -> i64 {
    const DROPPED: i64 = 13;
    match form {
        Form::Signed if (bits as i64).unsigned_abs() <= EXACT_MAGNITUDE => small_slot(bits as i64),
        Form::Signed => small_slot(bits as i64 >> DROPPED) + (DROPPED << 7),
        _ if bits <= EXACT_MAGNITUDE => small_slot(bits as i64),
        _ => small_slot((bits >> DROPPED) as i64) + (DROPPED << 7),
    }
}

fn bucket_of(side: usize, slot: i64) -> i32 {
    let steps = slot - NEAREST_ZERO[side];
    let magnitude =
        bucket::of_magnitude((((128 + steps as u128 % 128) << (steps / 128)) >> 8) as u64);
    if side == 0 { magnitude } else { !magnitude }
}

impl IntShard {
    /// Adds `bits` if the open tally has its counter, or if it is no new extreme and makes no carry.
    #[inline(always)]
    pub fn try_add(&self, form: Form, bits: u64) -> bool {
        // PERF: a hit is bound by its loads, and an unsigned tally is known to start at 0.
        let signed = form == Form::Signed;
        let position = if signed { self.figures.extremes.position(form, bits) } else { bits };
        if position < self.open.own() {
            // SAFETY: the value is less than the tally's length above its start.
            let count = unsafe { self.tally.get_unchecked(bits as i64) };
            // PERF: were this `add`, the compiler would join both paths, with a jump on each.
            count.set(count.own().wrapping_add(1));
            return true;
        }
        let added = self.figures.try_add(form, bits);
        if added {
            // SAFETY: the value is in the window.
            unsafe { self.runs[side(form, bits)].get_unchecked(small_slot(bits as i64)) }.add(1);
        }
        added
    }

    /// Adds `bits` if it is a new maximum of modest size whose slot is there, as in a rising series.
    #[inline(always)]
    pub fn try_raise(&self, form: Form, bits: u64) -> bool {
        let Figures { extremes, sum } = &self.figures;
        if bits <= EXACT_MAGNITUDE
            && extremes.is_topped_by(form, bits)
            && let Some(count) = self.runs[0].get(small_slot(bits as i64))
            && sum.try_add(bits as i64)
        {
            extremes.raise(form, bits);
            count.add(1);
            return true;
        }
        false
    }

    /// Adds `bits` if the tally has been closed and there are slots for it already.
    #[inline(always)]
    pub fn try_extend(&self, form: Form, bits: u64) -> bool {
        !self.figures.extremes.is_empty() && self.try_slot(form, bits)
    }

    #[inline(always)]
    fn try_slot(&self, form: Form, bits: u64) -> bool {
        let Some(count) = self.runs[side(form, bits)].get(slot(form, bits)) else { return false };
        let reaches_zero = |side: usize| self.runs[side].get(NEAREST_ZERO[side]).is_some();
        if self.spans_zero(form, bits) && !(reaches_zero(0) && reaches_zero(1)) {
            return false;
        }
        self.figures.add(form, bits);
        count.add(1);
        true
    }

    /// Adds `bits`. Totals take long to read from a tally, so a site with a hook does without.
    pub fn add(&self, form: Form, bits: u64, may_tally: bool, arena: &Arena) {
        if may_tally && self.figures.extremes.is_empty() {
            self.open_tally(form, bits, arena);
        }
        if self.try_add(form, bits) {
            return;
        }
        self.open.set(0);
        let cover = |side: usize, slot: i64| {
            self.runs[side].cover(
                slot..=slot,
                NEAREST_ZERO[side]..=NEAREST_ZERO[side] + SLOTS_OF_A_SIGN - 1,
                arena,
            );
        };
        cover(side(form, bits), slot(form, bits));
        if self.spans_zero(form, bits) {
            cover(0, NEAREST_ZERO[0]);
            cover(1, NEAREST_ZERO[1]);
        }
        let added = self.try_slot(form, bits);
        debug_assert!(added);
    }

    /// Widens the tally to a power of two beyond `bits` and opens it, if that is small enough.
    fn open_tally(&self, form: Form, bits: u64, arena: &Arena) {
        let negative = side(form, bits) == 1;
        let magnitude = if negative { !bits } else { bits };
        let is_free = magnitude < FREE_TALLY_LIMIT as u64 || self.tally.get(bits as i64).is_some();
        if magnitude < TALLY_LIMIT as u64 && (is_free || arena.size() < TALLY_BUDGET) {
            let len = (magnitude + 1).next_power_of_two().max(8) as i64;
            let range = if negative { -len..=-1 } else { 0..=len - 1 };
            self.tally.cover(range.clone(), range, arena);
            let (first, counters) = self.tally.read();
            self.figures.extremes.start_at(first as u64);
            self.open.set(counters.len() as u64);
        }
    }

    #[inline(always)]
    fn spans_zero(&self, form: Form, bits: u64) -> bool {
        form == Form::Signed && self.figures.extremes.would_span_zero(bits)
    }

    /// The totals, and the number of values if it is `counted`, which takes adding up the slots.
    pub fn summary(&self, form: Form, counted: bool) -> Summary {
        let slots = self.runs.iter().filter(|_| counted).flat_map(Run::filled);
        let (first, counters) = self.tally.read();
        let mut summary = tally::scan(first, counters, |_, _| ());
        let count = slots.map(|(_, count)| count).sum();
        summary.merge(&Summary::new(count, self.figures.totals(form)));
        summary
    }

    /// The figures, made to agree with each other if the owner is running.
    pub fn read(&self, form: Form) -> (Summary, Distribution) {
        let (first, counters) = self.tally.read();
        let (mut summary, mut distribution) = tally::read(first, counters);
        let slots = self.read_slots(form);
        summary.merge(&slots.0);
        distribution.merge(&slots.1);
        (summary, distribution)
    }

    fn read_slots(&self, form: Form) -> (Summary, Distribution) {
        let of_side = |side: usize| {
            self.runs[side].filled().map(move |(slot, count)| (bucket_of(side, slot), count))
        };
        let mut buckets: Vec<(i32, u64)> = of_side(1).chain(of_side(0)).collect();
        let Totals::Int { sum, min, max } = self.figures.totals(form) else {
            return Default::default();
        };

        let (mut least, mut greatest, mut low_sum, mut high_sum) = (max, min, 0, 0);
        buckets.retain(|&(number, count)| {
            let (low, high) = bucket::int_range(number);
            let (low, high) = (low.max(min), high.min(max));
            if low <= high {
                (least, greatest) = (least.min(low), greatest.max(high));
                low_sum += low * i128::from(count);
                high_sum += high * i128::from(count);
            }
            low <= high
        });
        let distribution = Distribution::new(false, buckets);
        let totals = Totals::Int { sum: sum.clamp(low_sum, high_sum), min: least, max: greatest };
        (plausible(distribution.count(), totals), distribution)
    }

    /// Forgets all values, and keeps the memory.
    pub fn clear(&self) {
        self.open.set(0);
        self.figures.extremes.clear();
        self.figures.sum.clear();
        self.runs.iter().chain([&self.tally]).for_each(|run| word::clear(run.words()));
    }
}
