//! `cfg` predicates, so that a counter is compiled exactly when its block exists.
//!
//! An attribute sees statements before `cfg` removes any. A counter left behind by a removed
//! statement would count a block that is not there, and could displace the final expression.

use proc_macro2::{Group, TokenStream};
use quote::quote;

#[derive(Clone)]
pub enum Condition {
    Always,
    Never,
    When(TokenStream),
}

use Condition::{Always, Never, When};

impl Condition {
    /// The condition in the parentheses of a `cfg` attribute.
    pub fn of(predicate: &Group) -> Self {
        // `all` takes the trailing comma that `cfg` allows.
        When(quote!(all #predicate))
    }

    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Never, _) | (_, Never) => Never,
            (Always, only) | (only, Always) => only.clone(),
            (When(left), When(right)) => When(quote!(all(#left, #right))),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Always, _) | (_, Always) => Always,
            (Never, only) | (only, Never) => only.clone(),
            (When(left), When(right)) => When(quote!(any(#left, #right))),
        }
    }

    pub fn not(&self) -> Self {
        match self {
            Always => Never,
            Never => Always,
            When(predicate) => When(quote!(not(#predicate))),
        }
    }

    /// What to write before a statement with this condition, or `None` to leave it out.
    pub fn attribute(&self) -> Option<TokenStream> {
        match self {
            Always => Some(TokenStream::new()),
            Never => None,
            When(predicate) => Some(quote!(#[cfg(#predicate)])),
        }
    }
}
