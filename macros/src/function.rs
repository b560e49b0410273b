//! An attribute on one function.

use crate::header::Header;
use crate::options::{Kind, Options};
use crate::{blocks, body, future, values};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

/// The function as it is compiled when probes record.
pub fn instrument(function: &Header, options: &Options) -> Result<TokenStream> {
    let (head, body) = (function.head(), function.body().expect("checked by the caller"));
    let probe = match options.kind {
        Kind::Calls => "count_call",
        Kind::Time => "time_call",
        Kind::Values => return values::instrument(function, body, options),
        Kind::Blocks => {
            let body = blocks::instrument(body, options)?;
            // These would take the counters for statements of the user's.
            let lints = quote!(clippy::single_match_else, clippy::branches_sharing_code);
            return Ok(quote!(#[allow(#lints)] #(#head)* #body));
        }
    };
    if let Some(instrumented) = future::instrument(function, body, options)? {
        return Ok(instrumented);
    }
    if let Some(created) = options.created
        && !options.inherited
    {
        let message = "`created` counts the futures of an `async fn`; remove it from this function";
        return Err(Error::new(created, message));
    }
    let variant = match options.quantiles {
        Some(_) => quote!(quantiles),
        None if options.adaptive => quote!(adaptive),
        None => quote!(),
    };
    let probe = options.invoke(probe, variant, function.name_span());
    let body = body::prepend(body, quote!(#probe;));
    Ok(quote!(#(#head)* #body))
}

/// The function with this attribute moved behind its others, if it must see what they make.
///
/// `values` adds branches and loops that `blocks` would count. `calls` and `time` can hide from
/// other attributes that the function was an `async fn`.
pub fn postponed(function: &Header, options: &Options) -> Option<TokenStream> {
    let (head, body) = (function.head(), function.body()?);
    let must_be_last = || match options.kind {
        Kind::Calls | Kind::Time => future::would_be_disguised(function, body, options),
        Kind::Blocks => false,
        Kind::Values => true,
    };
    (!options.postponed && function.may_be_rewritten() && must_be_last()).then(|| {
        let (attributes, rest) = head.split_at(function.attributes.len());
        let again = options.postponement();
        quote!(#(#attributes)* #again #(#rest)* #body)
    })
}
