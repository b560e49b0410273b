//! The names that someone may have meant, for a message about one that is unknown.

use std::collections::BTreeSet;

/// The names that are offered.
const OFFERED: usize = 5;
/// How alike two names must be, from 0 to 1, for one to count as a slip for the other.
const NEAR: f64 = 0.6;

/// Advice such as `did you mean "len"?`. If no name is near `typed`, it lists a few of the `known`
/// ones, and if there are none it is `None`.
pub fn advice<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let plain = |name: &str| name.replace([' ', '*'], "").to_lowercase();
    let wanted = plain(typed);
    let likeness = |name: &str| {
        let name = plain(name);
        let own_name = name.rsplit("::").next().unwrap_or_default();
        let alike = |name| strsim::normalized_damerau_levenshtein(name, &wanted);
        alike(&name).max(alike(own_name)).max(if name.contains(&wanted) { NEAR } else { 0.0 })
    };
    let known = BTreeSet::from_iter(known).into_iter();
    let mut names: Vec<(f64, &str)> = known.map(|name| (likeness(name), name)).collect();
    names.sort_by(|a, b| b.0.total_cmp(&a.0));
    let is_near = names.first()?.0 >= NEAR;
    names.retain(|&(likeness, _)| !is_near || likeness >= NEAR);
    let offered = names.iter().take(OFFERED).map(|(_, name)| format!("{name:?}"));
    let offered = Vec::from_iter(offered.chain((names.len() > OFFERED).then(|| "…".to_owned())));
    Some(match is_near {
        true => format!("did you mean {}?", offered.join(" or ")),
        false => format!("try {}", offered.join(", ")),
    })
}
