//! What can be told from how the type of a field is written.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

/// Types that surely have the trait, or are meant to.
const SIMPLE: [&str; 17] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize", "String",
];

/// Adds each part of `ty` that its values own and that is a single name, as a parameter is. Gives the
/// levels of containers around the deepest part.
fn add_owned<'a>(ty: &'a Type, names: &mut HashSet<&'a Ident>) -> usize {
    let held: Vec<&Type> = match ty {
        Type::Group(group) => return add_owned(&group.elem, names),
        Type::Paren(parentheses) => return add_owned(&parentheses.elem, names),
        Type::Array(array) => vec![&array.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(path) if path.qself.is_none() => {
            names.extend(path.path.get_ident());
            let last = path.path.segments.last();
            let owning = last.filter(|it| it.ident != "PhantomData" && it.ident != "Weak");
            let Some(PathArguments::AngleBracketed(list)) = owning.map(|it| &it.arguments) else {
                return 0;
            };
            let as_type = |argument: &'a _| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            };
            list.args.iter().filter_map(as_type).collect()
        }
        _ => return 0,
    };
    held.into_iter().map(|ty| 1 + add_owned(ty, names)).max().unwrap_or(0)
}

/// The single names that `types` own: the `T` of `Vec<T>`, but not of `&T`, `fn(T)` or `T::Item`.
pub fn owned_names<'a>(types: impl Iterator<Item = &'a Type>) -> HashSet<&'a Ident> {
    let mut names = HashSet::new();
    for ty in types {
        add_owned(ty, &mut names);
    }
    names
}

/// The levels of containers for `visit!` to look through. Each doubles the code, so there are no more
/// than `ty` seems to have. A single name may be an alias of a container.
pub fn levels(ty: &Type) -> TokenStream {
    let mut names = HashSet::new();
    let is_simple = |name: &&Ident| SIMPLE.iter().any(|simple| *name == simple);
    match add_owned(ty, &mut names) {
        0 if matches!(ty, Type::Reference(_)) || names.iter().any(is_simple) => quote!(),
        0 | 1 => quote!(.),
        2 => quote!(..),
        _ => quote!(...),
    }
}
