//! Values of a type so small that each has a counter: `bool` and `u8`. A hit is one increment.

use crate::record::word::Word;
use crate::stats::summary::Summary;

/// Gives `visit` each value that was seen and its count, and returns their summary.
pub fn scan(counters: &[Word], mut visit: impl FnMut(i32, u64)) -> Summary {
    let mut summary = Summary::default();
    for (value, count) in (0..).zip(counters.iter().map(Word::get)).filter(|&(_, count)| count > 0)
    {
        visit(value, count);
        summary.merge(&Summary::repeated(value.into(), count));
    }
    summary
}
