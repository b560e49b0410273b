//! Tells what the options asked for and the report does not have.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use vprof::__cli::{Model, Site, figure, file_path};

use super::crates::{self, Crate};
use super::outline::{Function, Obstacle, Outline};
use super::rewrite::Request;
use super::selection::Selection;
use crate::workspace::Workspace;

/// The bytes past which a file is taken for data, unless its name ends in `.rs`.
const CODE_LIMIT: u64 = 1 << 20;

/// The code that a pattern matches and that has no probe.
#[derive(Default)]
pub struct Omissions {
    /// The obstacle, file, line and name of each piece that cannot be probed.
    unreached: BTreeSet<(Obstacle, String, usize, String)>,
    /// The file and line of each function that `--skip-short` has left out.
    short: BTreeSet<(String, usize)>,
    /// The proc macros that may have read an edited file.
    path_readers: BTreeSet<String>,
}

impl Omissions {
    /// Those in the `crates` that went into `profile`, or in all of them for `None`. `unedited` gives
    /// the files of a crate that rustc has read as they are.
    pub fn new(
        selection: &Selection,
        workspace: &Workspace,
        crates: &[Crate],
        profile: Option<&Model>,
        unedited: impl Fn(&Crate) -> BTreeSet<PathBuf>,
    ) -> Omissions {
        let sites = profile.iter().flat_map(|model| &model.sites);
        let recorded = HashSet::<&str>::from_iter(sites.filter_map(|s| s.module.split(':').next()));
        let mut omissions = Omissions::default();
        for krate in crates {
            let functions = &krate.outline.functions;
            let is_chosen = |function: &Function| !selection.attributes(krate, function).is_empty();
            let is_probed = |it: &Function| it.attribute_at.is_ok() && is_chosen(it);
            // A library without a single probe leaves no sign of whether it was in the program.
            let is_silent = krate.target.is_library() && !functions.iter().any(is_probed);
            if profile.is_some() && !is_silent && !recorded.contains(&*krate.target.crate_name()) {
                continue;
            }
            if functions.iter().any(is_probed) {
                omissions.path_readers.extend(krate.path_reader.clone());
            }
            for path in unedited(krate) {
                let names = crates::file_names(workspace, krate.package, &path);
                let is_as_outlined = |&file: &usize| {
                    std::fs::read_to_string(&path)
                        .is_ok_and(|text| text == krate.outline.files[file].text)
                };
                let is_missed = match krate.file_at(&path).filter(is_as_outlined) {
                    Some(file) => functions
                        .iter()
                        .any(|it| it.file == file && it.by_hand.is_empty() && is_probed(it)),
                    None => {
                        selection.may_reach(krate, &names, crates) && has_functions(krate, &path)
                    }
                };
                if is_missed {
                    let file = file_path::shown(&names[0]).into_owned();
                    omissions.unreached.insert((
                        Obstacle::Unedited,
                        file,
                        1,
                        krate.target.crate_name(),
                    ));
                }
            }
            for function in functions {
                let (file, line) = (krate.file(function), function.line);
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

    /// The counts, as notes for the report. `is_listed` is whether the user has asked for the list.
    pub fn notes(&self, is_listed: bool) -> Vec<String> {
        let mut counts = BTreeMap::<Obstacle, usize>::new();
        self.unreached.iter().for_each(|(obstacle, ..)| *counts.entry(*obstacle).or_default() += 1);
        let counted = |(obstacle, count): (Obstacle, usize)| {
            format!("{} {}", figure::count(count as u64), obstacle.noun(count))
        };
        let mut notes = Vec::new();
        if !counts.is_empty() {
            let counts = Vec::from_iter(counts.into_iter().map(counted)).join(", ");
            let hint = if is_listed { "" } else { "; --unreached gives the list" };
            notes.push(format!("Could not be probed: {counts}{hint}."));
        }
        for name in &self.path_readers {
            notes.push(format!(
                "The proc macro {name} looks for files beside the source; a source file that it read may have had probes in it."
            ));
        }
        if !self.short.is_empty() {
            let count = figure::counted(self.short.len(), "function");
            notes.push(format!("--skip-short left out {count}, whose time is in the callers."));
        }
        notes
    }

    /// One line for each piece that cannot be probed.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.unreached.iter().map(|(obstacle, file, line, name)| match obstacle {
            Obstacle::Unedited => format!("unreached: {file} (in {name}), a {}", obstacle.noun(1)),
            _ => format!("unreached: {name} ({file}:{line}), a {}", obstacle.noun(1)),
        })
    }
}

/// Whether the file at `path`, which rustc has read for `krate`, is code with a function in it.
fn has_functions(krate: &Crate, path: &Path) -> bool {
    let mut included = krate.outline.files.iter().flat_map(|file| {
        file.data
            .inclusions
            .iter()
            .filter_map(|it| file.path.with_file_name(it.path.as_ref()?).canonicalize().ok())
    });
    let is_data = included.any(|data| data == path)
        || (path.extension() != Some("rs".as_ref())
            && path.metadata().is_ok_and(|it| it.len() > CODE_LIMIT));
    let is_own = |it: &Function| it.file == 0 && it.attribute_at != Err(Obstacle::Unreadable);
    !is_data && Outline::of("", path).functions.iter().any(is_own)
}

/// A note on each option that has left nothing in `profile`. The outline ignores `cfg` and covers
/// every target of a package, so it may have found code that this command did not compile.
pub fn idle_options(
    request: &Request,
    workspace: &Workspace,
    crates: &[Crate],
    profile: &Model,
) -> Vec<String> {
    let modules = HashSet::<String>::from_iter(
        profile.sites.iter().map(|site| site.module.replace("r#", "")),
    );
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
    let options = options.chain(probes.map(|probe| probe.option.typed.clone()));
    options.map(|option| format!("{option} put no probe into the programs that ran.")).collect()
}
