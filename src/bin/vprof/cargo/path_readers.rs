//! The proc macros that look for files by the path of the source that calls them.
//!
//! `Span::local_file` gives such a macro the path of our edited copy, where it would find the other
//! copies too, and which is gone after the build.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use crate::workspace::Workspace;

/// The id of each package that can call such a macro, with the name of one that it can call.
pub fn callers(workspace: &Workspace) -> BTreeMap<&str, String> {
    let macros = workspace.targets().filter(|(_, target)| target.is("proc-macro"));
    let readers = macros.filter(|(_, target)| target.root.parent().is_some_and(asks_for_path));
    let callers = readers.flat_map(|(package, target)| {
        let ids = workspace.with_dependents(HashSet::from([package.id.as_str()]));
        ids.into_iter().map(|id| (id, target.crate_name()))
    });
    callers.collect()
}

fn asks_for_path(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return entry.file_name() != "target" && asks_for_path(&path);
        }
        path.extension() == Some("rs".as_ref())
            && fs::read_to_string(path).is_ok_and(|text| text.contains("local_file()"))
    })
}
