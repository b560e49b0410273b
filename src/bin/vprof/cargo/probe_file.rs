//! The file that a `--probe` names.

use std::path::{Path, PathBuf};

use vprof::__cli::file_path;

use super::probe_option::ProbeOption;
use crate::near_names;
use crate::workspace::{Package, Workspace};

/// A `--probe` whose file has been found.
pub struct Probe<'a> {
    pub option: &'a ProbeOption,
    /// With no links or `..` in it.
    pub path: PathBuf,
}

impl<'a> Probe<'a> {
    /// Looks from the current folder, from the workspace's root, and in the package that the path
    /// starts with.
    pub fn find(option: &'a ProbeOption, workspace: &Workspace) -> Result<Probe<'a>, String> {
        let typed = option.file.replace('\\', "/");
        let file = |path: PathBuf| path.canonicalize().ok().filter(|path| path.is_file());
        if let Some(path) = file(typed.clone().into()).or_else(|| file(workspace.root.join(&typed)))
        {
            return Ok(Probe { option, path });
        }
        // The table starts the path of a package from git with the name of its repository, and that
        // of a path dependency with the name of its folder.
        let as_shown = |package: &Package| {
            let root = package.folder().join("src/lib.rs").display().to_string();
            let shown = file_path::shown(&root);
            file(package.folder().join(typed.strip_prefix(shown.strip_suffix("src/lib.rs")?)?))
        };
        if let [path] = &Vec::from_iter(workspace.packages.iter().filter_map(as_shown))[..] {
            return Ok(Probe { option, path: path.clone() });
        }
        let (label, rest) = typed.split_once('/').unwrap_or((&typed, ""));
        let plain = |name: &str| name.replace('_', "-");
        let is_named =
            |package: &&Package| package.labels().iter().any(|l| plain(l) == plain(label));
        let named = Vec::from_iter(workspace.packages.iter().filter(is_named));
        let in_package = |package: &&Package| {
            Some((format!("{}/{rest}", package.labels()[1]), file(package.folder().join(rest))?))
        };
        let (names, mut paths): (Vec<_>, Vec<_>) = named.iter().filter_map(in_package).unzip();
        let problem = match (paths.pop(), named.first()) {
            (Some(path), _) if paths.is_empty() => return Ok(Probe { option, path }),
            (Some(_), _) => format!("the build has several versions; write {}", names.join(" or ")),
            (None, Some(package)) => format!("{} has no file {rest}", package.folder().display()),
            (None, None) => {
                let packages = workspace.packages.iter();
                let others = packages.filter(|package| package.folder().join(rest).is_file());
                let others = Vec::from_iter(others.map(|other| format!("{}/{rest}", other.name)));
                let advice = near_names::advice(&typed, others.iter().map(String::as_str));
                let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
                format!("there is no such file in the workspace, and no package {label}{advice}")
            }
        };
        Err(refusal(option, &problem))
    }

    pub fn is_in(&self, package: &Package) -> bool {
        package.folder().canonicalize().is_ok_and(|folder| self.path.starts_with(folder))
    }

    pub fn is_at(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path == self.path)
    }
}

/// The message that `option` cannot be followed.
pub fn refusal(option: &ProbeOption, problem: &str) -> String {
    format!("{}: {problem}", option.typed)
}
