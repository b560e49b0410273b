//! What `cargo vprof --allocs` or `--heap` puts in the place of a `#[global_allocator]`.
//!
//! The static keeps its name and type, since other code may call its methods. A second static
//! becomes the global allocator, which counts and then calls the first.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemStatic;

/// `ours` is `Alloc` or `Heap`.
pub fn wrap(ours: TokenStream, item: TokenStream) -> TokenStream {
    let ItemStatic { ident: name, ty, .. } = match syn::parse2(item.clone()) {
        Ok(allocator) => allocator,
        // rustc knows best what is wrong with it.
        Err(_) => return quote!(#[global_allocator] #item),
    };
    // An inherent item comes before a trait's, which tells if the allocator is one of ours already. An
    // `Alloc` inside ours would count twice, so the allocator inside that one is called.
    let forward = allocator(quote!(__VprofForward), quote!(__VprofType::<#ty>::inner(&#name)));
    let counting = allocator(
        quote!(__VprofCounting),
        quote! {
            if __VprofType::<#ty>::IS_HEAP {
                &__VprofForward as &dyn ::core::alloc::GlobalAlloc
            } else {
                &const { ::__vprof::#ours::new(__VprofForward) }
            }
        },
    );
    quote! {
        #item
        const _: () = {
            struct __VprofType<T>(T);
            impl<A> __VprofType<::__vprof::Heap<A>> { const IS_HEAP: bool = true; }
            impl<A> __VprofType<::__vprof::Alloc<A>> {
                fn inner(alloc: &::__vprof::Alloc<A>) -> &A { ::__vprof::__private::inner_of(alloc) }
            }
            trait __VprofOther<T> {
                const IS_HEAP: bool = false;
                fn inner(allocator: &T) -> &T { allocator }
            }
            impl<T> __VprofOther<T> for __VprofType<T> {}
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
