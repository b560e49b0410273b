//! Values counted between a site's bounds. The words are [`Figures`] and then a count for each bucket.

use super::Words;
use super::figures::{Figures, Form, plausible};
use crate::record::word::Word;
use crate::stats::summary::Summary;

/// The words of a shard with this many bounds.
#[inline(always)]
pub const fn len(bounds: usize) -> usize {
    Figures::LEN + bounds + 1
}

/// Adds `bits` to `bucket` if it is no new extreme and makes no carry.
#[inline(always)]
pub fn try_add(words: &[Word], form: Form, bits: u64, bucket: usize) -> bool {
    let (figures, counts) = Figures::split(words);
    let added = figures.try_add(form, bits);
    if let (true, Some(count)) = (added, counts.get(bucket)) {
        count.add(1);
    }
    added
}

/// Adds the finite value `bits` to `bucket`.
#[inline(always)]
pub fn add(words: &[Word], form: Form, bits: u64, bucket: usize) {
    let (figures, counts) = Figures::split(words);
    figures.add(form, bits);
    counts[bucket].add(1);
}

/// Gives `visit` each bucket's count, and returns their sum and the totals.
pub fn scan(words: &[Word], form: Form, mut visit: impl FnMut(u64)) -> Summary {
    let (figures, counts) = Figures::split(words);
    let count = counts.iter().map(Word::get).inspect(|&count| visit(count)).sum();
    plausible(count, figures.totals(form))
}
