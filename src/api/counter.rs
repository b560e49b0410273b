//! The value that `counter!` gives.

use core::fmt;
use core::ops::AddAssign;

use super::site::At;

/// A count that is recorded as one value when it is dropped. [`counter!`](crate::counter) makes one.
///
/// Add to it with `+=`, which takes any integer of up to 64 bits. The count is an `i64`, and wraps
/// rather than panic.
#[must_use = "a counter records its count when it is dropped; bind it with `let mut`"]
pub struct Counter {
    at: At,
    #[cfg(feature = "enabled")]
    count: i64,
}

/// `counter!`, and each loop under `#[vprof::values]`.
#[inline(always)]
pub fn counter<const INLINED: bool>(at: At<INLINED>) -> Counter {
    let at = at.kept();
    when_enabled!({ Counter { at, count: 0 } } else () { Counter { at } })
}

macro_rules! additions {
    ($($int:ty)*) => {$(
        impl AddAssign<$int> for Counter {
            #[inline(always)]
            fn add_assign(&mut self, amount: $int) {
                when_enabled!({ self.count = self.count.wrapping_add(amount as i64) } else (amount));
            }
        }
    )*};
}
additions!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl Drop for Counter {
    #[inline(always)]
    fn drop(&mut self) {
        when_enabled!({ record(self.at, self.count) } else (self.at));
    }
}

/// PERF: a drop that is only this call is inlined on every way out of the scope, also on those of a
/// panic. So the counter's address is never taken, and the count stays in a register.
#[cfg(feature = "enabled")]
#[inline(never)]
fn record(at: At, count: i64) {
    super::value::value(count, at);
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Counter").field(&when_enabled!({ self.count } else () { 0 })).finish()
    }
}
