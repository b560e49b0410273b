//! From sites to probes: which sites are added up, and in what order probes are reported.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use super::entry::{Apart, Entry, EntryData, Place, SharedRecord};
use super::key_entry::KeyEntry;
use super::location_keys::Packages;
use super::model::{Model, Naming, Site};
use crate::stats::kind::Kind;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::sorting::SharedSort;
use crate::stats::summary::Summary;

/// Whether the sites of a named event are one probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    #[default]
    ByName,
    BySite,
}

/// The probes of `model`, in report order.
pub fn entries(model: &Arc<Model>, grouping: Grouping) -> Vec<Entry> {
    let site = |index: usize| &model.sites[index];
    let position = |index: usize| {
        let Site { kind, source, line, column, name, block, ordinal, .. } = site(index);
        let source = &model.sources[*source];
        (kind, &source.path, &source.package, line, column, name, block, ordinal, index)
    };
    // The name that a site shares with others, if it is an event's.
    let event = |index: usize| {
        let shared = grouping == Grouping::ByName && site(index).naming != Naming::Code;
        shared.then_some(&site(index).name)
    };
    // Sorting brings together the sites of one event, and among them those that can be added up.
    let mut order: Vec<usize> = (0..model.sites.len()).collect();
    order.shared_sort_by(|&a, &b| {
        (event(a).cmp(&event(b)))
            .then_with(|| by_kind_and_bounds(site(a), site(b)))
            .then_with(|| position(a).cmp(&position(b)))
    });

    let files = Vec::from_iter(model.sources.iter().map(|source| Arc::from(&*source.path)));
    let allocations = model.has_allocations();
    let mut entries: Vec<Entry> = Vec::with_capacity(order.len());
    for namesakes in order.chunk_by(|&a, &b| event(a).is_some() && event(a) == event(b)) {
        let first = entries.len();
        for alike in namesakes.chunk_by(|&a, &b| by_kind_and_bounds(site(a), site(b)).is_eq()) {
            entries.extend(probes_of(model, &files, alike).into_iter().map(Entry));
        }
        let apart = why_apart(&entries[first..]);
        for Entry(entry) in &mut entries[first..] {
            (entry.apart, entry.allocations) = (apart, allocations && entry.kind == Kind::Time);
        }
    }
    entries.shared_sort_by_key(|Entry(entry)| {
        (position(entry.places[0].site), unit_of(&entry.recorded))
    });
    entries
}

fn by_kind_and_bounds(a: &Site, b: &Site) -> Ordering {
    // Bounds are finite, so any two lists of them can be compared.
    a.kind.cmp(&b.kind).then_with(|| a.bounds.partial_cmp(&b.bounds).unwrap_or(Ordering::Equal))
}

/// What keeps `probes`, which share a name or a site, from being one.
fn why_apart(probes: &[Entry]) -> Option<Apart> {
    let (first, others) = probes.split_first().filter(|(_, others)| !others.is_empty())?;
    // A value probe is a histogram without bounds.
    let kind = |probe: &Entry| probe.kind().max(Kind::Histogram);
    Some(if others.iter().any(|probe| kind(probe) != kind(first)) {
        Apart::Kinds
    } else if others.iter().any(|probe| probe.bounds() != first.bounds()) {
        Apart::Bounds
    } else {
        Apart::Units
    })
}

/// The units of an entry that was hit: two for pairs, none for bare keys, and otherwise one.
fn unit_of(recorded: &Recorded) -> Option<[Option<Unit>; 2]> {
    let of_series = recorded.series.first().map(|series| [Some(series.unit), None]);
    let of_keys = recorded.keys.first().map(|keys| [keys.unit, None]);
    of_series.or(of_keys).or(recorded.pairs.first().map(|pairs| pairs.units().map(Some)))
}

/// The probes of sites that share a name, a kind and their bounds: one for each unit among them.
/// `files` has the path of each source.
fn probes_of(model: &Arc<Model>, files: &[Arc<str>], sites: &[usize]) -> Vec<EntryData> {
    let mut sums: Vec<(Vec<Place>, Cow<'_, Recorded>)> = Vec::new();
    for &index in sites {
        let site = &model.sites[index];
        for part in parts_by_unit(&site.recorded) {
            let file = Arc::clone(&files[site.source]);
            let place =
                Place { site: index, file, line: site.line, count: summary_of(&part).count };
            let fits =
                |sum: &Recorded| unit_of(sum).zip(unit_of(&part)).is_none_or(|(a, b)| a == b);
            match sums.iter_mut().find(|(_, sum)| fits(sum)) {
                Some((places, sum)) => {
                    places.push(place);
                    sum.to_mut().merge(&part);
                }
                None => sums.push((vec![place], part)),
            }
        }
    }
    sums.into_iter().map(|(places, sum)| probe(model, places, sum)).collect()
}

/// `recorded` cut into at least one part, each with at most one unit.
fn parts_by_unit(recorded: &Recorded) -> Vec<Cow<'_, Recorded>> {
    if recorded.series.len() + recorded.keys.len() + recorded.pairs.len() <= 1 {
        return vec![Cow::Borrowed(recorded)];
    }
    let series = recorded
        .series
        .iter()
        .map(|series| Recorded { series: vec![series.clone()], ..Recorded::default() });
    let keys = recorded
        .keys
        .iter()
        .map(|keys| Recorded { keys: vec![keys.clone()], ..Recorded::default() });
    let pairs =
        recorded.pairs.iter().map(|&pairs| Recorded { pairs: vec![pairs], ..Recorded::default() });
    let mut parts: Vec<Recorded> = series.chain(keys).chain(pairs).collect();
    parts[0].merge_unitless(recorded);
    parts.into_iter().map(Cow::Owned).collect()
}

fn summary_of(part: &Recorded) -> Summary {
    match (part.series.first(), part.keys.first()) {
        (Some(series), _) => series.summary,
        (_, Some(keys)) => keys.total(),
        _ => Summary::counted(part.pairs.first().map_or(part.count, |pairs| pairs.count)),
    }
}

/// The probe of `places`. If `sum` is borrowed, it is all that the first of them recorded.
fn probe(model: &Arc<Model>, places: Vec<Place>, mut sum: Cow<'_, Recorded>) -> EntryData {
    let first = places[0].site;
    let site = &model.sites[first];
    let packages = sum.keys.first().and_then(|keys| Packages::for_keys(model, keys));
    // One process was built from one checkout.
    if let Some(packages) = packages.as_ref().filter(|_| model.processes() > 1) {
        sum.to_mut().keys[0] = packages.unify(&sum.keys[0]);
    }
    let keys = sum.keys.first().map(|keys| KeyEntry::rows(keys, packages.as_ref()));
    EntryData {
        kind: site.kind,
        name: site.name.clone(),
        naming: site.naming,
        places,
        summary: summary_of(&sum),
        keys: keys.or_else(|| sum.census.as_deref().map(KeyEntry::variants)).unwrap_or_default(),
        recorded: SharedRecord::new(model, first, sum),
        allocations: false,
        apart: None,
    }
}
