//! A site's values and keys as they are saved, and the checks that make them stats types.

use serde::Deserialize;

use super::scalar::{Buckets, Figure, Whole, Word};
use super::{Checked, require};
use crate::stats::bucket::{self, FLOAT_BUCKETS, INT_BUCKETS};
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::{FloatSum, power_of_two};
use crate::stats::key_counts::{KEY_LIMIT, KeyCount, KeyCounts};
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::number::Number;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

// The members of a summary are repeated in each object that has one, since `#[serde(flatten)]`
// would buffer every object and lose the check for unknown members.
macro_rules! with_summary {
    (struct $name:ident { $($members:tt)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "an object")]
        pub struct $name {
            count: Whole<u64>,
            sum: Option<Whole<i128>>,
            float_sum: Option<[Figure; 3]>,
            min: Option<Figure>,
            max: Option<Figure>,
            $($members)*
        }

        impl $name {
            fn summary(&self, unit: Option<Unit>) -> Checked<Summary> {
                let count = self.count.0;
                require(count > 0, "a `count` of values or keys is 0")?;
                let totals = match (unit, self.sum, self.float_sum, self.min, self.max) {
                    (None, None, None, None, None) => Totals::None,
                    (Some(unit), Some(sum), None, Some(min), Some(max)) => {
                        int_totals(unit, count, sum.0, min, max)?
                    }
                    (Some(Unit::Plain), None, Some(sum), Some(min), Some(max)) => {
                        float_totals(count, sum, min.0.as_f64(), max.0.as_f64())?
                    }
                    _ => return Err("`sum`, `float_sum`, `min` and `max` do not suit the `unit`"),
                };
                Ok(Summary { count, totals })
            }
        }
    };
}

with_summary!(
    struct SavedSeries {
        unit: Word<Unit>,
        buckets: Option<Buckets>,
        #[serde(default)]
        tiny: Whole<u64>,
        counts: Option<Vec<Whole<u64>>>,
    }
);

with_summary!(
    struct SavedKey {
        r#type: Word<KeyType>,
        key: String,
        #[serde(default)]
        slack: Whole<u64>,
    }
);

with_summary!(
    struct SavedOther {}
);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct SavedKeys {
    unit: Option<Word<Unit>>,
    rows: Vec<SavedKey>,
    other: Option<SavedOther>,
    #[serde(default)]
    floor: Whole<u64>,
}

const SUM_OUT_OF_RANGE: &str = "a sum is not between `count` times `min` and `count` times `max`";

fn int_totals(unit: Unit, count: u64, sum: i128, min: Figure, max: Figure) -> Checked<Totals> {
    let possible = match unit {
        Unit::Plain => i64::MIN.into()..=u64::MAX.into(),
        Unit::Bool => 0..=1,
        Unit::Nanos => 0..=i128::from(u64::MAX),
    };
    let extreme = |figure: Figure| {
        let int = figure.whole().filter(|int| possible.contains(int));
        int.ok_or("a `min` or `max` is not an integer that its `unit` can have")
    };
    let (min, max) = (extreme(min)?, extreme(max)?);
    require(min <= max, "a `min` is above its `max`")?;
    let sums = min.saturating_mul(count.into())..=max.saturating_mul(count.into());
    // A count that has saturated says nothing about the sum.
    require(sums.contains(&sum) || count == u64::MAX, SUM_OUT_OF_RANGE)?;
    Ok(Totals::Int { sum, min, max })
}

fn float_totals(count: u64, parts: [Figure; 3], min: f64, max: f64) -> Checked<Totals> {
    require(min.is_finite() && max.is_finite(), "a `min` or `max` is not finite")?;
    require(min <= max, "a `min` is above its `max`")?;
    let parts = parts.map(|part| part.0.as_f64());
    // No real sum comes near this, and no number of merges takes it to infinity.
    let sound = parts.iter().all(|part| part.abs() <= power_of_two(970));
    require(sound, "a part of a `float_sum` is too large")?;
    let [rounded, error, huge] = parts;
    let sum = FloatSum { rounded, error, huge };
    // The mean is halved, since rounding could take that of the largest floats to infinity.
    let half = sum.divided_by(2.0 * count as f64);
    let rounding = min.abs().max(max.abs()) * 1e-6 + f64::MIN_POSITIVE;
    let halves = min / 2.0 - rounding..=max / 2.0 + rounding;
    require(halves.contains(&half) || count == u64::MAX, SUM_OUT_OF_RANGE)?;
    Ok(Totals::Float { sum, min, max })
}

