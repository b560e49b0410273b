//! The numbers or the lengths of one row.

use crate::stats::bucket::{self, PER_OCTAVE};
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

/// A count for each bucket, with memory only for the octaves that were hit.
#[derive(Default)]
struct Buckets {
    first_octave: i32,
    octaves: Vec<Option<Box<[u64; PER_OCTAVE as usize]>>>,
}

impl Buckets {
    #[inline]
    fn add(&mut self, bucket: i32, count: u64) {
        let at = bucket.div_euclid(PER_OCTAVE).wrapping_sub(self.first_octave) as usize;
        match self.octaves.get_mut(at) {
            Some(Some(counts)) => counts[bucket.rem_euclid(PER_OCTAVE) as usize] += count,
            _ => self.add_in_new_octave(bucket, count),
        }
    }

    #[cold]
    fn add_in_new_octave(&mut self, bucket: i32, count: u64) {
        let octave = bucket.div_euclid(PER_OCTAVE);
        if self.octaves.is_empty() {
            self.first_octave = octave;
        }
        self.octaves.splice(0..0, (octave..self.first_octave).map(|_| None));
        self.first_octave = self.first_octave.min(octave);
        let at = (octave - self.first_octave) as usize;
        self.octaves.resize(self.octaves.len().max(at + 1), None);
        self.octaves[at] = Some(Box::new([0; PER_OCTAVE as usize]));
        self.add(bucket, count);
    }

    fn series(&self, unit: Unit, totals: Totals) -> Option<Series> {
        let mut buckets = Vec::new();
        for (octave, counts) in (self.first_octave..).zip(&self.octaves) {
            let Some(counts) = counts else { continue };
            let numbered = (octave * PER_OCTAVE..).zip(counts.iter().copied());
            buckets.extend(numbered.filter(|&(_, count)| count > 0));
        }
        let distribution = Distribution::new(matches!(totals, Totals::Float { .. }), buckets);
        let summary = Summary::new(distribution.count(), totals);
        (summary.count > 0).then_some(Series { unit, summary, spread: Spread::Auto(distribution) })
    }
}

/// Integers from `i64::MIN` to `u64::MAX`.
pub struct Integers {
    sum: i128,
    min: i128,
    max: i128,
    buckets: Buckets,
}

impl Default for Integers {
    fn default() -> Integers {
        Integers { sum: 0, min: i128::MAX, max: i128::MIN, buckets: Buckets::default() }
    }
}

impl Integers {
    /// Adds `value`, `count` times. The count is not 0.
    #[inline]
    pub fn add(&mut self, value: i128, count: u64) {
        self.sum += value * i128::from(count);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
        self.buckets.add(bucket::of_int(value), count);
    }

    pub fn series(&self, unit: Unit) -> Option<Series> {
        self.buckets.series(unit, Totals::Int { sum: self.sum, min: self.min, max: self.max })
    }
}

/// Finite floats.
pub struct Floats {
    sum: FloatSum,
    min: f64,
    max: f64,
    buckets: Buckets,
}

impl Default for Floats {
    fn default() -> Floats {
        let (sum, buckets) = Default::default();
        Floats { sum, min: f64::INFINITY, max: f64::NEG_INFINITY, buckets }
    }
}

impl Floats {
    pub fn add(&mut self, value: f64) {
        self.sum.add(value);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
        self.buckets.add(bucket::of_float(value), 1);
    }

    pub fn series(&self) -> Option<Series> {
        let totals = Totals::Float { sum: self.sum, min: self.min, max: self.max };
        self.buckets.series(Unit::Plain, totals)
    }
}
