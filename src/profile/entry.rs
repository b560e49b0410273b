//! One probe of a profile, as users read it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use super::correlation::Correlation;
pub use super::key_entry::{KeyEntry, KeyRow};
use super::model::{Model, Naming, Site};
use super::site_entry::SiteEntry;
use crate::stats::census::{Amount, CensusRow};
use crate::stats::heap::HeapUse;
use crate::stats::key_counts::KeyCounts;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::Recorded;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::Summary;
use crate::stats::value_range::Bucket;

/// One probe of a [`Profile`](crate::Profile): a site, or all the sites of one name.
#[derive(Clone)]
pub struct Entry(pub(crate) EntryData);

/// The parts of an [`Entry`], for the renderers.
#[derive(Clone, Debug)]
pub struct EntryData {
    pub kind: Kind,
    pub name: String,
    pub naming: Naming,
    /// The sites, by file and line. There is at least one.
    pub places: Vec<Place>,
    /// The sum over the sites. It has at most one series, one set of keys or one set of pairs.
    pub recorded: SharedRecord,
    /// The count for every kind, and the totals of values and of keys' values.
    pub summary: Summary,
    /// By falling count, with `(other)` last.
    pub keys: Vec<KeyEntry>,
    /// Whether `recorded.own` has real counts of allocations.
    pub allocations: bool,
    /// Why this probe is not added to another of the same name or site.
    pub apart: Option<Apart>,
}

/// What an entry recorded. Most have one site, whose figures are read where they lie in the model.
#[derive(Clone)]
pub struct SharedRecord {
    model: Arc<Model>,
    first_site: usize,
    /// `None` if the figures are those of the first site.
    sum: Option<Box<Recorded>>,
}

impl SharedRecord {
    /// The figures `sum`. If they are borrowed, it must be from `first_site`.
    pub(super) fn new(
        model: &Arc<Model>,
        first_site: usize,
        sum: Cow<'_, Recorded>,
    ) -> SharedRecord {
        let sum = match sum {
            Cow::Borrowed(_) => None,
            Cow::Owned(sum) => Some(Box::new(sum)),
        };
        SharedRecord { model: Arc::clone(model), first_site, sum }
    }
}

impl Deref for SharedRecord {
    type Target = Recorded;

    fn deref(&self) -> &Recorded {
        self.sum.as_deref().unwrap_or_else(|| &self.model.sites[self.first_site].recorded)
    }
}

impl fmt::Debug for SharedRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Recorded::fmt(self, f)
    }
}

/// One site of an entry.
#[derive(Clone, Debug)]
pub struct Place {
    /// An index into `Model::sites`.
    pub site: usize,
    /// All the places in one file share this.
    pub file: Arc<str>,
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
    /// All that the probe's profile holds.
    pub fn model(&self) -> &Model {
        &self.recorded.model
    }

    /// The blocks of a timed function or of a line, if the heap was followed.
    pub fn heap(&self) -> Option<HeapUse> {
        let has_blocks =
            matches!(self.kind, Kind::Time | Kind::Heap) && self.model().heap.is_some();
        has_blocks.then_some(self.recorded.own.heap)
    }

    /// The first site, by file and line.
    pub fn first_site(&self) -> &Site {
        &self.recorded.model.sites[self.recorded.first_site]
    }

