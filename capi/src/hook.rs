//! Running a C hook, which works on its probe's registers in place.

use std::ffi::c_int;

use vprof::__private::foreign::{self, HookGuard, REGISTERS, Register};
use vprof::{Number, Probe};

/// `void hook(void *vprofID)`, which must not keep `vprofID`.
///
/// With `C-unwind`, a C++ exception from a hook aborts the process when it reaches our entry. With
/// `C` it would be undefined behaviour.
pub type CHook = extern "C-unwind" fn(*mut Hit<'_>);

/// What `vprofID` points to. All but the last field are `struct vprof_hit` of the header.
#[repr(C)]
pub struct Hit<'a> {
    value: i64,
    registers: *mut [Register; REGISTERS],
    genptr: *mut usize,
    /// A pointer, so that a hook which is compiled without `DOPROF` has nothing to link.
    figure: extern "C" fn(&Hit<'_>, c_int) -> i64,
    guard: &'a HookGuard,
}

/// Records `value`, and calls `c_hook` if that is to run.
#[inline(always)]
pub fn record(probe: Probe, value: i64, c_hook: CHook) {
    let Some(mut guard) = foreign::record_for_hook(probe, value) else { return };
    let (registers, genptr) = guard.state.in_place();
    c_hook(&mut Hit { value, registers, genptr, figure, guard: &guard });
    guard.state.copy_registers::<REGISTERS>();
}

/// `_COUNT`, `_SUM`, `_MIN` or `_MAX`, in the order of the header's `enum`. A sum wraps at 64 bits.
extern "C" fn figure(hit: &Hit<'_>, which: c_int) -> i64 {
    let integer = |number: Option<Number>| number.and_then(Number::as_i128).unwrap_or(0) as i64;
    match which {
        0 => hit.guard.count() as i64,
        1 => integer(hit.guard.totals().sum()),
        2 => integer(hit.guard.totals().min()),
        _ => integer(hit.guard.totals().max()),
    }
}
