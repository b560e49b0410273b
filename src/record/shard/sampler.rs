//! Finding out whether a function is too short to time, as `cargo vprof --time` does.
//!
//! Each thread times the first calls. While their mean is below a threshold, it only counts the calls
//! that follow. Now and then it times a few again, so that a function whose calls grow is timed again.

use std::cell::Cell;

use super::Shard;
use crate::record::memory::{Counter, Stored, zeroable};
use crate::stats::recorded::{AuxCounter, Recorded};
use crate::stats::series::Unit;

/// Calls that are timed before the first decision.
const FIRST_SAMPLES: u64 = 128;
/// Calls that are timed between two decisions.
const LATER_SAMPLES: u64 = 16;
/// At this many samples the weight of the old ones is halved.
const SAMPLE_LIMIT: u64 = 512;
/// Calls that are only counted after a decision against timing.
const SKIPPED_CALLS: u64 = 4096;

zeroable! {
    /// The calls of a function that were not timed.
    pub struct SamplerShard {
        untimed: Counter,
    }
}

zeroable! {
    /// The cache of a [`SamplerShard`].
    pub struct Samples {
        /// Like `skip_until`, but zero if a call that is not timed needs more than to be counted.
        count_until: Cell<u64>,
        /// The number of untimed calls at which calls are timed again.
        skip_until: Cell<u64>,
        calls: Cell<u64>,
        nanos: Cell<u64>,
    }
}

impl Stored for SamplerShard {
    type Cache = Samples;
}

impl SamplerShard {
    /// Counts a call as untimed, if it is to be and needs nothing else.
    #[inline(always)]
    pub fn try_add(&self, samples: &Samples) -> bool {
        let untimed = self.untimed.get();
        let is_skipped = untimed < samples.count_until.get();
        if is_skipped {
            self.untimed.set(untimed + 1);
        }
        is_skipped
    }

    /// Whether the next call is not to be timed.
    #[inline]
    pub fn skips_next(&self, samples: &Samples) -> bool {
        self.untimed.get() < samples.skip_until.get()
    }

    /// Counts a call as untimed.
    #[inline]
    pub fn add(&self) {
        self.untimed.add(1);
    }

    /// Takes in a call that lasted for `nanos`. If calls are shorter than `threshold` on average, the
    /// next ones are not timed, and [`Self::try_add`] takes them if they are `only_counted`.
    #[inline]
    pub fn sample(&self, samples: &Samples, nanos: u64, threshold: u64, only_counted: bool) {
        let (calls, nanos) = (samples.calls.get() + 1, samples.nanos.get().saturating_add(nanos));
        let is_decided = calls >= FIRST_SAMPLES && calls.is_multiple_of(LATER_SAMPLES);
        if is_decided && nanos < calls * threshold {
            let until = self.untimed.get() + SKIPPED_CALLS;
            samples.skip_until.set(until);
            samples.count_until.set(if only_counted { until } else { 0 });
        }
        let halvings = u32::from(calls == SAMPLE_LIMIT);
        samples.calls.set(calls >> halvings);
        samples.nanos.set(nanos >> halvings);
    }
}

impl Shard for SamplerShard {
    fn clear(&self, samples: &Samples) {
        self.untimed.clear();
        let Samples { count_until, skip_until, calls, nanos } = samples;
        [count_until, skip_until, calls, nanos].iter().for_each(|figure| figure.set(0));
    }

    fn read(shards: impl Iterator<Item = &'static Self>, _: Unit, recorded: &mut Recorded) {
        let untimed: u64 = shards.map(|shard| shard.untimed.get()).sum();
        recorded.count += untimed;
        recorded.auxiliary.0[AuxCounter::Untimed as usize] += untimed;
    }
}
