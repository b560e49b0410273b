//! The keys of a window.
//!
//! Up to the limit of keys, each key is subtracted exactly. Past it, a key may have been folded into
//! `other` before or between the two readings. It then gets only the hits that are sure to be its
//! own and in the window, and the rest is its slack. The totals of the probe stay exact.

use crate::stats::accuracy::Accuracy;
use crate::stats::float_sum::FloatSum;
use crate::stats::key_counts::{KeyCount, KeyCounts};
use crate::stats::number::Number;
use crate::stats::summary::{Summary, Totals};

const UNKNOWN: Option<[Accuracy; 2]> = Some([Accuracy::Unknown; 2]);

impl KeyCounts {
    /// The hits that came after `earlier`, or `None` if nothing has changed.
    pub(super) fn since(&self, earlier: &KeyCounts) -> Option<KeyCounts> {
        let mut window = KeyCounts { unit: self.unit, ..KeyCounts::default() };
        let (mut floor, mut weight_floor) = (self.floor, self.weight_floor);
        for (key, later) in &self.keys {
            let count = match earlier.keys.get(key) {
                Some(then) => later.since(then, [self.is_first_hand, earlier.is_first_hand]),
                None if earlier.floor == 0 => later.clone(),
                None => later.clone().without_doubtful(earlier.floor),
            };
            if count.summary.is_empty() {
                (floor, weight_floor) =
                    (floor.max(count.slack), weight_floor.max(count.weight_slack));
            } else {
                window.keys.insert(key.clone(), count);
            }
        }
        if self.other.count > 0 {
            let (now, then, listed) = (self.total(), earlier.total(), window.total());
            let all = now.since(&then, now.count.saturating_sub(then.count));
            let other = all.since(&listed, all.count.saturating_sub(listed.count));
            if !other.is_empty() {
                window.other = Summary { window: other.range().and(UNKNOWN), ..other };
            }
            // No key can have had more hits under `other` than `other` has.
            window.floor = floor.min(other.count);
            window.weight_floor = if window.floor > 0 { weight_floor } else { 0.0 };
            for key in window.keys.values_mut() {
                key.slack = key.slack.min(other.count);
                key.weight_slack = if key.slack > 0 { key.weight_slack } else { 0.0 };
            }
        }
        (!window.keys.is_empty() || !window.other.is_empty()).then_some(window)
    }
}

impl KeyCount {
    /// The hits of a key that both readings list. `first_hand` is about the later and the earlier one.
    fn since(&self, earlier: &KeyCount, first_hand: [bool; 2]) -> KeyCount {
        let by_sign = self.by_sign.map(|sum| sum.since(earlier.signed_sum()));
        if let (Some(now), Some(then)) = (&self.distribution, &earlier.distribution) {
            let buckets = now.since(then);
            let summary = self.summary.since_with_buckets(&earlier.summary, &buckets);
            return KeyCount {
                summary,
                distribution: Some(buckets),
                by_sign,
                ..KeyCount::default()
            };
        }
        let count = self.summary.count.saturating_sub(earlier.summary.count);
        let summary = self.summary.since(&earlier.summary, count);
        // A thread's slack grows whenever it drops the key, but that of a merge can also shrink.
        let was_never_dropped =
            self.slack == earlier.slack && (self.slack == 0 || first_hand == [true; 2]);
        if was_never_dropped && self.summary.count >= earlier.summary.count {
            return KeyCount { summary, by_sign, ..KeyCount::default() };
        }
        // Hits that a thread has dropped never come back. Those that a merge has folded can.
        let doubtful = if first_hand[1] { 0 } else { earlier.slack };
        KeyCount { summary, distribution: None, ..*self }.without_doubtful(doubtful)
    }

    /// Moves up to `hits` hits to the slack, because they may be from before the window.
    fn without_doubtful(self, hits: u64) -> KeyCount {
        let weight = self.summary.sum().map_or(0.0, Number::as_f64).max(0.0);
        let sure = self.summary.count.saturating_sub(hits);
        KeyCount {
            summary: self.summary.part(sure),
            slack: self.slack.saturating_add(self.summary.count - sure),
            weight_slack: (self.weight_slack + if hits > 0 { weight } else { 0.0 }).min(f64::MAX),
            ..KeyCount::default()
        }
    }
}

impl Summary {
    /// `count` of these hits, whose values are taken to be average ones.
    fn part(&self, count: u64) -> Summary {
        let totals = match (self.totals, self.mean()) {
            _ if count == 0 => return Summary::default(),
            (Totals::Int { min, max, .. }, Some(mean)) => {
                Totals::Int { sum: (mean * count as f64).round() as i128, min, max }
            }
            (Totals::Float { min, max, .. }, Some(mean)) => {
                Totals::Float { sum: FloatSum::product(mean, count), min, max }
            }
            _ => return Summary::counted(count),
        };
        Summary { count, totals, window: UNKNOWN }
    }
}
