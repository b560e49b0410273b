//! What can be a key, and how a key becomes words that are cheap to hash and compare.
//!
//! A key is a header word (a [`tag`] in the low byte, a detail above it) and then its payload.
//! No key's words are a prefix of another's. `key_text` reads them back.

/// The low byte of a header word.
pub mod tag {
    /// Detail: 1 if negative. Payload: the low 64 bits.
    pub const INT: u64 = 1;
    /// Detail: 1 if negative. Payload: the low and the high 64 bits.
    pub const WIDE_INT: u64 = 2;
    /// Detail: the value.
    pub const BOOL: u64 = 3;
    /// Detail: the code point.
    pub const CHAR: u64 = 4;
    /// Detail: the length. Payload: the bytes, eight to a word.
    pub const STR: u64 = 5;
    /// Detail: the length. Payload: the fingerprint, then the start as a `STR`.
    pub const LONG_STR: u64 = 6;
    /// Payload: the hash of the rest of the name, then its start as a `STR`.
    pub const VARIANT: u64 = 7;
    /// Detail: the line. Payload: the column, then the file as a `STR`.
    pub const LOCATION: u64 = 8;
    /// Detail: the number of members. Payload: the members.
    pub const TUPLE: u64 = 9;
    /// Detail: 1 for `Some`. Payload: the key inside, if there is one.
    pub const OPTION: u64 = 10;
    /// Payload: the bytes as a `STR` or a `LONG_STR`, which need not be UTF-8.
    pub const BYTES: u64 = 11;
    /// Detail: the id. Payload: the name as a `STR`.
    pub const THREAD: u64 = 12;
}

/// Bytes of a string key that are kept. A longer one is told from others by its fingerprint.
pub const KEPT_BYTES: usize = 256;

/// 2^64 divided by the golden ratio: multiplying by it spreads consecutive integers evenly.
pub const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// A type that `kprof!` can count by. `Via` is `()`, except in `key_without_std`.
#[diagnostic::on_unimplemented(
    message = "a value of type `{Self}` cannot be a key",
    label = "not an integer, `bool`, `char`, string, byte slice or location, or an `Option` or tuple of these",
    note = "for an enum, use `vprof::variant(&value)`; for a float, probe it with `vprof!`"
)]
pub trait Key<Via = ()> {
    /// Whether the key is a few words that are found without a loop.
    #[cfg(feature = "std")]
    const IS_SHORT: bool = false;

    /// Gives each word of this key to `put`.
    #[cfg(feature = "std")]
    fn words(&self, put: &mut impl FnMut(u64));
}

#[cfg(feature = "std")]
mod impls {
    use std::borrow::Cow;
    use std::num::NonZero;
    use std::panic::Location;
    use std::rc::Rc;
    use std::sync::Arc;

    use super::{KEPT_BYTES, Key, tag};
    use crate::stats::fingerprint::fingerprint;
    use crate::stats::thread_key::ThreadKey;
    use crate::stats::variant::Variant;

    /// Implements `Key` for each type with one body.
    macro_rules! keys {
        (short |$key:ident, $put:ident| $($rest:tt)*) => { keys!(true, |$key, $put| $($rest)*); };
        (|$key:ident, $put:ident| $($rest:tt)*) => { keys!(false, |$key, $put| $($rest)*); };
        ($is_short:literal, |$key:ident, $put:ident| $body:block for $($type:ty),*) => {$(
            #[diagnostic::do_not_recommend]
            impl Key for $type {
                const IS_SHORT: bool = $is_short;

                #[inline(always)]
                fn words(&self, $put: &mut impl FnMut(u64)) {
                    let $key = self;
                    $body
                }
            }
        )*};
    }

