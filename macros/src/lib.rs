//! The attributes of [vprof](https://docs.rs/vprof), which re-exports and documents them.
//!
//! An attribute on a group hands itself down to each member (`group`), so all real work is done
//! one function at a time (`function`). That work only inserts calls of vprof's declarative
//! macros, which is why this crate knows nothing of vprof's features.

mod allocator;
mod arguments;
mod attribute;
mod blocks;
mod body;
mod census;
mod edition;
mod fragments;
mod function;
mod future;
mod group;
mod header;
mod invocations;
mod library_source;
mod lines;
mod options;
mod signature;
mod values;
mod variant;
mod written;

use options::Kind;
use proc_macro::TokenStream;

// rustdoc appends these comments to the full documentation of the re-exports.

/// Needs the feature `macros`.
#[proc_macro_attribute]
pub fn calls(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Kind::Calls, options.into(), item.into()).into()
}

/// Needs the feature `macros`.
#[proc_macro_attribute]
pub fn time(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Kind::Time, options.into(), item.into()).into()
}

/// Needs the feature `macros`.
#[proc_macro_attribute]
pub fn blocks(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Kind::Blocks, options.into(), item.into()).into()
}

/// Needs the feature `macros`.
#[proc_macro_attribute]
pub fn values(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Kind::Values, options.into(), item.into()).into()
}

/// Needs the feature `macros`.
#[proc_macro_derive(Census, attributes(census))]
pub fn census(item: TokenStream) -> TokenStream {
    census::derive(item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(__Census, attributes(census))]
pub fn unasked_census(item: TokenStream) -> TokenStream {
    census::derive_unasked(item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn __lines(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Kind::Lines, options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn __wrap_allocator(ours: TokenStream, item: TokenStream) -> TokenStream {
    allocator::wrap(ours.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(__Variant)]
pub fn variant(item: TokenStream) -> TokenStream {
    variant::derive(item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __library_source(_: TokenStream) -> TokenStream {
    library_source::expand().into()
}
