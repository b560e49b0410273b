//! Reads what an item is from its top-level tokens.
//!
//! Nothing inside the item is parsed or printed again. That keeps expansion quick, lets through
//! syntax that is newer than this crate, and leaves half-typed code to the compiler's own errors.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Fn,
    Impl,
    Trait,
    Mod,
}

/// An item as attributes, then visibility and qualifiers, then a keyword and the rest.
pub struct Header<'a> {
    pub attributes: &'a [TokenTree],
    qualifiers: &'a [TokenTree],
    from_keyword: &'a [TokenTree],
    tokens: &'a [TokenTree],
}

impl<'a> Header<'a> {
    pub fn new(tokens: &'a [TokenTree]) -> Self {
        let (attributes, rest) = split_attributes(tokens);
        let qualifiers = rest.iter().take_while(|token| match token {
            TokenTree::Ident(word) => ["pub", "default", "const", "async", "unsafe", "extern"]
                .iter()
                .any(|qualifier| word == qualifier),
            // The `(crate)` of `pub(crate)`, and the `"C"` of `extern "C"`.
            TokenTree::Group(group) => group.delimiter() == Delimiter::Parenthesis,
            TokenTree::Literal(_) => true,
            TokenTree::Punct(_) => false,
        });
        let (qualifiers, from_keyword) = rest.split_at(qualifiers.count());
        Self { attributes, qualifiers, from_keyword, tokens }
    }

    /// `None` for an item that holds no functions.
    pub fn keyword(&self) -> Option<Keyword> {
        match self.from_keyword.first()?.to_string().as_str() {
            "fn" => Some(Keyword::Fn),
            "impl" => Some(Keyword::Impl),
            "trait" => Some(Keyword::Trait),
            "mod" => Some(Keyword::Mod),
            _ => None,
        }
    }

    pub fn keyword_span(&self) -> Span {
        self.from_keyword.first().map_or_else(Span::call_site, TokenTree::span)
    }

    pub fn name_span(&self) -> Span {
        self.from_keyword.get(1).map_or_else(Span::call_site, TokenTree::span)
    }

    pub fn qualifier(&self, word: &str) -> Option<Span> {
        self.qualifiers.iter().find(|token| is_word(token, word)).map(TokenTree::span)
    }

    /// Where `#[unsafe(naked)]` is among the attributes.
    pub fn naked(&self) -> Option<Span> {
        self.attributes.chunks(2).find_map(|attribute| match &inside(&attribute[1])[..] {
            [wrapper, name] if is_word(wrapper, "unsafe") => {
                inside(name).first().filter(|name| is_word(name, "naked")).map(TokenTree::span)
            }
            _ => None,
        })
    }

    /// Whether any of the attributes may be a macro, which could rewrite the item.
    pub fn may_be_rewritten(&self) -> bool {
        const BUILT_IN: [&str; 7] = ["doc", "inline", "cold", "must_use", "allow", "expect", "cfg"];
        self.attributes.chunks(2).any(|attribute| {
            let name = inside(&attribute[1]).into_iter().next();
            !name.is_some_and(|name| BUILT_IN.iter().any(|known| is_word(&name, known)))
        })
    }

    pub fn body(&self) -> Option<&'a Group> {
        self.tokens.last().and_then(braces)
    }

    /// Everything before the body, or before the `;` that stands for it.
    pub fn head(&self) -> &'a [TokenTree] {
        &self.tokens[..self.tokens.len().saturating_sub(1)]
    }
}

/// Splits off the outer attributes, each of which is two tokens.
pub fn split_attributes(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let attributes = tokens.chunks_exact(2).take_while(|pair| is_punct(&pair[0], '#'));
    tokens.split_at(2 * attributes.count())
}

/// Splits off the inner attributes, each of which is three tokens.
pub fn split_inner_attributes(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let attributes = tokens
        .chunks_exact(3)
        .take_while(|triple| is_punct(&triple[0], '#') && is_punct(&triple[1], '!'));
    tokens.split_at(3 * attributes.count())
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `word` is among the tokens, at any depth.
pub fn contains_word(tokens: &[TokenTree], word: &str) -> bool {
    tokens.iter().any(|token| is_word(token, word) || contains_word(&inside(token), word))
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn braces(token: &TokenTree) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}

/// The tokens in a group; none for any other token.
pub fn inside(token: &TokenTree) -> Vec<TokenTree> {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().collect(),
        _ => Vec::new(),
    }
}

/// `group` with other contents. Its span stays, for that carries the edition as well as the line.
pub fn refill(group: &Group, contents: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keyword_is_found_behind_attributes_and_qualifiers() {
        for (item, keyword) in [
            ("#[a] #[b(fn)] pub(in a::b) const unsafe extern \"C\" fn f() {}", Some(Keyword::Fn)),
            ("unsafe impl<T> Send for A<T> {}", Some(Keyword::Impl)),
            ("pub unsafe trait T {}", Some(Keyword::Trait)),
            ("pub(crate) mod m {}", Some(Keyword::Mod)),
            ("const F: fn() = f;", None),
            ("unsafe extern \"C\" { fn f(); }", None),
            ("macro_rules! m { () => { fn f() {} } }", None),
            ("", None),
        ] {
            let tokens: Vec<_> = item.parse::<TokenStream>().unwrap().into_iter().collect();
            assert_eq!(Header::new(&tokens).keyword(), keyword, "{item}");
        }
    }
}
