//! Adds to a function's body without parsing its statements.

use crate::fragments;
use crate::header::{refill, split_inner_attributes};
use proc_macro2::{Group, TokenStream};
use quote::quote;
use syn::Item;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

/// The inner attributes of a body, and its statements.
pub fn split(body: &Group) -> (TokenStream, TokenStream) {
    let tokens = fragments::trees(body.stream());
    match split_inner_attributes(&tokens) {
        // The compiler's own stream is the most faithful, so keep it where we can.
        ([], _) => (TokenStream::new(), body.stream()),
        (attributes, statements) => (quote!(#(#attributes)*), quote!(#(#statements)*)),
    }
}

/// Makes `statement` the first to run in `body`.
///
/// It joins the user's own block: a block around that one would change when temporaries are
/// dropped, or trip `unused_braces`. It follows the leading items, for
/// `clippy::items_after_statements`.
pub fn prepend(body: &Group, statement: TokenStream) -> Group {
    let (attributes, statements) = split(body);
    let contents = match tokens_after_items.parse2(statements.clone()) {
        Ok(Some(remaining)) => {
            let tokens = fragments::trees(statements);
            let (items, rest) = tokens.split_at(tokens.len().saturating_sub(remaining));
            quote!(#attributes #(#items)* #statement #(#rest)*)
        }
        _ => quote!(#attributes #statement #statements),
    };
    refill(body, contents)
}

/// How many tokens follow the leading items, if there are any such items.
fn tokens_after_items(input: ParseStream) -> syn::Result<Option<usize>> {
    let mut found = false;
    loop {
        let ahead = input.fork();
        match ahead.parse() {
            // An invocation, which may well expand to statements.
            Ok(Item::Macro(item)) if item.ident.is_none() => break,
            Ok(_) => input.advance_to(&ahead),
            Err(_) => break,
        }
        found = true;
    }
    let rest: TokenStream = input.parse()?;
    Ok(found.then(|| rest.into_iter().count()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proc_macro2::Delimiter;

    #[test]
    fn the_statement_follows_inner_attributes_and_items_and_nothing_else() {
        for (before, after) in [
            (quote!(), quote!()),
            (quote!(#![a]), quote!(const { 1 })),
            (
                quote!(
                    use a::{b, c};
                    fn f() -> A<{ 1 }> {}
                ),
                quote!(m!(); fn g() {}),
            ),
            (quote!(#![a] #[b] const A: B = B {};), quote!(unsafe { f() })),
            (
                quote!(
                    macro_rules! m {
                        () => {};
                    }
                ),
                quote!(#[cfg(a)] let a = 1;),
            ),
        ] {
            let body = Group::new(Delimiter::Brace, quote!(#before #after));
            let expected = quote!({ #before here(); #after });
            assert_eq!(prepend(&body, quote!(here();)).to_string(), expected.to_string());
        }
    }
}
