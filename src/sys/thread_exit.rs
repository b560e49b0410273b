//! Running code when a thread ends, however late in its life that is asked for.
//!
//! glibc runs the destructors of thread-locals before those of pthread keys, and never runs one that is
//! registered after that. It does run the destructor of a key that another key's has set. On other
//! systems thread-locals are built on keys, so they need no help.
//!
//! Unsafe code: calls of the C library on a key that this module owns.
#![allow(unsafe_code)]

pub use platform::{call, cancel};

/// Whether this module does anything here.
pub const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_env = "gnu", not(miri)));

#[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
mod platform {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;
    use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
    use std::sync::atomic::{AtomicBool, AtomicU32};

    /// Values that no key has, since glibc has 1,024.
    const UNMADE: u32 = u32::MAX;
    const GONE: u32 = u32::MAX - 1;

    // Not a `OnceLock`, for which a forked child could wait for ever.
    static KEY: AtomicU32 = AtomicU32::new(UNMADE);
    static IS_IN_EXECUTABLE: AtomicBool = AtomicBool::new(false);

    /// Has `work` run when this thread ends, and says whether that is all it takes.
    ///
    /// It is not in a library, which a key does not keep loaded. There the caller needs a thread-local
    /// too, which does, and whose destructor must call [`cancel`].
    pub fn call(work: fn()) -> bool {
        if KEY.load(Acquire) == UNMADE {
            make_key();
        }
        set(work as *const c_void) && IS_IN_EXECUTABLE.load(Relaxed)
    }

    /// Undoes [`call`] for this thread.
    pub fn cancel() {
        set(std::ptr::null());
    }

    fn set(value: *const c_void) -> bool {
        let key = KEY.load(Acquire);
        // SAFETY: the key is ours, and its destructor takes null or a `fn()`.
        key < GONE && unsafe { libc::pthread_setspecific(key, value) } == 0
    }

    #[cold]
    fn make_key() {
        unsafe extern "C" fn run(work: *mut c_void) {
            // SAFETY: `call` made this pointer from a `fn()`.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(work)() }
        }
        // SAFETY: the call has no preconditions.
        let entry = unsafe { libc::getauxval(libc::AT_ENTRY) } as *const c_void;
        IS_IN_EXECUTABLE.store(object_at(entry) == object_at(run as *const c_void), Relaxed);
        let mut key = GONE;
        // SAFETY: a call that fails leaves `key` as it is.
        unsafe { libc::pthread_key_create(&mut key, Some(run)) };
        if KEY.compare_exchange(UNMADE, key, AcqRel, Acquire).is_err() {
            delete(key);
        }
    }

    /// Where the object that holds `address` is loaded. A static executable gives nothing.
    fn object_at(address: *const c_void) -> Option<*mut c_void> {
        let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
        // SAFETY: `dladdr` takes any address, and all zeros is a valid `Dl_info`.
        unsafe {
            (libc::dladdr(address, found.as_mut_ptr()) != 0).then(|| found.assume_init().dli_fbase)
        }
    }

    fn delete(key: u32) {
        if key < GONE {
            // SAFETY: the key is ours, and nothing names it any more.
            unsafe { libc::pthread_key_delete(key) };
        }
    }

    // A library that is loaded again and again must not use up the host's keys.
    dtor::declarative::dtor! {
        #[dtor(unsafe)]
        fn at_unload() {
            delete(KEY.swap(GONE, AcqRel));
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(miri))))]
mod platform {
    pub fn call(_: fn()) -> bool {
        false
    }

    pub fn cancel() {}
}
