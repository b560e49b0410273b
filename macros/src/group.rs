//! An attribute on an `impl`, a trait or a module.
//!
//! The group appends a copy of the attribute, marked as inherited, to the attributes of each
//! member. A member's own attribute therefore expands first, and removes the copy. So the group
//! never has to recognise its members' attributes, which may be imported under any name or sit in
//! a `cfg_attr`.

use crate::fragments;
use crate::header::{self, Header, braces, inside, is_punct, is_word};
use crate::options::{INHERITED, Options};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

pub fn hand_down(group: &Header, options: &Options) -> TokenStream {
    let (head, body) = (group.head(), group.body().expect("a group has braces"));
    let tokens = fragments::flatten(body.stream());
    let (inner_attributes, members) = header::split_inner_attributes(&tokens);

    let mut contents = quote!(#(#inner_attributes)*);
    // Braces may also cut an item short, as in `const A: B = B {};`. That does no harm, since
    // what is left of it does not start like an item.
    for member in members.split_inclusive(|token| is_punct(token, ';') || braces(token).is_some()) {
        let header = Header::new(member);
        let (attributes, rest) = member.split_at(header.attributes.len());
        let inherits = header.keyword().is_some() && header.body().is_some();
        let inherited = inherits.then(|| options.handed_down());
        contents.extend(quote!(#(#attributes)* #inherited #(#rest)*));
    }
    let body = header::refill(body, contents);
    quote!(#(#head)* #body)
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
    fn adaptive_timing_reaches_the_probe_of_each_member() {
        let group = expand(Kind::Time, quote!(__adaptive), quote!(impl A { fn f() {} }));
        assert!(group.to_string().contains("(__inherited , __adaptive)"), "{group}");
        let member = expand(
            Kind::Time,
            quote!(__inherited, __adaptive),
            quote!(
                fn f() {}
            ),
        );
        assert!(member.to_string().contains("time_call ! (adaptive)"), "{member}");
    }

    #[test]
    fn skip_removes_only_the_inherited_attribute_of_its_own_kind() {
        let kept = quote!(#[::vprof::time(__inherited)] #[other::calls(all)]);
        let item = quote!(#kept #[::vprof::calls(__inherited)] fn f() {});
        let expanded = expand(Kind::Calls, quote!(skip), item);
        assert_eq!(expanded.to_string(), quote!(#kept fn f() {}).to_string());
    }
}
