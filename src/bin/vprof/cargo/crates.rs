//! A crate of the build, with its outline.

use std::path::Path;

use super::outline::{Function, Outline};
use crate::workspace::{Package, Target, Workspace};

pub struct Crate<'a> {
    pub package: &'a Package,
    pub target: &'a Target,
    pub is_member: bool,
    pub outline: Outline,
    /// For each file of the outline, the paths that a glob can match: the compiler's own, then
    /// `PACKAGE/PATH` and `PACKAGE-VERSION/PATH`.
    file_names: Vec<Vec<String>>,
}

/// Whether probes can go into `target` at all.
pub fn can_be_probed(workspace: &Workspace, package: &Package, target: &Target) -> bool {
    let is_built = target.is_library() || workspace.is_member(package);
    is_built && !target.is_build_tool() && !is_vprof(package, target)
}

/// Whether `target` is the copy of vprof that the build has of its own.
pub fn is_vprof(package: &Package, target: &Target) -> bool {
    package.name == "vprof" && target.is_library()
}

impl<'a> Crate<'a> {
    pub fn read(workspace: &Workspace, package: &'a Package, target: &'a Target) -> Crate<'a> {
        let outline = Outline::of(&target.crate_name(), &target.root);
        let names = |path: &Path| {
            // Cargo shortens the paths of local packages, and of no others.
            let compiled = path.strip_prefix(&workspace.root).ok();
            let compiled = compiled.filter(|_| package.source.is_none()).unwrap_or(path);
            let rest = path.strip_prefix(package.folder()).ok();
            let labelled = rest.map(|rest| package.labels().map(|to| Path::new(&to).join(rest)));
            let paths = [compiled.to_owned()].into_iter().chain(labelled.into_iter().flatten());
            paths.map(|path| path.display().to_string()).collect()
        };
        let file_names = outline.files.iter().map(|file| names(&file.path)).collect();
        Crate { package, target, is_member: workspace.is_member(package), outline, file_names }
    }

    pub fn file_names(&self, function: &Function) -> &[String] {
        &self.file_names[function.file]
    }

    /// The file of `function`, in its short form if it is a dependency's.
    pub fn file(&self, function: &Function) -> &str {
        let names = self.file_names(function);
        if self.is_member { &names[0] } else { &names[names.len() - 1] }
    }
}
