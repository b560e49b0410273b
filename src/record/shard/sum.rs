//! Sums that one thread adds to while others read them.

use std::time::Duration;

use super::PATIENCE;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::sync::{AtomicU64, fence, yield_now};
use crate::record::memory::{Counter, Element, zeroable};
use crate::stats::float_sum::FloatSum;

/// An integer is *huge* if it is this or more, or below the negative of this.
pub const HUGE: i128 = 1 << 51;
/// Dropping this many low bits leaves no 64-bit integer huge.
pub const HUGE_SHIFT: u32 = 13;

zeroable! {
    /// An exact sum of integers: `small + shifted * 2^13 + carried`.
    ///
    /// A hit adds to one or both of the first two parts, which are `i64`s. When one would overflow,
    /// both are moved to `carried`. That is called a *carry*.
    pub struct IntSum {
        small: Counter,
        /// The sum of the huge values without their low bits, which go to `small`.
        shifted: Counter,
        /// The low and the high half of an `i128`.
        carried: [Counter; 2],
        /// A sequence lock, which is odd during a carry.
        version: AtomicU64,
    }
}

impl IntSum {
    /// Adds `value`, unless that needs a carry.
    #[inline(always)]
    pub fn try_add(&self, value: i64) -> bool {
        let Some(small) = (self.small.get() as i64).checked_add(value) else { return false };
        self.small.set(small as u64);
        true
    }

    /// Adds `value`, which has at most 64 bits and may be huge, unless that needs a carry.
    #[inline(always)]
    pub fn try_add_huge(&self, value: i128) -> bool {
        let (high, low) = ((value >> HUGE_SHIFT) as i64, value as i64 & ((1 << HUGE_SHIFT) - 1));
        let Some(shifted) = (self.shifted.get() as i64).checked_add(high) else { return false };
        let is_added = self.try_add(low);
        if is_added {
            self.shifted.set(shifted as u64);
        }
        is_added
    }

    /// Adds `value`, which has at most 64 bits.
    #[inline]
    pub fn add(&self, value: i128) {
        if !i64::try_from(value).is_ok_and(|value| self.try_add(value)) {
            self.set(self.parts().saturating_add(value));
        }
    }

    /// The sum. It waits out a carry, in which the owner may have lost its processor. Only an owner
    /// that stays there for [`PATIENCE`] makes it wrong.
    pub fn get(&self) -> i128 {
        const YIELDS: u32 = 100;
        const NAP: Duration = Duration::from_millis(1);
        let mut tries: u32 = 0;
        loop {
            let version = self.version.load(Acquire);
            let sum = self.parts();
            fence(Acquire);
            let is_whole = version.is_multiple_of(2) && version == self.version.load(Relaxed);
            if is_whole || NAP * tries > PATIENCE {
                return sum;
            }
            tries += 1;
            if tries <= YIELDS { yield_now() } else { std::thread::sleep(NAP) }
        }
    }

    /// Sets the sum to zero.
    pub fn clear(&self) {
        if self.small.get() != 0 || self.parts() != 0 {
            self.set(0);
        }
    }

    fn parts(&self) -> i128 {
        let signed = |part: &Counter| i128::from(part.get() as i64);
        let carried = signed(&self.carried[1]) << 64 | i128::from(self.carried[0].get());
        carried.saturating_add(signed(&self.small) + (signed(&self.shifted) << HUGE_SHIFT))
    }

    #[cold]
    fn set(&self, sum: i128) {
        let version = self.version.load(Relaxed);
        self.version.store(version + 1, Relaxed);
        fence(Release);
        self.small.set(0);
        self.shifted.set(0);
        self.carried[0].set(sum as u64);
        self.carried[1].set((sum >> 64) as u64);
        self.version.store(version + 2, Release);
    }
}

impl Element for IntSum {
    fn copy_from(&self, other: &IntSum) {
        if other.parts() != 0 {
            self.set(other.parts());
        }
    }
}

zeroable! {
    /// A [`FloatSum`]. A reader that catches it between two parts is out by a rounding error.
    pub struct RunningFloatSum {
        rounded: Counter,
        error: Counter,
        huge: Counter,
    }
}

impl RunningFloatSum {
    /// Adds `value`, which is finite.
    #[inline(always)]
    pub fn add(&self, value: f64) {
        let mut sum = self.get();
        sum.add(value);
        self.set(sum);
    }

    /// The sum.
    #[inline(always)]
    pub fn get(&self) -> FloatSum {
        let float = |part: &Counter| f64::from_bits(part.get());
        FloatSum {
            rounded: float(&self.rounded),
            error: float(&self.error),
            huge: float(&self.huge),
        }
    }

    /// Sets the sum to zero.
    pub fn clear(&self) {
        self.set(FloatSum::default());
    }

    #[inline(always)]
    fn set(&self, sum: FloatSum) {
        self.rounded.set(sum.rounded.to_bits());
        self.error.set(sum.error.to_bits());
        self.huge.set(sum.huge.to_bits());
    }
}
