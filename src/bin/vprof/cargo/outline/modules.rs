//! Which files a `mod` item can stand for, by rustc's rules.

use std::path::{Path, PathBuf};

use proc_macro2::TokenTree;

use super::tokens::{is_word, string, without_cfg_attr};

/// Where the files of a module's children are looked for. A `cfg_attr` can give it several places.
#[derive(Clone)]
pub struct Folders(Vec<Choice>);

#[derive(Clone)]
struct Choice {
    /// For a child with `#[path]`.
    with_path: PathBuf,
    /// For any other child.
    by_name: PathBuf,
}

impl Choice {
    fn both(folder: PathBuf) -> Choice {
        Choice { with_path: folder.clone(), by_name: folder }
    }
}

impl Folders {
    /// For a file whose children lie beside it: a crate's root, a `mod.rs`, or a file that
    /// `#[path]` or `include!` names.
    pub fn beside(file: &Path) -> Folders {
        Folders(vec![Choice::both(file.parent().unwrap_or(file).to_owned())])
    }

    /// The folders for the children of `mod name { .. }`. If that is in a block, the name of a file
    /// such as `a.rs` no longer counts as a folder.
    pub fn inline(
        &self,
        name: &str,
        attributes: &[Vec<TokenTree>],
        may_be_in_block: bool,
    ) -> Folders {
        let mut folders = Vec::new();
        for Choice { with_path, by_name } in &self.0 {
            folders.extend(paths(attributes).iter().map(|path| with_path.join(path)));
            if may_go_by_name(attributes) {
                folders.push(by_name.join(name));
                folders.extend(may_be_in_block.then(|| with_path.join(name)));
            }
        }
        folders.sort();
        folders.dedup();
        Folders(folders.into_iter().filter(|folder| folder.is_dir()).map(Choice::both).collect())
    }

    /// Each file that `mod name;` stands for under some `cfg`, with the folders for its children.
    pub fn files(&self, name: &str, attributes: &[Vec<TokenTree>]) -> Vec<(PathBuf, Folders)> {
        let mut files = Vec::new();
        for Choice { with_path, .. } in &self.0 {
            for file in paths(attributes).iter().map(|path| with_path.join(path)) {
                if files.iter().all(|(known, _)| *known != file) {
                    files.push((file.clone(), Folders::beside(&file)));
                }
            }
        }
        for Choice { by_name, .. } in self.0.iter().filter(|_| may_go_by_name(attributes)) {
            let folder = by_name.join(name);
            let children = Choice { with_path: by_name.clone(), by_name: folder.clone() };
            files.push((by_name.join(format!("{name}.rs")), Folders(vec![children])));
            files.push((folder.join("mod.rs"), Folders(vec![Choice::both(folder)])));
        }
        files.retain(|(file, _)| file.is_file());
        files
    }
}

fn may_go_by_name(attributes: &[Vec<TokenTree>]) -> bool {
    attributes.iter().all(|attribute| path(attribute).is_none())
}

/// The values of all `#[path]`s, also of those in a `cfg_attr`. No edited copy can take the place of a
/// file with an absolute path, so those are left out.
fn paths(attributes: &[Vec<TokenTree>]) -> Vec<String> {
    let attributes = attributes.iter().flat_map(|attribute| without_cfg_attr(attribute));
    attributes
        .filter_map(|attribute| path(&attribute))
        .filter(|it| !Path::new(it).has_root())
        .collect()
}

fn path(attribute: &[TokenTree]) -> Option<String> {
    match attribute {
        [name, _, value] if is_word(name, "path") => string(value),
        _ => None,
    }
}
