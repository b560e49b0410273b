//! An attribute on one function.

use crate::header::Header;
use crate::options::{Kind, Options};
use crate::{blocks, body, future};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Result};

/// The function as it is compiled when probes record.
pub fn instrument(function: &Header, options: &Options) -> Result<TokenStream> {
    let (head, body) = (function.head(), function.body().expect("checked by the caller"));
    let probe = match options.kind {
        Kind::Calls => "count_call",
        Kind::Time => "time_call",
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
    let probe = options.invoke(probe, TokenStream::new(), function.name_span());
    let body = body::prepend(body, quote!(#probe;));
    Ok(quote!(#(#head)* #body))
}
