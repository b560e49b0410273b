//! A crate of the build, with its outline.

use std::path::Path;

use vprof::__cli::file_path;

use super::outline::{Function, Obstacle, Outline};
use super::plan;
use crate::workspace::{Package, Target, Workspace};

pub struct Crate<'a> {
    pub package: &'a Package,
    pub target: &'a Target,
    pub is_member: bool,
    pub outline: Outline,
    /// A proc macro that it can call, and that looks for files beside its source.
    pub path_reader: Option<String>,
    /// The [`file_names`] of each file of the outline.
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

/// The variable that names the plan of `target`.
pub fn variable(target: &Target) -> String {
    plan::variable(&target.crate_name(), &target.root)
}

/// The paths that a glob can match for a file of `package`: the compiler's own, then `PACKAGE/PATH`
/// and `PACKAGE-VERSION/PATH`.
pub fn file_names(workspace: &Workspace, package: &Package, path: &Path) -> Vec<String> {
    // Cargo shortens the paths of local packages, and of no others.
    let compiled = path.strip_prefix(&workspace.root).ok();
    let compiled = compiled.filter(|_| package.source.is_none()).unwrap_or(path);
    let rest = path.strip_prefix(package.folder()).ok();
    let labelled = rest.map(|rest| package.labels().map(|to| Path::new(&to).join(rest)));
    let paths = [compiled.to_owned()].into_iter().chain(labelled.into_iter().flatten());
    paths.map(|path| path.display().to_string()).collect()
}

impl<'a> Crate<'a> {
    pub fn read(
        workspace: &Workspace,
        package: &'a Package,
        target: &'a Target,
        path_reader: Option<String>,
    ) -> Crate<'a> {
        let mut outline = Outline::of(&target.crate_name(), &target.root);
        if path_reader.is_some() || outline.files.iter().any(|file| file.data.includes_for_callers)
        {
            spare_files_given_to_macros(&mut outline);
        }
        let names = outline.files.iter().map(|file| file_names(workspace, package, &file.path));
        let (file_names, is_member) = (names.collect(), workspace.is_member(package));
        Crate { package, target, is_member, outline, path_reader, file_names }
    }

    pub fn file_names(&self, function: &Function) -> &[String] {
        &self.file_names[function.file]
    }

    /// The file of `function`, as the table shows it.
    pub fn file(&self, function: &Function) -> String {
        file_path::shown(&self.file_names(function)[0]).into_owned()
    }

    /// The index in the outline of the file at `path`.
    pub fn file_at(&self, path: &Path) -> Option<usize> {
        index_of(&self.outline, path)
    }
}

fn index_of(outline: &Outline, path: &Path) -> Option<usize> {
    let path = path.canonicalize().ok()?;
    outline.files.iter().position(|file| file.canonical == path)
}

/// Keeps attributes out of each file whose path is an argument of a macro, but for the root, which
/// is edited in any case.
fn spare_files_given_to_macros(outline: &mut Outline) {
    let given = outline.files.iter().flat_map(|file| {
        file.data.given_to_macros.iter().map(|path| file.path.with_file_name(path))
    });
    let spared =
        Vec::from_iter(given.filter_map(|path| index_of(outline, &path)).filter(|&file| file > 0));
    spared.iter().for_each(|&file| outline.files[file].types.clear());
    for function in outline.functions.iter_mut().filter(|it| spared.contains(&it.file)) {
        function.attribute_at = function.attribute_at.and(Err(Obstacle::AlsoData));
    }
}
