//! From sites to probes: which sites are added up, and in what order probes are reported.

use std::collections::HashMap;

use super::entry::{Apart, Entry, EntryData, KeyEntry, Place};
use super::model::{Model, Naming, Site};
use crate::stats::kind::Kind;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// Whether the sites of a named event are one probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    #[default]
    ByName,
    BySite,
}

/// The probes of `model`, in report order.
pub fn entries(model: &Model, grouping: Grouping) -> Vec<Entry> {
    let position = |index: usize| {
        let site = &model.sites[index];
        let source = &model.sources[site.source];
        (
            site.kind,
            &source.path,
            &source.package,
            site.line,
            site.column,
            &site.name,
            site.block,
            site.ordinal,
        )
    };
    let mut order: Vec<usize> = (0..model.sites.len()).collect();
    order.sort_by_key(|&index| position(index));

    let mut families: Vec<Vec<usize>> = Vec::new();
    let mut events: HashMap<&str, usize> = HashMap::new();
    for index in order {
        let site = &model.sites[index];
        let shared = grouping == Grouping::ByName && site.naming != Naming::Code;
        let family = if shared {
            *events.entry(&site.name).or_insert(families.len())
        } else {
            families.len()
        };
        families.resize_with(families.len().max(family + 1), Vec::new);
        families[family].push(index);
    }

    let mut entries: Vec<EntryData> =
        families.iter().flat_map(|sites| probes_of(model, sites)).collect();
    entries.sort_by_key(|entry| position(entry.places[0].site));
    entries.into_iter().map(Entry).collect()
}

/// The unit of an entry's values. `None` if it has no values, and `Some(None)` for bare keys.
fn unit_of(recorded: &Recorded) -> Option<Option<Unit>> {
    let of_series = recorded.series.first().map(|series| Some(series.unit));
    of_series.or(recorded.keys.first().map(|keys| keys.unit))
}

/// The probes of sites that share a name: one for each kind, set of bounds and unit among them.
fn probes_of(model: &Model, sites: &[usize]) -> Vec<EntryData> {
    let mut probes: Vec<EntryData> = Vec::with_capacity(1);
    for &index in sites {
        let site = &model.sites[index];
        for part in parts_by_unit(&site.recorded) {
            let fits = |probe: &EntryData| {
                let units = unit_of(&probe.recorded).zip(unit_of(&part));
                probe.kind == site.kind
                    && probe.bounds == site.bounds
                    && units.is_none_or(|(a, b)| a == b)
            };
            let at = probes.iter().position(fits).unwrap_or_else(|| {
                probes.push(empty_probe(model, site));
                probes.len() - 1
            });
            let file = model.sources[site.source].path.clone();
            probes[at].places.push(Place {
                site: index,
                file,
                line: site.line,
                count: summary_of(&part).count,
            });
            probes[at].recorded.merge(&part);
        }
    }
    let differ = |differs: fn(&EntryData, &EntryData) -> bool| {
        probes.iter().any(|probe| differs(probe, &probes[0]))
    };
    let apart = match probes.len() {
        1 => None,
        _ if differ(|a, b| a.kind.max(Kind::Histogram) != b.kind.max(Kind::Histogram)) => {
            Some(Apart::Kinds)
        }
        _ if differ(|a, b| a.bounds != b.bounds) => Some(Apart::Bounds),
        _ => Some(Apart::Units),
    };
    for probe in &mut probes {
        probe.apart = apart;
        probe.summary = summary_of(&probe.recorded);
        probe.keys = probe.key_counts().map(KeyEntry::rows).unwrap_or_default();
    }
    probes
}

/// `recorded` cut into at least one part, each with at most one unit.
fn parts_by_unit(recorded: &Recorded) -> Vec<Recorded> {
    let series = recorded
        .series
        .iter()
        .map(|series| Recorded { series: vec![series.clone()], ..Recorded::default() });
    let keys = recorded
        .keys
        .iter()
        .map(|keys| Recorded { keys: vec![keys.clone()], ..Recorded::default() });
    let mut parts: Vec<Recorded> = series.chain(keys).collect();
    parts.resize_with(parts.len().max(1), Recorded::default);
    parts[0].merge_unitless(recorded);
    parts
}

fn summary_of(part: &Recorded) -> Summary {
    match (part.series.first(), part.keys.first()) {
        (Some(series), _) => series.summary,
        (_, Some(keys)) => keys.total(),
        _ => Summary::counted(part.count),
    }
}

fn empty_probe(model: &Model, site: &Site) -> EntryData {
    EntryData {
        kind: site.kind,
        name: site.name.clone(),
        naming: site.naming,
        module: site.module.clone(),
        places: Vec::new(),
        bounds: site.bounds.clone(),
        recorded: Recorded::default(),
        summary: Summary::default(),
        keys: Vec::new(),
        allocations: site.kind == Kind::Time && model.has_allocations(),
        apart: None,
    }
}
