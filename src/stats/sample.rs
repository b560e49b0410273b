//! What can be probed, and the few forms to which it is reduced.

use core::num::NonZero;
use core::time::Duration;

use super::number::Number;

/// A type that a probe can record.
///
/// It is implemented for the integers, `bool`, `char`, `f32`, `f64`, `NonZero`, `Duration` and
/// references to these. For a type of your own, hand on the sample of one of them:
///
/// ```
/// struct Bytes(usize);
///
/// impl vprof::Value for Bytes {
///     fn sample(&self) -> vprof::Sample {
///         self.0.sample()
///     }
/// }
///
/// let size: Bytes = vprof::vprof!(Bytes(512));
/// ```
#[diagnostic::on_unimplemented(
    message = "a value of type `{Self}` cannot be probed",
    label = "not a number, `bool`, `char` or `Duration`",
    note = "probe a number taken from it, such as `.len()`, count it as a key with `kprof!(key)` or `nkprof!(\"name\", key)`, or implement `vprof::Value` for it",
    note = "to give a probe a name, use `nvprof!(\"name\", value)`"
)]
pub trait Value {
    /// The number to record for this value.
    fn sample(&self) -> Sample;
}

/// A number with its unit, ready to be recorded. Get one from [`Value::sample`].
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub(crate) primitive: Primitive,
    /// The value lay beyond 64 bits, and `primitive` is the nearest that does not.
    pub(crate) clamped: bool,
}

/// The primitive types to which every value is reduced.
///
/// After inlining the variant is a constant at nearly every site, so matching on it is free.
#[derive(Clone, Copy, Debug)]
pub enum Primitive {
    Bool(bool),
    Byte(u8),
    Unsigned(u64),
    Signed(i64),
    Nanos(u64),
    Float(f64),
}

impl Primitive {
    /// The value, without its unit.
    #[inline(always)]
    pub fn number(self) -> Number {
        match self {
            Primitive::Bool(value) => Number::Int(value.into()),
            Primitive::Byte(value) => Number::Int(value.into()),
            Primitive::Unsigned(value) | Primitive::Nanos(value) => Number::Int(value.into()),
            Primitive::Signed(value) => Number::Int(value.into()),
            Primitive::Float(value) => Number::Float(value),
        }
    }
}

macro_rules! exact {
    ($variant:ident as $wide:ty: $($narrow:ty)*) => {$(
        impl Value for $narrow {
            #[inline(always)]
            fn sample(&self) -> Sample {
                Sample { primitive: Primitive::$variant(*self as $wide), clamped: false }
            }
        }
    )*};
}
exact!(Bool as bool: bool);
exact!(Byte as u8: u8);
exact!(Unsigned as u64: u16 u32 u64 usize char);
exact!(Signed as i64: i8 i16 i32 i64 isize);
exact!(Float as f64: f32 f64);

#[inline(always)]
fn clamp(wide: u128, primitive: fn(u64) -> Primitive) -> Sample {
    let narrow = u64::try_from(wide);
    Sample { primitive: primitive(narrow.unwrap_or(u64::MAX)), clamped: narrow.is_err() }
}

impl Value for u128 {
    #[inline(always)]
    fn sample(&self) -> Sample {
        clamp(*self, Primitive::Unsigned)
    }
}

impl Value for i128 {
    #[inline(always)]
    fn sample(&self) -> Sample {
        match i64::try_from(*self) {
            Ok(narrow) => narrow.sample(),
            Err(_) if *self > 0 => self.unsigned_abs().sample(),
            Err(_) => Sample { primitive: Primitive::Signed(i64::MIN), clamped: true },
        }
    }
}

impl Value for Duration {
    #[inline(always)]
    fn sample(&self) -> Sample {
        clamp(self.as_nanos(), Primitive::Nanos)
    }
}

macro_rules! non_zero {
    ($($int:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Value for NonZero<$int> {
            #[inline(always)]
            fn sample(&self) -> Sample {
                self.get().sample()
            }
        }
    )*};
}
non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[diagnostic::do_not_recommend]
impl<T: Value + ?Sized> Value for &T {
    #[inline(always)]
    fn sample(&self) -> Sample {
        T::sample(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value + ?Sized> Value for &mut T {
    #[inline(always)]
    fn sample(&self) -> Sample {
        T::sample(self)
    }
}
