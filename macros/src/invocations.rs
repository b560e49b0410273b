//! Keeps the arguments of macro invocations exactly as they were written.
//!
//! The compiler knows which tokens had a space between them, and `stringify!`, `assert!` and the
//! labels of probes print that. It forgets once a stream is taken apart, and syn takes apart the
//! top level of each invocation. Groups below that level pass through whole. So while syn has the
//! code, `m!(a.b)` is wrapped as `m!(__vprof_written!(a.b))`.

use crate::header::{inside, is_punct, is_word, refill};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

pub const WRAPPER: &str = "__vprof_written";

/// Whether a group after `before` is the arguments of a macro, or the rules of a new one.
pub fn takes_arguments(before: &[TokenTree]) -> bool {
    match before {
        [.., keyword, bang, _] if is_word(keyword, "macro_rules") => is_punct(bang, '!'),
        [path @ .., bang] => is_punct(bang, '!') && ends_in_name(path),
        [] => false,
    }
}

/// Tells `m!(a)` from the negations `if !(a)` and `break 'label !(a)`.
fn ends_in_name(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., tick, _] if is_punct(tick, '\'') => false,
        [.., name @ TokenTree::Ident(_)] => syn::parse2::<Ident>(name.clone().into()).is_ok(),
        [.., last @ TokenTree::Group(fragment)] if fragment.delimiter() == Delimiter::None => {
            ends_in_name(&inside(last))
        }
        _ => false,
    }
}

pub fn wrap(arguments: &Group) -> Group {
    let wrapper = Ident::new(WRAPPER, Span::call_site());
    refill(arguments, quote!(#wrapper! #arguments))
}

/// `stream` with each wrapped group as it was. Groups that hold none are not touched.
pub fn unwrap(stream: TokenStream) -> TokenStream {
    unwrapped(stream.clone()).unwrap_or(stream)
}

fn unwrapped(stream: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = stream.into_iter().collect();
    let mut changed = false;
    for token in &mut tokens {
        let TokenTree::Group(group) = &*token else { continue };
        let restored = match &inside(token)[..] {
            [wrapper, _, written] if is_word(wrapper, WRAPPER) => Some(written.clone()),
            _ => unwrapped(group.stream()).map(|contents| refill(group, contents).into()),
        };
        if let Some(restored) = restored {
            (*token, changed) = (restored, true);
        }
    }
    changed.then(|| tokens.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fragments::protect;

    #[test]
    fn invocations_are_wrapped_and_negations_are_not() {
        for (code, wrapped) in [
            ("a::m!(n!(1)); { v![1] } m! {}", 3),
            ("macro_rules! m { () => { n!() } }", 1),
            ("if !(a) { return !{ b } } else { break 'c !(d != (e)) }", 0),
            ("fn f() -> ! { while !(m!()) {} }", 1),
        ] {
            let code: TokenStream = code.parse().unwrap();
            let protected = protect(code.clone());
            assert_eq!(protected.to_string().matches(WRAPPER).count(), wrapped, "{code}");
            assert_eq!(unwrap(protected).to_string(), code.to_string());
        }
    }
}
