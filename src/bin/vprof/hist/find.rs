//! Finding the probes that `hist` is asked for: by name, by place or by pattern.

use std::collections::{BTreeMap, BTreeSet};

use vprof::{__cli, Entry, Kind, Profile};

use crate::{filter, near_names};

/// The probes with a distribution that `typed` names. A name is tried first, since it may hold the
/// stars and commas that mean more in a pattern.
pub fn find<'a>(profile: &'a Profile, typed: &str) -> Result<Vec<&'a Entry>, String> {
    let drawable = |entry: &&Entry| matches!(entry.kind(), Kind::Value | Kind::Histogram);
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
        return Err(format!(
            "{name:?} is a {kind} probe, which has no distribution; try vprof show"
        ));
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
        let sites = __cli::data(entry).places.iter();
        let places = sites.map(|site| uniform(&format!("{}:{}", site.file, site.line)));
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
