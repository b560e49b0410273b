//! An attribute on an `impl`, a trait or a module.
//!
//! The group appends a copy of the attribute, marked as inherited, to the attributes of each
//! member. A member's own attribute therefore expands first, and removes the copy. So the group
//! never has to recognise its members' attributes, which may be imported under any name or sit in
//! a `cfg_attr`.

use crate::fragments;
use crate::header::{self, Header, Keyword, braces, inside, is_punct, is_word};
use crate::options::{INHERITED, Options};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

pub fn hand_down(group: &Header, options: &Options) -> TokenStream {
    let (head, body) = (group.head(), group.body().expect("a group has braces"));
    let tokens = fragments::flatten(body.stream());
    let (inner_attributes, members) = header::split_inner_attributes(&tokens);

    let mut contents = quote!(#(#inner_attributes)*);
    for member in split_members(members) {
        let header = Header::new(member);
        let (attributes, rest) = member.split_at(header.attributes.len());
        let inherits = header.keyword().is_some() && header.body().is_some();
        let inherited = inherits.then(|| options.handed_down());
        contents.extend(quote!(#(#attributes)* #inherited #(#rest)*));
    }
    let body = header::refill(body, contents);
    quote!(#(#head)* #body)
}

/// Braces may also cut an item short, as in `const A: B = B {};`. That does no harm, since what is
/// left of it does not start like an item.
fn split_members(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split_inclusive(|token| is_punct(token, ';') || braces(token).is_some())
}

/// An item that draws a warning, if `group` is a module and all its functions are out of reach.
///
/// An `impl` that holds only a macro is common, and so is a script that marks every `impl`.
pub fn warning(group: &Header, options: &Options) -> Option<TokenStream> {
    let is_module = group.keyword() == Some(Keyword::Mod);
    if options.inherited || !is_module || contents(group) != Contents::OutOfReach {
        return None;
    }
    let name = options.kind.name();
    let note = format!(
        "`#[vprof::{name}]` cannot see into `include!`, another macro or another file, and finds no \
         function here; put it on the functions themselves"
    );
    let place = group.keyword_span();
    let choose = options.private("instrumented", Span::call_site());
    let constant = Ident::new("NOTHING_IS_RECORDED", place);
    // Stable Rust has no other way for a macro to warn. With `warn(warnings)` it stays a warning
    // under `deny(warnings)`, since nothing is wrong with the program.
    Some(quote!(#choose! { {} {
        #[warn(warnings, deprecated)]
        const _: () = {
            #[deprecated = #note]
            const #constant: () = ();
            #constant
        };
    } }))
}

/// What an attribute finds in a group. Of the findings for its members, the greatest is the group's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contents {
    NoCode,
    /// A macro's invocation or a module in another file, either of which may hold functions.
    OutOfReach,
    Function,
}

fn contents(group: &Header) -> Contents {
    let tokens = group.body().map(|body| fragments::flatten(body.stream())).unwrap_or_default();
    let of_member = |member: &[TokenTree]| {
        let header = Header::new(member);
        let item = &member[header.attributes.len()..];
        match (header.keyword(), header.body()) {
            (Some(Keyword::Fn), Some(_)) => Contents::Function,
            (Some(_), Some(_)) => contents(&header),
            (Some(Keyword::Mod), None) => Contents::OutOfReach,
            (None, _) if is_invocation(item) => Contents::OutOfReach,
            _ => Contents::NoCode,
        }
    };
    let members = split_members(header::split_inner_attributes(&tokens).1);
    members.map(of_member).max().unwrap_or(Contents::NoCode)
}

/// Whether `item` is a path, a `!` and arguments.
fn is_invocation(item: &[TokenTree]) -> bool {
    let mut after_path = item
        .iter()
        .skip_while(|token| is_punct(token, ':') || matches!(token, TokenTree::Ident(_)));
    after_path.next().is_some_and(|bang| is_punct(bang, '!'))
        && matches!(after_path.next(), Some(TokenTree::Group(_)))
}

/// Removes the copies of this attribute that groups gave the item, and says if there were any.
/// Of their options only the path to vprof carries over.
pub fn disinherit(item: &mut Vec<TokenTree>, options: &mut Options) -> bool {
    let before = item.len();
    for at in (0..header::split_attributes(item).0.len()).step_by(2).rev() {
        if let [.., name, list @ TokenTree::Group(group)] = &inside(&item[at + 1])[..]
            && is_word(name, options.kind.name())
            && inside(list).first().is_some_and(|first| is_word(first, INHERITED))
            && let Ok(inherited) = Options::parse(options.kind, group.stream())
        {
            options.library = options.library.take().or(inherited.library);
            item.drain(at..at + 2);
        }
    }
    item.len() < before
}

#[cfg(test)]
mod tests {
    use crate::attribute::expand;
    use crate::options::Kind;
    use quote::quote;

    #[test]
    fn only_members_with_code_inherit() {
        let item = quote! {
            trait T {
                #![a]
                const A: B = B { f: 1 };
                fn required();
                #[inline] fn provided() {}
                m! { fn hidden() {} }
            }
        };
        let expected = quote! {
            trait T {
                #![a]
                const A: B = B { f: 1 };
                fn required();
                #[inline] #[v::time(__inherited, created, crate = v)] fn provided() {}
                m! { fn hidden() {} }
            }
        };
        let expanded = expand(Kind::Time, quote!(crate = v, created), item);
        assert_eq!(expanded.to_string(), expected.to_string());
    }

    #[test]
    fn a_module_draws_a_warning_only_if_all_its_code_is_out_of_reach() {
        for (item, warns) in [
            (
                quote!(
                    mod m {
                        #![a]
                        use b::*;
                        #[c]
                        std::include!("d.rs");
                    }
                ),
                true,
            ),
            (
                quote!(
                    mod m {
                        mod inner {
                            mod elsewhere;
                        }
                        struct A;
                    }
                ),
                true,
            ),
            (quote!(impl A { methods! { fn f() {} } }), false),
            (
                quote!(
                    mod m {
                        include!("d.rs");
                        impl A {
                            fn f() {}
                        }
                    }
                ),
                false,
            ),
            (
                quote!(
                    mod m {
                        const A: &str = include_str!("a");
                        macro_rules! n {
                            () => {};
                        }
                    }
                ),
                false,
            ),
            (
                quote!(
                    trait T {
                        fn required();
                    }
                ),
                false,
            ),
        ] {
            let expanded = |options| expand(Kind::Calls, options, item.clone()).to_string();
            assert_eq!(expanded(quote!()).contains("deprecated"), warns, "{item}");
            assert!(!expanded(quote!(__inherited)).contains("deprecated"), "{item}");
        }
    }

    #[test]
    fn sampling_reaches_the_probe_of_each_member() {
        let group = expand(Kind::Time, quote!(__sampled), quote!(impl A { fn f() {} }));
        assert!(group.to_string().contains("(__inherited , __sampled)"), "{group}");
        let member = expand(
            Kind::Time,
            quote!(__inherited, __sampled),
            quote!(
                fn f() {}
            ),
        );
        assert!(member.to_string().contains("time_call ! (sampled)"), "{member}");
    }

    #[test]
    fn skip_removes_only_the_inherited_attribute_of_its_own_kind() {
        let kept = quote!(#[::vprof::time(__inherited)] #[other::calls(all)]);
        let item = quote!(#kept #[::vprof::calls(__inherited)] fn f() {});
        let expanded = expand(Kind::Calls, quote!(skip), item);
        assert_eq!(expanded.to_string(), quote!(#kept fn f() {}).to_string());
    }
}
