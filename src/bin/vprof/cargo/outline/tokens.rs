//! Small questions about the tokens of a source file.

use proc_macro2::{Delimiter, Group, LexError, TokenStream, TokenTree};

/// The bytes of `text` that come before its Rust: a byte order mark, and a `#!` line.
pub fn preamble(text: &str) -> usize {
    let code = text.trim_start_matches('\u{feff}');
    let is_shebang = code.strip_prefix("#!").is_some_and(|rest| !rest.trim().starts_with('['));
    let shebang = code.split_inclusive('\n').next().filter(|_| is_shebang);
    text.len() - code.len() + shebang.map_or(0, str::len)
}

/// The tokens of a file, whose spans count its lines and bytes.
pub fn lex(text: &str) -> Result<TokenStream, LexError> {
    let (preamble, code) = text.split_at(preamble(text));
    let blank = preamble.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
    (String::from_iter(blank) + code).parse()
}

pub fn inside(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `token` is `word`, or has it inside at any depth.
pub fn has_word(token: &TokenTree, word: &str) -> bool {
    match token {
        TokenTree::Group(group) => group.stream().into_iter().any(|token| has_word(&token, word)),
        _ => is_word(token, word),
    }
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn delimited(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    syn::parse2::<syn::LitStr>(token.clone().into()).ok().map(|literal| literal.value())
}

/// The indices of those `tokens` of an item's header that are outside all `<` and `>`. An opening
/// `<` counts as inside, and its `>` as outside.
pub fn outside_generics(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..tokens.len()).filter(move |&at| {
        let is_arrow = at > 0 && is_punct(&tokens[at - 1], '-');
        if is_punct(&tokens[at], '<') {
            depth += 1;
        } else if is_punct(&tokens[at], '>') && !is_arrow {
            depth = depth.saturating_sub(1);
        }
        depth == 0
    })
}

/// The index of the braces or the `;` that end the header with which `tokens` start.
pub fn end_of_header(tokens: &[TokenTree]) -> Option<usize> {
    outside_generics(tokens).find(|&at| match &tokens[..=at] {
        // A type that is written as a macro call.
        [.., TokenTree::Ident(_), bang, _] if is_punct(bang, '!') => false,
        _ => is_punct(&tokens[at], ';') || delimited(&tokens[at], Delimiter::Brace).is_some(),
    })
}

/// What stands before the keyword of an item.
pub struct Prefix<'a> {
    /// The visibility, and words such as `const`.
    pub qualifiers: &'a [TokenTree],
    /// The contents of each outer attribute.
    pub attributes: Vec<Vec<TokenTree>>,
}

impl<'a> Prefix<'a> {
    /// Reads back from the end of `before`.
    pub fn new(before: &'a [TokenTree]) -> Prefix<'a> {
        const WORDS: [&str; 6] = ["pub", "default", "const", "async", "unsafe", "extern"];
        let mut rest = before;
        loop {
            rest = match rest {
                [rest @ .., word] if WORDS.iter().any(|known| is_word(word, known)) => rest,
                [rest @ .., word, TokenTree::Group(_)] if is_word(word, "pub") => rest,
                [rest @ .., word, TokenTree::Literal(_)] if is_word(word, "extern") => rest,
                _ => break,
            };
        }
        let attribute = |pair: &[TokenTree]| {
            delimited(&pair[1], Delimiter::Bracket).filter(|_| is_punct(&pair[0], '#')).map(inside)
        };
        let attributes = rest.rchunks_exact(2).map_while(attribute).collect();
        Prefix { qualifiers: &before[rest.len()..], attributes }
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.qualifiers.iter().any(|token| is_word(token, qualifier))
    }
}

/// The contents of each `#![..]` with which `body` starts.
pub fn inner_attributes(body: &Group) -> Vec<Vec<TokenTree>> {
    let attribute = |three: &[TokenTree]| {
        let is_inner = is_punct(&three[0], '#') && is_punct(&three[1], '!');
        delimited(&three[2], Delimiter::Bracket).filter(|_| is_inner).map(inside)
    };
    inside(body).chunks_exact(3).map_while(attribute).collect()
}

/// `attribute` itself, or each of those that it stands for if it is a `cfg_attr`.
pub fn without_cfg_attr(attribute: &[TokenTree]) -> Vec<Vec<TokenTree>> {
    match attribute {
        [name, TokenTree::Group(list)] if is_word(name, "cfg_attr") => {
            let list = inside(list);
            list.split(|token| is_punct(token, ',')).skip(1).flat_map(without_cfg_attr).collect()
        }
        _ => vec![attribute.to_vec()],
    }
}

/// The number of tokens in `token`, which counts as one itself.
pub fn count(token: &TokenTree) -> usize {
    match token {
        TokenTree::Group(group) => {
            1 + group.stream().into_iter().map(|it| count(&it)).sum::<usize>()
        }
        _ => 1,
    }
}
