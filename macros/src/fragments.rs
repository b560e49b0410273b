//! Keeps the meaning of `macro_rules!` fragments in tokens that we take apart.
//!
//! Where `$e` is `1 + 1`, the compiler hands us `$e * 2` with invisible delimiters around the sum.
//! It ignores those once a procedural macro has touched them, and the product becomes 3. So we
//! write parentheses wherever the delimiters matter.

use crate::header::{is_word, refill};
use crate::invocations;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

/// The top-level tokens of `stream`.
pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens: Vec<_> = stream.into_iter().collect();
    for at in 0..tokens.len() {
        if let TokenTree::Group(group) = &tokens[at]
            && group.delimiter() == Delimiter::None
            && comes_apart(group, tokens[..at].last(), tokens.get(at + 1))
        {
            // The new span is this macro's, which keeps `unused_parens` quiet.
            tokens[at] = Group::new(Delimiter::Parenthesis, group.stream()).into();
        }
    }
    tokens
}

/// Like `trees`, with each fragment replaced by its tokens, so that an `$item` reads as an item.
pub fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    let tokens = trees(stream).into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    });
    tokens.collect()
}

/// `stream`, made safe for syn to take apart at any depth. What is printed from it must go through
/// [`invocations::unwrap`].
pub fn protect(stream: TokenStream) -> TokenStream {
    let tokens = trees(stream);
    let protected = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) if invocations::takes_arguments(&tokens[..at]) => {
            invocations::wrap(group).into()
        }
        TokenTree::Group(group) => refill(group, protect(group.stream())).into(),
        token => token.clone(),
    });
    protected.collect()
}

/// Whether a neighbour could bind to a part of `fragment` if it had no delimiters.
fn comes_apart(fragment: &Group, before: Option<&TokenTree>, after: Option<&TokenTree>) -> bool {
    let operator = |token: Option<&TokenTree>| match token {
        Some(TokenTree::Punct(punct)) => !matches!(punct.as_char(), ',' | ';'),
        Some(token) => is_word(token, "as") || is_word(token, "mut"),
        None => false,
    };
    let (postfix, block) = match after {
        Some(TokenTree::Punct(punct)) => (matches!(punct.as_char(), '.' | '?'), false),
        Some(TokenTree::Group(group)) => match group.delimiter() {
            Delimiter::Parenthesis | Delimiter::Bracket => (true, false),
            Delimiter::Brace => (false, true),
            Delimiter::None => (false, false),
        },
        _ => (false, false),
    };
    let crowded = operator(before) || operator(after) || postfix || block;
    crowded
        && match syn::parse2(fragment.stream()) {
            Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
            Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => postfix,
            // `$e()` calls a field, where `a.b()` would call a method.
            Ok(Expr::Field(_)) => {
                matches!(after, Some(TokenTree::Group(next)) if next.delimiter() == Delimiter::Parenthesis)
            }
            Ok(Expr::Lit(_)) => postfix && fragment.stream().to_string().starts_with('-'),
            // In `match $e { .. }` the literal's braces would be read as the arms.
            Ok(Expr::Struct(_)) => block,
            _ => false,
        }
}
