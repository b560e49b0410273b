//! The probes of a function's arguments.

use super::{Sites, may_be_measured};
use crate::arguments::{appears, conditions};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{FnArg, Pat, Signature};

/// The statements that record `self` and each name that the arguments' patterns bind.
pub fn probes(signature: &Signature, body: &TokenStream, sites: &mut Sites) -> TokenStream {
    let mut probes = TokenStream::new();
    for argument in &signature.inputs {
        let (attributes, names) = match argument {
            FnArg::Receiver(receiver) => {
                (&receiver.attrs, vec![Ident::new("self", receiver.self_token.span)])
            }
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(_) if !may_be_measured(&typed.ty) => continue,
                pattern => (&typed.attrs, bindings(pattern)),
            },
        };
        let conditions = conditions(attributes);
        for name in names {
            let text = name.unraw().to_string();
            // Another attribute has made up this name, or it is that of a constant.
            if text.starts_with("__") || text.starts_with(char::is_uppercase) {
                continue;
            }
            if text != "self" && !text.starts_with('_') && !appears(&text, body.clone()) {
                // The probe would silence the warning about an unused argument, so the warning is
                // made anew. That cannot fulfil an `expect` on the argument itself.
                if attributes.iter().any(|attribute| !attribute.path().is_ident("cfg")) {
                    continue;
                }
                let warning = sites.statement("unused_argument", quote!(#name));
                probes.extend(quote!(#conditions #warning));
            }
            let array =
                sites.declare(&[format!("({text})"), format!("({text}.len())")], name.span());
            let probe = sites.statement("measure_argument", quote!(#array #name));
            probes.extend(quote!(#conditions #probe));
        }
    }
    probes
}

/// The names that `pattern` binds.
fn bindings(pattern: &Pat) -> Vec<Ident> {
    match pattern {
        // In `whole @ part`, using one name could end a borrow that the other holds.
        Pat::Ident(binding) if binding.subpat.is_none() => vec![binding.ident.clone()],
        Pat::Paren(inner) => bindings(&inner.pat),
        Pat::Reference(inner) => bindings(&inner.pat),
        Pat::Or(either) => either.cases.iter().take(1).flat_map(bindings).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        Pat::Slice(slice) => slice.elems.iter().flat_map(bindings).collect(),
        Pat::Struct(record) => {
            record.fields.iter().flat_map(|field| bindings(&field.pat)).collect()
        }
        _ => Vec::new(),
    }
}
