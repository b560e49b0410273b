//! The checks that turn a site's saved values, keys and pairs into the types of `stats`.

use super::scalar::whole;
use super::{Checked, require};
use crate::profile::schema::{
    DIGIT_BITS, DIGITS, HASH_DIGITS, SavedDistinct, SavedDistribution, SavedKey, SavedKeys,
    SavedPairs, SavedSeries, SavedSide, SavedSummary,
};
use crate::stats::accuracy::Accuracy;
use crate::stats::bucket::{self, FLOAT_BUCKETS, INT_BUCKETS};
use crate::stats::distinct::{Distinct, EXACT_LIMIT, HIGHEST_RANK, REGISTERS};
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::{FloatSum, power_of_two};
use crate::stats::key_counts::{KEY_LIMIT, KeyCount, KeyCounts};
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::number::Number;
use crate::stats::pairs::{PairSide, Pairs};
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::signed_sum::SignedSum;
use crate::stats::summary::{Summary, Totals};

/// The summary of values of `unit`, or of keys without values if there is no unit.
fn summary(saved: &SavedSummary, unit: Option<Unit>) -> Checked<Summary> {
    let &SavedSummary { count, sum, float_sum, min, max, ref precision } = saved;
    let window = precision.as_deref().map(<[Accuracy; 2]>::try_from).transpose();
    let window = window.or(Err("`precision` does not have two members"))?;
    require(window.is_none() || unit.is_some(), "there is a `precision` without values")?;
    require(count > 0 || window.is_some(), "a `count` of values or keys is 0")?;
    // A count that has saturated says nothing about the sum, and neither does that of a window.
    let telling = Some(count).filter(|_| count < u64::MAX && window.is_none());
    let totals = match (unit, sum, float_sum, min, max) {
        (None, None, None, None, None) => Totals::None,
        (Some(unit), Some(sum), None, Some(min), Some(max)) => {
            int_totals(unit, telling, sum, min, max)?
        }
        (Some(Unit::Plain), None, Some(sum), Some(min), Some(max)) => {
            float_totals(telling, sum, min.as_f64(), max.as_f64())?
        }
        _ => return Err("`sum`, `float_sum`, `min` and `max` do not suit the `unit`"),
    };
    Ok(Summary { count, totals, window })
}

const BUCKETS_DISAGREE: &str = "the buckets do not add up to `count`";
const SUM_OUT_OF_RANGE: &str = "a sum is not between `count` times `min` and `count` times `max`";

fn int_totals(
    unit: Unit,
    count: Option<u64>,
    sum: i128,
    min: Number,
    max: Number,
) -> Checked<Totals> {
    let possible = match unit {
        Unit::Plain => i64::MIN.into()..=u64::MAX.into(),
        Unit::Bool => 0..=1,
        Unit::Nanos => 0..=i128::from(u64::MAX),
    };
    let extreme = |number: Number| {
        let int = whole(number).filter(|int| possible.contains(int));
        int.ok_or("a `min` or `max` is not an integer that its `unit` can have")
    };
    let (min, max) = (extreme(min)?, extreme(max)?);
    require(min <= max, "a `min` is above its `max`")?;
    let sums = |count: u64| min.saturating_mul(count.into())..=max.saturating_mul(count.into());
    require(count.is_none_or(|count| sums(count).contains(&sum)), SUM_OUT_OF_RANGE)?;
    Ok(Totals::Int { sum, min, max })
}

fn float_totals(count: Option<u64>, parts: [f64; 3], min: f64, max: f64) -> Checked<Totals> {
    require(min.is_finite() && max.is_finite(), "a `min` or `max` is not finite")?;
    require(min <= max, "a `min` is above its `max`")?;
    // No real sum comes near this, and no number of merges takes it to infinity.
    let sound = parts.iter().all(|part| part.abs() <= power_of_two(970));
    require(sound, "a part of a `float_sum` is too large")?;
    let [rounded, error, huge] = parts;
    let sum = FloatSum { rounded, error, huge };
    // The mean is halved, since rounding could take that of the largest floats to infinity.
    let half = |count: u64| sum.divided_by(2.0 * count as f64);
    let rounding = min.abs().max(max.abs()) * 1e-6 + f64::MIN_POSITIVE;
    let halves = min / 2.0 - rounding..=max / 2.0 + rounding;
    require(count.is_none_or(|count| halves.contains(&half(count))), SUM_OUT_OF_RANGE)?;
    Ok(Totals::Float { sum, min, max })
}

/// The series that `saved` holds. Whether it suits its site is left to `check::model`.
pub fn series(saved: SavedSeries) -> Checked<Series> {
    let unit = saved.unit.ok_or("a series has no `unit`")?;
    let summary = summary(&saved.summary, Some(unit))?;
    let spread = match (distribution(saved.distribution, &summary)?, saved.counts) {
        (Some(distribution), None) => Spread::Auto(distribution),
        (None, Some(counts)) => {
            let count = counts.iter().copied().fold(0, u64::saturating_add);
            require(count == summary.count, BUCKETS_DISAGREE)?;
            Spread::Bounded(counts)
        }
        _ => return Err("a series has either `buckets` or `counts`"),
    };
    Ok(Series { unit, summary, spread })
}

