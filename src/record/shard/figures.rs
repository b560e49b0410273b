//! The sum and the extremes of a shard's values.

use std::time::Duration;

use super::Words;
use crate::record::atomic::{Ordering, fence};
use crate::record::word::Word;
use crate::record::{PATIENCE, yield_now};
use crate::stats::float_sum::FloatSum;
use crate::stats::number::Number;
use crate::stats::summary::{Summary, Totals};

const TOP_BIT: u64 = 1 << 63;
/// Twice an integer up to this magnitude, plus one, is exact as a float.
pub const EXACT_MAGNITUDE: u64 = (1 << 51) - 1;

/// How a shard reads the 64 bits of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Unsigned,
    Signed,
    Float,
}

impl Form {
    /// Maps the bits of a value to an unsigned number that sorts as the value does.
    #[inline(always)]
    fn rank(self, bits: u64) -> u64 {
        match self {
            Form::Unsigned => bits,
            Form::Signed => bits ^ TOP_BIT,
            Form::Float => bits ^ ((bits as i64 >> 63) as u64 | TOP_BIT),
        }
    }

    #[inline(always)]
    fn int(self, bits: u64) -> i128 {
        if self == Form::Signed { (bits as i64).into() } else { bits.into() }
    }
}

/// The least and the greatest value, and the window of values that need no further check.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Extremes {
    /// The window's least value: a float's rank, or an integer's bits.
    start: Word,
    /// The number of values in the window, which is [min, max] less any huge integers.
    width: Word,
    max: Word,
    /// Inverted, so that a zero word is "no value yet" for both.
    inverted_min: Word,
}

impl Extremes {
    /// How far `bits` lies above the window's start.
    #[inline(always)]
    pub fn position(&self, form: Form, bits: u64) -> u64 {
        let rank = if form == Form::Float { form.rank(bits) } else { bits };
        rank.wrapping_sub(self.start.own())
    }

    /// Whether `bits` is in the window. NaN and the infinities never are.
    #[inline(always)]
    pub fn admit(&self, form: Form, bits: u64) -> bool {
        self.position(form, bits) < self.width.own()
    }

    /// For the owner: whether there has been no value.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.max.own() | self.inverted_min.own() == 0
    }

    /// Moves the window, which must be empty, so that a tally can share the subtraction.
    pub fn start_at(&self, bits: u64) {
        self.start.set(bits);
    }

    /// Whether an earlier signed value was on the other side of zero from `bits`.
    #[inline(always)]
    pub fn would_span_zero(&self, bits: u64) -> bool {
        if (bits as i64) < 0 {
            self.max.own() >= TOP_BIT
        } else {
            self.inverted_min.own() >= TOP_BIT
        }
    }

    /// Whether the integer `bits` is above the maximum, and that is above zero.
    #[inline(always)]
    pub fn is_topped_by(&self, form: Form, bits: u64) -> bool {
        let max = self.max.own();
        form.rank(0) < max && max < form.rank(bits)
    }

    /// Takes in `bits`, an integer up to [`EXACT_MAGNITUDE`] that tops the maximum.
    #[inline(always)]
    pub fn raise(&self, form: Form, bits: u64) {
        self.max.set(form.rank(bits));
        self.width.set(bits.wrapping_sub(self.start.own()) + 1);
    }

    /// Takes in `bits`, a finite value.
    #[inline(always)]
    pub fn widen(&self, form: Form, bits: u64) {
        let rank = form.rank(bits);
        let (min, max) = (rank.min(!self.inverted_min.own()), rank.max(self.max.own()));
        self.max.set(max);
        self.inverted_min.set(!min);
        let (start, end, flip) = match form {
            Form::Unsigned => (min, max.min(EXACT_MAGNITUDE), 0),
            Form::Signed => {
                (min.max(TOP_BIT - EXACT_MAGNITUDE), max.min(TOP_BIT + EXACT_MAGNITUDE), TOP_BIT)
            }
            Form::Float => (min, max, 0),
        };
        self.start.set(start ^ flip);
        self.width.set((end + 1).saturating_sub(start));
    }

    /// The least and the greatest value, if there are any.
    pub fn read(&self, form: Form) -> Option<(Number, Number)> {
        let number = |rank: u64| match form {
            // Adding zero turns -0 into 0, which compares equal to it and so could come either way.
            Form::Float => Number::Float(
                f64::from_bits(if rank >= TOP_BIT { rank ^ TOP_BIT } else { !rank }) + 0.0,
            ),
            _ => Number::Int(form.int(form.rank(rank))),
        };
        let (min, max) = (!self.inverted_min.get(), self.max.get());
        let half_written = form == Form::Float && (min == u64::MAX || max == 0);
        (min <= max && !half_written).then(|| (number(min), number(max)))
    }

    /// Forgets all values.
    pub fn clear(&self) {
        [&self.width, &self.start, &self.max, &self.inverted_min]
            .iter()
            .for_each(|word| word.set(0));
    }
}

/// A sum of integers, `low + high * 2^64` with both signed, or the three parts of a [`FloatSum`].
#[derive(Debug, Default)]
#[repr(C)]
pub struct Sum {
    low: Word,
    high: Word,
    /// For integers: odd while `low` and `high` are both being changed.
    version: Word,
}

