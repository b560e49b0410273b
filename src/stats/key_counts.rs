//! The keys of one probe, in bounded memory.
//!
//! Up to [`KEY_LIMIT`] keys, every figure is exact. Past it, this is the Space-Saving summary, which
//! can be merged. It is kept by two measures: a key's hits, and its *weight*, which is the sum of its
//! values, or zero if that is negative.
//!
//! A listed key had at least `summary.count` hits and at most `slack` more. A key that is not listed
//! had at most `floor`. Whenever keys are dropped, `floor` rises to a figure that at least 2,048 of
//! the others reach, so it never passes 1/2048 of all hits. In the same way `weight_floor` never
//! passes 1/512 of the total, where no value is negative. So a key with 1% of either is listed.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::accuracy::Accuracy;
use super::distinct::Distinct;
use super::distribution::Distribution;
use super::key_text::KeyText;
use super::number::Number;
use super::series::{Series, Spread, Unit};
use super::signed_sum::SignedSum;
use super::summary::Summary;

/// Distinct keys up to which every count is exact.
pub const KEY_LIMIT: usize = 4096;
/// Distinct keys up to which each has a distribution of its values.
pub const DISTRIBUTION_KEY_LIMIT: usize = 256;
/// Keys that are never dropped where there are values: the 512 heaviest, and that of the greatest value.
pub const PROTECTED_KEYS: usize = 512 + 1;

/// One key's figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyCount {
    pub summary: Summary,
    /// Hits of this key that may have gone to `other` while it was not listed.
    pub slack: u64,
    /// The most that the values of those hits can add up to.
    pub weight_slack: f64,
    /// How the values are spread. Either every key of a probe has this, or none has.
    pub distribution: Option<Distribution>,
    /// The sum of the values by sign. Integers have it only if some are negative.
    pub by_sign: Option<SignedSum>,
    /// For a key with slack: whether each thread has had more of it, in hits and in weight, than that
    /// thread can have dropped. Then no earlier reading had greater figures.
    pub has_recovered: bool,
}

impl KeyCount {
    /// Whether the count and the weight are sure to be no less than in any earlier reading.
    pub fn has_never_fallen(&self) -> bool {
        self.slack == 0 || self.has_recovered
    }

    /// The sum of the values by sign, as far as that is known.
    pub fn signed_sum(&self) -> SignedSum {
        let balance = || SignedSum::of(self.summary.sum().map_or(0.0, Number::as_f64)).finite();
        self.by_sign.unwrap_or_else(balance)
    }

    fn merge(&mut self, other: &KeyCount) {
        if self.by_sign.or(other.by_sign).is_some() {
            self.by_sign = Some(self.signed_sum().plus(other.signed_sum()).finite());
        }
        let has_never_fallen = self.has_never_fallen() && other.has_never_fallen();
        self.summary.merge(&other.summary);
        self.add_slack(other.slack, other.weight_slack);
        self.has_recovered = has_never_fallen && self.slack > 0;
        match (&mut self.distribution, &other.distribution) {
            (Some(ours), Some(theirs)) => ours.merge(theirs),
            _ => self.distribution = None,
        }
    }

    fn add_slack(&mut self, hits: u64, weight: f64) {
        self.has_recovered &= hits == 0;
        self.slack = self.slack.saturating_add(hits);
        self.weight_slack = add_weights(self.weight_slack, weight);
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
    /// The greatest weight that a key missing from `keys` can have had.
    pub weight_floor: f64,
    /// Whether each listed key has all the hits that any thread still has under it. A merge can fold a
    /// key of one part that the next part lists again. This is set only if `floor` is above 0.
    pub is_first_hand: bool,
    /// All keys, listed or not. Windows and the profiles of format versions 1 and 2 lack it.
    pub distinct: Option<Distinct>,
}

impl KeyCounts {
    /// The sum of the keys of a site's `threads`, which have values of this `unit`.
    ///
    /// It folds keys only once, at the end, unless they would take too much memory until then.
    pub fn of_threads(unit: Option<Unit>, threads: impl Iterator<Item = KeyCounts>) -> KeyCounts {
        const MOST_AT_ONCE: usize = 16 * KEY_LIMIT;
        let (mut all, mut is_first_hand) = (KeyCounts { unit, ..KeyCounts::default() }, true);
        for thread in threads {
            if all.keys.len() > MOST_AT_ONCE {
                all.drop_excess_keys();
                is_first_hand = false;
            }
            all.add(&thread);
        }
        all.drop_excess_keys();
        KeyCounts { is_first_hand: is_first_hand && all.floor > 0, ..all }
    }

    /// Adds `count` to the figures of `key`, which this same source may have listed already.
    pub fn add_key(&mut self, key: KeyText, count: KeyCount) {
        self.keys.entry(key).and_modify(|known| known.merge(&count)).or_insert(count);
    }

    /// Adds `other`, which has the same unit.
    pub fn merge(&mut self, other: &KeyCounts) {
        self.add(other);
        self.drop_excess_keys();
        self.is_first_hand = false;
        if !self.has_distributions() {
            self.keys.values_mut().for_each(|key| key.distribution = None);
        }
    }

