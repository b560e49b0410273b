//! Running a C hook on the registers and state of a Rust [`Hook`].

use std::ffi::{c_int, c_void};
use std::ptr;

use vprof::{Hook, Number};

/// `void hook(void *vprofID)`, which must not keep `vprofID`.
///
/// With `C-unwind`, a C++ exception from a hook aborts the process when it reaches our entry. With
/// `C` it would be undefined behaviour.
pub type CHook = extern "C-unwind" fn(*mut Hit<'_>);

/// What `vprofID` points to. All but the last field are `struct vprof_hit` of the header.
#[repr(C)]
pub struct Hit<'a> {
    value: i64,
    i64var: [i64; 4],
    dvar: [f64; 4],
    ivar: [i32; 4],
    genptr: *mut c_void,
    /// A pointer, so that a hook which is compiled without `DOPROF` has nothing to link.
    figure: extern "C" fn(&Hit<'_>, c_int) -> i64,
    hook: &'a Hook<i64>,
}

/// The hook state that holds `_GENPTR`, as an address so that it can go from thread to thread.
#[derive(Default)]
struct GenericPointer(usize);

/// Calls `c_hook`, and keeps what it assigned.
pub fn run(c_hook: CHook, hook: &mut Hook<i64>) {
    let address = hook.with_state(|kept: &mut GenericPointer, _| kept.0);
    let mut hit = Hit {
        value: hook.value(),
        i64var: hook.i64var,
        dvar: hook.dvar,
        ivar: hook.ivar,
        genptr: ptr::with_exposed_provenance_mut(address),
        figure,
        hook,
    };
    c_hook(&raw mut hit);
    let Hit { i64var, dvar, ivar, genptr, .. } = hit;
    (hook.i64var, hook.dvar, hook.ivar) = (i64var, dvar, ivar);
    if genptr.addr() != address {
        hook.with_state(|kept: &mut GenericPointer, _| kept.0 = genptr.expose_provenance());
    }
}

/// `_COUNT`, `_SUM`, `_MIN` or `_MAX`, in the order of the header's `enum`. A sum wraps at 64 bits.
extern "C" fn figure(hit: &Hit<'_>, which: c_int) -> i64 {
    let integer = |number: Number| number.as_i128().unwrap_or_default() as i64;
    match which {
        0 => hit.hook.count() as i64,
        1 => integer(hit.hook.sum()),
        2 => integer(hit.hook.min()),
        _ => integer(hit.hook.max()),
    }
}
