//! The attributes on a function that gives a future.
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
//! and coercions need. [`body::enclose`] explains the other two statements.
//!
//! A second attribute wraps the future that the first one made, so arguments move only once.

use crate::header::{Header, inside, is_punct, is_word, refill};
use crate::options::{Kind, Options};
use crate::signature::Head;
use crate::{body, fragments};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Result, ReturnType, Signature, Type};

/// The function under `calls` or `time`, or `None` if it gives no future that we know of.
pub fn instrument(
    function: &Header,
    body: &Group,
    options: &Options,
) -> Result<Option<TokenStream>> {
    let (inner_attributes, statements) = body::split(body);
    let wrap = |future, created| wrap(future, created, function.name_span(), options);
    let assemble = |head: TokenStream, statements: TokenStream| {
        let body = refill(body, quote!(#inner_attributes #statements));
        Ok(Some(quote!(#head #body)))
    };

    if function.qualifier("async").is_none() {
        let Some(tail) = Tail::of_rewritten(function, statements) else { return Ok(None) };
        let statements = tail.wrap(|future| wrap(future, options.created.is_some()));
        return assemble(function.head().iter().cloned().collect(), statements);
    }

    let mut head = Head::parse(function)?;
    let tokens = fragments::trees(statements.clone());
    let (probes, future) = match body::split_probes(&tokens) {
        (probes, [call @ .., _, last]) if is_word(last, "await") && is_wrapper(call) => {
            (probes, quote!(#(#call)*))
        }
        _ => (&[][..], of_body(&mut head.signature, &refill(body, statements))?),
    };
    match (options.created, output(&head.signature)) {
        (Some(_), Some(output)) => {
            // `impl` has this crate's edition, 2024, so it captures every lifetime and generic
            // parameter whatever the caller's edition is.
            let output = Type::Verbatim(quote!(impl ::core::future::Future<Output = #output>));
            let arrow = match head.signature.output {
                ReturnType::Type(arrow, _) => arrow,
                ReturnType::Default => Default::default(),
            };
            head.signature.output = ReturnType::Type(arrow, Box::new(output));
            head.signature.asyncness = None;
            let future = wrap(future, true);
            assemble(head.into_token_stream(), quote!(#(#probes)* #future))
        }
        (Some(created), None) if !options.inherited => Err(Error::new(
            created,
            "`created` needs `impl Future<Output = !>`, which is not stable Rust; \
             remove it, or return `Infallible`",
        )),
        _ => {
            let result = awaited(wrap(future, false));
            assemble(head.into_token_stream(), quote!(#(#probes)* #result))
        }
    }
}

/// Whether `calls` or `time` would leave the function in a form that other attributes, such as
/// `#[tracing::instrument]`, no longer recognise as an `async fn`.
pub fn would_be_disguised(function: &Header, body: &Group, options: &Options) -> bool {
    match function.qualifier("async") {
        Some(_) => options.created.is_some(),
        None => Tail::of_rewritten(function, body::split(body).1).is_some(),
    }
}

/// An `async` block that does what the `async fn` with this signature and body does.
pub fn of_body(signature: &mut Signature, body: &Group) -> Result<TokenStream> {
    let hint = output(signature).map(hint).transpose()?.unwrap_or_default();
    let block = body::enclose(signature, hint, body);
    Ok(quote_spanned!(block.span()=> async move #block))
}

/// The last expression of an `async fn` whose body has become `future`.
pub fn awaited(future: TokenStream) -> TokenStream {
    quote!(#future.await)
}

/// The result's type, unless it is `!`, which stable Rust cannot write anywhere else.
fn output(signature: &Signature) -> Option<TokenStream> {
    match &signature.output {
        ReturnType::Default => Some(quote!(())),
        ReturnType::Type(_, output) if matches!(**output, Type::Never(_)) => None,
        ReturnType::Type(_, output) => Some(output.to_token_stream()),
    }
}

/// The body of an `async fn` that an attribute has rewritten as a plain `fn`.
pub struct Tail {
    /// What comes before the future, such as `Box::pin`.
    before: TokenStream,
    /// The parentheses of `Box::pin`.
    boxed: Option<Group>,
    future: TokenStream,
}

impl Tail {
    /// Takes `statements` apart, if `created`, `#[async_trait]` or the like has made them.
    pub fn of_rewritten(function: &Header, statements: TokenStream) -> Option<Self> {
        if function.qualifier("async").is_some() {
            return None;
        }
        let tokens = fragments::trees(statements);
        match body::split_probes(&tokens) {
            (probes, call) if is_wrapper(call) => {
                Some(Self { before: quote!(#(#probes)*), boxed: None, future: quote!(#(#call)*) })
            }
            (probes, call @ [path @ .., TokenTree::Group(boxed)]) if is_boxed(function, call) => {
                let before = quote!(#(#probes)* #(#path)*);
                Some(Self { before, boxed: Some(boxed.clone()), future: boxed.stream() })
            }
            _ => None,
        }
    }

    /// The statements again, with the future that `wrap` makes of theirs.
    pub fn wrap(self, wrap: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let (before, future) = (self.before, wrap(self.future));
        match self.boxed {
            Some(boxed) => {
                let future = refill(&boxed, future);
                quote!(#before #future)
            }
            None => quote!(#before #future),
        }
    }
}

fn wrap(mut future: TokenStream, created: bool, name: Span, options: &Options) -> TokenStream {
    let (kind, wrapper) = match options.kind {
        Kind::Time if options.sampled => (quote!(Time), "sampled"),
        Kind::Time => (quote!(Time), "timed"),
        _ => (quote!(Calls), "counted"),
    };
    if options.quantiles.is_some() {
        let with_timer = options.private("with_timer", Span::call_site());
        let site = options.invoke("function_site", quote!(Value), name);
        future = quote!(#with_timer(#site, #future));
    }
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

/// Whether these tokens are a future that one of our attributes has wrapped.
fn is_wrapper(call: &[TokenTree]) -> bool {
    let mut path = call
        .iter()
        .take_while(|token| is_punct(token, ':') || matches!(token, TokenTree::Ident(_)));
    path.any(|token| is_word(token, "__private"))
        && path.nth(2).is_some_and(|name| {
            ["counted", "timed", "sampled", "observed"].iter().any(|wrapper| is_word(name, wrapper))
        })
        && matches!(call.last(), Some(TokenTree::Group(_)))
}

/// Whether `call` is a `Box::pin(..)` that an attribute has put around the body of an `async fn`.
fn is_boxed(function: &Header, call: &[TokenTree]) -> bool {
    let [path @ .., boxed, _, _, pin, future] = call else { return false };
    let in_path = |token| {
        is_punct(token, ':') || ["std", "alloc", "boxed"].iter().any(|name| is_word(token, name))
    };
    if !(is_word(boxed, "Box") && is_word(pin, "pin") && path.iter().all(in_path)) {
        return false;
    }
    let future = inside(future);
    let is_async = future.first().is_some_and(|first| is_word(first, "async"));
    let generated = || pin.span().source_text().is_some_and(|text| text != "pin");
    let mut pairs = function.head().windows(2);
    pairs.any(|pair| is_punct(&pair[0], '\'') && is_word(&pair[1], "async_trait"))
        || (is_async || is_wrapper(&future)) && generated()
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
