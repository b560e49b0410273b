//! The three types in which shards take values: `u64`, `i64` and `f64`.

use super::sum::{IntSum, RunningFloatSum};
use crate::record::memory::Zeroable;
use crate::stats::sample::Primitive;
use crate::stats::series::Unit;
use crate::stats::summary::Totals;

const TOP_BIT: u64 = 1 << 63;

/// The variant of a [`Primitive`]. Together with 64 bits it stands for one, in two registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ValueType {
    Bool,
    Byte,
    Unsigned,
    Signed,
    Nanos,
    Float,
}

impl ValueType {
    /// The type of `primitive`, and its bits.
    #[inline(always)]
    pub fn split(primitive: Primitive) -> (ValueType, u64) {
        match primitive {
            Primitive::Bool(value) => (ValueType::Bool, value.into()),
            Primitive::Byte(value) => (ValueType::Byte, value.into()),
            Primitive::Unsigned(value) => (ValueType::Unsigned, value),
            Primitive::Signed(value) => (ValueType::Signed, value as u64),
            Primitive::Nanos(value) => (ValueType::Nanos, value),
            Primitive::Float(value) => (ValueType::Float, value.to_bits()),
        }
    }

    /// The value of this type that has these bits.
    #[inline(always)]
    pub fn join(self, bits: u64) -> Primitive {
        match self {
            ValueType::Bool => Primitive::Bool(bits != 0),
            ValueType::Byte => Primitive::Byte(bits as u8),
            ValueType::Unsigned => Primitive::Unsigned(bits),
            ValueType::Signed => Primitive::Signed(bits as i64),
            ValueType::Nanos => Primitive::Nanos(bits),
            ValueType::Float => Primitive::Float(f64::from_bits(bits)),
        }
    }

    /// The unit of values of this type.
    #[inline(always)]
    pub fn unit(self) -> Unit {
        match self {
            ValueType::Bool => Unit::Bool,
            ValueType::Nanos => Unit::Nanos,
            _ => Unit::Plain,
        }
    }
}

/// `u64`, `i64` or `f64`.
pub trait Scalar: Copy + 'static {
    /// A sum of such values.
    type Sum: Zeroable + Sync;

    /// An unsigned number that sorts as the value does.
    fn rank(self) -> u64;

    /// The value of this rank, if it is finite.
    fn from_rank(rank: u64) -> Option<Self>;

    /// The value as a float, if its type has negative values.
    fn signed(self) -> Option<f64>;

    /// Adds this value, which is finite, to `sum`.
    fn add_to(self, sum: &Self::Sum);

    /// Adds this value to `sum`, unless that takes more than a few instructions.
    fn try_add_to(self, sum: &Self::Sum) -> bool;

    /// The totals of values with this sum and these extremes.
    fn totals(sum: &Self::Sum, min: Self, max: Self) -> Totals;

    /// Sets `sum` to zero.
    fn clear(sum: &Self::Sum);
}

/// `u64` or `i64`.
pub trait Integer: Copy + Into<i128> + Sync + 'static {
    /// Whether this is `i64`.
    const IS_SIGNED: bool;

    /// The value's 64 bits.
    fn bits(self) -> u64;

    /// The value with these bits.
    fn from_bits(bits: u64) -> Self;

    /// The value divided by 2^`shift` and rounded down. It wraps if it does not fit.
    #[inline(always)]
    fn shifted(self, shift: u32) -> i64 {
        if Self::IS_SIGNED { self.bits() as i64 >> shift } else { (self.bits() >> shift) as i64 }
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            const IS_SIGNED: bool = <$type>::MIN != 0;

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> $type {
                bits as $type
            }
        }
    )*};
}
integers!(u64, i64);

impl<V: Integer> Scalar for V {
    type Sum = IntSum;

    #[inline(always)]
    fn rank(self) -> u64 {
        self.bits() ^ if V::IS_SIGNED { TOP_BIT } else { 0 }
    }

    #[inline(always)]
    fn from_rank(rank: u64) -> Option<V> {
        Some(V::from_bits(V::from_bits(rank).rank()))
    }

    #[inline(always)]
    fn signed(self) -> Option<f64> {
        V::IS_SIGNED.then_some(self.bits() as i64 as f64)
    }

    #[inline(always)]
    fn add_to(self, sum: &IntSum) {
        sum.add(self.into());
    }

    #[inline(always)]
    fn try_add_to(self, sum: &IntSum) -> bool {
        i64::try_from(self.into()).is_ok_and(|value| sum.try_add(value))
    }

    fn totals(sum: &IntSum, min: V, max: V) -> Totals {
        Totals::Int { sum: sum.get(), min: min.into(), max: max.into() }
    }

    fn clear(sum: &IntSum) {
        sum.clear();
    }
}

impl Scalar for f64 {
    type Sum = RunningFloatSum;

    #[inline(always)]
    fn rank(self) -> u64 {
        self.to_bits() ^ ((self.to_bits() as i64 >> 63) as u64 | TOP_BIT)
    }

    #[inline(always)]
    fn from_rank(rank: u64) -> Option<f64> {
        let value = f64::from_bits(if rank >= TOP_BIT { rank ^ TOP_BIT } else { !rank });
        // Adding zero turns -0 into 0, which compares equal to it and so could come either way.
        value.is_finite().then_some(value + 0.0)
    }

    #[inline(always)]
    fn signed(self) -> Option<f64> {
        Some(self)
    }

    #[inline(always)]
    fn add_to(self, sum: &RunningFloatSum) {
        sum.add(self);
    }

    #[inline(always)]
    fn try_add_to(self, sum: &RunningFloatSum) -> bool {
        sum.add(self);
        true
    }

    fn totals(sum: &RunningFloatSum, min: f64, max: f64) -> Totals {
        Totals::Float { sum: sum.get(), min, max }
    }

    fn clear(sum: &RunningFloatSum) {
        sum.clear();
    }
}
