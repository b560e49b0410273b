//! Probes made at run time.

use core::ffi::c_void;
use core::fmt;

use super::hook::{Hook, Registers, hooked};
use super::site::At;
#[cfg(feature = "enabled")]
use crate::record::{hit, run_time, site::Site};
use crate::stats::bound::Bound;
use crate::stats::sample::Value;

/// Bounds that a probe made at run time can have.
const BOUND_LIMIT: usize = 1024;

/// A value probe whose name is not known until run time. It merges with static sites of that name.
///
/// ```
/// for table in ["users", "orders"] {
///     let rows = vprof::Probe::new(&format!("rows of {table}"));
///     rows.record(42);
/// }
/// ```
///
/// Making a probe twice gives the same probe. A process can make 100,000; the hits of later ones are
/// counted together in one row. A `Probe` is passed as a pointer in the C ABI.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Probe(pub(super) &'static Site);

/// What a probe points to in a build without probes, so that its ABI is the same.
#[cfg(not(feature = "enabled"))]
type Site = ();

impl Probe {
    /// The probe `name`, with an automatic distribution as [`nvprof!`](crate::nvprof) has.
    #[track_caller]
    pub fn new(name: &str) -> Probe {
        Probe::made(name, core::iter::empty())
    }

    /// The probe `name`, counting between `bounds` as [`nhprof!`](crate::nhprof) does.
    ///
    /// # Errors
    ///
    /// Unless there are from 1 to 1,024 bounds, finite and strictly rising.
    ///
    /// ```
    /// let sizes = vprof::Probe::with_bounds("size", &[16, 256])?;
    /// sizes.record(100);
    /// assert!(vprof::Probe::with_bounds("size", &[256, 16]).is_err());
    /// # Ok::<(), vprof::BoundsError>(())
    /// ```
    #[track_caller]
    pub fn with_bounds<B: Value>(name: &str, bounds: &[B]) -> Result<Probe, BoundsError> {
        Ok(Probe::made(name, checked_bounds(bounds)?))
    }

    #[track_caller]
    #[inline(always)]
    fn made(name: &str, bounds: impl ExactSizeIterator<Item = Bound> + Clone) -> Probe {
        when_enabled!({ crate::report::claim_file() } else ());
        when_enabled!({ Probe(run_time::site(name, bounds, core::panic::Location::caller())) } else (name, bounds) { Probe(&()) })
    }

    /// Records `value`, and returns it.
    #[cfg_attr(not(any(vprof_cargo, all(feature = "enabled", debug_assertions))), inline(always))]
    pub fn record<T: Value>(self, value: T) -> T {
        when_enabled!({ hit::any_value(self.0, value.sample()) } else ());
        value
    }

    /// Records `value`, runs `hook` as [`nvprof!`](crate::nvprof) does, and returns the value.
    ///
    /// The [`Hook`] has four registers of each type. It shares them, and its state, with all hooks
    /// of this probe's name.
    ///
    /// ```
    /// let sizes = vprof::Probe::new("size");
    /// for size in [3, 8, 5] {
    ///     sizes.record_with(size, |p| p.ivar[0] += p.value() % 2);
    /// }
    /// ```
    #[inline]
    pub fn record_with<T: Value>(self, value: T, hook: impl FnOnce(&mut Hook<T>)) -> T {
        let site: (At, _) =
            when_enabled!({ (At(self.0), self.0.declared.bounds) } else () { (At(), &[][..]) });
        hooked(value, site, Registers, hook)
    }

    /// [`record`](Probe::record) for generated code, as C's `void (*)(const void *, int64_t)`.
    ///
    /// ```
    /// let call: extern "C" fn(vprof::Probe, i64) = vprof::Probe::record_i64;
    /// call(vprof::Probe::new("guard failures"), 7);
    /// ```
    pub extern "C" fn record_i64(self, value: i64) {
        self.record(value);
    }

    /// The pointer that generated code passes to [`record_i64`](Probe::record_i64). It stays valid
    /// for the rest of the process.
    pub fn as_ptr(self) -> *const c_void {
        core::ptr::from_ref(self.0).cast()
    }
}

/// `bounds`, if a probe can have them.
pub(super) fn checked_bounds<B: Value>(
    bounds: &[B],
) -> Result<impl ExactSizeIterator<Item = Bound> + Clone, BoundsError> {
    if !(1..=BOUND_LIMIT).contains(&bounds.len()) {
        return Err(BoundsError(Problem::Count(bounds.len())));
    }
    let bounds = bounds.iter().map(|bound| Bound::new(bound.sample().primitive.number()));
    let mut previous: Option<Bound> = None;
    for (index, bound) in bounds.clone().enumerate() {
        if !bound.follows(previous) {
            let previous = previous.filter(|_| bound.follows(None));
            return Err(BoundsError(Problem::Order {
                index,
                bound: bound.number,
                previous: previous.map(|bound| bound.number),
            }));
        }
        previous = Some(bound);
    }
    Ok(bounds)
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Probe").field(&when_enabled!({ self.0.name() } else () { "" })).finish()
    }
}

/// Why [`Probe::with_bounds`] refused its bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct BoundsError(Problem);

#[derive(Clone, Debug, PartialEq)]
enum Problem {
    Count(usize),
    /// Without `previous`, the bound is not finite.
    Order {
        index: usize,
        bound: crate::Number,
        previous: Option<crate::Number>,
    },
}

impl fmt::Display for BoundsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Problem::Count(0) => {
                f.write_str("the list of bounds is empty; give at least one, or use `Probe::new`")
            }
            Problem::Count(count) => {
                write!(f, "there are {count} bounds, and the limit is {BOUND_LIMIT}")
            }
            Problem::Order { index, bound, previous: None } => {
                write!(f, "bounds must be finite, but the one at index {index} is {bound}")
            }
            Problem::Order { index, bound, previous: Some(previous) } => {
                write!(
                    f,
                    "bounds must be strictly rising, but {bound} at index {index} follows {previous}"
                )
            }
        }
    }
}

impl core::error::Error for BoundsError {}
