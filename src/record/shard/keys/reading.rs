//! Reading the keys of a shard from any thread.

use std::collections::BTreeMap;

use super::payload::Payload;
use super::record::Record;
use super::{Dropped, KeySet};
use crate::record::memory::sync::Ordering::{Acquire, Relaxed};
use crate::record::memory::sync::fence;
use crate::record::memory::{Critical, SystemVec};
use crate::record::shard::PATIENCE;
use crate::stats::distinct::{Distinct, hash_of_words};
use crate::stats::key_counts::{DISTRIBUTION_KEY_LIMIT, KeyCount, KeyCounts};
use crate::stats::key_text::KeyText;
use crate::stats::number::Number;
use crate::stats::series::Unit;
use crate::stats::signed_sum::SignedSum;
use crate::stats::summary::Summary;

/// A record as it was while the lock was held.
struct Copied<P: Payload> {
    record: &'static Record<P>,
    figures: (Summary, u64, f64),
    by_sign: Option<SignedSum>,
    /// Where the key's words start among those of all keys.
    first_word: usize,
}

impl<P: Payload> Clone for Copied<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Payload> Copy for Copied<P> {}

/// The keys of all `sets`, whose values have this `unit` if there are any.
pub(super) fn counts<P: Payload>(sets: &[&KeySet<P>], unit: Option<Unit>) -> KeyCounts {
    // The values of each key, in all the shards that have it.
    let mut parts: BTreeMap<KeyText, Vec<&P>> = BTreeMap::new();
    let threads = sets.iter().map(|keys| {
        summaries(keys, unit, |key, values| {
            if P::HAS_VALUES && parts.len() <= DISTRIBUTION_KEY_LIMIT {
                parts.entry(key.clone()).or_default().push(values);
            }
        })
    });
    let all = KeyCounts::of_threads(unit, threads);
    let has_distributions = || sets.iter().all(|keys| keys.has_distributions.load(Relaxed));
    let is_whole = parts.len() <= DISTRIBUTION_KEY_LIMIT && all.other.count == 0;
    if !(P::HAS_VALUES && is_whole && has_distributions()) {
        return all;
    }

    // While keys have distributions none is dropped, so these are read without the lock. A key's
    // counters are added up over the shards first, which is far quicker than merging distributions.
    let figures = parts.into_iter().filter_map(|(key, parts)| {
        let (summary, distribution) =
            P::figures(&parts).filter(|(summary, _)| summary.count > 0)?;
        let (distribution, by_sign) = (Some(distribution), all.keys.get(&key)?.by_sign);
        Some((key, KeyCount { summary, distribution, by_sign, ..KeyCount::default() }))
    });
    let keys = figures.collect();
    fence(Acquire);
    if has_distributions() { KeyCounts { keys, ..all } } else { all }
}

/// The keys of one shard, without distributions. `found` is given each key with its values.
fn summaries<P: Payload>(
    keys: &KeySet<P>,
    unit: Option<Unit>,
    mut found: impl FnMut(&KeyText, &'static P),
) -> KeyCounts {
    // The global allocator may hit this very probe, so it is not used while the lock is held.
    let (mut copies, mut words) = (SystemVec::<Copied<P>>::new(), SystemVec::<u64>::new());
    let section = Critical::enter();
    let held = keys.dropped.hold_within(PATIENCE);
    for record in keys.records().filter(|record| record.has_key()) {
        let (figures, by_sign) = (record.figures(), record.by_sign());
        copies.push(Copied { record, figures, by_sign, first_word: words.len() });
        words.extend(record.words());
    }
    let Dropped { other, floor, weight_floor } = held.map(|dropped| *dropped).unwrap_or_default();
    drop(section);

    let ends = copies.iter().skip(1).map(|next| next.first_word).chain([words.len()]);
    let hash = |(copy, end): (&Copied<P>, usize)| {
        hash_of_words(words[copy.first_word..end].iter().copied())
    };
    let mut distinct = Distinct::of(copies.iter().zip(ends).map(hash));
    keys.dropped_keys.read().inspect(|dropped| distinct.merge(dropped));

    let distinct = Some(distinct);
    let mut counts =
        KeyCounts { unit, other, floor, weight_floor, distinct, ..KeyCounts::default() };
    for copy in copies.iter() {
        let (summary, slack, weight_slack) = copy.figures;
        match KeyText::decode(&mut words[copy.first_word..].iter().copied()) {
            _ if summary.count == 0 => {}
            // A `u128` and a `u8` of one value have two records, and one text.
            Some(key) => {
                found(&key, &copy.record.values);
                let weight = summary.sum().map_or(0.0, Number::as_f64).max(0.0);
                let has_recovered = (1..=summary.count).contains(&slack) && weight >= weight_slack;
                let (distribution, by_sign) = (None, copy.by_sign);
                counts.add_key(
                    key,
                    KeyCount { summary, slack, weight_slack, distribution, by_sign, has_recovered },
                );
            }
            None => counts.other.merge(&summary),
        }
    }
    counts
}
