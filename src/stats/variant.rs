//! The name of an enum's variant, as a key.

use core::fmt::{self, Debug, Write};

/// Bytes of a name that are kept. The rest is hashed.
const ROOM: usize = 64;
/// What mixes each character into the hash. Saved profiles hold the result, so it must not change.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// A key made by [`variant`].
#[derive(Clone, Copy)]
pub struct Variant {
    name: [u8; ROOM],
    len: u8,
    /// A hash of the characters that found no room, or 0 if all did.
    rest: u64,
}

/// The name of an enum's variant, without its payload, as a key for [`kprof!`](crate::kprof).
///
/// It takes the leading identifier of the value's `Debug` output, so it sees through `&`, `Box`,
/// `Rc` and `Arc`. It allocates nothing and never formats the payload.
///
/// ```
/// #[derive(Debug)]
/// enum Token {
///     Number(u32),
///     Plus,
/// }
///
/// for token in [Token::Number(1), Token::Plus, Token::Number(2)] {
///     vprof::kprof!(vprof::variant(&token)); // Number 2, Plus 1
/// }
/// ```
#[inline]
pub fn variant<T: Debug + ?Sized>(value: &T) -> Variant {
    let mut taker = Taker { variant: Variant { name: [0; ROOM], len: 0, rest: 0 }, done: false };
    if crate::ENABLED {
        // The error is how `Taker` stops the formatting at the end of the identifier.
        let _ = write!(taker, "{value:?}");
    }
    taker.variant
}

/// The argument of `variant` in a `--probe`. If its type lacks `Debug`, the compiler's search for the
/// method goes on through `Deref`, to the one that `cargo vprof` has given the enum.
#[cfg(vprof_cargo)]
pub struct VariantOf<'a, T: ?Sized>(pub &'a T);

#[cfg(vprof_cargo)]
impl<T: Debug + ?Sized> VariantOf<'_, T> {
    /// The key.
    #[inline]
    pub fn __vprof_variant(&self) -> Variant {
        variant(self.0)
    }
}

#[cfg(vprof_cargo)]
impl<T: ?Sized> core::ops::Deref for VariantOf<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl Variant {
    /// The leading bytes of the name, and the hash of the others.
    pub(crate) fn parts(&self) -> (&[u8], u64) {
        (&self.name[..usize::from(self.len)], self.rest)
    }
}

impl Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(str::from_utf8(self.parts().0).unwrap_or_default())
    }
}

struct Taker {
    variant: Variant,
    done: bool,
}

impl Write for Taker {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let Variant { name, len, rest } = &mut self.variant;
        for letter in text.chars() {
            self.done |= letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_';
            if self.done {
                return Err(fmt::Error);
            }
            let free = &mut name[usize::from(*len)..];
            if *rest == 0 && letter.len_utf8() <= free.len() {
                *len += letter.encode_utf8(free).len() as u8;
            } else {
                let mixed = (rest.rotate_left(23) ^ u64::from(letter)).wrapping_mul(MULTIPLIER);
                *rest = mixed.max(1);
            }
        }
        Ok(())
    }
}
