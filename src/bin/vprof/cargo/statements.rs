//! Finds the statement on a line, and puts a probe before it.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Arm, Attribute, Block, Expr, Macro, Stmt};

use super::outline::tokens;
use super::plan::Edit;

/// A statement, or the expression of a `match` arm that has no braces.
struct Statement {
    /// The line on which it starts, after its attributes.
    line: usize,
    /// Its bytes, without its attributes.
    bytes: Range<usize>,
    /// Its attributes, on one line.
    attributes: String,
    is_arm: bool,
}

/// The edits that put `probe` before the first statement that starts on `line` of `text`.
pub fn insert_before(text: &str, line: usize, probe: &str) -> Result<Vec<Edit>, String> {
    let lines = text.lines().count();
    if line > lines {
        return Err(format!("the file ends at line {lines}"));
    }
    let mut finder = Finder::default();
    finder.search(tokens::lex(text).map_err(|_| "the file is not valid Rust")?, false);
    let on_line = finder.found.iter().filter(|statement| statement.line == line);
    match on_line.min_by_key(|statement| statement.bytes.start) {
        Some(Statement { bytes, is_arm: true, .. }) => Ok(vec![
            Edit::insert(bytes.start, format!("{{ {probe} ")),
            Edit::insert(bytes.end, "}"),
        ]),
        // The probe takes the statement's attributes and gives it a copy, so a `cfg` holds for both.
        Some(Statement { bytes, attributes, .. }) => {
            Ok(vec![Edit::insert(bytes.start, format!("{probe} {attributes}"))])
        }
        None => {
            let lines = || finder.found.iter().map(|statement| statement.line);
            let before = lines().filter(|&other| other < line).max();
            let after = lines().filter(|&other| other > line).min();
            let advice = match (before, after) {
                (Some(before), Some(after)) => format!("the nearest start on {before} and {after}"),
                (Some(one), None) | (None, Some(one)) => format!("the nearest starts on {one}"),
                (None, None) => "the file has none outside macros".to_owned(),
            };
            Err(format!("no statement starts on line {line}; {advice}"))
        }
    }
}

/// `tokens` with a plain name for each word that became a keyword after edition 2015.
fn without_later_keywords(tokens: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let plain = |(at, token): (usize, &TokenTree)| match (token, tokens.get(at + 1)) {
        (TokenTree::Group(group), _) => {
            let mut plain = Group::new(group.delimiter(), without_later_keywords(group.stream()));
            plain.set_span(group.span());
            plain.into()
        }
        // `dyn Trait` is in every edition.
        (TokenTree::Ident(word), Some(TokenTree::Ident(_))) if word == "dyn" => token.clone(),
        (TokenTree::Ident(word), _)
            if ["async", "await", "dyn", "try"].iter().any(|w| word == w) =>
        {
            Ident::new("name", word.span()).into()
        }
        _ => token.clone(),
    };
    tokens.iter().enumerate().map(plain).collect()
}

#[derive(Default)]
struct Finder {
    found: Vec<Statement>,
}

impl Finder {
    /// Finds the statements in `tokens`. Where those cannot be parsed, as in many macros and in
    /// some code of edition 2015, it tries each group in them by itself.
    fn search(&mut self, tokens: TokenStream, is_block: bool) {
        let statements = |input: ParseStream| {
            Attribute::parse_inner(input)?;
            Block::parse_within(input)
        };
        let parsed = statements.parse2(tokens.clone());
        match parsed.or_else(|_| statements.parse2(without_later_keywords(tokens.clone()))) {
            Ok(statements) if is_block => self.block(&statements),
            Ok(statements) => statements.iter().for_each(|statement| self.visit_stmt(statement)),
            Err(_) => {
                for token in tokens {
                    if let TokenTree::Group(group) = token {
                        self.search(group.stream(), group.delimiter() == Delimiter::Brace);
                    }
                }
            }
        }
    }

    fn block(&mut self, statements: &[Stmt]) {
        for statement in statements {
            if !matches!(statement, Stmt::Item(_)) {
                self.add(Vec::from_iter(quote::ToTokens::to_token_stream(statement)));
            }
            self.visit_stmt(statement);
        }
    }

    fn add(&mut self, tokens: Vec<TokenTree>) {
        let attributes = tokens.chunks_exact(2).take_while(|pair| tokens::is_punct(&pair[0], '#'));
        let (attributes, rest) = tokens.split_at(2 * attributes.count());
        let attributes = TokenStream::from_iter(attributes.to_vec()).to_string().replace('\n', " ");
        self.found.extend(rest.first().map(|first| Statement {
            line: first.span().start().line,
            bytes: first.span().byte_range(),
            attributes,
            is_arm: false,
        }));
    }
}

impl Visit<'_> for Finder {
    fn visit_block(&mut self, block: &Block) {
        self.block(&block.stmts);
    }

    fn visit_arm(&mut self, arm: &Arm) {
        if !matches!(&*arm.body, Expr::Block(body) if !body.block.stmts.is_empty()) {
            let span = arm.body.span();
            let (line, bytes) = (span.start().line, span.byte_range());
            self.found.push(Statement { line, bytes, attributes: String::new(), is_arm: true });
        }
        visit::visit_arm(self, arm);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.search(call.tokens.clone(), false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
fn f(x: u8) -> u8 {
    use a::b;
    let y = g(|| { 1 },
        x);
    #[cfg(unix)]
    h();
    match y {
        0 => x + 1,
        1 => { k(); }
        _ => {}
    }
    select! { a = b => {
        m()
    } }
}
trait Old { fn f(u8, &[u8]) { n(); } }";

    fn probed(line: usize) -> Result<String, String> {
        let mut text = SOURCE.to_owned();
        for edit in insert_before(SOURCE, line, "P;")?.iter().rev() {
            text.replace_range(edit.bytes.clone(), &edit.text);
        }
        assert_eq!(text.lines().count(), SOURCE.lines().count());
        Ok(text.lines().nth(line - 1).unwrap().trim().to_owned())
    }

    #[test]
    fn the_probe_goes_before_the_first_statement_or_arm_of_its_line() {
        for (line, expected) in [
            (3, "P; let y = g(|| { 1 },"),
            (6, "P; # [cfg (unix)]h();"),
            (8, "0 => { P; x + 1},"),
            (9, "1 => { P; k(); }"),
            (10, "_ => { P; {}}"),
            (13, "P; m()"),
            (16, "trait Old { fn f(u8, &[u8]) { P; n(); } }"),
        ] {
            assert_eq!(probed(line).unwrap(), expected);
        }
    }

    #[test]
    fn a_line_without_a_statement_gets_the_nearest_with_one() {
        for (line, reason) in [
            (2, "no statement starts on line 2; the nearest starts on 3"),
            (4, "no statement starts on line 4; the nearest start on 3 and 6"),
            (17, "the file ends at line 16"),
        ] {
            assert_eq!(probed(line).unwrap_err(), reason);
        }
    }
}
