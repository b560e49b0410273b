//! `values` on a function: records its arguments, its result, its loops and its conditions.
//!
//! All the sites of a function are statics at the top of its body, where each closure in it can
//! name them without capturing anything.

mod arguments;
mod control_flow;
mod exits;
mod label;
mod result;

use crate::header::{Header, refill};
use crate::options::Options;
use crate::signature::Head;
use crate::{body, edition, written};
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Block, Result, token};

pub fn instrument(function: &Header, body: &Group, options: &Options) -> Result<TokenStream> {
    let head = Head::parse(function)?;
    let (inner_attributes, statements) = body::split(body);
    let mut sites = Sites::new(options);
    let arguments = arguments::probes(&head.signature, &statements, &mut sites);

    let mut block = Block {
        brace_token: token::Brace { span: body.delim_span() },
        stmts: edition::parse(Block::parse_within, statements)?,
    };
    written::with_users_body(&mut block, &mut |block| control_flow::probe(block, &mut sites));
    body::prepend_parsed(&mut block, arguments);
    let (head, statements) = result::probe(function, head, block, &mut sites)?;

    let declarations = sites.declarations;
    let body = refill(body, quote!(#inner_attributes #declarations #statements));
    Ok(quote!(#head #body))
}

/// The sites of one function.
struct Sites<'a> {
    options: &'a Options,
    declarations: TokenStream,
    count: usize,
}

impl<'a> Sites<'a> {
    fn new(options: &'a Options) -> Self {
        Self { options, declarations: TokenStream::new(), count: 0 }
    }

    /// Declares an array of sites at `span`, and gives its name. Each site is named by the
    /// function's path and one of `suffixes`.
    fn declare(&mut self, suffixes: &[String], span: Span) -> Ident {
        if self.count == 0 {
            let shared = self.statement("function_of_values", TokenStream::new());
            self.declarations.extend(shared);
        }
        let name = format_ident!("__VPROF_SITES_{}", self.count, span = Span::mixed_site());
        self.count += 1;
        let declaration = self.options.invoke("value_sites", quote!(#name #(#suffixes)*), span);
        self.declarations.extend(quote!(#declaration;));
        name
    }

    /// A statement that invokes a macro of `vprof::__private`.
    fn statement(&self, name: &str, arguments: TokenStream) -> TokenStream {
        let invocation = self.options.invoke(name, arguments, Span::call_site());
        quote!(#invocation;)
    }
}

/// Whether a value of this type may have anything to record. Only the compiler can tell for sure.
fn may_be_measured(ty: &syn::Type) -> bool {
    use syn::Type;
    match ty {
        Type::Reference(reference) => may_be_measured(&reference.elem),
        Type::Paren(inner) => may_be_measured(&inner.elem),
        Type::Group(inner) => may_be_measured(&inner.elem),
        Type::Tuple(_) | Type::Array(_) | Type::Ptr(_) | Type::Never(_) => false,
        _ => true,
    }
}
