//! The derive by which `cargo vprof` lets `variant` in a `--probe` name the variants of an enum that
//! has no `Debug`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemEnum;
use syn::ext::IdentExt;

pub fn derive(item: TokenStream) -> TokenStream {
    let Ok(ItemEnum { ident, generics, variants, .. }) = syn::parse2(item) else {
        return TokenStream::new();
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let variants = Vec::from_iter(variants.iter().map(|variant| &variant.ident));
    let names = variants.iter().map(|variant| variant.unraw().to_string());
    quote! {
        impl #parameters #ident #arguments #bounds {
            #[doc(hidden)]
            pub fn __vprof_variant(&self) -> ::__vprof::Variant {
                let name: ::__vprof::__private::Text = match *self { #(Self::#variants { .. } => #names,)* };
                ::__vprof::variant(&::core::format_args!("{}", name))
            }
        }
    }
}
