//! A counter for each value: of `bool`, of `u8`, and of other integers while they are small.

use crate::record::word::Word;
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::summary::{Summary, Totals};

/// Gives `visit` each value that was seen and its count, and returns their summary. The counters
/// are those of the values from `first` up.
pub fn scan(first: i64, counters: &[Word], mut visit: impl FnMut(i64, u64)) -> Summary {
    let (mut total, mut sum, mut range) = (0, 0, None);
    for (value, count) in (first..).zip(counters.iter().map(Word::get)) {
        if count > 0 {
            visit(value, count);
            (total, sum) = (total + count, sum + i128::from(value) * i128::from(count));
            range = Some((range.map_or(value.into(), |(min, _)| min), value.into()));
        }
    }
    let totals = range.map_or(Totals::None, |(min, max)| Totals::Int { sum, min, max });
    Summary::new(total, totals)
}

/// The figures of the counters of the values from `first` up.
pub fn read(first: i64, counters: &[Word]) -> (Summary, Distribution) {
    let mut buckets: Vec<(i32, u64)> = Vec::new();
    let summary =
        scan(first, counters, |value, count| buckets.push((bucket::of_int(value.into()), count)));
    (summary, Distribution::new(false, buckets))
}
