//! `--census`: the derive on every type that the value of a census may be made of.
//!
//! Those are the types of the package that takes the census, and of all that it depends on. Each derive
//! stands under a `cfg`, so that the wrapper can leave it out if it must.

mod containers;

use std::collections::{BTreeSet, HashSet};

use proc_macro2::TokenTree;

use super::crates::Crate;
use super::outline::{SourceFile, tokens};
use super::plan::{Edit, WITHOUT_CENSUS};
use super::probe_file::Probe;
use crate::workspace::{Package, Workspace};

/// The ids of the packages whose types get the derive.
pub fn packages<'w>(workspace: &'w Workspace, probes: &[Probe<'_>]) -> HashSet<&'w str> {
    let censuses = Vec::from_iter(probes.iter().filter(|probe| probe.option.is_census()));
    let takes_one = |package: &&Package| censuses.iter().any(|probe| probe.is_in(package));
    workspace.with_dependencies(workspace.packages.iter().filter(takes_one))
}

/// The edits for each file of `krate`.
pub fn derives(krate: &Crate) -> Vec<Vec<Edit>> {
    let files = &krate.outline.files;
    let mut by_hand = HashSet::new();
    for file in files.iter().filter(|file| file.text.contains("Census")) {
        add_implemented(&Vec::from_iter(tokens::lex(&file.text).unwrap_or_default()), &mut by_hand);
    }
    let edits = |file: &SourceFile| {
        // A set, because a file can be more than one module.
        let types =
            BTreeSet::from_iter(file.types.iter().filter(|(_, name)| !by_hand.contains(name)));
        let edit = |(at, name): &(usize, String)| {
            let option = containers::option(krate.package, name).unwrap_or_default();
            let derive = "derive(::__vprof_macros::__Census)";
            let is_off = format!("any({WITHOUT_CENSUS}, {WITHOUT_CENSUS} = {name:?})");
            Edit::insert(*at, format!(" #[cfg_attr(not({is_off}), {derive}, {option})] "))
        };
        types.into_iter().map(edit).collect()
    };
    files.iter().map(edits).collect()
}

/// Adds the name of each type for which `tokens` have an `impl Census for`.
fn add_implemented(tokens: &[TokenTree], names: &mut HashSet<String>) {
    for (at, token) in tokens.iter().enumerate() {
        match &tokens[at..] {
            [TokenTree::Group(group), ..] => add_implemented(&tokens::inside(group), names),
            [_, word, path @ ..]
                if tokens::is_word(token, "Census") && tokens::is_word(word, "for") =>
            {
                let is_in_path = |token: &&TokenTree| match token {
                    TokenTree::Ident(word) => word != "where",
                    _ => tokens::is_punct(token, ':'),
                };
                names.extend(path.iter().take_while(is_in_path).last().map(ToString::to_string));
            }
            _ => {}
        }
    }
}
