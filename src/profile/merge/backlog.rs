//! Putting off the adding of buckets.
//!
//! Adding buckets to a distribution takes time in step with all that it has, and a sum of many runs
//! has far more than one run brings. So they wait until there are enough to be worth that time.

use std::mem::take;

use crate::stats::distribution::Distribution;
use crate::stats::recorded::Recorded;
use crate::stats::series::{Spread, Unit};

/// Buckets wait until they are one part in this many of those in the sum.
const PARTS: usize = 4;

/// The buckets that one site's sum still lacks, in no order.
#[derive(Default)]
pub struct Backlog(Vec<Waiting>);

struct Waiting {
    unit: Unit,
    float: bool,
    buckets: Vec<(i32, u64)>,
}

impl Backlog {
    /// Adds `more` to `sum`, which must not be read before [`Backlog::finish`].
    pub fn add(&mut self, sum: &mut Recorded, mut more: Recorded) {
        for series in &mut more.series {
            let Spread::Auto(Distribution { float, buckets, .. }) = &mut series.spread else {
                continue;
            };
            let (unit, float) = (series.unit, *float);
            match self.0.iter_mut().find(|waiting| (waiting.unit, waiting.float) == (unit, float)) {
                Some(waiting) => waiting.buckets.append(buckets),
                None => self.0.push(Waiting { unit, float, buckets: take(buckets) }),
            }
        }
        sum.merge(&more);
        self.hand_over(sum, |waiting, known| waiting * PARTS >= known);
    }

    /// Makes `sum` whole.
    pub fn finish(mut self, sum: &mut Recorded) {
        self.hand_over(sum, |_, _| true);
    }

    fn hand_over(&mut self, sum: &mut Recorded, due: fn(usize, usize) -> bool) {
        for Waiting { unit, float, buckets } in &mut self.0 {
            let series = sum.series.iter_mut().find(|series| series.unit == *unit);
            if let Some(Spread::Auto(known)) = series.map(|series| &mut series.spread)
                && due(buckets.len(), known.buckets.len())
            {
                known.merge(&Distribution::new(*float, take(buckets)));
            }
        }
    }
}
