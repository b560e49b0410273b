//! An attribute on one function.

use crate::header::Header;
use crate::options::{Kind, Options};
use crate::{blocks, body, future, lines, values};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Result};

/// The function as it is compiled when probes record.
pub fn instrument(function: &Header, options: &Options) -> Result<TokenStream> {
    let (head, body) = (function.head(), function.body().expect("checked by the caller"));
    let probe = match options.kind {
        Kind::Calls => "count_call",
        Kind::Time => "time_call",
        Kind::Values => {
            let lints = [
                "redundant_else",
                "if_not_else",
                "branches_sharing_code",
                "use_self",
                "semicolon_if_nothing_returned",
                "implicit_return",
            ];
            return Ok(allowing(&lints, values::instrument(function, body, options)?));
        }
        Kind::Lines => {
            let body = lines::instrument(body, options)?;
            return Ok(quote!(#(#head)* #body));
        }
        Kind::Blocks => {
            let body = blocks::instrument(body, options)?;
            let lints = ["single_match_else", "branches_sharing_code", "implicit_return"];
            return Ok(allowing(&lints, quote!(#(#head)* #body)));
        }
    };
    if let Some(instrumented) = future::instrument(function, body, options)? {
        return Ok(allowing(&["implicit_return"], instrumented));
    }
    if let Some(created) = options.created
        && !options.inherited
    {
        let message = "`created` counts the futures of an `async fn`; remove it from this function";
        return Err(Error::new(created, message));
    }
    let variant = match options.quantiles {
        Some(_) => quote!(quantiles),
        None if options.sampled => quote!(sampled),
        None => quote!(),
    };
    let probe = options.invoke(probe, variant, function.name_span());
    let body = body::prepend(body, quote!(#probe;));
    Ok(quote!(#(#head)* #body))
}

/// `function` without these lints of clippy's, which would take the inserted code for the user's.
fn allowing(lints: &[&str], function: TokenStream) -> TokenStream {
    let lints = lints.iter().map(|lint| format_ident!("{lint}"));
    quote!(#[allow(#(clippy::#lints),*)] #function)
}

/// The function with this attribute moved behind its others, if it must see what they make.
///
/// `values` adds branches and loops that `blocks` would count. `calls` and `time` can hide from
/// other attributes that the function was an `async fn`.
pub fn postponed(function: &Header, options: &Options) -> Option<TokenStream> {
    let (head, body) = (function.head(), function.body()?);
    let must_be_last = || match options.kind {
        Kind::Calls | Kind::Time => future::would_be_disguised(function, body, options),
        Kind::Blocks | Kind::Lines => false,
        Kind::Values => true,
    };
    (!options.postponed && function.may_be_rewritten() && must_be_last()).then(|| {
        let (attributes, rest) = head.split_at(function.attributes.len());
        let again = options.postponement();
        quote!(#(#attributes)* #again #(#rest)* #body)
    })
}
