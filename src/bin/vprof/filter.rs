//! Choosing probes by pattern, and the option `--filter`, which several commands take.

use vprof::__cli::{self, Unmatched};
use vprof::{Entry, Profile};

#[derive(clap::Args)]
pub struct Filter {
    /// Keep only probes whose name, function, module or file matches one of these comma-separated
    /// globs. A leading `-` excludes
    #[arg(long = "filter", value_name = "PATTERN", allow_hyphen_values = true)]
    pattern: Option<String>,
}

impl Filter {
    /// The probes of `profile` that match.
    pub fn apply(&self, profile: Profile) -> Profile {
        match &self.pattern {
            Some(pattern) => profile.filter(pattern),
            None => profile,
        }
    }

    /// What to tell the user if a glob matches nothing in any of `profiles`.
    pub fn unmatched(&self, profiles: &[&Profile]) -> Option<String> {
        Some(format!("--filter: {}", unmatched(self.pattern.as_ref()?, profiles)?))
    }
}

/// What to tell the user if a glob of `pattern` matches nothing in any of `profiles`.
pub fn unmatched(pattern: &str, profiles: &[&Profile]) -> Option<Unmatched> {
    let models = profiles.iter().map(|profile| __cli::model(profile));
    let subjects = models.flat_map(|model| model.sites.iter().map(|site| model.subject(site)));
    __cli::unmatched(pattern, &Vec::from_iter(subjects))
}

/// Whether `pattern` matches a site of `entry`, which is a probe of `profile`.
pub fn matches(pattern: &str, profile: &Profile, entry: &Entry) -> bool {
    let model = __cli::model(profile);
    let mut sites = __cli::data(entry).places.iter().map(|place| &model.sites[place.site]);
    sites.any(|site| __cli::matches(pattern, model.subject(site)))
}

/// Whether `typed` is the name of `entry`, but for spaces. An expression is saved with the spacing
/// that the compiler gave it, which need not be the source's.
pub fn names(typed: &str, entry: &Entry) -> bool {
    let letters = |name| str::split_whitespace(name).flat_map(str::chars);
    letters(typed).eq(letters(entry.name()))
}

/// The globs of `pattern` that include, as a pattern.
pub fn including(pattern: &str) -> String {
    let globs = Vec::from_iter(__cli::globs(pattern).filter(|glob| !glob.starts_with('-')));
    if globs.is_empty() { "*".to_owned() } else { globs.join(",") }
}
