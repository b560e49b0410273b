//! Which files a `mod` item can stand for, by rustc's rules.

use std::path::{Path, PathBuf};

use proc_macro2::TokenTree;

use super::tokens::{is_word, string, without_cfg_attr};

/// Where the files of a module's children are looked for.
#[derive(Clone)]
pub struct Folders {
    /// For a child with `#[path]`.
    with_path: PathBuf,
    /// For any other child.
    by_name: PathBuf,
}

impl Folders {
    /// For a file whose children lie beside it: a crate's root, a `mod.rs`, or a file that
    /// `#[path]` or `include!` names.
    pub fn beside(file: &Path) -> Folders {
        Folders::both(file.parent().unwrap_or(file).to_owned())
    }

    fn both(folder: PathBuf) -> Folders {
        Folders { with_path: folder.clone(), by_name: folder }
    }

    /// The folders for the children of `mod name { .. }`.
    pub fn inline(&self, name: &str, attributes: &[Vec<TokenTree>]) -> Folders {
        let path = paths(attributes).pop().map(|path| self.with_path.join(path));
        Folders::both(path.unwrap_or_else(|| self.by_name.join(name)))
    }

    /// Each file that `mod name;` stands for under some `cfg`, with the folders for its children.
    pub fn files(&self, name: &str, attributes: &[Vec<TokenTree>]) -> Vec<(PathBuf, Folders)> {
        let mut files = Vec::new();
        for path in paths(attributes) {
            let file = self.with_path.join(path);
            files.push((file.clone(), Folders::beside(&file)));
        }
        if !attributes.iter().any(|attribute| path(attribute).is_some()) {
            let folder = self.by_name.join(name);
            let children = Folders { with_path: self.by_name.clone(), by_name: folder.clone() };
            files.push((self.by_name.join(format!("{name}.rs")), children));
            files.push((folder.join("mod.rs"), Folders::both(folder)));
        }
        files.retain(|(file, _)| file.is_file());
        files
    }
}

/// The values of all `#[path]`s, also of those in a `cfg_attr`.
pub fn paths(attributes: &[Vec<TokenTree>]) -> Vec<String> {
    let attributes = attributes.iter().flat_map(|attribute| without_cfg_attr(attribute));
    attributes.filter_map(|attribute| path(&attribute)).collect()
}

fn path(attribute: &[TokenTree]) -> Option<String> {
    match attribute {
        [name, _, value] if is_word(name, "path") => string(value),
        _ => None,
    }
}