impl SavedSeries {
    /// The series of a site that has `bounds` if it is a histogram.
    pub fn check(self, bounds: Option<&[Number]>) -> Checked<Series> {
        let summary = self.summary(Some(self.unit.0))?;
        let (spread, count) = match (bounds, self.buckets, self.counts) {
            (None, Some(buckets), None) => {
                let distribution = distribution(buckets.0, self.tiny.0, summary.totals)?;
                let count = distribution.count();
                (Spread::Auto(distribution), count)
            }
            (Some(bounds), None, Some(counts)) if self.tiny.0 == 0 => {
                let fits = counts.len() == bounds.len() + 1;
                require(fits, "`counts` does not have one more member than `bounds`")?;
                let counts: Vec<u64> = counts.into_iter().map(|count| count.0).collect();
                let count = counts.iter().copied().fold(0, u64::saturating_add);
                (Spread::Bounded(counts), count)
            }
            _ => return Err("a value has only `buckets`, and a histogram only `counts`"),
        };
        require(count == summary.count, "the buckets do not add up to `count`")?;
        Ok(Series { unit: self.unit.0, summary, spread })
    }
}

fn distribution(buckets: Vec<(i32, u64)>, tiny: u64, totals: Totals) -> Checked<Distribution> {
    require(buckets.is_sorted_by(|a, b| a.0 < b.0), "the numbers of `buckets` do not rise")?;
    let float = matches!(totals, Totals::Float { .. });
    let (possible, spanned) = match totals {
        Totals::Int { min, max, .. } => (INT_BUCKETS, bucket::of_int(min)..=bucket::of_int(max)),
        // Integers that were merged as floats went by the middle of their bucket.
        Totals::Float { min, max, .. } => {
            (FLOAT_BUCKETS, bucket::of_float(min) - 1..=bucket::of_float(max) + 1)
        }
        Totals::None => return Err("a series has no `min` and `max`"),
    };
    let mut zeros = 0;
    for &(number, count) in &buckets {
        let inside = possible.contains(&number) && spanned.contains(&number);
        // Tiny floats are in zero's bucket, though `min` and `max` may be on one side of it.
        let inside = inside || (number == 0 && count == tiny);
        require(inside, "a bucket lies outside `min` and `max`")?;
        require(count > 0, "a bucket is empty")?;
        if float && number == 0 {
            zeros = count;
        }
    }
    require(tiny <= zeros, "`tiny` is above the count of the floats' bucket 0")?;
    Ok(Distribution { float, buckets, tiny })
}

impl SavedKeys {
    pub fn check(self) -> Checked<KeyCounts> {
        let (unit, listed) = (self.unit.map(|unit| unit.0), self.rows.len());
        require(listed <= KEY_LIMIT, "a site has more than 4,096 keys")?;
        let row = |row: SavedKey| {
            let count = KeyCount { summary: row.summary(unit)?, slack: row.slack.0 };
            Ok((key(row.r#type.0, row.key)?, count))
        };
        let counts = KeyCounts {
            unit,
            keys: self.rows.into_iter().map(row).collect::<Checked<_>>()?,
            other: self.other.map(|other| other.summary(unit)).transpose()?.unwrap_or_default(),
            floor: self.floor.0,
        };
        require(counts.keys.len() == listed, "a key is listed twice")?;
        require(listed > 0 || counts.other.count > 0, "a set of keys is empty")?;
        Ok(counts)
    }
}

fn key(key_type: KeyType, text: String) -> Checked<KeyText> {
    let sound = match key_type {
        KeyType::Int => {
            let digits = text.strip_prefix('-').unwrap_or(&text);
            let plain = text == "0" || digits.starts_with(|digit| matches!(digit, '1'..='9'));
            plain && (text.parse::<i128>().is_ok() || text.parse::<u128>().is_ok())
        }
        KeyType::Bool => text == "true" || text == "false",
        KeyType::Char => text.parse::<char>().is_ok(),
        _ => true,
    };
    require(sound, "a `key` is not of its `type`")?;
    Ok(KeyText { key_type, text })
}
