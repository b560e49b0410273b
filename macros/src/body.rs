//! Adds to a function's body, and moves it into a closure or an `async` block.

use crate::header::{is_punct, is_word, refill, split_inner_attributes};
use crate::{arguments, fragments};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Item, Signature, Stmt};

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

/// [`prepend`] for a block that has been parsed.
pub fn prepend_parsed(block: &mut Block, statement: TokenStream) {
    let items = block.stmts.iter().take_while(|statement| matches!(statement, Stmt::Item(_)));
    block.stmts.insert(items.count(), verbatim(statement));
}

/// Tokens as a statement of a parsed block.
pub fn verbatim(statement: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(statement), None)
}

/// The block for a `move` closure or an `async move` block that stands in for the function with
/// this signature and body. It starts with `first`, and then takes over the arguments.
///
/// The body goes into a `match`. That drops its temporaries before the arguments in every edition,
/// as a function does, and gives its braces a place where `unused_braces` does not mind them.
///
/// The block has the span of `body`. The tokens before it need that span too, or rustc's coverage
/// takes the whole for generated code and gives it no counters.
pub fn enclose(signature: &mut Signature, first: TokenStream, body: &Group) -> Group {
    let arguments = arguments::take_over(signature, &body.stream());
    refill(body, quote!(#first #arguments match () { () => #body }))
}

/// Whether the statement, with its `;`, is a macro that one of our attributes has inserted.
pub fn is_probe(statement: &[TokenTree]) -> bool {
    matches!(statement, [.., module, _, _, _, bang, _, end]
        if is_word(module, "__private") && is_punct(bang, '!') && is_punct(end, ';'))
}

/// Splits off the leading statements that our attributes have inserted.
pub fn split_probes(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let statements = tokens.split_inclusive(|token| is_punct(token, ';'));
    tokens.split_at(statements.take_while(|statement| is_probe(statement)).map(<[_]>::len).sum())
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

/// The methods with which a `VisitMut` stays out of patterns, types and attributes. Apart from a guard, an
/// expression in those is a constant.
macro_rules! skip_constants {
    () => {
        fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
            if let syn::Pat::Guard(guarded) = pattern {
                self.visit_expr_mut(&mut guarded.guard);
            }
        }

        fn visit_type_mut(&mut self, _: &mut syn::Type) {}

        fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

        fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    };
}
pub(crate) use skip_constants;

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
