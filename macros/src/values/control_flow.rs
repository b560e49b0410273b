//! The probes of loops and of `if`.
//!
//! A condition is recorded in its branches, and is itself left as it was written. That serves
//! `if let` and its chains too, and the compiler still knows which branch a constant rules out.

use super::{Sites, label};
use crate::body::{prepend_parsed, verbatim};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{AttrStyle, Block, Expr, ExprBlock, ExprIf, ExprMatch, Stmt, parse_quote, token};

pub fn probe(body: &mut Block, sites: &mut Sites) {
    Probes { sites }.visit_block_mut(body);
}

struct Probes<'a, 'b> {
    sites: &'a mut Sites<'b>,
}

impl Probes<'_, '_> {
    fn condition(&mut self, branch: &mut ExprIf) {
        let keyword = branch.if_token.span;
        let suffix = format!(" if {}", label::of(branch.cond.to_token_stream()));
        let site = self.sites.declare(&[suffix], keyword);
        visit_mut::visit_expr_if_mut(self, branch);

        let record = |holds: bool| self.sites.statement("record_condition", quote!(#site #holds));
        prepend_parsed(&mut branch.then_branch, record(true));
        let end = branch.then_branch.brace_token.span.close();
        let (token, mut otherwise) = match branch.else_branch.take() {
            Some((token, rest)) => match *rest {
                Expr::Block(block) => (token, block),
                chained => (token, block(end, vec![Stmt::Expr(chained, None)])),
            },
            None => (Default::default(), block(end, Vec::new())),
        };
        prepend_parsed(&mut otherwise.block, record(false));
        branch.else_branch = Some((token, Box::new(Expr::Block(otherwise))));
    }

    /// Puts a loop into a block that starts with a counter, which each iteration adds to.
    fn iterations(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        let items = Ident::new("__vprof_items", Span::mixed_site());
        let (attributes, keyword, body, iterated) = match expression {
            Expr::Loop(repeat) => {
                (&mut repeat.attrs, repeat.loop_token.span, &mut repeat.body, None)
            }
            Expr::While(repeat) => {
                (&mut repeat.attrs, repeat.while_token.span, &mut repeat.body, None)
            }
            Expr::ForLoop(repeat) => {
                let iterated = std::mem::replace(&mut *repeat.expr, Expr::Verbatim(quote!(#items)));
                (&mut repeat.attrs, repeat.for_token.span, &mut repeat.body, Some(iterated))
            }
            _ => unreachable!("checked by the caller"),
        };
        let outer =
            attributes.extract_if(.., |attribute| matches!(attribute.style, AttrStyle::Outer));
        let outer = outer.collect();

        let counter = Ident::new("__vprof_iterations", Span::mixed_site());
        let site = self.sites.declare(&[" loop".to_owned()], keyword);
        let start = self.sites.statement("start_loop", quote!(#site #counter));
        prepend_parsed(body, self.sites.statement("count_iteration", quote!(#counter)));
        let repeat = std::mem::replace(expression, Expr::PLACEHOLDER);
        let counted = vec![verbatim(start), Stmt::Expr(repeat, None)];
        let statements = match iterated {
            // A `for` has not begun if a `?` leaves its header. `match` keeps the header's
            // temporaries until the loop ends, as `for` does.
            Some(iterated) => {
                let mut header: ExprMatch = parse_quote!(match () { #items => () });
                *header.expr = iterated;
                *header.arms[0].body = Expr::Block(block(keyword, counted));
                vec![Stmt::Expr(Expr::Match(header), Some(Default::default()))]
            }
            None => counted,
        };
        *expression = Expr::Block(ExprBlock { attrs: outer, ..block(keyword, statements) });
    }
}

/// A block whose braces have `span`. A span of the user's gives it their edition's rules.
fn block(span: Span, stmts: Vec<Stmt>) -> ExprBlock {
    ExprBlock {
        attrs: Vec::new(),
        label: None,
        block: Block { brace_token: token::Brace(span), stmts },
    }
}

impl VisitMut for Probes<'_, '_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::If(branch) => self.condition(branch),
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.iterations(expression),
            // The compiler evaluates `const` blocks and the lengths of arrays.
            Expr::Const(_) => {}
            Expr::Repeat(array) => self.visit_expr_mut(&mut array.expr),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    crate::body::skip_constants!();
}
