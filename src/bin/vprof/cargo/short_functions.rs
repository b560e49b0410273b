//! The functions whose probes cost most against their own time in an earlier run, which `--skip-short` leaves out.

use std::collections::HashSet;
use std::path::Path;

use vprof::__cli::{self, Site, timing};
use vprof::Kind;

use super::outline::Function;
use crate::input;
use crate::output::warn;

/// A function is short if its own time for each call is surely less than this. A probe takes 2 or 3 ns.
const SHORT_NANOS: f64 = 10.0;

#[derive(Default)]
pub struct ShortFunctions {
    names: HashSet<String>,
    /// The module, own name and line of each. The compiler sees through a type alias and the
    /// outline does not, so their full names can differ.
    places: HashSet<(String, String, usize)>,
}

impl ShortFunctions {
    /// Those of the profile that is saved at `path`.
    pub fn load(path: &Path) -> Result<ShortFunctions, String> {
        let profile = input::profile(&[path.to_owned()]);
        let profile = profile.map_err(|problem| format!("--skip-short: {problem}"))?;
        let is_short = |site: &&Site| {
            let (own, calls) = (site.recorded.own, site.recorded.count);
            let is_quick = own.nanos as f64 + own.noise.margin() < SHORT_NANOS * calls as f64;
            site.kind == Kind::Time && (is_quick || timing::is_too_short(&site.recorded))
        };
        let mut short = ShortFunctions::default();
        for site in __cli::model(&profile).sites.iter().filter(is_short) {
            short.names.insert(site.name.clone());
            short.places.insert(place(&site.module, &site.name, site.line as usize));
        }
        if short.names.is_empty() {
            warn(&format!(
                "--skip-short: no function in {} was short enough to leave out",
                path.display()
            ));
        }
        Ok(short)
    }

    pub fn contains(&self, Function { name, module, line, .. }: &Function) -> bool {
        self.names.contains(name) || self.places.contains(&place(module, name, *line))
    }
}

fn place(module: &str, name: &str, line: usize) -> (String, String, usize) {
    (module.to_owned(), name.rsplit("::").next().unwrap_or(name).to_owned(), line)
}
