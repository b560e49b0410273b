//! Finds the body that the user wrote, in a function that another attribute has rewritten.
//!
//! `#[async_trait]`, `#[tokio::main]` and our own attributes put the body inside code with branches
//! of its own, which are not the user's blocks. They keep the span of the body's braces, and may
//! give it to braces around the body too. `#[tracing::instrument]` keeps it for the outermost
//! braces alone, and there the body is known by its statements.

use crate::header::split_attributes;
use proc_macro2::{Delimiter, Span, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Item, Stmt};

/// Calls `action` on the user's body, or on `function` itself if the source does not tell.
pub fn with_users_body(function: &mut Block, action: &mut dyn FnMut(&mut Block)) {
    let mut search = Search { body: None, action, done: false };
    search.visit_block_mut(function);
    if !search.done {
        (search.action)(function);
    }
}

/// Looks for the innermost block that has the text of the first braces found in the source.
struct Search<'a> {
    body: Option<String>,
    action: &'a mut dyn FnMut(&mut Block),
    done: bool,
}

impl VisitMut for Search<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if self.done {
            return;
        }
        let text = block.brace_token.span.join().source_text();
        let text = text.filter(|text| text.starts_with('{'));
        if self.body.is_none() {
            self.body.clone_from(&text);
        }
        visit_mut::visit_block_mut(self, block);
        // Generated code may borrow the body's span for all its tokens, and then starts with one.
        let start = || first_token(block).and_then(|span| span.source_text());
        if !self.done && text.is_some() && text == self.body && start() != text {
            let mut inner = FirstWritten { body: text, action: self.action, done: false };
            inner.visit_block_mut(block);
            if !inner.done {
                (self.action)(block);
            }
            self.done = true;
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// Looks for the outermost block with a statement that stands in the source.
struct FirstWritten<'a> {
    body: Option<String>,
    action: &'a mut dyn FnMut(&mut Block),
    done: bool,
}

impl FirstWritten<'_> {
    /// Whether the source has the statement's first token at that token's span.
    fn is_written(&self, statement: &Stmt) -> bool {
        let tokens: Vec<_> = statement.to_token_stream().into_iter().collect();
        let Some(first) = split_attributes(&tokens).1.first() else { return false };
        let start = match first {
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::Parenthesis => "(".to_owned(),
                Delimiter::Bracket => "[".to_owned(),
                Delimiter::Brace => "{".to_owned(),
                Delimiter::None => return true,
            },
            token => token.to_string(),
        };
        let text = first.span().source_text();
        text != self.body && text.is_none_or(|text| text.starts_with(&start))
    }
}

impl VisitMut for FirstWritten<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        if !self.done && block.stmts.iter().any(|statement| self.is_written(statement)) {
            (self.action)(block);
            self.done = true;
        } else if !self.done {
            visit_mut::visit_block_mut(self, block);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn first_token(block: &Block) -> Option<Span> {
    Some(block.stmts.first()?.to_token_stream().into_iter().next()?.span())
}
