//! The probe of a function's result.
//!
//! Where all exits are in plain sight, the body becomes a labelled block and each `return` a
//! `break`. A `?` or a macro's `return` can be caught only by a closure, or in an `async fn` by an
//! `async` block, which then takes over the arguments.

use super::{Sites, exits, may_be_measured};
use crate::header::{Header, contains_word};
use crate::signature::Head;
use crate::{body, future};
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{AssocType, Block, Lifetime, Result, ReturnType, Type};

/// The function's head and statements, with the result recorded if it can be.
pub fn probe(
    function: &Header,
    mut head: Head,
    mut block: Block,
    sites: &mut Sites,
) -> Result<(Head, TokenStream)> {
    let statements = |block: &Block| block.stmts.iter().map(ToTokens::to_token_stream).collect();
    let is_async = head.signature.asyncness.is_some();
    let rewritten = future::Tail::of_rewritten(function, statements(&block));
    let Some((output, arrow)) = output(&head.signature.output, rewritten.is_some())? else {
        return Ok((head, statements(&block)));
    };
    let hidden = rewritten.is_none() && exits::are_hidden(&mut block);
    if hidden && !is_async && may_track_caller(function, &head) {
        return Ok((head, statements(&block)));
    }

    let site = sites.declare(&[" -> result".to_owned()], arrow);
    let record = sites.options.invoke("measure_result", quote!(#site), Span::call_site());
    let call = |name: &str, body: TokenStream| {
        let function = sites.options.private(name, Span::call_site());
        quote!(#function::<#output, _, _>(#record, #body))
    };
    let braced = |block: &Block| {
        let mut body = Group::new(Delimiter::Brace, statements(block));
        body.set_span(block.brace_token.span.join());
        body
    };
    let statements = if let Some(tail) = rewritten {
        tail.wrap(|future| call("observed", future))
    } else if !hidden {
        // The block takes its edition from the label, and with it the time at which it drops the
        // temporaries of its last expression.
        let label = Lifetime::new("'__vprof_body", block.brace_token.span.open());
        exits::redirect(&mut block, &label);
        // This never runs. Without it, a body that always panics would make the probe unreachable.
        let escape = quote_spanned! {Span::mixed_site()=>
            if let ::core::option::Option::Some(__vprof_output) = ::core::option::Option::None {
                break #label __vprof_output;
            }
        };
        body::prepend_parsed(&mut block, escape);
        let function = sites.options.private("returned", Span::call_site());
        quote!(#function::<#output, _>(#record, #label: #block))
    } else if is_async {
        let future = call("observed", future::of_body(&mut head.signature, &braced(&block))?);
        future::awaited(future)
    } else {
        let body = body::enclose(&mut head.signature, TokenStream::new(), &braced(&block));
        call("returned_by", quote_spanned!(body.span()=> move || #body))
    };
    Ok((head, statements))
}

/// The type of the result and the place of its arrow, unless there is nothing to record or the type
/// cannot be written inside the function. An `async fn` that has been `rewritten` gives its result
/// as the `Output` of a future.
fn output(declared: &ReturnType, rewritten: bool) -> Result<Option<(Type, Span)>> {
    struct Output(Option<Type>);
    impl VisitMut for Output {
        fn visit_assoc_type_mut(&mut self, binding: &mut AssocType) {
            if binding.ident == "Output" && self.0.is_none() {
                self.0 = Some(std::mem::replace(&mut binding.ty, Type::Verbatim(quote!(_))));
            }
        }
    }
    struct Opaque(bool);
    impl VisitMut for Opaque {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            // A macro may expand to `impl Trait`.
            self.0 |= matches!(ty, Type::ImplTrait(_) | Type::Macro(_));
            visit_mut::visit_type_mut(self, ty);
        }
    }

    let ReturnType::Type(arrow, ty) = declared else { return Ok(None) };
    let mut ty: Type = syn::parse2(ty.to_token_stream())?;
    if rewritten {
        let mut found = Output(None);
        found.visit_type_mut(&mut ty);
        let Some(output) = found.0 else { return Ok(None) };
        ty = output;
    }
    let mut opaque = Opaque(false);
    opaque.visit_type_mut(&mut ty);
    Ok((!opaque.0 && may_be_measured(&ty)).then_some((ty, arrow.spans[0])))
}

/// Whether the function may know its caller's location, which a closure inside it would not.
///
/// A method inherits `#[track_caller]` from its trait, which is out of sight here. `Index` and
/// `IndexMut` have it, and any function that calls `Location::caller` is taken to have it too.
fn may_track_caller(function: &Header, head: &Head) -> bool {
    let name = &head.signature.ident;
    let body = function.body().map(|body| body.stream().into_iter().collect::<Vec<_>>());
    let asks = |body: Vec<_>| contains_word(&body, "Location") && contains_word(&body, "caller");
    name == "index"
        || name == "index_mut"
        || contains_word(function.attributes, "track_caller")
        || body.is_some_and(asks)
}
