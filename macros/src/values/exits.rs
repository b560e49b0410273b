//! Finds the ways in which a function's body can give its result.

use crate::header::{is_punct, is_word};
use crate::invocations::{WRAPPER, takes_arguments};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprBreak, ExprParen, Item, Lifetime, Macro, Token};

/// The standard library's common macros, and vprof's. None has a `return` of its own.
const NEVER_RETURN: &str = "assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq \
    debug_assert_ne eprint eprintln format format_args matches panic print println todo \
    unimplemented unreachable vec write writeln \
    hprof kprof nhprof nkprof nvprof nxyprof tprof vprof xyprof";

/// Whether `body` may be left by a `?`, or by a `return` that is inside a macro.
pub fn are_hidden(body: &mut Block) -> bool {
    struct Search(bool);
    impl VisitMut for Search {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            self.0 |= match expression {
                Expr::Try(_) => true,
                Expr::Verbatim(tokens) => may_return(tokens.clone()),
                _ => false,
            };
            if !has_own_exits(expression) {
                visit_mut::visit_expr_mut(self, expression);
            }
        }

        fn visit_macro_mut(&mut self, invocation: &mut Macro) {
            self.0 |= may_return(invocation.to_token_stream());
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }

    let mut search = Search(false);
    search.visit_block_mut(body);
    search.0
}

/// Turns each `return` of the function into a `break` to `label`.
pub fn redirect(body: &mut Block, label: &Lifetime) {
    struct Redirect<'a>(&'a Lifetime);
    impl VisitMut for Redirect<'_> {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            if !has_own_exits(expression) {
                visit_mut::visit_expr_mut(self, expression);
            }
            if let Expr::Return(exit) = expression {
                *expression = Expr::Break(ExprBreak {
                    attrs: std::mem::take(&mut exit.attrs),
                    break_token: Token![break](exit.return_token.span),
                    label: Some(self.0.clone()),
                    expr: exit.expr.take().map(set_apart),
                });
            }
        }

        fn visit_item_mut(&mut self, _: &mut Item) {}
    }

    Redirect(label).visit_block_mut(body);
}

/// Puts a block in parentheses, since rustc warns that `break 'label { .. }` can be misread.
fn set_apart(expr: Box<Expr>) -> Box<Expr> {
    match *expr {
        Expr::Block(_) | Expr::Group(_) => Box::new(Expr::Paren(ExprParen {
            attrs: Vec::new(),
            paren_token: Default::default(),
            expr,
        })),
        _ => expr,
    }
}

/// Whether a `return` or a `?` inside `expression` leaves only that expression.
fn has_own_exits(expression: &Expr) -> bool {
    matches!(expression, Expr::Closure(_) | Expr::Async(_) | Expr::Const(_))
}

fn may_return(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => {
            let before = &tokens[..at];
            let is_unknown = match before {
                [.., module, _, _, _, _] if is_word(module, "__private") => false,
                [.., name, bang]
                    if takes_arguments(before) || is_word(name, "try") && is_punct(bang, '!') =>
                {
                    !is_word(name, WRAPPER)
                        && !NEVER_RETURN.split(' ').any(|known| is_word(name, known))
                }
                _ => false,
            };
            is_unknown || may_return(group.stream())
        }
        _ => is_word(token, "return") || is_punct(token, '?'),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_exits_that_cannot_be_rewritten_are_hidden() {
        for (body, hidden) in [
            ("{ if a { return 1 } println!(\"{a:?}\"); std::assert!(!(a)); 2 }", false),
            ("{ || a?; async { bail!() }; fn inner() { try!(a) } }", false),
            ("{ ::vprof::__private::count_block!(0); }", false),
            ("{ a? }", true),
            ("{ bail! { 1 } }", true),
            ("{ try!(a) }", true),
            ("{ vec![(a?)] }", true),
            ("{ format!(\"{}\", match a { _ => return }) }", true),
            ("{ assert!(ensure!(a)) }", true),
        ] {
            assert_eq!(are_hidden(&mut syn::parse_str(body).unwrap()), hidden, "{body}");
        }
    }
}
