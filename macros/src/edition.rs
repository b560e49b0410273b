//! Parses code of any edition.
//!
//! syn refuses some forms that only edition 2015 allows. Each has a later spelling that means the
//! same in that edition too, so what cannot be parsed is tried again in that spelling.

use crate::header::{is_punct, is_word, refill};
use crate::{fragments, invocations};
use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::Result;
use syn::parse::{ParseStream, Parser};

/// Parses `tokens`, which are first [protected](fragments::protect).
pub fn parse<T>(parser: impl Fn(ParseStream) -> Result<T>, tokens: TokenStream) -> Result<T> {
    let attempt = |tokens| (&parser).parse2(fragments::protect(tokens));
    attempt(tokens.clone()).or_else(|error| attempt(respell(tokens)).map_err(|_| error))
}

fn respell(tokens: TokenStream) -> TokenStream {
    let tokens = fragments::trees(tokens);
    let (mut respelled, mut in_header, mut depth) = (Vec::new(), false, 0);
    for (at, token) in tokens.iter().enumerate() {
        let (before, next) = (&tokens[..at], tokens.get(at + 1));
        let is_named = matches!(next, Some(TokenTree::Ident(_)));
        if is_word(token, "fn") && is_named {
            (in_header, depth) = (true, 0);
        }
        depth += nesting(before, token);
        match token {
            TokenTree::Group(_) if invocations::takes_arguments(before) => {
                respelled.push(token.clone());
            }
            TokenTree::Group(group) => {
                let mut contents = respell(group.stream());
                if depth == 0 && std::mem::take(&mut in_header) {
                    contents = name_parameters(contents);
                }
                respelled.push(refill(group, contents).into());
            }
            TokenTree::Ident(word)
                if ["async", "await", "try"].iter().any(|keyword| word == keyword)
                    || (word == "dyn" && !is_named) =>
            {
                respelled.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            _ if is_bare_closure_type(before, token, next) => {
                respelled.extend([Ident::new("dyn", token.span()).into(), token.clone()]);
            }
            _ => respelled.push(token.clone()),
        }
    }
    respelled.into_iter().collect()
}

/// 1 if `token` opens angle brackets, and -1 if it closes them.
fn nesting(before: &[TokenTree], token: &TokenTree) -> i32 {
    let is_arrow = before.last().is_some_and(|last| is_punct(last, '-'));
    i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>') && !is_arrow)
}

/// Whether `token` is the `Fn` of a type such as `&Fn(u8)` or `Box<FnMut()>`.
fn is_bare_closure_type(before: &[TokenTree], token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let starts_type = match before {
        [.., quote, _lifetime] if is_punct(quote, '\'') => true,
        [.., last] => is_punct(last, '&') || is_punct(last, '<') || is_word(last, "mut"),
        [] => false,
    };
    starts_type
        && ["Fn", "FnMut", "FnOnce"].iter().any(|name| is_word(token, name))
        && matches!(next, Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Parenthesis)
}

/// Gives `_` as its name to each parameter that is only a type, as a trait's could be.
fn name_parameters(list: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(list);
    let (mut named, mut start, mut depth, mut has_name) = (TokenStream::new(), 0, 0, false);
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        depth += nesting(before, token);
        has_name |= match token {
            // A colon that is no part of `::`.
            TokenTree::Punct(colon) if colon.as_char() == ':' => {
                let is_first = colon.spacing() == Spacing::Joint
                    && tokens.get(at + 1).is_some_and(|next| is_punct(next, ':'));
                !is_first && !before.last().is_some_and(|last| is_punct(last, ':'))
            }
            _ => is_word(token, "self"),
        };
        if (depth == 0 && is_punct(token, ',')) || at + 1 == tokens.len() {
            let (name, parameter) = ((!has_name).then(|| quote!(_:)), &tokens[start..=at]);
            named.extend(quote!(#name #(#parameter)*));
            (start, has_name) = (at + 1, false);
        }
    }
    named
}