    keys!(short |int, put| {
        put(tag::INT | u64::from((*int as i128) < 0) << 8);
        put(*int as i128 as u64);
    } for u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

    keys!(short |int, put| { wide(*int, false, put) } for u128);
    keys!(short |int, put| { wide(*int as u128, *int < 0, put) } for i128);

    keys!(short |int, put| { int.get().words(put) } for
        NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<u128>, NonZero<usize>,
        NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<i128>, NonZero<isize>);

    keys!(short |flag, put| { put(tag::BOOL | u64::from(*flag) << 8) } for bool);
    keys!(short |letter, put| { put(tag::CHAR | u64::from(*letter) << 8) } for char);

    keys!(|text, put| {
        let cut = || (0..=KEPT_BYTES).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
        string(text.as_bytes(), cut, put);
    } for str);

    keys!(|text, put| { str::words(text, put) } for String, Cow<'_, str>);

    keys!(|slice, put| {
        put(tag::BYTES);
        string(slice, || KEPT_BYTES, put);
    } for [u8], Vec<u8>, Cow<'_, [u8]>);

    #[diagnostic::do_not_recommend]
    impl<const N: usize> Key for [u8; N] {
        #[inline(always)]
        fn words(&self, put: &mut impl FnMut(u64)) {
            self.as_slice().words(put);
        }
    }

    #[diagnostic::do_not_recommend]
    impl<T: Key> Key for Option<T> {
        const IS_SHORT: bool = T::IS_SHORT;

        #[inline(always)]
        fn words(&self, put: &mut impl FnMut(u64)) {
            put(tag::OPTION | u64::from(self.is_some()) << 8);
            if let Some(key) = self {
                key.words(put);
            }
        }
    }

    keys!(|thread, put| {
        put(tag::THREAD | thread.id() << 8);
        bytes(thread.name(), put);
    } for ThreadKey);

    keys!(|variant, put| {
        let (name, rest) = variant.parts();
        put(tag::VARIANT);
        put(rest);
        bytes(name, put);
    } for Variant);

    keys!(|location, put| {
        put(tag::LOCATION | u64::from(location.line()) << 8);
        put(location.column().into());
        bytes(location.file().as_bytes(), put);
    } for Location<'_>);

    #[inline(always)]
    fn wide(bits: u128, negative: bool, put: &mut impl FnMut(u64)) {
        put(tag::WIDE_INT | u64::from(negative) << 8);
        put(bits as u64);
        put((bits >> 64) as u64);
    }

    /// A `STR`, or a `LONG_STR` whose start ends where `cut` says.
    #[inline(always)]
    fn string(text: &[u8], cut: impl FnOnce() -> usize, put: &mut impl FnMut(u64)) {
        let mut kept = text.len();
        if kept > KEPT_BYTES {
            put(tag::LONG_STR | (kept as u64) << 8);
            let print = fingerprint(text);
            put(print as u64);
            put((print >> 64) as u64);
            kept = cut();
        }
        bytes(&text[..kept], put);
    }

    #[inline(always)]
    fn bytes(bytes: &[u8], put: &mut impl FnMut(u64)) {
        put(tag::STR | (bytes.len() as u64) << 8);
        let (whole, tail) = bytes.as_chunks::<8>();
        whole.iter().for_each(|word| put(u64::from_le_bytes(*word)));
        // PERF: overlapping reads gather the tail with no loop and no call to `memcpy`.
        let last = tail.len().wrapping_sub(1);
        if let (Some(low), Some(high)) = (tail.first_chunk(), tail.last_chunk()) {
            let [low, high] = [low, high].map(|half| u64::from(u32::from_le_bytes(*half)));
            put(low | high << (8 * (last - 3)));
        } else if !tail.is_empty() {
            let byte = |at: usize| u64::from(tail[at]) << (8 * at);
            put(byte(0) | byte(tail.len() / 2) | byte(last));
        }
    }

    macro_rules! pointers {
        ($($pointer:ty),*) => {$(
            #[diagnostic::do_not_recommend]
            impl<T: Key + ?Sized> Key for $pointer {
                const IS_SHORT: bool = T::IS_SHORT;

                #[inline(always)]
                fn words(&self, put: &mut impl FnMut(u64)) {
                    T::words(self, put);
                }
            }
        )*};
    }
    pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

    macro_rules! tuples {
        () => {};
        ($($member:ident)+) => {
            #[diagnostic::do_not_recommend]
            impl<$($member: Key),+> Key for ($($member,)+) {
                const IS_SHORT: bool = $($member::IS_SHORT)&&+;

                #[inline(always)]
                #[expect(non_snake_case, reason = "each member is bound to the name of its type")]
                fn words(&self, put: &mut impl FnMut(u64)) {
                    let ($($member,)+) = self;
                    put(tag::TUPLE | ([$(stringify!($member)),+].len() as u64) << 8);
                    $($member.words(put);)+
                }
            }
            tuples!(@shorter $($member)+);
        };
        (@shorter $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
    }
    tuples!(A B C D E F G H I J K L);
}
