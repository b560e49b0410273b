//! Reading the keys of a shard from any thread.

use super::payload::Payload;
use super::record::Record;
use super::{Dropped, KeySet};
use crate::record::memory::SystemVec;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed};
use crate::record::memory::sync::fence;
use crate::record::shard::PATIENCE;
use crate::stats::key_counts::{KeyCount, KeyCounts};
use crate::stats::key_text::KeyText;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// A record as it was while the lock was held.
struct Copied<P: Payload> {
    record: &'static Record<P>,
    figures: (Summary, u64, f64),
    /// Where the key's words start among those of all keys.
    first_word: usize,
}

impl<P: Payload> Clone for Copied<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Payload> Copy for Copied<P> {}

/// The keys of one shard, whose values have this `unit` if there are any.
pub(super) fn counts<P: Payload>(keys: &KeySet<P>, unit: Option<Unit>) -> KeyCounts {
    // The global allocator may hit this very probe, so it is not used while the lock is held.
    let (mut copies, mut words) = (SystemVec::<Copied<P>>::new(), SystemVec::<u64>::new());
    let held = keys.dropped.hold_within(PATIENCE);
    for record in keys.records().filter(|record| record.has_key()) {
        copies.push(Copied { record, figures: record.figures(), first_word: words.len() });
        words.extend(record.words());
    }
    let Dropped { other, floor, weight_floor } = held.map(|dropped| *dropped).unwrap_or_default();

    // While keys have distributions none is dropped, so these are read without the lock.
    let has_distributions = || keys.has_distributions.load(Relaxed);
    let read = |copy: &Copied<P>| copy.record.values.figures();
    let mut distributions: Vec<_> =
        copies.iter().take_while(|_| has_distributions()).map(read).collect();
    fence(Acquire);
    if !has_distributions() {
        distributions.clear();
    }
    let mut distributions = distributions.into_iter();

    let mut counts = KeyCounts { unit, other, floor, weight_floor, ..KeyCounts::default() };
    for copy in copies.iter() {
        let (summary, slack, weight_slack) = copy.figures;
        let (summary, distribution) = match distributions.next().flatten() {
            Some((summary, distribution)) => (summary, Some(distribution)),
            None => (summary, None),
        };
        match KeyText::decode(&mut words[copy.first_word..].iter().copied()) {
            _ if summary.count == 0 => {}
            // A `u128` and a `u8` of one value have two records, and one text.
            Some(key) => {
                counts.add_key(key, KeyCount { summary, slack, weight_slack, distribution })
            }
            None => counts.other.merge(&summary),
        }
    }
    counts
}
