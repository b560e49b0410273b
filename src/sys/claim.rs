//! Claiming a name against the other copies of vprof in this process and its descendants.
//!
//! A host and its libraries can each link a copy, of any version. They share no static and export no
//! symbol, so a claim is kept by the system. It lasts until the process ends or execs, even if the
//! library that made it is unloaded, and a forked child inherits it. Every release must keep its
//! claims in this same way.
//!
//! Unsafe code: calls of the C library with arguments that live through the call, and one change
//! to the environment where no other thread can be reading it.
#![allow(unsafe_code)]

use std::ffi::CStr;

use super::process;

/// Whether a process from which this one descends has claimed `name`. If none has, this one's own
/// descendants will find that it has. Call it after [`is_first`].
///
/// An ancestor's claim can be seen only while it lives, and only on Linux. So it is also left in the
/// environment, where that is safe. It is not in a library that a program with threads has loaded.
pub fn is_inherited(name: &CStr) -> bool {
    let (name, pid) = (name.to_string_lossy(), process::id().to_string());
    let variable = name.to_uppercase().replace('-', "_");
    // A process keeps its id when it execs, and then takes its own place.
    let is_inherited = std::env::var_os(&variable).is_some_and(|owner| owner != *pid);
    if is_inherited || is_of_an_ancestor(&name) {
        return true;
    }
    if cfg!(any(windows, target_vendor = "apple")) || super::background::host_has_one_thread() {
        // SAFETY: these two systems lock the environment. Elsewhere the only other thread is ours,
        // which reads it through std's lock.
        unsafe { std::env::set_var(variable, pid) };
    }
    false
}

#[cfg(target_os = "linux")]
fn is_of_an_ancestor(name: &str) -> bool {
    process::ancestors().any(|pid| claims_in(&format!("/proc/{pid}/maps"), name) > 0)
}

#[cfg(not(target_os = "linux"))]
fn is_of_an_ancestor(_: &str) -> bool {
    false
}

#[cfg(target_os = "linux")]
fn claims_in(maps: &str, name: &str) -> usize {
    String::from_utf8_lossy(&std::fs::read(maps).unwrap_or_default()).matches(name).count()
}

/// Claims `name`, and says whether no other copy had. Where that cannot be known, none had.
///
/// The claim is a page of address space that is mapped from an empty memory file of that name. It
/// needs no open descriptor, which the host could close.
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
    let is_first = claims_in("/proc/thread-self/maps", &name.to_string_lossy()) <= 1;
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
