//! What `cargo vprof --allocs` puts in the place of a `#[global_allocator]`.
//!
//! The static keeps its name and type, since other code may call its methods. A second static
//! becomes the global allocator, which counts and then calls the first.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemStatic;

pub fn wrap(item: TokenStream) -> TokenStream {
    let ItemStatic { ident: name, ty, .. } = match syn::parse2(item.clone()) {
        Ok(allocator) => allocator,
        // rustc knows best what is wrong with it.
        Err(_) => return quote!(#[global_allocator] #item),
    };
    let forward = allocator(quote!(__VprofForward), quote!(&#name));
    // An inherent constant comes before a trait's, which tells if the allocator counts already.
    let counting = allocator(
        quote!(__VprofCounting),
        quote! {
            if __VprofType::<#ty>::COUNTS {
                &__VprofForward as &dyn ::core::alloc::GlobalAlloc
            } else {
                &const { ::__vprof::Alloc::new(__VprofForward) }
            }
        },
    );
    quote! {
        #item
        const _: () = {
            struct __VprofType<T>(T);
            impl<A> __VprofType<::__vprof::Alloc<A>> { const COUNTS: bool = true; }
            trait __VprofOther { const COUNTS: bool = false; }
            impl<T> __VprofOther for T {}
            #forward
            #counting
            #[global_allocator]
            static __VPROF_WRAPPER: __VprofCounting = __VprofCounting;
        };
    }
}

/// A unit struct called `name`, which hands each call to the allocator that `inner` refers to.
fn allocator(name: TokenStream, inner: TokenStream) -> TokenStream {
    let (global, layout) = (quote!(::core::alloc::GlobalAlloc), quote!(::core::alloc::Layout));
    quote! {
        struct #name;
        unsafe impl #global for #name {
            unsafe fn alloc(&self, layout: #layout) -> *mut u8 {
                unsafe { #global::alloc(#inner, layout) }
            }
            unsafe fn alloc_zeroed(&self, layout: #layout) -> *mut u8 {
                unsafe { #global::alloc_zeroed(#inner, layout) }
            }
            unsafe fn realloc(&self, block: *mut u8, layout: #layout, size: usize) -> *mut u8 {
                unsafe { #global::realloc(#inner, block, layout, size) }
            }
            unsafe fn dealloc(&self, block: *mut u8, layout: #layout) {
                unsafe { #global::dealloc(#inner, block, layout) }
            }
        }
    }
}
