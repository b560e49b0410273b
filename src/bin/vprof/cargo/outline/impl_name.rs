//! The name of an `impl`, spelled as reports spell it: `Type` or `<Type as Trait>`.
//!
//! Reports take their names from the compiler, which also sees through aliases. This goes by the
//! text alone, so that patterns can choose functions before anything is compiled.

use proc_macro2::{Delimiter, TokenTree};

use super::tokens::{inside, is_punct, is_word, outside_generics};

/// The name for `header`, which is all between `impl` and the braces.
pub fn of(header: &[TokenTree]) -> String {
    let generics = match header.first() {
        Some(first) if is_punct(first, '<') => outside_generics(header).next().map(|end| end + 1),
        _ => None,
    };
    let (generics, rest) = header.split_at(generics.unwrap_or(0));
    let parameters = parameters(generics.get(1..).unwrap_or_default());
    let find = |word| outside_generics(rest).find(|&at| is_word(&rest[at], word));
    let rest = &rest[..find("where").unwrap_or(rest.len())];
    let spelled = |tokens| spell(tokens, &parameters);
    match find("for").filter(|&at| 0 < at && at < rest.len()) {
        Some(at) => format!("<{} as {}>", spelled(&rest[at + 1..]), spelled(&rest[..at])),
        None => spelled(rest),
    }
}

/// The names of the type parameters in `list`. The compiler keeps those of const parameters.
fn parameters(list: &[TokenTree]) -> Vec<String> {
    let commas = outside_generics(list).filter(|&at| is_punct(&list[at], ','));
    let starts = [0].into_iter().chain(commas.map(|at| at + 1));
    starts.filter_map(|start| Some(list.get(start)?.to_string())).collect()
}

/// A type or trait without paths and lifetimes, with `_` for each of `parameters`, and without a
/// list of arguments that would hold nothing else.
fn spell(mut tokens: &[TokenTree], parameters: &[String]) -> String {
    let mut text = String::new();
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        match (token, rest) {
            (TokenTree::Ident(_), [colon, ..]) if is_punct(colon, ':') => {}
            (TokenTree::Ident(word), _) => {
                if text.ends_with(|last: char| last.is_alphanumeric()) {
                    text.push(' ');
                }
                let word = word.to_string();
                text += if parameters.contains(&word) { "_" } else { &word };
                if word == "mut" {
                    text.push(' ');
                }
            }
            (TokenTree::Punct(quote), [_lifetime, rest @ ..]) if quote.as_char() == '\'' => {
                text += if text.ends_with('&') { "" } else { "'_" };
                tokens = rest;
            }
            (TokenTree::Punct(punct), _) => match punct.as_char() {
                ':' => {}
                '>' if text.ends_with('-') => text += "> ",
                '>' => match text.trim_end_matches(['_', '\'', ',', ' ']).strip_suffix('<') {
                    Some(before) => text.truncate(before.len()),
                    None => text.push('>'),
                },
                '-' => text += " -",
                '+' => text += " + ",
                symbol @ (',' | ';') => text.extend([symbol, ' ']),
                symbol => text.push(symbol),
            },
            (TokenTree::Group(group), _) => {
                let contents = spell(&inside(group), parameters);
                text += &match group.delimiter() {
                    Delimiter::Parenthesis => format!("({})", contents.trim_end()),
                    Delimiter::Bracket => format!("[{contents}]"),
                    _ => contents,
                };
            }
            (TokenTree::Literal(literal), _) => text += &literal.to_string(),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_those_of_the_report() {
        for (header, name) in [
            ("crate::lex::Lexer", "Lexer"),
            (
                "<'a, T: Into<Vec<u8>>, const N: usize> Stack<'a, T, N> where T: Copy",
                "Stack<'_, _, N>",
            ),
            ("Stack<std::string::String>", "Stack<String>"),
            ("<T> ::core::fmt::Display for Stack<T>", "<Stack as Display>"),
            ("Sum for [u8; 4]", "<[u8; 4] as Sum>"),
            ("From<fn() -> u8> for X", "<X as From<fn() -> u8>>"),
            ("<'a, F> Run for &'a mut Job<F> where for<'b> F: Fn(&'b u8)", "<&mut Job as Run>"),
        ] {
            let tokens = Vec::from_iter(super::super::tokens::lex(header).unwrap());
            assert_eq!(super::of(&tokens), name);
        }
    }
}
