//! Claiming a name against the other copies of vprof in this process.
//!
//! A host and its libraries can each link a copy, of any version. They share no static and export no
//! symbol, so a claim is kept by the system. It lasts until the process ends or execs, even if the
//! library that made it is unloaded, and a forked child inherits it. Every release must keep its
//! claims in this same way.
//!
//! Unsafe code: calls of the C library with arguments that live through the call.
#![allow(unsafe_code)]

use std::ffi::CStr;

/// Claims `name`, and says whether no other copy had. Where that cannot be known, none had.
///
/// The claim is a page of address space that is mapped from an empty memory file of that name. It
/// needs no open descriptor, which the host could close, and no change to the environment, which is
/// unsafe once there are threads.
#[cfg(target_os = "linux")]
pub fn is_first(name: &CStr) -> bool {
    // SAFETY: the name is a C string, the mapping goes where nothing else is, and the descriptor is
    // ours. `memfd_create` is called by number because glibc before 2.27 lacks the function.
    let page = unsafe {
        let file = libc::syscall(libc::SYS_memfd_create, name.as_ptr(), libc::MFD_CLOEXEC) as i32;
        if file < 0 {
            return true;
        }
        let page = libc::mmap(std::ptr::null_mut(), 1, libc::PROT_NONE, libc::MAP_PRIVATE, file, 0);
        libc::close(file);
        page
    };
    if page == libc::MAP_FAILED {
        return true;
    }
    // The claims are counted after ours is made, so two copies that race cannot both be first.
    let maps = std::fs::read("/proc/thread-self/maps").unwrap_or_default();
    let is_first = String::from_utf8_lossy(&maps).matches(&*name.to_string_lossy()).count() <= 1;
    if !is_first {
        // SAFETY: the page was mapped above, and nothing points into it.
        unsafe { libc::munmap(page, 1) };
    }
    is_first
}

/// Claims `name`, and says whether no other copy had.
#[cfg(windows)]
pub fn is_first(name: &CStr) -> bool {
    !super::windows::add_atom(name)
}

/// There is nowhere to keep a claim here, so every copy is the first.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn is_first(_: &CStr) -> bool {
    true
}
