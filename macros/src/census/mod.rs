//! `#[derive(Census)]`.
//!
//! The implementation lists the type's members once, for the first value of a census, and then shows
//! each field to `vprof::__private::census::visit!`, which needs no trait of the field's type.

mod container;
mod field_types;
mod options;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parse;
use syn::{Attribute, Fields, Generics, Index, Item, Member, Result, Type};

use crate::edition;
use options::Options;

/// A variant of an enum, or all of a struct.
struct Variant<'a> {
    name: Option<&'a Ident>,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    is_skipped: bool,
}

/// The derive as users write it.
pub fn derive(item: TokenStream) -> TokenStream {
    expand(item, quote!(::vprof)).unwrap_or_else(syn::Error::into_compile_error)
}

/// The derive as `cargo vprof` inserts it. A type that it cannot read stays opaque.
pub fn derive_unasked(item: TokenStream) -> TokenStream {
    expand(item, quote!(::__vprof)).unwrap_or_default()
}

fn expand(item: TokenStream, usual_library: TokenStream) -> Result<TokenStream> {
    let item = edition::parse(Item::parse, item)?;
    let (attributes, name, generics) = match &item {
        Item::Struct(item) => (&item.attrs, &item.ident, &item.generics),
        Item::Enum(item) => (&item.attrs, &item.ident, &item.generics),
        Item::Union(item) => (&item.attrs, &item.ident, &item.generics),
        _ => return Err(syn::Error::new(Span::call_site(), "expected a struct or an enum")),
    };
    let options = Options::of_type(attributes)?;
    let library = options.library.unwrap_or(usual_library);
    if let Some(container) = options.container {
        return Ok(container.implementations(name, generics, &library));
    }
    // A field of a union may hold nothing, and one of a packed struct cannot be borrowed.
    let variants = match &item {
        Item::Struct(item) if !is_packed(attributes) => {
            vec![Variant::new(None, &item.fields, false)?]
        }
        Item::Enum(item) => {
            let variants = item.variants.iter().map(|variant| {
                Variant::new(Some(&variant.ident), &variant.fields, Options::skips(&variant.attrs)?)
            });
            variants.collect::<Result<_>>()?
        }
        _ => Vec::new(),
    };
    let field = Ident::new("__vprof_field", Span::mixed_site());
    let private = quote!(#library::__private::census);
    let body = match variants.is_empty() {
        true => quote!(#field.opaque(self);),
        false => body(&variants, &field, &private),
    };
    let owned = owned_parameters(generics, &variants);
    let bounds = with_bounds(generics, &owned, &library);
    let (parameters, arguments, own_bounds) = generics.split_for_impl();
    // Where an argument lacks the trait, the same body still sees all but the values of the parameters.
    let without_bounds = (!owned.is_empty()).then(|| {
        quote! {
            #[automatically_derived]
            impl #parameters #private::Container for #name #arguments #own_bounds {
                type First = ();
                type Second = ();

                #[inline]
                fn open<'__vprof>(
                    &'__vprof self,
                    #field: &mut #library::Field<'__vprof>,
                    _: impl #private::Visitor<()> + '__vprof,
                    _: impl #private::Visitor<()> + '__vprof,
                ) {
                    #body
                }
            }
        }
    });
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #library::Census for #name #arguments #bounds {
            #[inline]
            fn census<'__vprof>(&'__vprof self, #field: &mut #library::Field<'__vprof>) {
                #library::__private::instrumented! { {} { #body } }
            }
        }

        #library::__private::instrumented! { {} { #without_bounds } }
    })
}

impl<'a> Variant<'a> {
    fn new(name: Option<&'a Ident>, fields: &'a Fields, is_skipped: bool) -> Result<Variant<'a>> {
        let field = |(field, member): (&'a syn::Field, Member)| {
            let is_skipped = Options::skips(&field.attrs)? || is_skipped;
            Ok(Field { member, ty: &field.ty, is_skipped })
        };
        let fields = fields.iter().zip(fields.members()).map(field).collect::<Result<_>>()?;
        Ok(Variant { name, fields })
    }
}

fn body(variants: &[Variant], field: &Ident, private: &TokenStream) -> TokenStream {
    let [inside, members] =
        ["__vprof_inside", "__vprof_members"].map(|name| Ident::new(name, Span::mixed_site()));
    let (mut description, mut arms, mut index) = (TokenStream::new(), TokenStream::new(), 0_usize);
    for (number, variant) in variants.iter().enumerate() {
        let (mut path, mut bindings, mut visits) = (quote!(Self), Vec::new(), TokenStream::new());
        if let Some(name) = variant.name {
            let text = name.unraw().to_string();
            description.extend(quote!(#members.variant(#text);));
            visits.extend(quote!(#inside.variant(#field, #number);));
            path.extend(quote!(::#name));
        }
        for Field { member, ty, is_skipped } in &variant.fields {
            let text = match member {
                Member::Named(name) => name.unraw().to_string(),
                Member::Unnamed(position) => position.index.to_string(),
            };
            description.extend(match variant.name {
                Some(_) => quote!(#members.field::<#ty>(#text);),
                None => quote!(#members.field_of(#text, &self.#member);),
            });
            if !is_skipped {
                let value = format_ident!("__vprof_{index}", span = Span::mixed_site());
                bindings.push(quote!(#member: #value));
                visits.extend(quote!(#inside.member(#field, #index);));
                visits.extend(visit(&value, ty, field, private));
            }
            index += 1;
        }
        arms.extend(quote!(#path { #(#bindings,)* .. } => { #visits }));
    }
    quote! {
        static __VPROF_DECLARATION: #private::Byte = 0;
        let #inside =
            #private::Inside::enter(#field, self, &__VPROF_DECLARATION, &|#members| { #description });
        match self { #arms }
        #inside.leave(#field);
    }
}

/// The statements that show `value`, which is a reference to a `ty`, to `field`.
fn visit(value: &Ident, ty: &Type, field: &Ident, private: &TokenStream) -> TokenStream {
    let Type::Tuple(tuple) = ty else {
        let levels = field_types::levels(ty);
        return quote!(#private::visit!(#value, #field, #levels););
    };
    // `visit!` can look through a pair, but through no longer tuple that lacks the trait.
    let members = tuple.elems.iter().zip(0..=u8::MAX).map(|(ty, position)| {
        let (index, visit) = (Index::from(usize::from(position)), visit(value, ty, field, private));
        quote!(#private::tuple_member(#field, #position, &#value.#index, |#value, #field| { #visit });)
    });
    members.collect()
}

/// The parameters of `generics` that a census can come to.
fn owned_parameters<'a>(generics: &'a Generics, variants: &[Variant]) -> Vec<&'a Ident> {
    let fields = variants.iter().flat_map(|variant| &variant.fields);
    let owned = field_types::owned_names(fields.filter(|it| !it.is_skipped).map(|it| it.ty));
    generics.type_params().map(|it| &it.ident).filter(|name| owned.contains(name)).collect()
}

/// The `where` clause of `generics`, with the trait as a bound on each of `types`.
fn with_bounds(generics: &Generics, types: &[impl ToTokens], library: &TokenStream) -> TokenStream {
    let own = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(where #(#own,)* #(#types: #library::Census,)*)
}

fn is_packed(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter(|it| it.path().is_ident("repr"));
    let mut words =
        lists.filter_map(|it| it.meta.require_list().ok()).flat_map(|it| it.tokens.clone());
    words.any(|word| crate::header::is_word(&word, "packed"))
}
