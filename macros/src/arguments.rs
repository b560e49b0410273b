//! Moves a function's arguments into the `async` block or closure that now holds its body.
//!
//! A function drops its arguments last to first, used or not, when it finishes or is dropped. A
//! block drops what it captured in the order of first mention. So the block starts by mentioning
//! each binding, last to first, and then uses it where it lies.
//!
//! Binding an argument again with `let` would store it a second time, and is kept for the two cases
//! that need it: a pattern that leaves a part of its value unnamed, and a binding that the body
//! never uses, whose warning a mention would silence. Locals are dropped before captures, so the
//! arguments after such a one are bound again too.

use crate::fragments;
use crate::header::{is_punct, is_word};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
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
            let conditions = conditions(&attributes);
            argument.attrs = Attribute::parse_outer.parse2(conditions.clone()).unwrap_or_default();
            rebindings.extend(quote!(#conditions let mut #name = #name;));
            rebindings.extend(
                quote!(#all #[allow(clippy::no_effect_underscore_binding)] let #pattern = #name;),
            );
        }
    }
    mentions.reverse();
    quote!(#(#mentions)* #rebindings)
}

fn mention(attributes: &[Attribute], name: &impl ToTokens) -> TokenStream {
    let conditions = conditions(attributes);
    quote_spanned!(Span::mixed_site()=> #conditions #[allow(clippy::used_underscore_binding)] let _ = &#name;)
}

/// The `cfg` attributes for a statement that must exist exactly when an argument does.
pub fn conditions(attributes: &[Attribute]) -> TokenStream {
    let metas =
        attributes.iter().map(|attribute| fragments::flatten(attribute.meta.to_token_stream()));
    let predicates = metas.flat_map(|meta| predicates(&meta));
    quote!(#(#[cfg(#predicates)])*)
}

/// The predicates that must hold for the item under this attribute to be compiled.
fn predicates(attribute: &[TokenTree]) -> Vec<TokenStream> {
    match attribute {
        // `all` takes the trailing comma that `cfg` allows.
        [name, predicate] if is_word(name, "cfg") => vec![quote!(all #predicate)],
        [name, TokenTree::Group(list)] if is_word(name, "cfg_attr") => {
            let list = fragments::flatten(list.stream());
            let mut parts = list.split(|token| is_punct(token, ','));
            let applies = parts.next().unwrap_or_default();
            let inner = parts.flat_map(predicates);
            inner.map(|inner| quote!(any(not(#(#applies)*), #inner))).collect()
        }
        _ => Vec::new(),
    }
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
pub fn appears(name: &str, tokens: TokenStream) -> bool {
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
