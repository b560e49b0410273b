//! The probes that a rule's pattern matches, each with its partner in the other profile.

use vprof::{Entry, Kind, Profile};

use crate::compare::pairing;
use crate::{filter, near_names};

/// One probe, as the old and the new profile have it. At least one of them does.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub old: Option<&'a Entry>,
    pub new: Option<&'a Entry>,
}

impl<'a> Sides<'a> {
    /// The probe in the new profile, or else in the old.
    pub fn latest(self) -> &'a Entry {
        self.new.or(self.old).expect("a probe is in one of the profiles")
    }
}

/// All the probes of a new profile, and of the old one if there is one.
pub struct Probes<'a> {
    pub old: Option<&'a Profile>,
    pub new: &'a Profile,
    all: Vec<Sides<'a>>,
}

impl<'a> Probes<'a> {
    pub fn new(old: Option<&'a Profile>, new: &'a Profile) -> Probes<'a> {
        let only_new = |entry| Sides { old: None, new: Some(entry) };
        let all: Vec<Sides<'a>> = match old.map(|old| pairing::pair(old, new)) {
            None => new.iter().map(only_new).collect(),
            Some(pairing::Pairing { pairs, single: [gone, came] }) => {
                let pairs =
                    pairs.into_iter().map(|[old, new]| Sides { old: Some(old), new: Some(new) });
                let gone = gone.into_iter().map(|entry| Sides { old: Some(entry), new: None });
                pairs.chain(gone).chain(came.into_iter().map(only_new)).collect()
            }
        };
        // A line that allocates has its function's name, and a rule on that is about the function.
        let all = Vec::from_iter(
            all.into_iter().filter(|it: &Sides<'_>| it.latest().kind() != Kind::Heap),
        );
        Probes { old, new, all }
    }

    /// The probes that `pattern` matches in either profile, or advice if there are none.
    pub fn matching(&self, pattern: &str) -> Result<Vec<Sides<'a>>, String> {
        // Quotes are needless in a rule, but a name in the source has them.
        let unquoted =
            ['"', '\''].iter().find_map(|&it| pattern.strip_prefix(it)?.strip_suffix(it));
        let is_name = |name: &&str| self.all.iter().any(|it| filter::names(name, it.latest()));
        let name = [pattern].into_iter().chain(unquoted).find(is_name);
        let pattern = name.or(unquoted).unwrap_or(pattern);
        // A probe may be called `a * b` or `f(x, y)`, which as a pattern would match others too.
        let is_literal =
            name.is_some() && (pattern.contains(['*', ',']) || pattern.starts_with('-'));
        let matches = |profile: Option<&Profile>, entry: Option<&Entry>| {
            profile.zip(entry).is_some_and(|(profile, entry)| {
                filter::names(pattern, entry)
                    || (!is_literal && filter::matches(pattern, profile, entry))
            })
        };
        let is_matched =
            |it: &Sides<'_>| matches(self.old, it.old) || matches(Some(self.new), it.new);
        let found: Vec<Sides<'a>> = self.all.iter().copied().filter(is_matched).collect();

        // One mistyped glob among several would leave its probes unchecked.
        let profiles = Vec::from_iter(self.old.into_iter().chain([self.new]));
        let including = filter::including(pattern);
        match filter::unmatched(&including, &profiles).filter(|_| name.is_none()) {
            None if found.is_empty() => Err(format!("'{pattern}' matches no probe")),
            None => Ok(found),
            Some(fault) if fault.has_wider_glob() || !found.is_empty() => Err(fault.to_string()),
            Some(_) => {
                let names = self.all.iter().map(|sides| sides.latest().name());
                let advice = near_names::advice(pattern, names).map(|it| format!("; {it}"));
                Err(format!("'{pattern}' matches no probe{}", advice.unwrap_or_default()))
            }
        }
    }
}
