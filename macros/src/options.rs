//! Which attribute is being expanded, and what is written in its parentheses.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Path, Result, Token};

/// The first option of an attribute that a group handed down. Users never write it.
pub const INHERITED: &str = "__inherited";

/// The option of an attribute that has moved itself behind the others. Users never write it.
const POSTPONED: &str = "__postponed";

/// The option with which `cargo vprof` has `time` read no clock and leave the time to the sampler.
/// Users never write it.
const SAMPLED: &str = "__sampled";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Calls,
    Time,
    Blocks,
    Values,
    /// Only `cargo vprof --heap` writes it.
    Lines,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Calls => "calls",
            Kind::Time => "time",
            Kind::Blocks => "blocks",
            Kind::Values => "values",
            Kind::Lines => "__lines",
        }
    }

    /// The options that this attribute takes besides `skip` and `crate`.
    fn flags(self) -> &'static [&'static str] {
        match self {
            Kind::Calls => &["created"],
            Kind::Time => &["created", "quantiles"],
            Kind::Blocks | Kind::Values | Kind::Lines => &[],
        }
    }
}

pub struct Options {
    pub kind: Kind,
    /// The attribute came from a group, so an item that cannot take it is passed over in silence.
    pub inherited: bool,
    pub postponed: bool,
    pub sampled: bool,
    pub skip: Option<Span>,
    pub created: Option<Span>,
    pub quantiles: Option<Span>,
    /// The path to vprof, where it is not `::vprof`.
    pub library: Option<TokenStream>,
}

impl Options {
    pub fn parse(kind: Kind, tokens: TokenStream) -> Result<Self> {
        let mut options = Self {
            kind,
            inherited: false,
            postponed: false,
            sampled: false,
            skip: None,
            created: None,
            quantiles: None,
            library: None,
        };
        let list = |input: ParseStream| {
            while !input.is_empty() {
                options.parse_one(input)?;
                if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                    return Err(input.error(format!("expected `,`; {}", options.choices())));
                }
            }
            Ok(())
        };
        list.parse2(tokens)?;
        if let (Some(_), Some(flag)) = (options.skip, options.flags().next()) {
            let message = format!("`{flag}` has no effect beside `skip`; remove one");
            return Err(Error::new(flag.span(), message));
        }
        Ok(options)
    }

    fn parse_one(&mut self, input: ParseStream) -> Result<()> {
        let name = Ident::parse_any(input).map_err(|error| {
            Error::new(error.span(), format!("expected an option; {}", self.choices()))
        })?;
        let text = name.to_string();
        let is_flag = self.kind.flags().contains(&text.as_str());
        let repeated = match text.as_str() {
            POSTPONED => std::mem::replace(&mut self.postponed, true),
            INHERITED => std::mem::replace(&mut self.inherited, true),
            SAMPLED if self.kind == Kind::Time => std::mem::replace(&mut self.sampled, true),
            "skip" => self.skip.replace(name.span()).is_some(),
            "created" if is_flag => self.created.replace(name.span()).is_some(),
            "quantiles" if is_flag => self.quantiles.replace(name.span()).is_some(),
            "crate" => {
                let path = input.parse::<Token![=]>().and_then(|_| Path::parse_mod_style(input));
                let path = path.map_err(|error| {
                    Error::new(error.span(), "expected a path without quotes: `crate = my_vprof`")
                })?;
                self.library.replace(path.into_token_stream()).is_some()
            }
            _ => {
                let message = format!("unknown option `{name}`; {}", self.choices());
                return Err(Error::new(name.span(), message));
            }
        };
        if repeated {
            return Err(Error::new(name.span(), format!("`{name}` is given twice; remove one")));
        }
        Ok(())
    }

    fn choices(&self) -> String {
        let flags: String = self.kind.flags().iter().map(|flag| format!(", `{flag}`")).collect();
        format!("`#[vprof::{}]` takes `skip`{flags} and `crate = path`", self.kind.name())
    }

    /// Those of [`Kind::flags`] that were given.
    fn flags(&self) -> impl Iterator<Item = Ident> {
        let flags = [("created", self.created), ("quantiles", self.quantiles)];
        flags.into_iter().filter_map(|(name, span)| Some(Ident::new(name, span?)))
    }

    /// The path to vprof, located at `span`.
    fn library(&self, span: Span) -> TokenStream {
        let Some(path) = self.library.clone() else { return quote_spanned!(span=> ::vprof) };
        // Each token keeps its own hygiene, or `$crate` would lose its meaning.
        let moved = path.into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        moved.collect()
    }

    /// The path of an item in `vprof::__private`, located at `span`.
    pub fn private(&self, name: &str, span: Span) -> TokenStream {
        let (library, name) = (self.library(span), Ident::new(name, span));
        quote_spanned!(span=> #library::__private::#name)
    }

    /// Invokes a macro of `vprof::__private`. A site that it declares is reported at `span`.
    pub fn invoke(&self, name: &str, arguments: TokenStream, span: Span) -> TokenStream {
        let path = self.private(name, span);
        quote_spanned!(span=> #path!(#arguments))
    }

    /// This attribute as a group hands it down.
    pub fn handed_down(&self) -> TokenStream {
        self.written_with(&[INHERITED])
    }

    /// This attribute as it is written again behind the others.
    pub fn postponement(&self) -> TokenStream {
        self.written_with(if self.inherited { &[INHERITED, POSTPONED] } else { &[POSTPONED] })
    }

    fn written_with(&self, markers: &[&str]) -> TokenStream {
        let library = self.library(Span::call_site());
        let name = Ident::new(self.kind.name(), Span::call_site());
        let markers = markers.iter().chain(self.sampled.then_some(&SAMPLED));
        let markers = markers.map(|marker| Ident::new(marker, Span::call_site()));
        let words = markers.chain(self.flags());
        let path = self.library.as_ref().map(|path| quote!(, crate = #path));
        quote!(#[#library::#name(#(#words),* #path)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(kind: Kind, text: &str) -> Result<Options> {
        Options::parse(kind, text.parse().unwrap())
    }

    #[test]
    fn options_come_in_any_order_and_may_end_in_a_comma() {
        for text in ["created, crate = a::b", "crate = a::b, created,"] {
            let options = parse(Kind::Time, text).unwrap();
            assert!(options.created.is_some() && options.skip.is_none());
            assert_eq!(options.library.unwrap().to_string(), "a :: b");
        }
    }

    #[test]
    fn each_mistake_is_named() {
        for (kind, text, cause) in [
            (Kind::Calls, "Skip", "unknown option `Skip`"),
            (Kind::Blocks, "created", "takes `skip` and `crate = path`"),
            (Kind::Calls, "skip, skip", "given twice"),
            (Kind::Calls, "skip = true", "expected `,`"),
            (Kind::Calls, "created, skip", "no effect"),
            (Kind::Calls, "quantiles", "takes `skip`, `created` and `crate = path`"),
            (Kind::Time, "skip, quantiles", "`quantiles` has no effect"),
            (Kind::Time, "\"name\"", "expected an option"),
            (Kind::Time, "crate = \"v\"", "without quotes"),
            (Kind::Time, "crate", "without quotes"),
        ] {
            let message = parse(kind, text).err().unwrap().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