    /// That of the first site.
    #[cfg(feature = "cli")]
    pub fn identity(&self) -> super::identity::Identity<'_> {
        super::identity::Identity::of(&self.recorded.model, self.first_site())
    }

    /// The file, line and name, by which a probe sorts next to its [twin](Self::is_twin).
    pub fn position(&self) -> (&str, u32, &str) {
        (&self.places[0].file, self.places[0].line, &self.name)
    }

    /// Whether the two are of one function, which is both counted and timed.
    pub fn is_twin(&self, other: &EntryData) -> bool {
        self.kind != other.kind && self.position() == other.position()
    }

    /// The sum of the values of a key probe, if each key has a share of it. With a negative sum
    /// among the keys, the others' shares would pass 100%.
    pub fn total_of_keys(&self) -> Option<f64> {
        let has_share = |key: &KeyEntry| key.sum() >= 0;
        let total = self.key_counts().and(self.summary.sum())?.as_f64();
        (total > 0.0 && total.is_finite() && self.keys.iter().all(has_share)).then_some(total)
    }

    /// The values of a value or histogram probe that was hit.
    pub fn series(&self) -> Option<&Series> {
        self.recorded.series.first()
    }

    /// The keys of a key probe that was hit.
    pub fn key_counts(&self) -> Option<&KeyCounts> {
        self.recorded.keys.first()
    }

    /// What a census found, if this is a row of one that was taken.
    pub fn census(&self) -> Option<&CensusRow> {
        self.recorded.census.as_deref()
    }

    /// The figures of a pair probe that was hit.
    pub fn correlation(&self) -> Option<Correlation> {
        self.recorded.pairs.first().copied().map(Correlation)
    }

    /// The values of a value or histogram probe, or those of all a key probe's keys if each key has
    /// a distribution.
    #[cfg(feature = "cli")]
    pub fn all_values(&self) -> Option<Cow<'_, Series>> {
        self.series().map(Cow::Borrowed).or_else(|| self.key_counts()?.series().map(Cow::Owned))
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

    /// The places in the source that record into this probe, by file and line. There is at least
    /// one, and only a named event can have more.
    pub fn sites(&self) -> impl ExactSizeIterator<Item = SiteEntry<'_>> {
        let model = &self.0.recorded.model;
        self.0.places.iter().map(|place| SiteEntry::new(model, place.site, place.count))
    }

    /// What the sum, extremes, mean and quantiles are measured in. It is `None` if the probe only
    /// counts or has had no value. A pair probe has [two](Correlation::units).
    pub fn unit(&self) -> Option<Unit> {
        let of_time = (self.0.kind == Kind::Time).then_some(Unit::Nanos);
        self.0.series().map(|series| series.unit).or(of_time).or_else(|| self.0.key_counts()?.unit)
    }

    /// The number of values, keys, pairs, calls or executions. NaN and infinities are not among them.
    pub fn count(&self) -> u64 {
        self.0.summary.count
    }

    /// The sum of the values, or 0 if there are none. For a timed probe, its total nanoseconds.
    pub fn sum(&self) -> Number {
        match self.0.kind {
            Kind::Time => self.0.recorded.total_time().into(),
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

    /// The mean value, if there are values. For a timed probe, the total nanoseconds for each call
    /// that was timed.
    pub fn mean(&self) -> Option<f64> {
        match self.0.kind {
            Kind::Time => {
                let calls = self.0.recorded.timed_calls();
                (calls > 0).then(|| self.sum().as_f64() / calls as f64)
            }
            _ => self.0.summary.mean(),
        }
    }

    /// The nearest-rank quantile at `fraction`, such as 0.99.
    ///
    /// It is exact for integers of magnitude below 256, and otherwise within 1%. It is `None` unless
    /// this is a [`Kind::Value`] or a [`Kind::Census`] with values, and `fraction` is from 0 to 1.
    pub fn quantile(&self, fraction: f64) -> Option<Number> {
        Some(self.0.series()?.quantile(fraction)?.0)
    }

    /// The standard deviation of the population, for a [`Kind::Value`] that was hit.
    ///
    /// It is worked out from the [distribution](Entry::distribution): exact where each bucket holds
    /// one value, as for integers of magnitude below 256, and otherwise an estimate. It is `None`
    /// where that could be over 10% off, because the values lie close together for their size.
    ///
    /// ```
    /// for value in [2, 4, 4, 4, 5, 5, 7, 9] {
    ///     vprof::nvprof!("small", value);
    ///     vprof::nvprof!("close together", 1_000_000_000 + value);
    /// }
    ///
    /// let profile = vprof::snapshot();
    /// assert_eq!(profile.get("small").unwrap().sd(), Some(2.0));
    /// assert_eq!(profile.get("close together").unwrap().sd(), None);
    /// ```
    pub fn sd(&self) -> Option<f64> {
        self.0.series()?.sd()
    }

    /// The values of a value or histogram probe, as the buckets that were hit, in rising order.
    ///
    /// Their counts add up to [`count`](Entry::count), and none reaches beyond the least or the
    /// greatest value. Other kinds of probe have no buckets, though their keys may.
    pub fn distribution(&self) -> Vec<Bucket> {
        self.0.series().map(|series| series.buckets(self.bounds())).unwrap_or_default()
    }

    /// How the two values of a [`Kind::Pair`] go together, if it was hit.
    pub fn correlation(&self) -> Option<Correlation> {
        self.0.correlation()
    }

    /// A histogram's bounds. Other probes have none.
    pub fn bounds(&self) -> &[Number] {
        &self.0.first_site().bounds
    }

    /// A histogram's count below each bound and then from the last, if it was hit.
    pub fn buckets(&self) -> Option<&[u64]> {
        match &self.0.series()?.spread {
            Spread::Bounded(counts) => Some(counts),
            Spread::Auto(_) => None,
        }
    }

    /// A key probe's keys by falling count. Past the limit of keys, the last is `(other)`. For an enum
    /// in a census, its variants.
    pub fn keys(&self) -> &[KeyEntry] {
        &self.0.keys
    }

    /// The key that reports print as `text`.
    pub fn key(&self, text: &str) -> Option<&KeyEntry> {
        self.keys().iter().find(|key| key.text() == text)
    }

    /// The number of distinct keys of a key probe, or of distinct strings in a field of a census. It is
    /// exact up to 4,096 and within 2% beyond. A [window](crate::Profile::since) has it only for keys,
    /// and only while they are all listed.
    pub fn distinct(&self) -> Option<u64> {
        let of_strings = || Some(self.0.census()?.distinct.as_ref()?.count_among(self.count()));
        let (count, accuracy) = self.0.key_counts().map(KeyCounts::distinct).or_else(of_strings)?;
        accuracy.is_close().then_some(count)
    }

    /// For a field of a census, the bytes of the blocks that it owns itself, in the mean census.
    pub fn heap_bytes(&self) -> Option<Number> {
        self.0.census()?.of_field(Amount::HeapBytes)
    }

    /// Those of the [heap bytes](Entry::heap_bytes) that are room for more items.
    pub fn spare_bytes(&self) -> Option<Number> {
        self.0.census()?.of_field(Amount::SpareBytes)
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

    /// The bytes that a timed probe or a line held when the heap was largest, if [`Heap`](crate::Heap) is
    /// installed.
    pub fn peak_bytes(&self) -> Option<u64> {
        Some(self.0.heap()?.peak_bytes)
    }

    /// The bytes that it holds now.
    pub fn live_bytes(&self) -> Option<u64> {
        Some(self.0.heap()?.live_bytes)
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
