//! Taking a census: a walk over all that a value owns.
//!
//! Each type tells a [`Field`] what it holds, through [`Census`]. `scalars`, `wrappers` and `collections`
//! do so for the types of `std`, and the derive calls `types`. Where a field's type lacks the trait,
//! `fallback` finds out as much as the compiler can tell.

/// Implements [`Census`] with one body for each list of types.
macro_rules! leaves {
    ($($([$($generics:tt)*] $type:ty),+ => |$this:pat_param, $field:ident| $body:expr;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Census for $type {
            #[inline]
            fn census<'a>(&'a self, $field: &mut $crate::Field<'a>) {
                when_enabled!({
                    let $this = self;
                    $body
                } else ($field))
            }
        }
    )+)*};
}

/// Implements [`Container`](fallback::Container) for each type, and [`Census`] where what it holds has that.
macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, of $first_type:ty $(, $second_type:ty)?
        => |$this:ident, $field:ident, $first:pat_param $(, $second:ident)?| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Census for $type
        where
            $first_type: $crate::Census,
            $($second_type: $crate::Census,)?
        {
            #[inline]
            fn census<'a>(&'a self, field: &mut $crate::Field<'a>) {
                when_enabled!({
                    use super::fallback::{ByTrait, Container};
                    self.open(field, ByTrait, ByTrait);
                } else (field))
            }
        }

        #[cfg(feature = "enabled")]
        #[allow(unused_parens, reason = "without a second type they make a `()`")]
        impl<$($generics)*> super::fallback::Container for $type {
            type First = $first_type;
            type Second = ($($second_type)?);

            #[inline]
            fn open<'a>(
                &'a self,
                $field: &mut $crate::Field<'a>,
                $first: impl super::fallback::Visitor<Self::First> + 'a,
                second: impl super::fallback::Visitor<Self::Second> + 'a,
            ) {
                let ($this, _, $($second)?) = (self, second, $({ let $second = second; $second })?);
                $body
            }
        }
    )*};
}

#[cfg(feature = "enabled")]
mod block_sizes;
#[cfg(feature = "std")]
mod collections;
#[cfg(feature = "enabled")]
pub mod fallback;
mod field;
#[cfg(feature = "enabled")]
mod guards;
#[cfg(feature = "enabled")]
mod hash_buckets;
mod scalars;
#[cfg(feature = "enabled")]
pub mod types;
mod wrappers;

#[cfg(feature = "enabled")]
pub use block_sizes::hash_table_bytes;
pub use field::Field;

/// A type that [`census!`](crate::census) can see into.
///
/// It is implemented for the numbers, strings, collections, pointers, cells and locks of `std`, and for
/// tuples, arrays and slices. [Derive](derive@crate::Census) it for a struct or an enum. Implement it by
/// hand for a container that manages its own memory:
///
/// ```
/// use vprof::{Census, Field};
///
/// /// A stack whose first item needs no allocation.
/// struct Stack<T> {
///     first: Option<T>,
///     rest: Vec<T>,
/// }
///
/// impl<T: Census> Census for Stack<T> {
///     fn census<'a>(&'a self, field: &mut Field<'a>) {
///         field.length(self.first.iter().len() + self.rest.len());
///         field.block(self.rest.capacity() * size_of::<T>(), size_of_val(&self.rest[..]));
///         field.items(self.first.iter().chain(&self.rest));
///     }
/// }
///
/// vprof::census!(Stack { first: Some(1), rest: vec![2, 3] });
/// ```
#[diagnostic::on_unimplemented(
    message = "a census cannot see into `{Self}`",
    note = "add `#[derive(vprof::Census)]` to the type"
)]
pub trait Census {
    /// Tells `field`, in which this value was found, what the value holds.
    fn census<'a>(&'a self, field: &mut Field<'a>);

    /// The same for the items of a slice, which for bytes are a string.
    #[doc(hidden)]
    #[inline]
    fn __census_of_slice<'a>(items: &'a [Self], field: &mut Field<'a>)
    where
        Self: Sized,
    {
        field.items(items);
    }
}