impl Sum {
    /// Adds `value` unless that would carry.
    #[inline(always)]
    pub fn try_add(&self, value: i64) -> bool {
        (self.low.own() as i64).checked_add(value).map(|low| self.low.set(low as u64)).is_some()
    }

    /// Adds the finite value `bits`.
    #[inline(always)]
    pub fn add(&self, form: Form, bits: u64) {
        if form == Form::Float {
            let mut sum = self.float();
            sum.add(f64::from_bits(bits));
            self.set_float(&sum);
        } else if (form == Form::Unsigned && bits >= TOP_BIT) || !self.try_add(bits as i64) {
            self.add_wide(form.int(bits));
        }
    }

    #[inline(always)]
    fn add_wide(&self, value: i128) {
        let sum = i128::from(self.low.own() as i64) + value;
        self.version.add(1);
        fence(Ordering::Release);
        self.low.set(sum as u64);
        self.high.add(((sum - i128::from(sum as i64)) >> 64) as u64);
        self.version.publish(self.version.own() + 1);
    }

    /// The sum of integers. It waits out a carry, in which the owner may have lost its processor.
    /// Only an owner that stays there for [`PATIENCE`] makes it 2^64 out.
    pub fn int(&self) -> i128 {
        const YIELDS: u32 = 100;
        const NAP: Duration = Duration::from_millis(1);
        let mut tries = 0;
        loop {
            let version = self.version.observe();
            let sum = i128::from(self.low.get() as i64)
                .saturating_add(i128::from(self.high.get() as i64) << 64);
            fence(Ordering::Acquire);
            if (version & 1 == 0 && version == self.version.get()) || NAP * tries > PATIENCE {
                return sum;
            }
            tries += 1;
            if tries <= YIELDS { yield_now() } else { std::thread::sleep(NAP) }
        }
    }

    /// For the owner: takes the value of `other`, a sum of integers whose owner may be running.
    pub fn copy_int(&self, other: &Sum) {
        self.clear();
        self.add_wide(other.int());
    }

    #[inline(always)]
    fn float(&self) -> FloatSum {
        let [rounded, error, huge] =
            [&self.low, &self.high, &self.version].map(|word| f64::from_bits(word.get()));
        FloatSum { rounded, error, huge }
    }

    #[inline(always)]
    fn set_float(&self, sum: &FloatSum) {
        self.low.set(sum.rounded.to_bits());
        self.high.set(sum.error.to_bits());
        self.version.set(sum.huge.to_bits());
    }

    /// Sets the sum to zero.
    pub fn clear(&self) {
        self.set_float(&FloatSum::default());
    }
}

/// A sum with extremes.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Figures {
    pub extremes: Extremes,
    pub sum: Sum,
}

// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for Figures {}

impl Figures {
    /// Adds `bits` if it is no new extreme and makes no carry.
    #[inline(always)]
    pub fn try_add(&self, form: Form, bits: u64) -> bool {
        self.extremes.admit(form, bits)
            && if form == Form::Float {
                self.sum.add(form, bits);
                true
            } else {
                self.sum.try_add(bits as i64)
            }
    }

    /// Adds the finite value `bits`.
    #[inline(always)]
    pub fn add(&self, form: Form, bits: u64) {
        self.extremes.widen(form, bits);
        self.sum.add(form, bits);
    }

    /// For the owner of both: adds all of `other`.
    pub fn absorb(&self, form: Form, other: &Figures) {
        self.extremes.max.set(self.extremes.max.get().max(other.extremes.max.get()));
        self.extremes
            .inverted_min
            .set(self.extremes.inverted_min.get().max(other.extremes.inverted_min.get()));
        if form == Form::Float {
            let mut sum = self.sum.float();
            sum.merge(&other.sum.float());
            self.sum.set_float(&sum);
        } else {
            self.sum.add_wide(other.sum.int());
        }
    }

    /// The totals as they stand.
    pub fn totals(&self, form: Form) -> Totals {
        match self.extremes.read(form) {
            Some((Number::Int(min), Number::Int(max))) => {
                Totals::Int { sum: self.sum.int(), min, max }
            }
            Some((min, max)) => {
                Totals::Float { sum: self.sum.float(), min: min.as_f64(), max: max.as_f64() }
            }
            None => Totals::None,
        }
    }
}

/// The nearest summary that `count` values can have. A running thread goes on between the reading
/// of its count and of its totals; the figures of one at rest come back unchanged.
pub fn plausible(count: u64, totals: Totals) -> Summary {
    let others = i128::from(count) - 1;
    let totals = match totals {
        _ if count == 0 => return Summary::default(),
        Totals::None => return Summary::default(),
        Totals::Int { sum, min, max } if count == 1 => {
            return Summary::repeated(sum.clamp(min, max), 1);
        }
        Totals::Int { sum, min, max } => {
            Totals::Int { sum: sum.clamp(max + others * min, min + others * max), min, max }
        }
        Totals::Float { sum, min, max } => {
            let mean = sum.divided_by(count as f64);
            let near = mean.max(min).min(max);
            let sum = if near == mean { sum } else { FloatSum::product(near, count) };
            if count == 1 {
                Totals::Float { sum, min: near, max: near }
            } else {
                Totals::Float { sum, min, max }
            }
        }
    };
    Summary::new(count, totals)
}
