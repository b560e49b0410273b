//! Which types are keys in a build without `std`, where keys are checked and never read.
//!
//! A library must learn of a wrong key from its own build, not from the application that turns its
//! probes on. `String`, `Box` and the like cannot be named here, so whatever dereferences to a key
//! is one. `Via` spells out the way to it, which keeps the impls from overlapping.

use core::num::NonZero;
use core::ops::Deref;
use core::panic::Location;

use super::key::Key;
use super::thread_key::ThreadKey;
use super::variant::Variant;

macro_rules! keys {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Key for $type {}
    )*};
}
keys!(bool, char, str, [u8], Variant, ThreadKey, Location<'_>);

#[diagnostic::do_not_recommend]
impl<const N: usize> Key for [u8; N] {}

#[diagnostic::do_not_recommend]
impl<T: Key<Via>, Via> Key<Option<Via>> for Option<T> {}

macro_rules! integers {
    ($($int:ty)*) => { keys!($($int, NonZero<$int>),*); };
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[diagnostic::do_not_recommend]
impl<T: Deref<Target: Key<Via>>, Via> Key<[Via; 1]> for T {}

macro_rules! tuples {
    () => {};
    ($first:ident $via:ident $($rest:ident $vias:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: Key<$via>, $via, $($rest: Key<$vias>, $vias),*> Key<($via, $($vias),*)>
            for ($first, $($rest),*)
        {
        }
        tuples!($($rest $vias)*);
    };
}
tuples!(A M B N C O D P E Q F R G S H T I U J V K W L X);
