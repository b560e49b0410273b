//! Finding the probes that `hist` is asked for: by name, by place or by pattern, and their keys.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use vprof::__cli::{self, Series, remarks};
use vprof::{Entry, KeyEntry, Kind, Profile};

use crate::{filter, near_names};

/// What one chart is drawn of.
pub struct Subject<'a> {
    pub entry: &'a Entry,
    /// `None` for all the values of the probe.
    pub key: Option<&'a KeyEntry>,
    /// `None` if there were no values.
    pub series: Option<Cow<'a, Series>>,
}

impl Subject<'_> {
    pub fn whole(entry: &Entry) -> Subject<'_> {
        Subject { entry, key: None, series: __cli::data(entry).all_values() }
    }
}

/// The values of each probe that `typed` names, or only those of its `key`.
pub fn find<'a>(
    profile: &'a Profile,
    typed: &str,
    key: Option<&str>,
) -> Result<Vec<Subject<'a>>, String> {
    let probes = probes(profile, typed)?;
    let Some(wanted) = key else {
        return Ok(probes.into_iter().map(Subject::whole).collect());
    };
    let of_key = |&entry: &&'a Entry| {
        let key = key_called(entry, wanted)?;
        Some(Subject {
            entry,
            key: Some(key),
            series: __cli::key_row(key).series().map(Cow::Borrowed),
        })
    };
    let found = Vec::from_iter(probes.iter().filter_map(of_key));
    if !found.is_empty() {
        return Ok(found);
    }
    let keys = probes.iter().flat_map(|entry| entry.keys()).map(KeyEntry::text);
    Err(match near_names::advice(wanted, keys) {
        Some(advice) => format!("{typed:?} has no key {wanted:?}; {advice}"),
        None => format!("{typed:?} has no keys; leave out --key"),
    })
}

/// The key that is printed as `typed`, or else the one that differs only in quotes or spaces.
fn key_called<'a>(entry: &'a Entry, typed: &str) -> Option<&'a KeyEntry> {
    let loose = |text: &str| text.replace([' ', '"', '\''], "");
    let mut alike = entry.keys().iter().filter(|key| loose(key.text()) == loose(typed));
    entry.key(typed).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}

/// The probes with a distribution that `typed` names. A name is tried first, since it may hold the
/// stars and commas that mean more in a pattern.
fn probes<'a>(profile: &'a Profile, typed: &str) -> Result<Vec<&'a Entry>, String> {
    let drawable = |entry: &&Entry| match entry.keys().first() {
        _ if matches!(entry.kind(), Kind::Census | Kind::Heap) => {
            __cli::data(entry).series().is_some()
        }
        Some(key) => __cli::key_row(key).series().is_some(),
        None => matches!(entry.kind(), Kind::Value | Kind::Histogram),
    };
    let mut named = Vec::from_iter(profile.iter().filter(|entry| filter::names(typed, entry)));
    if named.iter().any(|entry| entry.name() == typed) {
        named.retain(|entry| entry.name() == typed);
    }
    if named.is_empty() {
        named = at_place(profile, typed)?;
    }
    if named.is_empty() {
        named.extend(profile.iter().filter(|entry| filter::matches(typed, profile, entry)));
    }
    let found: Vec<&Entry> = named.iter().copied().filter(drawable).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    if let Some(entry) = named.first() {
        let (name, kind) = (entry.name(), __cli::kind_word(entry.kind()));
        return Err(match remarks::missing_quantiles(__cli::data(entry)) {
            Some(why) => format!("the keys of {name:?} have no distributions, because {why}"),
            None => {
                format!("{name:?} is a {kind} probe, which has no distribution; try vprof show")
            }
        });
    }
    Err(match near_names::advice(typed, profile.iter().filter(drawable).map(Entry::name)) {
        Some(advice) => format!("no probe is called {typed:?}; {advice}"),
        None => format!("no probe is called {typed:?}, and none has a distribution"),
    })
}

/// The probes with a site at `typed`, a `FILE:LINE` whose first folders may be left out.
fn at_place<'a>(profile: &'a Profile, typed: &str) -> Result<Vec<&'a Entry>, String> {
    let uniform = |place: &str| place.replace('\\', "/").trim_start_matches("./").to_owned();
    let wanted = uniform(typed.trim());
    let ending = format!("/{wanted}");
    let mut found: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
    for entry in profile {
        let places = entry.sites().map(|site| uniform(&format!("{}:{}", site.file(), site.line())));
        let places = places.filter(|place| *place == wanted || place.ends_with(&ending));
        for place in BTreeSet::from_iter(places) {
            found.entry(place).or_default().push(entry);
        }
    }
    if found.len() > 1 && !found.contains_key(&wanted) {
        let places = Vec::from_iter(found.into_keys()).join(", ");
        return Err(format!("{typed:?} is in several files; give more of the path: {places}"));
    }
    Ok(found.remove(&wanted).or(found.into_values().next()).unwrap_or_default())
}
