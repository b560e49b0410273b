//! Frozen data: the [`Profile`], what it is made of, and its saved form.
//!
//! [`model::Model`] is the record, site by site, as it is saved and merged. An [`Entry`] is a view
//! of it: one probe, with the sites of one name added up.

pub mod analysis;
pub mod call_node;
pub mod correlation;
pub mod entry;
pub mod grouping;
pub mod identity;
pub mod json;
pub mod key_entry;
#[cfg(feature = "load")]
pub mod load;
mod location_keys;
#[cfg(feature = "load")]
pub mod merge;
pub mod model;
pub mod save;
pub mod schema;
pub mod site_entry;
pub mod tree;
pub mod window;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use crate::stats::sorting::SharedSort;
use entry::Entry;
use grouping::Grouping;
use model::{Model, Run};

/// What the probes had recorded at one moment. Printing it gives the table.
///
/// ```
/// for len in [3, 4, 11] {
///     vprof::nvprof!("match length", len);
/// }
///
/// let profile = vprof::snapshot();
/// let lengths = profile.get("match length").unwrap();
/// assert_eq!(lengths.count(), 3);
/// assert_eq!(lengths.sum(), 18);
/// assert_eq!(lengths.quantile(0.5).unwrap(), 4);
/// eprintln!("{profile}");
/// ```
#[derive(Clone, Default)]
pub struct Profile {
    /// The entries share it, so that they need no copy of its figures.
    pub(crate) model: Arc<Model>,
    /// What was loaded, where it has several builds of a file and `model` has settled on one.
    all_builds: Option<Model>,
    pub(crate) grouping: Grouping,
    entries: OnceLock<Vec<Entry>>,
    /// Indices into `entries`, by name and then in report order.
    by_name: OnceLock<Vec<usize>>,
}

impl Profile {
    pub(crate) fn new(model: Model, grouping: Grouping) -> Profile {
        Profile::sharing(Arc::new(model), grouping)
    }

    fn sharing(model: Arc<Model>, grouping: Grouping) -> Profile {
        let (entries, by_name) = Default::default();
        Profile { model, all_builds: None, grouping, entries, by_name }
    }

    /// The model, to be changed before it is shown.
    #[cfg(feature = "enabled")]
    pub(crate) fn model_mut(&mut self) -> &mut Model {
        (self.entries, self.by_name) = Default::default();
        Arc::make_mut(&mut self.model)
    }

    /// All that there is to save or merge.
    pub(crate) fn whole(&self) -> &Model {
        self.all_builds.as_ref().unwrap_or(&self.model)
    }

    /// The first probe, in report order, with this name, expression or function path.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.named(name).next()
    }

    /// Every probe with this name, expression or function path, in report order.
    pub fn get_all(&self, name: &str) -> Vec<&Entry> {
        self.named(name).collect()
    }

    fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Entry> {
        let entries = self.iter().as_slice();
        let by_name = self.by_name.get_or_init(|| {
            let mut indices = Vec::from_iter(0..entries.len());
            indices.shared_sort_by_key(|&at| entries[at].name());
            indices
        });
        let first = by_name.partition_point(|&at| entries[at].name() < name);
        by_name[first..]
            .iter()
            .map(|&at| &entries[at])
            .take_while(move |entry| entry.name() == name)
    }

    /// Every probe in report order: by kind, then by file and line.
    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.entries.get_or_init(|| grouping::entries(&self.model, self.grouping)).iter()
    }

    /// The profile of the sites that match a [pattern](crate#patterns).
    #[must_use]
    pub fn filter(&self, pattern: &str) -> Profile {
        let narrow = |model: &Model| {
            model.retaining(|site| crate::pattern::matches(pattern, model.subject(site)))
        };
        let all_builds = self.all_builds.as_ref().map(narrow);
        Profile { all_builds, ..Profile::new(narrow(&self.model), self.grouping) }
    }

    /// The same profile with each site of a named event as a probe of its own.
    #[must_use]
    pub fn by_site(&self) -> Profile {
        let all_builds = self.all_builds.clone();
        Profile { all_builds, ..Profile::sharing(Arc::clone(&self.model), Grouping::BySite) }
    }

    /// The most bytes that were live at once, if [`Heap`](crate::Heap) is installed. In a
    /// [capture](crate::capture), it is the most by which its thread had allocated more than it had freed.
    pub fn peak_bytes(&self) -> Option<u64> {
        Some(self.model.heap.as_ref()?.all.peak_bytes)
    }

    /// The bytes that are live now, if [`Heap`](crate::Heap) is installed.
    pub fn live_bytes(&self) -> Option<u64> {
        Some(self.model.heap.as_ref()?.all.live_bytes)
    }

    /// The file name of the executable. Of a merged profile, that of its latest process.
    pub fn program(&self) -> Option<&str> {
        Some(&self.latest_run()?.program)
    }

    /// When the profile was taken. Of a merged profile, when its latest part was.
    pub fn taken_at(&self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(self.latest_run()?.time_ms))
    }

    fn latest_run(&self) -> Option<&Run> {
        self.model.runs.iter().max_by_key(|run| run.time_ms)
    }
}

impl<'a> IntoIterator for &'a Profile {
    type Item = &'a Entry;
    type IntoIter = std::slice::Iter<'a, Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
