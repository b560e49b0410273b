//! One probe of a profile, as users read it.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::model::Naming;
use crate::stats::key_counts::KeyCounts;
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::{AuxCounter, Recorded};
use crate::stats::series::{Series, Spread};
use crate::stats::summary::Summary;

/// The row that stands for the keys past the limit.
pub const OTHER_KEYS: &str = "(other)";

/// One probe of a [`Profile`](crate::Profile): a site, or all the sites of one name.
#[derive(Clone)]
pub struct Entry(pub(crate) EntryData);

/// The parts of an [`Entry`], for the renderers.
#[derive(Clone, Debug)]
pub struct EntryData {
    pub kind: Kind,
    pub name: String,
    pub naming: Naming,
    /// The module of the first site.
    pub module: String,
    /// The sites, by file and line. There is at least one.
    pub places: Vec<Place>,
    pub bounds: Vec<Number>,
    /// The sum over the sites. It has at most one series or one set of keys.
    pub recorded: Recorded,
    /// The count for every kind, and the totals of values and of keys' values.
    pub summary: Summary,
    /// By falling count, with `(other)` last.
    pub keys: Vec<KeyEntry>,
    /// Whether `recorded.own` has real counts of allocations.
    pub allocations: bool,
    /// Why this probe is not added to another of the same name or site.
    pub apart: Option<Apart>,
}

/// One site of an entry.
#[derive(Clone, Debug)]
pub struct Place {
    /// An index into `Model::sites`.
    pub site: usize,
    pub file: String,
    pub line: u32,
    /// This site's part of the entry's count.
    pub count: u64,
}

/// What differs between probes that would otherwise be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apart {
    Kinds,
    Bounds,
    Units,
}

impl EntryData {
    /// The values of a value or histogram probe that was hit.
    pub fn series(&self) -> Option<&Series> {
        self.recorded.series.first()
    }

    /// The keys of a key probe that was hit.
    pub fn key_counts(&self) -> Option<&KeyCounts> {
        self.recorded.keys.first()
    }

    /// A timed probe's total time, with that of its scopes held across an `.await`.
    pub fn total_nanos(&self) -> u64 {
        // A thread that is running can have added to its self time since its total was read.
        let running = self.recorded.total_nanos.max(self.recorded.own.nanos);
        running.saturating_add(self.recorded.auxiliary.get(AuxCounter::SuspendedTime))
    }
}

impl Entry {
    /// What this probe records.
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// The event's name, else the expression, else the function's path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The file of the first site.
    pub fn file(&self) -> &str {
        &self.0.places[0].file
    }

    /// The line of the first site.
    pub fn line(&self) -> u32 {
        self.0.places[0].line
    }

    /// The number of values, keys, calls or executions. NaN and infinities are not among them.
    pub fn count(&self) -> u64 {
        self.0.summary.count
    }

    /// The sum of the values, or 0 if there are none. For a timed probe, its total nanoseconds.
    pub fn sum(&self) -> Number {
        match self.0.kind {
            Kind::Time => self.0.total_nanos().into(),
            _ => self.0.summary.sum().unwrap_or(Number::Int(0)),
        }
    }

    /// The least value, if there are values. In a [window](crate::Profile::since) it may be an
    /// estimate within 1%, or missing.
    pub fn min(&self) -> Option<Number> {
        self.0.summary.min()
    }

    /// The greatest value, if there are values. In a [window](crate::Profile::since) it may be an
    /// estimate within 1%, or missing.
    pub fn max(&self) -> Option<Number> {
        self.0.summary.max()
    }

    /// The mean value, if there are values. For a timed probe, the total nanoseconds for each call.
    pub fn mean(&self) -> Option<f64> {
        match self.0.kind {
            Kind::Time => (self.count() > 0).then(|| self.sum().as_f64() / self.count() as f64),
            _ => self.0.summary.mean(),
        }
    }

    /// The nearest-rank quantile at `fraction`, such as 0.99.
    ///
    /// It is exact for integers of magnitude below 256, and otherwise within 1%. It is `None` unless
    /// this is a [`Kind::Value`] that was hit and `fraction` is from 0 to 1.
    pub fn quantile(&self, fraction: f64) -> Option<Number> {
        Some(self.0.series()?.quantile(fraction)?.value)
    }

    /// A histogram's bounds. Other probes have none.
    pub fn bounds(&self) -> &[Number] {
        &self.0.bounds
    }

    /// A histogram's count below each bound and then from the last, if it was hit.
    pub fn buckets(&self) -> Option<&[u64]> {
        match &self.0.series()?.spread {
            Spread::Bounded(counts) => Some(counts),
            Spread::Auto(_) => None,
        }
    }

    /// A key probe's keys by falling count. Past the limit of keys, the last is `(other)`.
    pub fn keys(&self) -> &[KeyEntry] {
        &self.0.keys
    }

    /// The key that reports print as `text`.
    pub fn key(&self, text: &str) -> Option<&KeyEntry> {
        self.keys().iter().find(|key| key.text() == text)
    }

    /// A timed probe's time without that of its timed callees.
    pub fn self_time(&self) -> Option<Duration> {
        (self.0.kind == Kind::Time).then(|| Duration::from_nanos(self.0.recorded.own.nanos))
    }

    /// A timed probe's own allocations, if [`Alloc`](crate::Alloc) is installed.
    pub fn allocs(&self) -> Option<u64> {
        self.0.allocations.then_some(self.0.recorded.own.allocs)
    }

    /// The bytes of a timed probe's own allocations, if [`Alloc`](crate::Alloc) is installed.
    pub fn bytes(&self) -> Option<u64> {
        self.0.allocations.then_some(self.0.recorded.own.bytes)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .field("file", &self.file())
            .field("line", &self.line())
            .field("count", &self.count())
            .field("sum", &self.sum())
            .finish_non_exhaustive()
    }
}

/// One key of a [`kprof!`](crate::kprof) probe.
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
    /// Hits of this key that may be under `(other)`.
    pub slack: u64,
}

impl KeyEntry {
    /// The rows of `counts`, by falling count and then by key.
    pub(crate) fn rows(counts: &KeyCounts) -> Vec<KeyEntry> {
        // Strings and characters are bare unless one might then be taken for another row.
        let family = |key: &KeyText| {
            if key.key_type == KeyType::LongStr { KeyType::Str } else { key.key_type }
        };
        let first = counts.keys.keys().next().map(family);
        let quote =
            counts.keys.keys().any(|key| Some(family(key)) != first || key.text == OTHER_KEYS);
        let listed = counts.keys.iter().map(|(key, count)| KeyRow {
            key: Some(key.clone()),
            text: if quote { key.quoted() } else { key.text.clone() },
            summary: count.summary,
            slack: count.slack,
        });
        let mut rows: Vec<KeyRow> = listed.collect();
        rows.sort_by_key(|row| Reverse(row.summary.count));
        if counts.other.count > 0 {
            rows.push(KeyRow {
                key: None,
                text: OTHER_KEYS.to_owned(),
                summary: counts.other,
                slack: 0,
            });
        }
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
}
