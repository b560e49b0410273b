//! Whether an address can be read.
//!
//! Unsafe code: one system call, which changes nothing.
#![allow(unsafe_code)]

/// Whether the page that starts at `page` can be read. It leaves `errno` as it was, as `free` must.
#[cfg(target_os = "linux")]
pub fn is_readable(page: usize) -> bool {
    // The kernel compares the word with 0, and then moves none of the threads that wait on it.
    const COMPARE: i32 = libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the call takes any address, and `errno` is this thread's.
    unsafe {
        let (errno, other) = (libc::__errno_location(), 0_u32);
        let before = errno.read();
        let result = libc::syscall(libc::SYS_futex, page, COMPARE, 0, 0_usize, &other, 0);
        (errno.replace(before), result) != (libc::EFAULT, -1)
    }
}

/// Elsewhere every page is taken to be readable.
#[cfg(not(target_os = "linux"))]
pub fn is_readable(_: usize) -> bool {
    true
}
