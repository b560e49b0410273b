//! The keys of one probe, in bounded memory.
//!
//! Past [`KEY_LIMIT`] this is the Space-Saving summary, which can be merged. A listed key had at
//! least `summary.count` hits and at most `slack` more. A key that is not listed had at most
//! `floor`. Whenever keys are dropped, `floor` rises to a figure that at least half of `KEY_LIMIT`
//! keys reach, so it never passes 1/2048 of all hits, and a key with 1% cannot be missing.

use std::collections::BTreeMap;

use super::key_text::KeyText;
use super::series::Unit;
use super::summary::Summary;

/// Distinct keys up to which every count is exact.
pub const KEY_LIMIT: usize = 4096;

/// One key's figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyCount {
    pub summary: Summary,
    /// Hits of this key that may have gone to `other` while it was not listed.
    pub slack: u64,
}

impl KeyCount {
    fn most(&self) -> u64 {
        self.summary.count.saturating_add(self.slack)
    }
}

/// The keys of one probe whose values, if it has any, share a unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyCounts {
    /// `None` where keys are only counted.
    pub unit: Option<Unit>,
    pub keys: BTreeMap<KeyText, KeyCount>,
    /// The hits that are under no key.
    pub other: Summary,
    /// The most hits that a key missing from `keys` can have had.
    pub floor: u64,
}

impl KeyCounts {
    /// Adds `other`, which has the same unit.
    pub fn merge(&mut self, other: &KeyCounts) {
        if other.floor > 0 {
            for (_, ours) in self.keys.iter_mut().filter(|(key, _)| !other.keys.contains_key(key)) {
                ours.slack = ours.slack.saturating_add(other.floor);
            }
        }
        for (key, theirs) in &other.keys {
            if let Some(ours) = self.keys.get_mut(key) {
                ours.summary.merge(&theirs.summary);
                ours.slack = ours.slack.saturating_add(theirs.slack);
            } else {
                let slack = theirs.slack.saturating_add(self.floor);
                self.keys.insert(key.clone(), KeyCount { summary: theirs.summary, slack });
            }
        }
        self.other.merge(&other.other);
        self.floor = self.floor.saturating_add(other.floor);
        self.fold_rare_keys();
    }

    /// The figures of all hits, listed or not.
    pub fn total(&self) -> Summary {
        let mut total = self.other;
        self.keys.values().for_each(|key| total.merge(&key.summary));
        total
    }

    fn fold_rare_keys(&mut self) {
        let excess = self.keys.len().saturating_sub(KEY_LIMIT);
        if excess == 0 {
            return;
        }
        let mut most: Vec<u64> = self.keys.values().map(KeyCount::most).collect();
        let (rarer, &mut cut, _) = most.select_nth_unstable(excess - 1);
        let mut ties = 1 + rarer.iter().filter(|&&most| most == cut).count();
        self.floor = self.floor.max(cut);
        self.keys.retain(|_, key| {
            let tied = key.most() == cut && ties > 0;
            ties -= usize::from(tied);
            let rare = tied || key.most() < cut;
            if rare {
                self.other.merge(&key.summary);
            }
            !rare
        });
    }
}
