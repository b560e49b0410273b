//! What is written in `#[census(..)]`.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Path, Result};

use super::container::Container;

/// The options on a type.
#[derive(Default)]
pub struct Options {
    /// The path to vprof, where it is not `::vprof`.
    pub library: Option<TokenStream>,
    pub container: Option<Container>,
}

impl Options {
    pub fn of_type(attributes: &[Attribute]) -> Result<Options> {
        let mut options = Options::default();
        for_each_option(attributes, |option| {
            if option.path.is_ident("crate") {
                let path = option.value().and_then(Path::parse_mod_style);
                let path = path.map_err(|_| {
                    option.error("expected a path without quotes: `crate = my_vprof`")
                })?;
                options.library = Some(path.into_token_stream());
            } else if option.path.is_ident("__container") {
                options.container = Some(option.value()?.parse()?);
            } else {
                let choices = "a type takes `crate = path`; `skip` goes on a field or a variant";
                return Err(option.error(choices));
            }
            Ok(())
        })?;
        Ok(options)
    }

    /// Whether the field or the variant with these `attributes` is to be skipped.
    pub fn skips(attributes: &[Attribute]) -> Result<bool> {
        let mut skips = false;
        for_each_option(attributes, |option| {
            skips = option.path.is_ident("skip");
            if skips { Ok(()) } else { Err(option.error("a field or a variant takes only `skip`")) }
        })?;
        Ok(skips)
    }
}

fn for_each_option(
    attributes: &[Attribute],
    mut read: impl FnMut(ParseNestedMeta) -> Result<()>,
) -> Result<()> {
    let mut own = attributes.iter().filter(|attribute| attribute.path().is_ident("census"));
    own.try_for_each(|attribute| attribute.parse_nested_meta(&mut read))
}
