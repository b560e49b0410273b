//! Floats with their automatic distribution.
//!
//! Each sign and exponent that is seen gets a page with 128 counts and the sum of the fraction
//! bits. That sum is an integer, so adding is exact and waits for no floating-point unit.
//!
//! Unsafe code: a word of the directory is zero or the address of a page in the shard's arena.
#![allow(unsafe_code)]

use super::Words;
use super::figures::{Extremes, Form, Sum, plausible};
use crate::record::memory::{Arena, address_of, words_at};
use crate::record::run::Run;
use crate::record::word::{self, Word};
use crate::stats::bucket::{self, LEAST_EXPONENT, PER_OCTAVE};
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::summary::{Summary, Totals};

const FRACTION_BITS: i32 = 52;
/// The bits of the fraction that do not choose the bucket.
const FINE_BITS: i32 = 45;

/// A shard of finite floats.
#[derive(Debug, Default)]
#[repr(C)]
pub struct FloatShard {
    extremes: Extremes,
    directory: Run,
    zeros: Word,
}

#[repr(C)]
struct Page {
    fractions: Sum,
    counts: [Word; PER_OCTAVE as usize],
}

// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for FloatShard {}
// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for Page {}

/// A page's place in the directory: twice the stored exponent, plus the sign. Subnormals go below
/// the stored exponent 0, which they share with zero, so that `try_add` finds no page for either.
fn place(exponent: i32, negative: bool) -> i64 {
    let stored = exponent + 1023;
    i64::from(if stored > 0 { stored } else { stored - 1 }) * 2 + i64::from(negative)
}

fn exponent_at(place: i64) -> i32 {
    (place >> 1) as i32 + i32::from(place < 0) - 1023
}

impl FloatShard {
    /// Adds `bits` if it is no new extreme, has a page already and makes no carry.
    #[inline(always)]
    pub fn try_add(&self, bits: u64) -> bool {
        if !self.extremes.admit(Form::Float, bits) {
            return false;
        }
        let place = (bits >> (FRACTION_BITS - 1) & 0xFFE | bits >> 63) as i64;
        let Some(page) = self.page(place) else { return false };
        let fraction = bits & ((1 << FRACTION_BITS) - 1);
        let added = page.fractions.try_add(fraction as i64);
        if added {
            page.counts[(fraction >> FINE_BITS) as usize].add(1);
        }
        added
    }

    /// Adds the finite `value` if it has a page already, or is zero.
    #[inline(always)]
    pub fn try_extend(&self, value: f64) -> bool {
        let count = if value == 0.0 {
            &self.zeros
        } else {
            let (exponent, fraction) = bucket::split(value);
            let Some(page) = self.page(place(exponent, value < 0.0)) else { return false };
            page.fractions.add(Form::Unsigned, fraction);
            &page.counts[(fraction >> FINE_BITS) as usize]
        };
        self.extremes.widen(Form::Float, value.to_bits());
        count.add(1);
        true
    }

    /// Adds the finite `value`.
    pub fn add(&self, value: f64, arena: &Arena) {
        while !self.try_extend(value) {
            let at = place(bucket::split(value).0, value < 0.0);
            self.directory.cover(at..=at, place(LEAST_EXPONENT, false)..=place(1023, true), arena);
            if let Some(entry) = self.directory.get(at) {
                entry.publish(address_of(arena.words(Page::LEN)));
            }
        }
    }

    #[inline(always)]
    fn page(&self, place: i64) -> Option<&Page> {
        Some(self.directory.get(place)?.own())
            .filter(|&address| address != 0)
            .map(|address| self.page_at(address))
    }

    #[inline(always)]
    fn page_at(&self, address: u64) -> &Page {
        // SAFETY: callers take the address from the directory.
        Page::of(unsafe { words_at(address, Page::LEN) })
    }

    /// Gives `visit` each bucket that was hit, and returns the count and the totals.
    pub fn scan(&self, mut visit: impl FnMut(i32, u64)) -> Summary {
        let (mut total, mut sum) = (self.zeros.get(), FloatSum::default());
        visit(0, total);
        for (place, address) in self.directory.filled() {
            let (page, exponent, sign) =
                (self.page_at(address), exponent_at(place), 1 - 2 * (place & 1) as i32);
            let (mut count, mut coarse) = (0, 0);
            for (step, hits) in
                (0..).zip(page.counts.iter().map(Word::get)).filter(|&(_, hits)| hits > 0)
            {
                visit(sign * bucket::of_octave(exponent, step), hits);
                count += i128::from(hits);
                coarse += i128::from(hits) * i128::from(step);
            }
            // The counts say what the fractions can add up to, whatever the owner has done since.
            let fractions = page
                .fractions
                .int()
                .clamp(coarse << FINE_BITS, ((coarse + count) << FINE_BITS) - count);
            sum.add_scaled(
                i128::from(sign) * ((count << FRACTION_BITS) + fractions),
                exponent - FRACTION_BITS,
            );
            total += count as u64;
        }
        let range = self.extremes.read(Form::Float);
        let totals =
            range.map(|(min, max)| Totals::Float { sum, min: min.as_f64(), max: max.as_f64() });
        plausible(total, totals.unwrap_or_default())
    }

    /// The figures, made to agree with each other if the owner is running.
    pub fn read(&self) -> (Summary, Distribution) {
        let mut buckets: Vec<(i32, u64)> = Vec::new();
        let summary = self.scan(|number, count| buckets.push((number, count)));
        let Totals::Float { min, max, .. } = summary.totals else { return Default::default() };
        let (lowest, highest) = (bucket::of_float(min), bucket::of_float(max));
        buckets.iter_mut().for_each(|(number, _)| *number = (*number).clamp(lowest, highest));
        (summary, Distribution::new(true, buckets))
    }

    /// Forgets all values, and keeps the memory.
    pub fn clear(&self) {
        self.extremes.clear();
        self.zeros.set(0);
        for page in self.directory.filled().map(|(_, address)| self.page_at(address)) {
            page.fractions.clear();
            word::clear(&page.counts);
        }
    }
}
