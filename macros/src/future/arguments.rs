//! Moves the arguments of an `async fn` into the block that now holds its body.
//!
//! An `async fn` drops its arguments last to first, used or not, when it finishes or is dropped. A
//! block drops what it captured in the order of first mention. So the block starts by mentioning
//! each binding, last to first, and then uses it where it lies.
//!
//! Binding an argument again with `let` would store it a second time, and is kept for the two cases
//! that need it: a pattern that leaves a part of its value unnamed, and a binding that the body
//! never uses, whose warning a mention would silence. Locals are dropped before captures, so the
//! arguments after such a one are bound again too.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Pat, PatType, ReceiverKind, Signature, Type};

/// The statements that start the block. Arguments that need a name get one in `signature`.
pub fn take_over(signature: &mut Signature, body: &TokenStream) -> TokenStream {
    let mut mentions = Vec::new();
    let mut rebindings = TokenStream::new();
    for (position, argument) in signature.inputs.iter_mut().enumerate() {
        let argument = match argument {
            FnArg::Receiver(receiver) => {
                if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
                    mentions.push(mention(&receiver.attrs, &receiver.self_token));
                }
                continue;
            }
            // Dropping a reference does nothing, so the body captures it only if it needs to.
            FnArg::Typed(argument) if matches!(*argument.ty, Type::Reference(_)) => continue,
            FnArg::Typed(argument) => argument,
        };

        let mut names = Vec::new();
        let whole = bindings(&argument.pat, &mut names);
        let used = names.iter().all(|name| appears(&name.unraw().to_string(), body.clone()));
        let ignored = match &*argument.pat {
            Pat::Wild(_) => true,
            Pat::Ident(name) => whole && !used && name.ident.to_string().starts_with('_'),
            _ => false,
        };
        if rebindings.is_empty() && whole && used {
            mentions.extend(names.iter().map(|name| mention(&argument.attrs, name)));
        } else if rebindings.is_empty() && ignored {
            let (name, _) = rename(argument, position);
            mentions.push(mention(&argument.attrs, &name));
        } else {
            let (name, pattern) = rename(argument, position);
            let attributes = std::mem::take(&mut argument.attrs);
            let all = quote!(#(#attributes)*);
            argument.attrs = attributes.into_iter().filter(is_cfg).collect();
            let conditions = &argument.attrs;
            rebindings.extend(quote!(#(#conditions)* let mut #name = #name;));
            rebindings.extend(quote!(#all let #pattern = #name;));
        }
    }
    mentions.reverse();
    quote!(#(#mentions)* #rebindings)
}

fn mention(attributes: &[Attribute], name: &impl ToTokens) -> TokenStream {
    let conditions = attributes.iter().filter(|attribute| is_cfg(attribute));
    quote_spanned!(Span::mixed_site()=> #(#conditions)* let _ = &#name;)
}

fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

/// Replaces the argument's pattern with a name that the body cannot see, and gives both.
fn rename(argument: &mut PatType, position: usize) -> (Ident, Pat) {
    let mut name = match &*argument.pat {
        // The same spelling, for rustdoc.
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("__arg{position}"),
    };
    name.set_span(Span::mixed_site());
    let pattern = std::mem::replace(&mut *argument.pat, Pat::Verbatim(name.to_token_stream()));
    (name, pattern)
}

/// Collects the pattern's bindings in order, and says whether they own the whole value.
fn bindings(pattern: &Pat, names: &mut Vec<Ident>) -> bool {
    match pattern {
        Pat::Ident(binding) => {
            names.push(binding.ident.clone());
            binding.by_ref.is_none() && binding.subpat.is_none()
        }
        Pat::Paren(inner) => bindings(&inner.pat, names),
        Pat::Tuple(tuple) => tuple.elems.iter().all(|field| bindings(field, names)),
        Pat::TupleStruct(tuple) => tuple.elems.iter().all(|field| bindings(field, names)),
        Pat::Slice(slice) => slice.elems.iter().all(|element| bindings(element, names)),
        Pat::Struct(record) => {
            record.rest.is_none() && record.fields.iter().all(|field| bindings(&field.pat, names))
        }
        _ => false,
    }
}

/// Whether `name` is among the tokens, or may be in a format string.
fn appears(name: &str, tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident.unraw() == name,
        TokenTree::Group(group) => appears(name, group.stream()),
        TokenTree::Literal(literal) => {
            let text = literal.to_string();
            [format!("{{{name}}}"), format!("{{{name}:"), format!("{name}$")]
                .iter()
                .any(|placeholder| text.contains(placeholder))
        }
        TokenTree::Punct(_) => false,
    })
}
