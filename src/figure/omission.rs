//! What a figure could be, if it took in the values that it leaves out.
//!
//! NaNs, infinities and dropped hits are counted apart, and a value beyond 64 bits is clamped. A report notes them
//! beside the figures of the rest. A gate must also ask whether they could have changed its verdict.

use super::definition::{Figure, Quantity};
use super::item::Item;
use super::whole::Whole;
use crate::stats::count_text::counted;
use crate::stats::number::Number;
use crate::stats::recorded::AuxCounter;

/// The values that a figure leaves out.
#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    /// The least and the greatest that the figure could be with them. Either may be infinite.
    pub range: [Number; 2],
    /// What they are, such as `3 NaN or infinite values`.
    pub what: String,
}

const UNBOUNDED: [Number; 2] = [Number::Float(f64::NEG_INFINITY), Number::Float(f64::INFINITY)];
/// A value or a bucket of this magnitude may stand for a clamped one.
const NEAR_CLAMP: f64 = 0.99 * i64::MAX as f64;

impl Figure {
    /// What this figure of `item` leaves out, if there is anything that could move it.
    pub fn omission<'a>(self, item: impl Into<Item<'a>>) -> Option<Omission> {
        let item = item.into();
        // A NaN stands for a value that could have been any.
        let [below, above, unknown] =
            [AuxCounter::NegativeInfinity, AuxCounter::Infinity, AuxCounter::Nan]
                .map(|counter| item.auxiliary(counter));
        let not_finite = below.saturating_add(above).saturating_add(unknown);
        // So does a hit that a signal handler dropped.
        let dropped = item.auxiliary(AuxCounter::Dropped);
        let (unknown, apart) =
            (unknown.saturating_add(dropped), not_finite.saturating_add(dropped));
        let clamped = item.auxiliary(AuxCounter::Clamped);
        if !self.is_of(item.kind) || (apart == 0 && clamped == 0) {
            return None;
        }
        let value = self.of(item).map(|reading| reading.value);
        let [least, greatest] = item.summary.range().map_or(UNBOUNDED, <[_; 2]>::from);
        let [clamped_low, clamped_high] =
            [-least.as_f64(), greatest.as_f64()].map(|end| clamped > 0 && end >= NEAR_CLAMP);
        let falls = below > 0 || unknown > 0 || clamped_low;
        let rises = above > 0 || unknown > 0 || clamped_high;
        let open = |low: bool, high: bool, value: Number| {
            [if low { UNBOUNDED[0] } else { value }, if high { UNBOUNDED[1] } else { value }]
        };
        let plus_apart = |count: Number| (count.as_i128().unwrap_or(0) + i128::from(apart)).into();
        let range = match (self, value) {
            (Figure::Count | Figure::Hits | Figure::Calls | Figure::Blocks, Some(count)) => {
                [plus_apart(count); 2]
            }
            (Figure::Keys, Some(keys)) => [keys, plus_apart(keys)],
            _ if self.quantity() == Quantity::Things => return None,
            (Figure::Sum | Figure::Mean, Some(value)) => open(falls, rises, value),
            (Figure::Min, Some(value)) => open(falls, false, value),
            (Figure::Max, Some(value)) => open(false, rises, value),
            (Figure::Quantile(fraction), Some(_)) => {
                let count = item.summary.count as f64;
                let rank = (fraction * (count + apart as f64) * (1.0 - f64::EPSILON)).ceil();
                // The quantile, if so many of the values that are left out lie below all the others.
                let with = |under: u64| match rank.max(1.0) - under as f64 {
                    rank if rank < 1.0 => Some(UNBOUNDED[0]),
                    rank if rank > count => Some(UNBOUNDED[1]),
                    rank => Some(Figure::Quantile(rank / count).of(item)?.value),
                };
                let (low, high) = (with(below.saturating_add(unknown))?, with(below)?);
                let falls = clamped_low && low.as_f64() <= -NEAR_CLAMP;
                let rises = clamped_high && high.as_f64() >= NEAR_CLAMP;
                [open(falls, false, low)[0], open(false, rises, high)[1]]
            }
            (Figure::Sd | Figure::SdX | Figure::SdY, Some(_)) => [0.into(), UNBOUNDED[1]],
            // There is no reading to doubt, unless these values are the reason for that.
            (_, None) if item.summary.count > 0 => return None,
            _ => UNBOUNDED,
        };
        let what = [
            (not_finite, "NaN or infinite value"),
            (clamped, "clamped value"),
            (dropped, "dropped hit"),
        ];
        let what = what.into_iter().filter(|&(count, _)| count > 0);
        let what = Vec::from_iter(what.map(|(count, noun)| counted(count, noun))).join(" and ");
        (range.map(Some) != [value; 2]).then_some(Omission { range, what })
    }
}

impl Whole<'_> {
    /// What the `figure` of the whole profile leaves out, if anything.
    pub fn omission(&self, figure: Figure) -> Option<Omission> {
        let apart = self.count(Figure::NonFinite);
        (matches!(figure, Figure::Count | Figure::Hits) && apart > 0).then(|| Omission {
            range: [self.count(figure).saturating_add(apart).into(); 2],
            what: counted(apart, "NaN or infinite value"),
        })
    }
}
