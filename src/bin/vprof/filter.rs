//! The option `--filter`, which several commands take.

use vprof::{__cli, Profile};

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
        let pattern = self.pattern.as_ref()?;
        let models = profiles.iter().map(|profile| __cli::model(profile));
        let subjects = models.flat_map(|model| model.sites.iter().map(|site| model.subject(site)));
        let advice = __cli::unmatched(pattern, &Vec::from_iter(subjects))?;
        Some(format!("--filter: {advice}"))
    }
}
