//! One key of a key probe, as users read it.

use std::cmp::Reverse;

use super::location_keys::Packages;
use crate::stats::census::CensusRow;
use crate::stats::key_counts::{KeyCount, KeyCounts};
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::number::Number;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::sorting::SharedSort;
use crate::stats::summary::Summary;
use crate::stats::value_range::Bucket;

/// The row that stands for the keys past the limit.
pub const OTHER_KEYS: &str = "(other)";

/// One key of a [`kprof!`](crate::kprof) probe, or one variant of an enum in a census.
#[derive(Clone, Debug)]
pub struct KeyEntry(pub(crate) KeyRow);

/// The parts of a [`KeyEntry`], for the renderers.
#[derive(Clone, Debug)]
pub struct KeyRow {
    /// `None` for `(other)`.
    pub key: Option<KeyText>,
    /// No other key of the probe has this text.
    pub text: String,
    pub summary: Summary,
    /// The unit of the key's values, if the probe takes any.
    pub unit: Option<Unit>,
    /// Hits of this key that may be under `(other)`.
    pub slack: u64,
    /// The key's values, if the probe has a distribution for each key.
    series: Option<Box<Series>>,
    /// What stands for `key` in any checkout, if the probe has locations among its keys.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    portable: Option<Box<KeyText>>,
}

impl KeyRow {
    /// The key's values, if the probe has a distribution for each key.
    pub fn series(&self) -> Option<&Series> {
        self.series.as_deref()
    }

    /// What this key has in common with the same key of another profile, which for a location may
    /// be from another checkout. It is `None` for `(other)`.
    #[cfg(feature = "cli")]
    pub fn identity(&self) -> Option<&KeyText> {
        self.portable.as_deref().or(self.key.as_ref())
    }
}

impl KeyEntry {
    /// The rows of `counts`, by falling count and then by key.
    pub(super) fn rows(counts: &KeyCounts, packages: Option<&Packages<'_>>) -> Vec<KeyEntry> {
        // Strings and characters are bare unless one might then be taken for another row.
        let family = |key: &KeyText| {
            if key.key_type == KeyType::LongStr { KeyType::Str } else { key.key_type }
        };
        let first = counts.keys.keys().next().map(family);
        let quote =
            counts.keys.keys().any(|key| Some(family(key)) != first || key.text == OTHER_KEYS);
        let unit = counts.unit.filter(|_| counts.has_distributions());
        let series = |count: &KeyCount| {
            let (unit, spread) = (unit?, Spread::Auto(count.distribution.clone()?));
            Some(Box::new(Series { unit, summary: count.summary, spread }))
        };
        let listed = counts.keys.iter().map(|(key, count)| KeyRow {
            key: Some(key.clone()),
            text: if quote { key.quoted() } else { key.text.clone() },
            summary: count.summary,
            unit: counts.unit,
            slack: count.slack,
            series: series(count),
            portable: packages.map(|packages| Box::new(packages.portable(key))),
        });
        let mut rows: Vec<KeyRow> = listed.collect();
        rows.shared_sort_by_key(|row| Reverse(row.summary.count));
        if counts.other.count > 0 {
            rows.push(KeyRow {
                key: None,
                text: OTHER_KEYS.to_owned(),
                summary: counts.other,
                unit: counts.unit,
                slack: 0,
                series: None,
                portable: None,
            });
        }
        rows.into_iter().map(KeyEntry).collect()
    }

    /// The variants of the enum in `row`, by falling count. The value of each is the size of its fields.
    pub(super) fn variants(row: &CensusRow) -> Vec<KeyEntry> {
        let mut rows = Vec::from_iter(row.variants.iter().map(|variant| KeyRow {
            key: Some(KeyText { key_type: KeyType::Variant, text: variant.name.clone() }),
            text: variant.name.clone(),
            summary: Summary::repeated(variant.size.into(), variant.count),
            unit: Some(Unit::Plain),
            slack: 0,
            series: None,
            portable: None,
        }));
        rows.shared_sort_by_key(|row| Reverse(row.summary.count));
        rows.into_iter().map(KeyEntry).collect()
    }

    /// The key as reports print it.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The number of hits with this key.
    pub fn count(&self) -> u64 {
        self.0.summary.count
    }

    /// The sum of this key's values, or 0 if the probe takes none.
    pub fn sum(&self) -> Number {
        self.0.summary.sum().unwrap_or(Number::Int(0))
    }

    /// The least of this key's values, if the probe takes values.
    pub fn min(&self) -> Option<Number> {
        self.0.summary.min()
    }

    /// The greatest of this key's values, if the probe takes values.
    pub fn max(&self) -> Option<Number> {
        self.0.summary.max()
    }

    /// The mean of this key's values, if the probe takes values.
    pub fn mean(&self) -> Option<f64> {
        self.0.summary.mean()
    }

    /// The nearest-rank quantile of this key's values, as exact as
    /// [`Entry::quantile`](crate::Entry::quantile).
    ///
    /// It is `None` unless the probe takes values and has at most 256 keys, and `fraction` is from
    /// 0 to 1.
    pub fn quantile(&self, fraction: f64) -> Option<Number> {
        Some(self.0.series()?.quantile(fraction)?.0)
    }

    /// The standard deviation of this key's values, where it has quantiles and
    /// [`Entry::sd`](crate::Entry::sd) would give one.
    pub fn sd(&self) -> Option<f64> {
        self.0.series()?.sd()
    }

    /// This key's values as [`Entry::distribution`](crate::Entry::distribution) gives them. It is
    /// empty where the key has no quantiles.
    pub fn distribution(&self) -> Vec<Bucket> {
        self.0.series().map(|series| series.buckets(&[])).unwrap_or_default()
    }
}
