//! The outline of a crate: its files and its functions, found without compiling it.
//!
//! It is read from tokens and not from a syntax tree. That works in every edition, with syntax
//! that is newer than this program, and inside macros. It ignores `cfg`: an attribute on a
//! function that is not compiled does no harm.

mod impl_name;
mod modules;
mod scan;
#[cfg(test)]
mod tests;
pub mod tokens;

use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Outline {
    /// The root comes first, if it could be read. A file that is two modules is here once.
    pub files: Vec<SourceFile>,
    pub functions: Vec<Function>,
}

pub struct SourceFile {
    /// As rustc reaches it, so perhaps with `..` and links in it.
    pub path: PathBuf,
    pub text: String,
    /// The word `global_allocator` in each attribute of that name.
    pub allocators: Vec<Range<usize>>,
    /// The string in each `#![recursion_limit]`, and its value.
    pub recursion_limits: Vec<(Range<usize>, usize)>,
}

/// A function with a body, or a place that stands for the functions of a file that is out of reach.
pub struct Function {
    /// Its path, as a report would give it.
    pub name: String,
    pub module: String,
    /// An index into `Outline::files`.
    pub file: usize,
    pub line: usize,
    pub is_async: bool,
    /// The names of vprof's attributes on it and on the items around it.
    pub by_hand: Vec<String>,
    /// The byte at which a further attribute can go, or why there is none.
    pub attribute_at: Result<usize, Obstacle>,
}

/// Why code cannot take an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Const,
    Naked,
    /// It is in a macro's definition or arguments, where an attribute might not be accepted.
    InMacro,
    /// It is a file that is named by a computed or an absolute path, so no copy can stand in.
    FixedPath,
    /// It is a file that is not made of Rust's tokens. If it is compiled, rustc will say why.
    Unreadable,
}

impl Obstacle {
    /// What to call `count` pieces of code with this obstacle.
    pub fn noun(self, count: usize) -> String {
        let plural = if count == 1 { "" } else { "s" };
        match self {
            Obstacle::Const => format!("const fn{plural}"),
            Obstacle::Naked => format!("naked function{plural}"),
            Obstacle::InMacro => format!("function{plural} inside a macro"),
            Obstacle::FixedPath => format!("file{plural} named by a computed or absolute path"),
            Obstacle::Unreadable => format!("file{plural} of invalid Rust"),
        }
    }
}

impl Outline {
    pub fn of(crate_name: &str, root: &Path) -> Outline {
        scan::whole_crate(crate_name, root)
    }
}
