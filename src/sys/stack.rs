//! Whether an address is in this thread's stack.
//!
//! Unsafe code: asking the system where the stack is.
#![allow(unsafe_code)]

use std::cell::Cell;

/// An address at most this far above the stack pointer is taken to be in the stack. That also holds on
/// the stack of a coroutine, which the system does not know.
const NEAR: usize = 1 << 20;

thread_local! {
    /// The lowest address of the stack and the one after the highest, once they have been asked for.
    static BOUNDS: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// Whether `address` lies in a frame of one of this function's callers.
#[inline(always)]
pub fn holds(address: usize) -> bool {
    let local: u8 = 0;
    let here = (&raw const local).addr();
    let distance = address.wrapping_sub(here);
    distance < ceiling(here).wrapping_sub(here)
        && (distance < NEAR || (address > here && is_within_bounds(here, address)))
}

/// An address that the stack which holds `here` does not reach. A heap may be mapped just above it.
#[inline(always)]
fn ceiling(here: usize) -> usize {
    // Asking for the bounds allocates on Linux. But there a thread's locals lie just above its stack.
    if cfg!(any(target_os = "linux", target_os = "android")) {
        return BOUNDS.with(|bounds| bounds.as_ptr().addr());
    }
    let (start, end) = known_bounds();
    if (start..end).contains(&here) { end } else { usize::MAX }
}

#[cold]
fn is_within_bounds(here: usize, address: usize) -> bool {
    let (start, end) = known_bounds();
    start <= here && address < end
}

#[inline]
fn known_bounds() -> (usize, usize) {
    let known = BOUNDS.get().or_else(bounds).unwrap_or_default();
    BOUNDS.set(Some(known));
    known
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn bounds() -> Option<(usize, usize)> {
    let mut attributes = std::mem::MaybeUninit::<libc::pthread_attr_t>::uninit();
    let (mut start, mut len) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut len);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    // musl gives only the part of the main thread's stack that is in use so far, so the end is all
    // that can be relied on there.
    Some((if cfg!(target_env = "musl") { 0 } else { start.addr() }, start.addr() + len))
}

#[cfg(target_vendor = "apple")]
fn bounds() -> Option<(usize, usize)> {
    // SAFETY: the functions take any living thread.
    let (end, len) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    Some((end.saturating_sub(len), end))
}

#[cfg(windows)]
fn bounds() -> Option<(usize, usize)> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentThreadStackLimits(start: *mut usize, end: *mut usize);
    }
    let (mut start, mut end) = (0, 0);
    // SAFETY: both pointers are to locals of the right type.
    unsafe { GetCurrentThreadStackLimits(&mut start, &mut end) };
    Some((start, end))
}

#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple", windows)))]
fn bounds() -> Option<(usize, usize)> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::ffi::c_void;

    use super::*;

    /// The test gives a thread the lower part of a block as its stack, so it knows what lies above.
    #[test]
    fn memory_above_the_stack_is_not_in_it_however_near() {
        const STACK: usize = 8 << 20;
        #[inline(never)]
        fn below_a_large_frame(address: usize) -> bool {
            let mut large = [0_u8; 2 * NEAR];
            std::hint::black_box(&mut large);
            #[inline(never)]
            fn ask(address: usize) -> bool {
                holds(address)
            }
            std::hint::black_box(ask(address))
        }
        extern "C" fn answer(above: *mut c_void) -> *mut c_void {
            let local = 0_u8;
            let answers = [(&raw const local).addr(), above.addr(), above.addr() + 2 * NEAR]
                .map(|address| [holds(address), below_a_large_frame(address)]);
            Box::into_raw(Box::new(answers)).cast()
        }
        let mut block = vec![0_u128; 2 * STACK / size_of::<u128>()];
        let stack = block.as_mut_ptr().cast::<c_void>();
        // SAFETY: the block outlasts the thread, whose result is the box that `answer` made.
        let answers = unsafe {
            let (mut attributes, mut thread, mut result) = std::mem::zeroed();
            libc::pthread_attr_init(&mut attributes);
            assert_eq!(libc::pthread_attr_setstack(&mut attributes, stack, STACK), 0);
            assert_eq!(
                libc::pthread_create(&mut thread, &attributes, answer, stack.byte_add(STACK)),
                0
            );
            libc::pthread_join(thread, &mut result);
            libc::pthread_attr_destroy(&mut attributes);
            *Box::from_raw(result.cast::<[[bool; 2]; 3]>())
        };
        assert_eq!(answers, [[true; 2], [false; 2], [false; 2]]);
    }
}
