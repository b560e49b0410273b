//! A library that gives an expansion nothing to lean on, and knows vprof as `profiler`.

#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code, unreachable_code, unused_braces, unused_mut, unused_variables)]
#![deny(warnings, missing_docs, unused_qualifications, unused_results, let_underscore_drop)]

/// Names that an expansion might use.
#[allow(dead_code, non_upper_case_globals)]
#[::profiler::calls(crate = ::profiler)]
#[::profiler::blocks(crate = ::profiler)]
#[::profiler::values(crate = ::profiler)]
#[::profiler::time(crate = ::profiler, created)]
pub mod shadowed {
    mod core {}
    mod vprof {}
    struct Some;
    struct None;
    const value: u8 = 0;
    const site: u8 = 0;

    /// Plain.
    pub fn plain(n: u8) -> u8 {
        if n > 0 { n } else { 1 }
    }

    /// Inherits the path to vprof, and stays `async`.
    #[::profiler::time]
    pub async fn own(n: u8, (_, m): (u8, u8), _: u8) -> u8 { n + m }

    /// Becomes a plain `fn`.
    pub async fn created<T>(text: &str, _: T) -> &str {
        text
    }
}

/// Stands in for a library that re-exports vprof for its own macros.
pub use ::profiler as reexported;

macro_rules! generate {
    () => {
        /// Generated.
        #[$crate::reexported::calls(crate = $crate::reexported)]
        #[$crate::reexported::blocks(crate = $crate::reexported)]
        pub mod generated {
            /// Generated.
            pub fn function() {}
        }
    };
}

generate!();

/// A type for a census.
#[derive(::profiler::Census)]
#[census(crate = ::profiler)]
pub enum Tree<'a, T> {
    /// It has no fields.
    Leaf,
    /// It has one that lacks the trait.
    Node(T, &'a Tree<'a, T>, fn(&T)),
}

/// Its members would draw warnings on code that a user had written.
#[derive(::profiler::Census)]
#[census(crate = ::profiler)]
pub enum Dated {
    /// It is deprecated.
    #[deprecated]
    Old {
        /// So is this.
        #[deprecated]
        number: u8,
    },
    /// It cannot be made.
    Never(::core::convert::Infallible),
}
