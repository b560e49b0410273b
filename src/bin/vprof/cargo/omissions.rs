//! Tells what the options asked for and the report does not have.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use vprof::__cli::{Model, Site, figure};

use super::crates::Crate;
use super::outline::{Function, Obstacle};
use super::rewrite::Request;
use super::selection::Selection;
use crate::workspace::Workspace;

/// The code that a pattern matches and that has no probe.
#[derive(Default)]
pub struct Omissions {
    /// The obstacle, file, line and name of each piece that cannot be probed.
    unreached: BTreeSet<(Obstacle, String, usize, String)>,
    /// The file and line of each function that `--skip-short` has left out.
    short: BTreeSet<(String, usize)>,
}

impl Omissions {
    /// Those in the `crates` that went into `profile`, or in all of them for `None`.
    pub fn new(selection: &Selection, crates: &[Crate], profile: Option<&Model>) -> Omissions {
        let sites = profile.iter().flat_map(|model| &model.sites);
        let recorded = HashSet::<&str>::from_iter(sites.filter_map(|s| s.module.split(':').next()));
        let mut omissions = Omissions::default();
        for krate in crates {
            let functions = &krate.outline.functions;
            let is_chosen = |function: &Function| !selection.attributes(krate, function).is_empty();
            // A library without a single probe leaves no sign of whether it was in the program.
            let is_silent = krate.target.is_library()
                && !functions.iter().any(|it| it.attribute_at.is_ok() && is_chosen(it));
            if profile.is_some() && !is_silent && !recorded.contains(&*krate.target.crate_name()) {
                continue;
            }
            for function in functions {
                let (file, line) = (krate.file(function).to_owned(), function.line);
                match function.attribute_at {
                    Err(obstacle) if is_chosen(function) => {
                        omissions.unreached.insert((obstacle, file, line, function.name.clone()));
                    }
                    Ok(_) if selection.skips(krate, function) => {
                        omissions.short.insert((file, line));
                    }
                    _ => {}
                }
            }
        }
        omissions
    }

    /// The counts, as notes for the report.
    pub fn notes(&self) -> Vec<String> {
        let mut counts = BTreeMap::<Obstacle, usize>::new();
        self.unreached.iter().for_each(|(obstacle, ..)| *counts.entry(*obstacle).or_default() += 1);
        let counted = |(obstacle, count): (Obstacle, usize)| {
            format!("{} {}", figure::count(count as u64), obstacle.noun(count))
        };
        let mut notes = Vec::new();
        if !counts.is_empty() {
            let counts = Vec::from_iter(counts.into_iter().map(counted)).join(", ");
            notes.push(format!("Could not be probed: {counts}; --unreached gives the list."));
        }
        if !self.short.is_empty() {
            let count = figure::counted(self.short.len(), "function");
            notes.push(format!("--skip-short left out {count}, whose time is in the callers."));
        }
        notes
    }

    /// One line for each piece that cannot be probed.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.unreached.iter().map(|(obstacle, file, line, name)| {
            format!("unreached: {name} ({file}:{line}), a {}", obstacle.noun(1))
        })
    }
}

/// A note on each option that has left nothing in `profile`. The outline ignores `cfg` and covers
/// every target of a package, so it may have found code that this command did not compile.
pub fn idle_options(
    request: &Request,
    workspace: &Workspace,
    crates: &[Crate],
    profile: &Model,
) -> Vec<String> {
    let modules = HashSet::<&str>::from_iter(profile.sites.iter().map(|site| &*site.module));
    let globs = request.selection.globs.iter().filter(|glob| {
        !glob.excludes && !glob.matched(crates).any(|(_, f)| modules.contains(&*f.module))
    });
    let probes = request.probes.iter().filter(|probe| {
        let file = |site: &Site| workspace.root.join(Path::new(&profile.sources[site.source].path));
        let is_there =
            |site: &Site| site.line as usize == probe.option.line && probe.is_at(&file(site));
        !profile.sites.iter().any(is_there)
    });
    let options = globs.map(ToString::to_string);
    let options = options.chain(probes.map(|probe| format!("--probe '{}'", probe.option.typed)));
    options.map(|option| format!("{option} put no probe into the programs that ran.")).collect()
}
