//! Hooks: code that runs at each hit of a value probe.

use core::fmt;
use core::marker::PhantomData;

use super::site::At;
#[cfg(feature = "enabled")]
use crate::record::hit::{self, HookGuard};
use crate::stats::bound::Bound;
use crate::stats::number::Number;
use crate::stats::sample::Value;

/// What a hook gets: this hit, the probe's figures, and `N` registers of each type.
///
/// A hook is a function or a closure, given after a probe's other arguments. It runs after the hit
/// has been counted. Registers that are not zero are reported.
///
/// ```
/// use vprof::{Hook, nvprof, vprof};
///
/// fn count_odd(p: &mut Hook<u32>) {
///     p.ivar[0] += (p.value() % 2) as i32;
/// }
///
/// for n in 0..100_u32 {
///     vprof!(n, count_odd);
///     nvprof!("last digit", n, |p| p.i64var[p.value() as usize % 10] += 1, registers = 10);
/// }
/// ```
///
/// Hooked sites of one name share their registers (the leading ones, where `N` differs) and their
/// state, and their hooks run one at a time. So a hook must not wait for anything that another
/// thread may hold while it hits the probe. A hit made inside a hook is counted but runs no hook. A
/// hook's panic reaches the caller, and leaves the registers as the hook left them.
pub struct Hook<T, const N: usize = 4> {
    /// 32-bit registers.
    pub ivar: [i32; N],
    /// 64-bit registers.
    pub i64var: [i64; N],
    /// Float registers.
    pub dvar: [f64; N],
    value: T,
    #[cfg(feature = "enabled")]
    guard: HookGuard,
    /// The guard belongs to this thread.
    local: PhantomData<*const ()>,
}

impl<T, const N: usize> Hook<T, N> {
    /// The value of this hit.
    pub fn value(&self) -> T
    where
        T: Clone,
    {
        self.value.clone()
    }

    /// The number of values so far, this one included, over all threads and all sites that share
    /// this hit's row in the report.
    pub fn count(&self) -> u64 {
        when_enabled!({ self.guard.count() } else () { 0 })
    }

    /// The sum of those values.
    pub fn sum(&self) -> Number {
        when_enabled!({ self.guard.totals().sum() } else () { None }).unwrap_or(Number::Int(0))
    }

    /// The least of those values, or NaN while none has been finite.
    pub fn min(&self) -> Number {
        when_enabled!({ self.guard.totals().min() } else () { None })
            .unwrap_or(Number::Float(f64::NAN))
    }

    /// The greatest of those values, or NaN while none has been finite.
    pub fn max(&self) -> Number {
        when_enabled!({ self.guard.totals().max() } else () { None })
            .unwrap_or(Number::Float(f64::NAN))
    }

    /// Calls `work` with the probe's state of type `S` and the value of this hit.
    ///
    /// Each `S` has a slot of its own, which starts as `S::default()`. State is not reported.
    ///
    /// ```
    /// for offset in [0_u64, 8, 16, 4] {
    ///     vprof::vprof!(offset, |p| {
    ///         let went_back = p.with_state(|last: &mut u64, now| now < std::mem::replace(last, now));
    ///         p.ivar[0] += i32::from(went_back);
    ///     });
    /// }
    /// ```
    pub fn with_state<S: Default + Send + 'static, R>(
        &mut self,
        work: impl FnOnce(&mut S, T) -> R,
    ) -> R
    where
        T: Clone,
    {
        let value = self.value();
        when_enabled!({ work(self.guard.state.typed(), value) } else () { work(&mut S::default(), value) })
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for Hook<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook")
            .field("value", &self.value)
            .field("ivar", &self.ivar)
            .field("i64var", &self.i64var)
            .field("dvar", &self.dvar)
            .finish_non_exhaustive()
    }
}

/// The number of registers at a site.
pub struct Registers<const N: usize>;

/// A probe with a hook. `bounds` are the site's own, and empty unless it is a histogram.
#[inline(always)]
pub fn hooked<T: Value, const N: usize, const INLINED: bool>(
    value: T,
    (at, bounds): (At<INLINED>, &'static [Bound]),
    _: Registers<N>,
    hook: impl FnOnce(&mut Hook<T, N>),
) -> T {
    when_enabled!({
        let sample = value.sample();
        let record = || if bounds.is_empty() { hit::value(at.0, sample) } else { hit::bounded(at.0, bounds, sample) };
        match HookGuard::take(at.0, sample, N, record) {
            Some(guard) => run(guard, value, hook),
            None => value,
        }
    } else (at, bounds, hook) { value })
}

#[cfg(feature = "enabled")]
#[inline(always)]
fn run<T, const N: usize>(guard: HookGuard, value: T, hook: impl FnOnce(&mut Hook<T, N>)) -> T {
    use crate::record::site::Register;

    /// Stores the registers that differ from `before`, also when the hook panics.
    struct Running<'a, T, const N: usize> {
        hook: &'a mut Hook<T, N>,
        before: [Register; N],
    }

    impl<T, const N: usize> Drop for Running<'_, T, N> {
        #[inline(always)]
        fn drop(&mut self) {
            let Hook { ivar, i64var, dvar, guard, .. } = &mut *self.hook;
            for at in 0..N {
                let now = Register { int: ivar[at], long: i64var[at], float: dvar[at] };
                guard.state.update_register(at, self.before[at], now);
            }
        }
    }

    let before: [Register; N] = guard.state.registers();
    let mut state = Hook {
        ivar: core::array::from_fn(|at| before[at].int),
        i64var: core::array::from_fn(|at| before[at].long),
        dvar: core::array::from_fn(|at| before[at].float),
        value,
        guard,
        local: PhantomData,
    };
    {
        let running = Running { hook: &mut state, before };
        hook(running.hook);
    }
    state.value
}