    /// Adds `other`, however many keys that makes.
    fn add(&mut self, other: &KeyCounts) {
        let (is_first, adds_nothing) = (self.is_empty(), other.is_empty());
        match (&mut self.distinct, &other.distinct) {
            _ if adds_nothing => {}
            (ours, theirs) if is_first => ours.clone_from(theirs),
            (Some(ours), Some(theirs)) => ours.merge(theirs),
            (ours, _) => *ours = None,
        }
        if other.floor > 0 {
            for (_, ours) in self.keys.iter_mut().filter(|(key, _)| !other.keys.contains_key(key)) {
                ours.add_slack(other.floor, other.weight_floor);
            }
        }
        for (key, theirs) in &other.keys {
            if let Some(ours) = self.keys.get_mut(key) {
                ours.merge(theirs);
            } else {
                let mut new = theirs.clone();
                new.add_slack(self.floor, self.weight_floor);
                self.keys.insert(key.clone(), new);
            }
        }
        self.other.merge(&other.other);
        self.floor = self.floor.saturating_add(other.floor);
        self.weight_floor = add_weights(self.weight_floor, other.weight_floor);
    }

    /// Whether there have been no hits.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.other.count == 0
    }

    /// The number of distinct keys, and how well it is known.
    pub fn distinct(&self) -> (u64, Accuracy) {
        match &self.distinct {
            _ if self.other.count == 0 => (self.keys.len() as u64, Accuracy::Exact),
            Some(distinct) => distinct.count_among(self.total().count),
            None => (KEY_LIMIT as u64, Accuracy::Over),
        }
    }

    /// The figures of all hits, listed or not.
    pub fn total(&self) -> Summary {
        let mut total = self.other;
        self.keys.values().for_each(|key| total.merge(&key.summary));
        total
    }

    /// Whether every hit is in the distribution of its key.
    pub fn has_distributions(&self) -> bool {
        self.keys.len() <= DISTRIBUTION_KEY_LIMIT
            && self.other.count == 0
            && self.keys.values().all(|key| key.distribution.is_some())
    }

    /// The values of all keys together, if each key has a distribution.
    pub fn series(&self) -> Option<Series> {
        let unit = self.unit.filter(|_| self.has_distributions())?;
        let mut all = Distribution::default();
        self.keys.values().flat_map(|key| &key.distribution).for_each(|part| all.merge(part));
        Some(Series { unit, summary: self.total(), spread: Spread::Auto(all) })
    }

    fn drop_excess_keys(&mut self) {
        let excess = self.keys.len().saturating_sub(KEY_LIMIT);
        if excess == 0 {
            return;
        }
        let rank = |(position, key): (usize, &KeyCount)| {
            KeyRank::new(position, &key.summary, key.slack, key.weight_slack)
        };
        let mut ranks: Vec<KeyRank> = self.keys.values().enumerate().map(rank).collect();
        let mut is_dropped = vec![false; ranks.len()];
        for rank in keys_to_drop(&mut ranks, excess) {
            is_dropped[rank.position] = true;
            self.floor = self.floor.max(rank.hits);
            self.weight_floor = self.weight_floor.max(rank.weight);
        }
        let mut is_dropped = is_dropped.into_iter();
        self.keys.retain(|_, key| {
            let dropped = is_dropped.next() == Some(true);
            if dropped {
                self.other.merge(&key.summary);
            }
            !dropped
        });
    }
}

/// Weights stay finite, so that they can be saved.
fn add_weights(left: f64, right: f64) -> f64 {
    (left + right).min(f64::MAX)
}

/// What decides whether a key stays listed.
#[derive(Clone, Copy, Debug)]
pub struct KeyRank {
    /// Where the caller keeps the key.
    pub position: usize,
    /// The most hits that it can have had.
    pub hits: u64,
    /// The greatest weight that it can have.
    pub weight: f64,
    max: Option<Number>,
}

impl KeyRank {
    /// The rank of the key at `position`, from the fields of its [`KeyCount`].
    pub fn new(position: usize, summary: &Summary, slack: u64, weight_slack: f64) -> KeyRank {
        let weight = summary.sum().map_or(0.0, Number::as_f64).max(0.0);
        KeyRank {
            position,
            hits: summary.count.saturating_add(slack),
            weight: add_weights(weight, weight_slack),
            max: summary.max(),
        }
    }
}

/// The `count` keys with the fewest hits, of those that are not among the [`PROTECTED_KEYS`]. More
/// than those must remain. It allocates nothing.
pub fn keys_to_drop(keys: &mut [KeyRank], count: usize) -> &[KeyRank] {
    let by_max = |&left: &usize, &right: &usize| {
        keys[left].max.partial_cmp(&keys[right].max).unwrap_or(Ordering::Equal)
    };
    let greatest = (0..keys.len()).max_by(by_max).filter(|&at| keys[at].max.is_some());
    let unprotected = match greatest {
        Some(at) => {
            keys.swap(0, at);
            let heaviest_first = |left: &KeyRank, right: &KeyRank| {
                right.weight.total_cmp(&left.weight).then(left.position.cmp(&right.position))
            };
            keys[1..].select_nth_unstable_by(PROTECTED_KEYS - 2, heaviest_first).2
        }
        None => keys,
    };
    unprotected.select_nth_unstable_by_key(count, |key| (key.hits, key.position)).0
}
