//! Values, keys and pairs as they are saved.
//!
//! Their types in `stats` are enums and maps that can hold only sound figures, so each has a flat
//! twin here with a field for each member. `load::figures` checks a twin and converts it back.

use super::members;
use crate::stats::accuracy::Accuracy;
use crate::stats::distinct::Distinct;
use crate::stats::distribution::Distribution;
use crate::stats::key_counts::{KeyCount, KeyCounts};
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::number::Number;
use crate::stats::pairs::{PairSide, Pairs};
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

/// A [`Summary`]. Integers have a `sum`, floats a `float_sum`, and keys without values neither.
#[derive(Default, PartialEq)]
pub struct SavedSummary {
    pub count: u64,
    pub sum: Option<i128>,
    pub float_sum: Option<[f64; 3]>,
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub precision: Option<Vec<Accuracy>>,
}

members!(SavedSummary {
    required "count" => count,
    optional "sum" => sum,
    optional "float_sum" => float_sum,
    optional "min" => min,
    optional "max" => max,
    optional "precision" => precision,
});

impl From<&Summary> for SavedSummary {
    fn from(summary: &Summary) -> SavedSummary {
        let (sum, float_sum) = match summary.totals {
            Totals::None => (None, None),
            Totals::Int { sum, .. } => (Some(sum), None),
            Totals::Float { sum, .. } => (None, Some([sum.rounded, sum.error, sum.huge])),
        };
        let (min, max) = summary.range().unzip();
        let precision = summary.window.map(Vec::from);
        SavedSummary { count: summary.count, sum, float_sum, min, max, precision }
    }
}

/// Bucket numbers with their counts. They are saved as one list in which the two alternate.
#[derive(PartialEq)]
pub struct Buckets(pub Vec<(i32, u64)>);

/// A [`Distribution`], or the lack of one.
#[derive(Default, PartialEq)]
pub struct SavedDistribution {
    pub buckets: Option<Buckets>,
    pub tiny: u64,
}

members!(SavedDistribution {
    optional "buckets" => buckets,
    optional "tiny" => tiny,
});

impl From<&Distribution> for SavedDistribution {
    fn from(distribution: &Distribution) -> SavedDistribution {
        let buckets = Some(Buckets(distribution.buckets.clone()));
        SavedDistribution { buckets, tiny: distribution.tiny }
    }
}

/// A [`Series`]. That of a value probe has a distribution, and that of a histogram has `counts`.
#[derive(Default)]
pub struct SavedSeries {
    pub unit: Option<Unit>,
    pub summary: SavedSummary,
    pub distribution: SavedDistribution,
    pub counts: Option<Vec<u64>>,
}

members!(SavedSeries {
    required "unit" => unit,
    flatten => summary,
    flatten => distribution,
    optional "counts" => counts,
});

impl From<&Series> for SavedSeries {
    fn from(series: &Series) -> SavedSeries {
        let (distribution, counts) = match &series.spread {
            Spread::Auto(distribution) => (distribution.into(), None),
            Spread::Bounded(counts) => (SavedDistribution::default(), Some(counts.clone())),
        };
        let summary = (&series.summary).into();
        SavedSeries { unit: Some(series.unit), summary, distribution, counts }
    }
}

/// A [`KeyText`] and its [`KeyCount`].
#[derive(Default)]
pub struct SavedKey {
    pub key_type: Option<KeyType>,
    pub text: String,
    pub summary: SavedSummary,
    pub distribution: SavedDistribution,
    pub slack: u64,
    pub weight_slack: f64,
    pub by_sign: Option<[f64; 2]>,
    pub recovered: bool,
}

members!(SavedKey {
    required "type" => key_type,
    required "key" => text,
    flatten => summary,
    flatten => distribution,
    optional "slack" => slack,
    optional "weight_slack" => weight_slack,
    optional "by_sign" => by_sign,
    optional "recovered" => recovered,
});

impl From<(&KeyText, &KeyCount)> for SavedKey {
    fn from((key, count): (&KeyText, &KeyCount)) -> SavedKey {
        SavedKey {
            key_type: Some(key.key_type),
            text: key.text.clone(),
            summary: (&count.summary).into(),
            distribution: count.distribution.as_ref().map(Into::into).unwrap_or_default(),
            slack: count.slack,
            weight_slack: count.weight_slack,
            by_sign: count.by_sign.map(|sum| sum.0),
            recovered: count.has_recovered,
        }
    }
}

/// A [`KeyCounts`].
#[derive(Default)]
pub struct SavedKeys {
    pub unit: Option<Unit>,
    pub rows: Vec<SavedKey>,
    pub other: Option<SavedSummary>,
    pub floor: u64,
    pub weight_floor: f64,
    pub first_hand: bool,
    pub distinct: Option<Distinct>,
}

members!(SavedKeys {
    optional "unit" => unit,
    required "rows" => rows,
    optional "other" => other,
    optional "floor" => floor,
    optional "weight_floor" => weight_floor,
    optional "first_hand" => first_hand,
    optional "distinct" => distinct,
});

impl From<&KeyCounts> for SavedKeys {
    fn from(counts: &KeyCounts) -> SavedKeys {
        SavedKeys {
            unit: counts.unit,
            rows: counts.keys.iter().map(SavedKey::from).collect(),
            other: (!counts.other.is_empty()).then(|| (&counts.other).into()),
            floor: counts.floor,
            weight_floor: counts.weight_floor,
            first_hand: counts.is_first_hand,
            distinct: counts.distinct.clone(),
        }
    }
}

/// A [`PairSide`].
#[derive(Default)]
pub struct SavedSide {
    pub unit: Option<Unit>,
    pub origin: Option<Number>,
    pub offset: f64,
    pub squares: f64,
}

members!(SavedSide {
    required "unit" => unit,
    required "origin" => origin,
    required "offset" => offset,
    required "squares" => squares,
});

impl From<PairSide> for SavedSide {
    fn from(PairSide { unit, origin, offset, squares }: PairSide) -> SavedSide {
        SavedSide { unit: Some(unit), origin: Some(origin), offset, squares }
    }
}

/// A [`Pairs`].
#[derive(Default)]
pub struct SavedPairs {
    pub count: u64,
    pub x: SavedSide,
    pub y: SavedSide,
    pub products: f64,
    pub sums: Option<[[f64; 2]; 5]>,
}

members!(SavedPairs {
    required "count" => count,
    required "x" => x,
    required "y" => y,
    required "products" => products,
    optional "sums" => sums,
});

impl From<&Pairs> for SavedPairs {
    fn from(&Pairs { count, x, y, products, sums }: &Pairs) -> SavedPairs {
        let sums = sums.map(|sums| sums.map(|sum| sum.0));
        SavedPairs { count, x: x.into(), y: y.into(), products, sums }
    }
}
