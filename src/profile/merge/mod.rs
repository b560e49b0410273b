//! Adding profiles up.
//!
//! Merging drops nothing, which is why its order cannot matter: each build of a file stays a
//! [`Source`] of its own, known by its fingerprint and its set of sites. Only to show a profile
//! does [`settle`] decide which builds of a file can be added together.

mod backlog;
mod heap;
mod runs;
mod settle;
mod sites;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Profile;
use super::grouping::Grouping;
use super::model::{Age, Model, Site, Source};
use crate::stats::heap::ProcessHeap;
use crate::stats::kind::Kind;
use heap::Lesser;
use runs::Runs;
use sites::{Sites, digest};

const SATURATED: &str = "some figures reached the largest number that can be held, and stay there";

/// One build of one file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Build {
    path: String,
    package: String,
    fingerprint: Option<u128>,
    /// A hash of the set of sites, less those made at run time.
    site_hash: u64,
}

/// A sum of profiles in the making. Its size depends on the sites, not on how many were added.
#[derive(Default)]
pub struct Merger {
    /// For each build, the number that its sites have as their source, and its latest run.
    builds: BTreeMap<Build, (usize, Age)>,
    sites: Sites,
    runs: Runs,
    heap: Option<ProcessHeap>,
    notes: BTreeSet<String>,
}

impl Merger {
    /// Adds `model`.
    pub fn add(&mut self, mut model: Model) {
        if !model.has_allocations() {
            for site in model.sites.iter_mut().filter(|site| site.kind == Kind::Time) {
                site.recorded.calls_without_allocs = site.recorded.count;
            }
        }
        match heap::add(&mut self.heap, model.heap.take()) {
            Some((Lesser::Sum, is_outdated)) => {
                let costs = self.sites.costs_mut().chain(self.runs.outside_mut());
                costs.for_each(|cost| cost.heap.forget(is_outdated));
            }
            Some((Lesser::Added, is_outdated)) => {
                let of_sites = model.sites.iter_mut().map(|site| &mut site.recorded.own);
                let outside = model.runs.iter_mut().flat_map(|run| &mut run.outside);
                let costs = of_sites.chain(outside).chain(model.tree.costs_mut());
                costs.for_each(|cost| cost.heap.forget(is_outdated));
            }
            None => {}
        }
        let newest = model.age();
        let digests: Vec<u64> = model.sites.iter().map(digest).collect();
        let site_hashes = site_hashes(&model, &digests);
        let mut number = |(source, site_hash): (Source, u64)| {
            let Source { package, path, fingerprint, age } = source;
            let fresh = (self.builds.len(), Age::default());
            let known =
                self.builds.entry(Build { path, package, fingerprint, site_hash }).or_insert(fresh);
            known.1 = known.1.max(age.unwrap_or(newest));
            known.0
        };
        let sources: Vec<usize> =
            model.sources.into_iter().zip(site_hashes).map(&mut number).collect();
        let mut add = |(site, digest): (Site, u64)| {
            self.sites.add(Site { source: sources[site.source], ..site }, digest)
        };
        let places: Vec<usize> = model.sites.into_iter().zip(digests).map(&mut add).collect();
        self.sites.tree.merge(&model.tree, |site| Some(places[site]));
        model.runs.into_iter().for_each(|run| self.runs.add(run));
        self.notes.extend(model.notes);
    }

    /// The sum. The builds of one file are neighbours among its sources.
    pub fn finish(mut self) -> Model {
        let mut model = Model { runs: self.runs.finish(), heap: self.heap, ..Model::default() };
        let newest = model.age();
        let mut places = vec![0; self.builds.len()];
        for (Build { path, package, fingerprint, .. }, (number, age)) in self.builds {
            places[number] = model.sources.len();
            let age = (age != newest).then_some(age);
            model.sources.push(Source { package, path, fingerprint, age });
        }
        (model.sites, model.tree) = self.sites.finish(|source| places[source]);
        if !model.has_allocations() {
            model.sites.iter_mut().for_each(|site| site.recorded.calls_without_allocs = 0);
        }
        if model.sites.iter().any(is_saturated) {
            self.notes.insert(SATURATED.to_owned());
        }
        model.notes = self.notes.into_iter().collect();
        model
    }
}

/// The [`Build::site_hash`] of each source.
fn site_hashes(model: &Model, digests: &[u64]) -> Vec<u64> {
    let fixed = model.sites.iter().zip(digests).filter(|(site, _)| site.is_in_every_run());
    let mut distinct: Vec<(usize, u64)> =
        fixed.map(|(site, &digest)| (site.source, digest)).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let mut site_hashes = vec![0_u64; model.sources.len()];
    for (source, digest) in distinct {
        site_hashes[source] = site_hashes[source].wrapping_add(digest);
    }
    site_hashes
}

fn is_saturated(site: &Site) -> bool {
    let recorded = &site.recorded;
    let of_series = recorded.series.iter().map(|series| series.summary);
    let mut summaries = of_series.chain(recorded.keys.iter().map(|keys| keys.total()));
    let extreme = |sum: crate::Number| matches!(sum.as_i128(), Some(i128::MIN | i128::MAX));
    [recorded.count, recorded.total_nanos, recorded.own.bytes].contains(&u64::MAX)
        || recorded.pairs.iter().any(|pairs| pairs.count == u64::MAX)
        || summaries.any(|summary| summary.count == u64::MAX || summary.sum().is_some_and(extreme))
}

impl Profile {
    /// Adds `other` to this profile. The result is the same in any order and grouping.
    ///
    /// Where the two come from builds in which a file's sites have moved or changed, the probes of
    /// that file are those of the newest build, and the printed profile says what was left out.
    ///
    /// ```no_run
    /// let mut both = vprof::Profile::load("unit.json")?;
    /// both.merge(&vprof::Profile::load("integration.json")?);
    /// # Ok::<(), vprof::LoadError>(())
    /// ```
    pub fn merge(&mut self, other: &Profile) {
        let Profile { model, all_builds, grouping, entries, .. } = std::mem::take(self);
        // The entries share the model, which would have to be copied.
        drop(entries);
        let mut merger = Merger::default();
        merger.add(all_builds.unwrap_or_else(|| Arc::unwrap_or_clone(model)));
        merger.add(other.whole().clone());
        *self = Profile { grouping, ..Profile::settled(merger.finish()) };
    }

    /// The same profile without the builds that it does not show.
    #[cfg(feature = "cli")]
    pub(crate) fn without_older_builds(self) -> Profile {
        Profile { all_builds: None, ..self }
    }

    /// The profile that shows `merged`, which a [`Merger`] gave.
    pub(crate) fn settled(merged: Model) -> Profile {
        match settle::settle(&merged) {
            Some(model) => {
                Profile { all_builds: Some(merged), ..Profile::new(model, Grouping::ByName) }
            }
            None => Profile::new(merged, Grouping::ByName),
        }
    }
}
