//! One expansion of an attribute: decides what the item is and who handles it.

use crate::header::{Header, Keyword};
use crate::options::{Kind, Options};
use crate::{fragments, function, group, invocations};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::sync::LazyLock;
use syn::{Error, Result};

pub fn expand(kind: Kind, options: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(kind, options, item.clone()).unwrap_or_else(|error| {
        // The item stays, so that one mistake gives one error.
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn try_expand(kind: Kind, options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut options = Options::parse(kind, options)?;
    let mut tokens = fragments::flatten(item.clone());
    let original = if group::disinherit(&mut tokens, &mut options) {
        tokens.iter().cloned().collect()
    } else {
        item
    };
    if options.skip.is_some() {
        return Ok(original);
    }

    let header = Header::new(&tokens);
    if let Some(error) = refusal(&header, &options) {
        return if options.inherited { Ok(original) } else { Err(error) };
    }
    if header.keyword() != Some(Keyword::Fn) {
        let (group, warning) =
            (group::hand_down(&header, &options), group::warning(&header, &options));
        return Ok(quote!(#group #warning));
    }
    if is_for_an_editor() {
        return Ok(original);
    }
    if let Some(postponed) = function::postponed(&header, &options) {
        return Ok(postponed);
    }
    let instrumented = invocations::unwrap(function::instrument(&header, &options)?);
    let choose = options.private("instrumented", Span::call_site());
    Ok(quote!(#choose! { { #original } { #instrumented } }))
}

/// Whether rust-analyzer is expanding the attribute, in which case the function is left as it is.
///
/// It finds a call by the span of its closing parenthesis, to give parameter hints for example. A
/// procedural macro loses that span for every group that it takes apart.
fn is_for_an_editor() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let host = std::env::current_exe().unwrap_or_default();
        host.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"rust-analyzer"))
    });
    *FOUND
}

/// Why the item cannot take the attribute, if it cannot.
fn refusal(header: &Header, options: &Options) -> Option<Error> {
    let (span, reason) = match header.keyword() {
        None => {
            (header.keyword_span(), "goes on a function, an `impl`, a trait or an inline module")
        }
        Some(Keyword::Mod) if header.body().is_none() => (
            header.keyword_span(),
            "cannot see into another file; put it on the functions and `impl`s in that file",
        ),
        Some(Keyword::Fn) if header.body().is_none() => (
            header.name_span(),
            "needs a function with a body; put it on the `impl`s of this trait",
        ),
        Some(Keyword::Fn) => match (header.qualifier("const"), header.naked()) {
            (Some(span), _) => (
                span,
                "cannot go on a `const fn`, which may run at compile time; \
                 remove `const` or the attribute",
            ),
            (_, Some(span)) => {
                (span, "cannot add code to a naked function; put it on the function's callers")
            }
            _ => return None,
        },
        Some(_) => return None,
    };
    Some(Error::new(span, format!("`#[vprof::{}]` {reason}", options.kind.name())))
}
