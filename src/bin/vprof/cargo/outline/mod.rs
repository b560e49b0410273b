//! The outline of a crate: its files and its functions, found without compiling it.
//!
//! It is read from tokens and not from a syntax tree. That works in every edition, with syntax
//! that is newer than this program, and inside macros. It ignores `cfg`: an attribute on a
//! function that is not compiled does no harm.

mod data;
mod impl_name;
mod modules;
mod scan;
#[cfg(test)]
mod tests;
pub mod tokens;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use data::{DataFiles, Inclusion};

#[derive(Default)]
pub struct Outline {
    /// The root comes first, if it could be read. A file that is two modules is here once.
    pub files: Vec<SourceFile>,
    pub functions: Vec<Function>,
}

#[derive(Default)]
pub struct SourceFile {
    /// As rustc reaches it, so perhaps with `..` and links in it.
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub text: String,
    /// The word `global_allocator` in each attribute of that name.
    pub allocators: Vec<Range<usize>>,
    /// The string in each `#![recursion_limit]`, and its value.
    pub recursion_limits: Vec<(Range<usize>, usize)>,
    /// The byte at which a derive can go, for each enum that does not derive `Debug`.
    pub enums_without_debug: Vec<usize>,
    /// The same byte for each struct and enum that does not derive `Census`, with its name.
    pub types: Vec<(usize, String)>,
    pub data: DataFiles,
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
    /// Whether it is a method of a few tokens, with no attribute that could have a say in inlining.
    pub is_small_method: bool,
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
    /// Its body has a `mod name;`, which rustc allows in no input of an attribute.
    DeclaresFile,
    /// It is in a file that a macro may read as text, and which must therefore stay as it is.
    AlsoData,
    /// It is a file that rustc has compiled as it is. A macro or a build script has made or named
    /// it, or its path is absolute, or its crate cannot link std.
    Unedited,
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
            Obstacle::DeclaresFile => format!("function{plural} with `mod name;` inside"),
            Obstacle::AlsoData => format!("function{plural} in a file that a macro reads"),
            Obstacle::Unedited => format!("file{plural} that could not be edited"),
            Obstacle::Unreadable => format!("file{plural} of invalid Rust"),
        }
    }
}

impl Outline {
    pub fn of(crate_name: &str, root: &Path) -> Outline {
        scan::whole_crate(crate_name, root)
    }
}