/// The distribution of the values that `summary` describes, if one was saved.
fn distribution(saved: SavedDistribution, summary: &Summary) -> Checked<Option<Distribution>> {
    let (totals, tiny) = (summary.totals, saved.tiny);
    let Some(buckets) = saved.buckets.map(|buckets| buckets.0) else {
        return require(tiny == 0, "there is a `tiny` without `buckets`").map(|()| None);
    };
    require(buckets.is_sorted_by(|a, b| a.0 < b.0), "the numbers of `buckets` do not rise")?;
    let float = matches!(totals, Totals::Float { .. });
    let (possible, spanned) = match totals {
        Totals::Int { min, max, .. } => (INT_BUCKETS, bucket::of_int(min)..=bucket::of_int(max)),
        // Integers that were merged as floats went by the middle of their bucket.
        Totals::Float { min, max, .. } => {
            (FLOAT_BUCKETS, bucket::of_float(min) - 1..=bucket::of_float(max) + 1)
        }
        Totals::None => return Err("there are `buckets` without values"),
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
    let distribution = Distribution { float, buckets, tiny };
    require(distribution.count() == summary.count, BUCKETS_DISAGREE)?;
    Ok(Some(distribution))
}

/// The set of keys that `saved` holds.
pub fn keys(saved: SavedKeys) -> Checked<KeyCounts> {
    let (unit, listed) = (saved.unit, saved.rows.len());
    require(listed <= KEY_LIMIT, "a site has more than 4,096 keys")?;
    let row = |row: SavedKey| {
        let summary = summary(&row.summary, unit)?;
        let count = KeyCount {
            summary,
            slack: row.slack,
            weight_slack: weight(row.weight_slack)?,
            distribution: distribution(row.distribution, &summary)?,
            by_sign: row.by_sign.map(signed_sum).transpose()?,
            has_recovered: row.recovered,
        };
        Ok((key(row.key_type.ok_or("a key has no `type`")?, row.text)?, count))
    };
    let counts = KeyCounts {
        unit,
        keys: saved.rows.into_iter().map(row).collect::<Checked<_>>()?,
        other: saved.other.map(|other| summary(&other, unit)).transpose()?.unwrap_or_default(),
        floor: saved.floor,
        weight_floor: weight(saved.weight_floor)?,
        is_first_hand: saved.first_hand,
        distinct: saved.distinct,
    };
    require(counts.keys.len() == listed, "a key is listed twice")?;
    require(listed > 0 || !counts.other.is_empty(), "a set of keys is empty")?;
    let none_has = counts.keys.values().all(|key| key.distribution.is_none());
    let rule =
        "keys have `buckets` only if all have, there are at most 256, and there is no `other`";
    require(none_has || counts.has_distributions(), rule)?;
    Ok(counts)
}

/// The set that `saved` holds.
pub fn distinct(SavedDistinct { hashes, registers }: SavedDistinct) -> Checked<Distinct> {
    let values = |text: &str| {
        let value = |digit| Some(DIGITS.iter().position(|&known| known == digit)? as u8);
        text.bytes().map(value).collect::<Option<Vec<u8>>>().ok_or("`distinct` is not in base 64")
    };
    let (digits, ranks) = (values(&hashes)?, values(&registers)?);
    if !ranks.is_empty() {
        let is_sound = ranks.len() == REGISTERS && ranks.iter().all(|&rank| rank <= HIGHEST_RANK);
        require(is_sound, "`registers` are not 65,536 numbers from 0 to 33")?;
        require(digits.is_empty(), "`distinct` has both `hashes` and `registers`")?;
        return Ok(Distinct::Registers(ranks));
    }
    let each = digits.chunks_exact(HASH_DIGITS as usize);
    require(each.remainder().is_empty(), "the last of `hashes` is not whole")?;
    let hash =
        |digits: &[u8]| digits.iter().fold(0, |hash, &it| hash << DIGIT_BITS | u64::from(it));
    let hashes = Vec::from_iter(each.map(hash));
    require(hashes.len() <= EXACT_LIMIT, "there are more than 4,096 `hashes`")?;
    require(hashes.is_sorted_by(|a, b| a < b), "`hashes` do not rise")?;
    Ok(Distinct::Hashes(hashes))
}

fn weight(saved: f64) -> Checked<f64> {
    let rule = "a `weight_slack` or `weight_floor` is negative or not finite";
    require((0.0..=f64::MAX).contains(&saved), rule).map(|()| saved)
}

fn signed_sum(parts: [f64; 2]) -> Checked<SignedSum> {
    let rule = "a part of `by_sign` or `sums` is negative or not finite";
    require(parts.iter().all(|part| (0.0..=f64::MAX).contains(part)), rule)
        .map(|()| SignedSum(parts))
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

/// The pairs that `saved` holds.
pub fn pairs(SavedPairs { count, x, y, products, sums }: SavedPairs) -> Checked<Pairs> {
    let side = |SavedSide { unit, origin, offset, squares }| {
        let (unit, origin) =
            unit.zip(origin).ok_or("a side of `pairs` lacks `unit` or `origin`")?;
        let finite = [origin.as_f64(), offset, squares, products].into_iter().all(f64::is_finite);
        require(finite, "a figure of `pairs` is not finite")?;
        require(squares >= 0.0, "the `squares` of `pairs` are negative")?;
        Checked::Ok(PairSide { unit, origin, offset, squares })
    };
    require(count > 0, "a `count` of pairs is 0")?;
    sums.iter().flatten().try_for_each(|&parts| signed_sum(parts).map(drop))?;
    let sums = sums.map(|sums| sums.map(SignedSum));
    Ok(Pairs { count, x: side(x)?, y: side(y)?, products, sums })
}
