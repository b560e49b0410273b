//! The text of a condition, on one line and spaced as it was written.
//!
//! Tokens that syn has printed have lost their spacing, but each still knows where it stood.

use crate::header::is_punct;
use crate::{body, invocations};
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

pub fn of(condition: TokenStream) -> String {
    let mut label = Label { text: String::new(), end: None };
    label.tokens(invocations::unwrap(condition));
    label.text
}

/// A line and a column.
type Position = (usize, usize);

struct Label {
    text: String,
    /// Where the last token ended, or `None` if no space may follow it.
    end: Option<Position>,
}

impl Label {
    fn tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        // `blocks` may have put a counter into a closure.
        let statements = tokens.split_inclusive(|token| is_punct(token, ';'));
        for token in statements.filter(|statement| !body::is_probe(statement)).flatten() {
            match token {
                TokenTree::Group(group) => {
                    let [open, close] = match group.delimiter() {
                        Delimiter::Parenthesis => ["(", ")"],
                        Delimiter::Bracket => ["[", "]"],
                        Delimiter::Brace => ["{", "}"],
                        Delimiter::None => {
                            self.tokens(group.stream());
                            continue;
                        }
                    };
                    self.push(open, group.span_open());
                    self.end = self.end.filter(|_| open == "{");
                    self.tokens(group.stream());
                    self.end = self.end.filter(|_| open == "{");
                    self.push(close, group.span_close());
                }
                // Each half of a lifetime, and of some operators, has the span of the whole.
                TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => {
                    self.push(&token.to_string(), token.span());
                    self.end = None;
                }
                _ => self.push(&token.to_string(), token.span()),
            }
        }
    }

    fn push(&mut self, text: &str, span: Span) {
        let (start, end) = (span.unwrap().start(), span.unwrap().end());
        // A chain of calls may be broken into lines before each `.`.
        let follows = |last: Position| {
            last == (start.line(), start.column()) || text == "." && last.0 != start.line()
        };
        if self.end.is_some_and(|last| !follows(last)) {
            self.text.push(' ');
        }
        self.text += text;
        self.end = Some((end.line(), end.column()));
    }
}
