//! Counting saved values between other bounds, and sharing their total out among the rows.

use vprof::{Bucket, Number};

/// The values between two neighbouring bounds.
#[derive(Default)]
pub struct Bar {
    pub count: u64,
    /// The bucket that the upper bound falls inside, which makes the counts beside it estimates.
    pub split: Option<Bucket>,
    pub is_estimate: bool,
    /// The least and the greatest mean that the values can have.
    means: [f64; 2],
}

/// A row below each of `bounds`, and one from the last.
pub fn rows(buckets: &[Bucket], bounds: &[Number]) -> Vec<Bar> {
    let mut rows = Vec::from_iter((0..=bounds.len()).map(|_| Bar::default()));
    for bucket in buckets {
        let row_of = |value: Number| bounds.partition_point(|&bound| bound <= value);
        let (first, last) = (row_of(bucket.low()), row_of(bucket.high()));
        let (mut low, mut shared_out) = (bucket.low(), 0);
        for at in first..=last {
            let row = &mut rows[at];
            let (mut high, mut below) = (bucket.high(), bucket.count());
            if at < last {
                (high, row.split) = (bounds[at], Some(*bucket));
                let estimate = (below as f64 * part_below(bucket, high)).round() as u64;
                below = estimate.clamp(shared_out, below);
            }
            row.add(below - shared_out, [low, high].map(Number::as_f64));
            row.is_estimate |= first < last;
            (low, shared_out) = (high, below);
        }
    }
    rows
}

impl Bar {
    /// Adds `count` values that lie in `range`.
    fn add(&mut self, count: u64, range: [f64; 2]) {
        self.count = self.count.saturating_add(count);
        let weight = count as f64 / self.count.max(1) as f64;
        self.means = [0, 1].map(|end| self.means[end] * (1.0 - weight) + range[end] * weight);
    }

    fn has_known_total(&self) -> bool {
        !self.is_estimate && self.means[0] == self.means[1]
    }
}

/// The part of `bucket` that is below `bound`. Its values are taken to be spread evenly.
fn part_below(bucket: &Bucket, bound: Number) -> f64 {
    if let Some((low, high)) = bucket.low().as_i128().zip(bucket.high().as_i128()) {
        let ceiling = bound.as_i128().unwrap_or(bound.as_f64().ceil() as i128);
        return (ceiling - low) as f64 / (high - low + 1) as f64;
    }
    // Halves keep the width of the widest bucket finite.
    let [low, at, high] = [bucket.low(), bound, bucket.high()].map(|edge| edge.as_f64() / 2.0);
    (at - low) / (high - low)
}

/// Each row's share of the total, and whether that is an estimate. No value is negative, and their
/// `mean` is above zero.
///
/// A bucket does not say where its values lie in its range. They are taken to lie equally far along
/// in every bucket, at the one point that gives the true total. So if the totals of all rows but one
/// are known, that one's is too.
pub fn shares_of_total(rows: &[Bar], mean: f64) -> Vec<(f64, bool)> {
    let count: f64 = rows.iter().map(|row| row.count as f64).sum();
    let shares = |row: &Bar| row.means.map(|end| row.count as f64 / count * end / mean);
    let [least, most] = [0, 1].map(|end| rows.iter().map(|row| shares(row)[end]).sum::<f64>());
    let along = if least < most { ((1.0 - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
    let whole = least + along * (most - least);
    let unknown = rows.iter().filter(|row| !row.has_known_total()).count();
    let share = |row: &Bar| {
        let [least, most] = shares(row);
        ((least + along * (most - least)) / whole, unknown > 1 && !row.has_known_total())
    };
    rows.iter().map(share).collect()
}
