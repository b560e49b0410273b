//! The part of a function before its body, parsed for the attributes that must read or change it.

use crate::edition;
use crate::header::Header;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{Attribute, Result, Signature, Visibility};

pub struct Head {
    /// The attributes and the visibility.
    prefix: TokenStream,
    pub signature: Signature,
}

impl Head {
    pub fn parse(function: &Header) -> Result<Self> {
        let parse = |input: ParseStream| {
            let attributes = Attribute::parse_outer(input)?;
            let visibility: Visibility = input.parse()?;
            let default: Option<syn::Token![default]> = input.parse()?;
            let prefix = quote!(#(#attributes)* #visibility #default);
            Ok(Self { prefix, signature: input.parse()? })
        };
        edition::parse(parse, function.head().iter().cloned().collect())
    }
}

impl ToTokens for Head {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.prefix.to_tokens(tokens);
        self.signature.to_tokens(tokens);
    }
}
