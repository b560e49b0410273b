//! The files that a source file may have the compiler read as data.
//!
//! Those can be source files too, and the program must then get the original and not our copy.

use std::ops::Range;
use std::path::Path;

use proc_macro2::{Group, TokenTree};

use super::tokens::{self, inside, is_punct, is_word};

#[derive(Default)]
pub struct DataFiles {
    pub inclusions: Vec<Inclusion>,
    /// Whether a `macro_rules!` includes a file by a path that its caller gives.
    pub includes_for_callers: bool,
    /// Each string in the arguments of a macro that could be the path of a source file.
    pub given_to_macros: Vec<String>,
}

/// An `include_str!` or `include_bytes!` with a relative path.
pub struct Inclusion {
    /// The bytes between its brackets.
    pub argument: Range<usize>,
    /// The path, unless a `concat!` computes it.
    pub path: Option<String>,
}

impl DataFiles {
    /// Notes a call of the macro `name`.
    pub fn note(&mut self, name: &str, arguments: &Group, is_in_definition: bool) {
        let tokens = inside(arguments);
        if !["include_str", "include_bytes"].contains(&name) {
            let strings = tokens.iter().filter(|token| matches!(token, TokenTree::Literal(_)));
            self.given_to_macros
                .extend(strings.filter_map(tokens::string).filter(|it| it.ends_with(".rs")));
        } else if is_in_definition {
            self.includes_for_callers |= tokens.first().is_some_and(|first| is_punct(first, '$'));
        } else if start_of_path(&tokens).is_some_and(|start| !Path::new(&start).has_root()) {
            let bytes = arguments.span().byte_range();
            let path = tokens.first().and_then(tokens::string);
            self.inclusions.push(Inclusion { argument: bytes.start + 1..bytes.end - 1, path });
        }
    }
}

fn start_of_path(tokens: &[TokenTree]) -> Option<String> {
    match tokens {
        [name, _, TokenTree::Group(parts), ..] if is_word(name, "concat") => {
            start_of_path(&inside(parts))
        }
        _ => tokens::string(tokens.first()?).filter(|start| !start.is_empty()),
    }
}
