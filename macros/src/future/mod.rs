//! `calls` and `time` on a function that gives a future.
//!
//! Only a wrapper can see each poll, since an `.await` may hide in any macro. So the body moves
//! into an `async` block:
//!
//! ```text
//! async fn f(a: A) -> R {
//!     timed(site, async move {
//!         if let Some(output) = None::<R> { return output; }
//!         let _ = &a;
//!         match () { () => BODY }
//!     }).await
//! }
//! ```
//!
//! The `return` never runs. It tells the compiler the block's type before it reads the body, as `?`
//! and coercions need. The `match` drops the body's temporaries before the arguments in every
//! edition, as an `async fn` does, and gives the body's braces a place where `unused_braces` does
//! not mind them.
//!
//! A second attribute wraps the future that the first one made, so arguments move only once.

mod arguments;

use crate::header::{Header, is_punct, is_word, refill};
use crate::options::{Kind, Options};
use crate::{body, fragments};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Error, Result, ReturnType, Signature, Type, Visibility};

/// The instrumented function, or `None` if it gives no future that we know of.
pub fn instrument(
    function: &Header,
    body: &Group,
    options: &Options,
) -> Result<Option<TokenStream>> {
    let head = function.head();
    let (inner_attributes, statements) = body::split(body);
    let tokens = fragments::trees(statements.clone());
    let wrap = |future, created| wrap(future, created, function.name_span(), options);
    let assemble = |head: TokenStream, expression: TokenStream| {
        let body = refill(body, quote!(#inner_attributes #expression));
        Ok(Some(quote!(#head #body)))
    };

    if function.qualifier("async").is_none() {
        // An earlier attribute may have made a plain `fn` of it, in which the future is created.
        let created = options.created.is_some();
        return match &tokens[..] {
            call if is_wrapper(call) => assemble(quote!(#(#head)*), wrap(statements, created)),
            [path @ .., TokenTree::Group(future)] if is_async_trait(head, path) => {
                let future = refill(future, wrap(future.stream(), created));
                assemble(quote!(#(#head)*), quote!(#(#path)* #future))
            }
            _ => Ok(None),
        };
    }

    let (prefix, mut signature) = parse_head.parse2(fragments::protect(quote!(#(#head)*)))?;
    let output = match &signature.output {
        ReturnType::Default => Some(quote!(())),
        // Stable Rust cannot write this type anywhere else.
        ReturnType::Type(_, output) if matches!(**output, Type::Never(_)) => None,
        ReturnType::Type(_, output) => Some(output.to_token_stream()),
    };
    let future = match &tokens[..] {
        [call @ .., _, last] if is_word(last, "await") && is_wrapper(call) => quote!(#(#call)*),
        _ => {
            let hint = output.clone().map(hint).transpose()?;
            let arguments = arguments::take_over(&mut signature, &statements);
            let block = refill(body, statements);
            quote!(async move { #hint #arguments match () { () => #block } })
        }
    };
    match (options.created, output) {
        (Some(_), Some(output)) => {
            // `impl` has this crate's edition, 2024, so it captures every lifetime and generic
            // parameter whatever the caller's edition is.
            let output = Type::Verbatim(quote!(impl ::core::future::Future<Output = #output>));
            signature.output = ReturnType::Type(Default::default(), Box::new(output));
            signature.asyncness = None;
            assemble(quote!(#prefix #signature), wrap(future, true))
        }
        (Some(created), None) if !options.inherited => Err(Error::new(
            created,
            "`created` needs `impl Future<Output = !>`, which is not stable Rust; \
             remove it, or return `Infallible`",
        )),
        _ => {
            let future = wrap(future, false);
            assemble(quote!(#prefix #signature), quote!(#future.await))
        }
    }
}

fn wrap(future: TokenStream, created: bool, name: Span, options: &Options) -> TokenStream {
    let (kind, wrapper) = match options.kind {
        Kind::Time => (quote!(Time), "timed"),
        _ => (quote!(Calls), "counted"),
    };
    let mut site = options.invoke("function_site", kind, name);
    if created {
        let created = options.private("created", Span::call_site());
        site = quote_spanned! {Span::mixed_site()=>
            { let __vprof_site = #site; #created(__vprof_site); __vprof_site }
        };
    }
    let wrapper = options.private(wrapper, Span::call_site());
    quote!(#wrapper(#site, #future))
}

/// Whether `wrap` made these tokens.
fn is_wrapper(call: &[TokenTree]) -> bool {
    matches!(call, [.., module, _, _, name, TokenTree::Group(_)]
        if is_word(module, "__private") && (is_word(name, "counted") || is_word(name, "timed")))
}

/// Whether `#[async_trait]` made this function, whose body is `path(..)`.
fn is_async_trait(head: &[TokenTree], path: &[TokenTree]) -> bool {
    matches!(path, [first, _, _, last] if is_word(first, "Box") && is_word(last, "pin"))
        && head.windows(2).any(|pair| is_punct(&pair[0], '\'') && is_word(&pair[1], "async_trait"))
}

/// The attributes and visibility as tokens, and the signature.
fn parse_head(input: ParseStream) -> Result<(TokenStream, Signature)> {
    let attributes = Attribute::parse_outer(input)?;
    let visibility: Visibility = input.parse()?;
    let default: Option<syn::Token![default]> = input.parse()?;
    Ok((quote!(#(#attributes)* #visibility #default), input.parse()?))
}

/// The statement that gives the enclosing block the type `output`.
fn hint(output: TokenStream) -> Result<TokenStream> {
    struct InferOpaque;
    impl VisitMut for InferOpaque {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = Type::Verbatim(quote!(_)),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }

    let mut output: Type = syn::parse2(output)?;
    InferOpaque.visit_type_mut(&mut output);
    Ok(quote_spanned! {Span::mixed_site()=>
        if let ::core::option::Option::Some(__vprof_output) = ::core::option::Option::None::<#output> {
            return __vprof_output;
        }
    })
}
