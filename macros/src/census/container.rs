//! The option by which `cargo vprof` makes a container of another crate as plain as those of `std`.
//!
//! It is `__container = (Key, Value) { .. }`: the one or two types that the container holds, and the body
//! of `Container::open`. The derive supplies the generics, which differ between a crate's versions.

use proc_macro2::{Group, Ident, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Generics, Result, Token, Type, parenthesized};

pub struct Container {
    held: Vec<Type>,
    /// It sees the variables `this`, `field`, `first` and `second`, and the module `census`.
    body: Group,
}

impl Parse for Container {
    fn parse(input: ParseStream) -> Result<Container> {
        let list;
        parenthesized!(list in input);
        let held = list.parse_terminated(Type::parse, Token![,])?.into_iter().collect();
        Ok(Container { held, body: input.parse()? })
    }
}

impl Container {
    pub fn implementations(
        &self,
        name: &Ident,
        generics: &Generics,
        library: &TokenStream,
    ) -> TokenStream {
        let (Container { held, body }, private) = (self, quote!(#library::__private::census));
        let [first_type, second_type] =
            [0, 1].map(|at| held.get(at).map_or(quote!(()), |it| quote!(#it)));
        let [this, field, first, second] =
            ["this", "field", "first", "second"].map(|name| Ident::new(name, body.span()));
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let all_bounds = super::with_bounds(generics, held, library);
        quote! {
            impl #parameters #private::Container for #name #arguments #bounds {
                type First = #first_type;
                type Second = #second_type;

                #[inline]
                fn open<'__vprof>(
                    &'__vprof self,
                    #field: &mut #library::Field<'__vprof>,
                    #first: impl #private::Visitor<#first_type> + '__vprof,
                    #second: impl #private::Visitor<#second_type> + '__vprof,
                ) {
                    use #private;
                    let #this = self;
                    #body
                }
            }

            impl #parameters #library::Census for #name #arguments #all_bounds {
                #[inline]
                fn census<'__vprof>(&'__vprof self, #field: &mut #library::Field<'__vprof>) {
                    #private::Container::open(self, #field, #private::ByTrait, #private::ByTrait);
                }
            }
        }
    }
}
