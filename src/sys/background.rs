//! A thread of the profiler's own, which the host's signals never land on.
//!
//! Unsafe code: calls of the C library with arguments that live through the call.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The threads that [`spawn`] has started.
static SPAWNED: AtomicUsize = AtomicUsize::new(0);

/// The name of the thread. Copies of vprof in one process know each other's threads by it, so every
/// release must keep it.
#[cfg(target_os = "linux")]
const NAME: &std::ffi::CStr = c"vprof watcher";

/// Runs `work` on a new thread, and keeps this code loaded for good.
///
/// It does not use `std::thread`, which calls the global allocator and takes locks: the caller may
/// be inside that allocator, or in a forked child.
#[cfg(unix)]
pub fn spawn(work: fn()) -> io::Result<()> {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;

    extern "C" fn run(work: *mut c_void) -> *mut c_void {
        // SAFETY: `spawn` made this pointer from a `fn()`.
        let work = unsafe { std::mem::transmute::<*mut c_void, fn()>(work) };
        #[cfg(target_os = "linux")]
        // SAFETY: the name is a C string.
        unsafe {
            libc::prctl(libc::PR_SET_NAME, NAME.as_ptr());
        }
        work();
        std::ptr::null_mut()
    }

    let mut library = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` fills `library`, whose name is then a C string. With `RTLD_NOLOAD`, `dlopen`
    // loads nothing, and the reference that it adds is never given back.
    unsafe {
        if libc::dladdr(work as *const c_void, library.as_mut_ptr()) != 0 {
            libc::dlopen(library.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            // It fails for a main program, and the host must not find that error.
            libc::dlerror();
        }
    }

    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // A new thread inherits the mask of its maker.
    let _blocked = super::signal::Blocked::all();
    // SAFETY: `attributes` is initialised before it is used, and `run` may be called on any thread.
    let code = unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        libc::pthread_attr_setstacksize(attributes.as_mut_ptr(), 2 << 20);
        libc::pthread_attr_setdetachstate(attributes.as_mut_ptr(), libc::PTHREAD_CREATE_DETACHED);
        let code = libc::pthread_create(
            thread.as_mut_ptr(),
            attributes.as_ptr(),
            run,
            work as *mut c_void,
        );
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        code
    };
    SPAWNED.fetch_add(usize::from(code == 0), Relaxed);
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

/// Runs `work` on a new thread.
#[cfg(not(unix))]
pub fn spawn(work: fn()) -> io::Result<()> {
    #[cfg(windows)]
    super::windows::keep_loaded(work);
    std::thread::Builder::new().name("vprof".to_owned()).spawn(work).map(drop)
}

/// Whether the calling thread is known to be the only one, but for those of [`spawn`].
pub fn host_has_one_thread() -> bool {
    // A forked child lacks the threads that were counted.
    cfg!(target_os = "linux")
        && super::fork::generation() == super::fork::FIRST_GENERATION
        && std::fs::read_dir("/proc/self/task")
            .is_ok_and(|threads| threads.count() == 1 + SPAWNED.load(Relaxed))
}

/// Asks that this thread be run as soon as it wakes, also where it shares a core with a busy one.
///
/// Linux does that from version 6.12 for a thread with a short time slice, which needs no privilege.
pub fn ask_to_wake_promptly() {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a valid `sched_attr`, and the calls take one of the size that they are told.
    unsafe {
        let mut policy: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &mut policy, size_of::<libc::sched_attr>(), 0)
            == 0
            && policy.sched_policy == libc::SCHED_OTHER as u32
        {
            policy.sched_runtime = 100_000;
            libc::syscall(libc::SYS_sched_setattr, 0, &policy, 0);
        }
    }
}

/// Whether every thread of the host has ended, which can happen after `pthread_exit` in `main`.
///
/// The process would have exited by now, were it not for the threads of [`spawn`]. It does so when
/// the last of them returns.
#[cfg(target_os = "linux")]
pub fn host_has_ended() -> bool {
    use std::fs;

    // This link is lost when the main thread ends. Asking for it opens no descriptor, which the
    // host could notice or close.
    // SAFETY: the path is a C string, and the buffer has the one byte that is asked for.
    if unsafe { libc::readlink(c"/proc/self/exe".as_ptr(), &mut 0, 1) } >= 0 {
        return false;
    }
    let is_ours = |thread: &fs::DirEntry| {
        fs::read(thread.path().join("comm"))
            .is_ok_and(|name| name.trim_ascii_end() == NAME.to_bytes())
    };
    // The main thread stays in the list after its end.
    fs::read_dir("/proc/self/task").is_ok_and(|threads| {
        threads.filter(|thread| !thread.as_ref().is_ok_and(is_ours)).nth(1).is_none()
    })
}

/// Whether every thread of the host has ended. There is no way to tell here.
#[cfg(not(target_os = "linux"))]
pub fn host_has_ended() -> bool {
    false
}
