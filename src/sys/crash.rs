//! Running code when a thread crashes, without changing how the process dies.
//!
//! | Crash | What happens |
//! |---|---|
//! | An abort, an illegal instruction | Our handler takes the place of the default action, and then raises the signal again. |
//! | A stack overflow | std's handler of faults prints its message and aborts, which is the case above. |
//! | Another fault | Our handler calls the one that it found. The fault is fatal if that one puts the default action back, as std's does. |
//!
//! std installs its handler only where it finds none, so ours waits until there is one to call.
//!
//! Unsafe code: calls of the C library with arguments that live through the call, and calls of the
//! handlers that it reports.
#![allow(unsafe_code)]

pub use platform::{SignalStack, catch};

/// The standard error stream, with no buffer and no lock.
pub struct Stderr;

#[cfg(all(unix, not(miri), not(target_os = "emscripten")))]
mod platform {
    use std::ffi::c_void;
    use std::mem::{transmute, zeroed};
    use std::ptr::{null, null_mut};
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    use libc::{SA_ONSTACK, SA_SIGINFO, SIG_DFL, c_int, siginfo_t};

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    const FAULTS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];
    /// Room for two signals at once on any processor, and for what their handlers call.
    const STACK_SIZE: usize = 64 << 10;

    static WORK: AtomicUsize = AtomicUsize::new(0);
    /// For each of [`FAULTS`], the handler that ours has replaced, or 0.
    static REPLACED: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

    /// Has `work` run on the thread that crashes, and says whether that holds for all kinds of crash.
    pub fn catch(work: fn()) -> bool {
        if WORK.swap(work as usize, SeqCst) == 0 {
            let unhandled = |&signal: &c_int| action_of(signal).sa_sigaction == SIG_DFL;
            for signal in [libc::SIGABRT, libc::SIGILL].into_iter().filter(unhandled) {
                let sa_sigaction = fatal as Handler as usize;
                let sa_flags = (SA_SIGINFO | SA_ONSTACK) as _;
                install(signal, libc::sigaction { sa_sigaction, sa_flags, ..action_of(signal) });
            }
        }
        for (signal, replaced) in FAULTS.into_iter().zip(&REPLACED) {
            let found = action_of(signal);
            if found.sa_flags & SA_SIGINFO as c_int != 0
                && ![SIG_DFL, libc::SIG_IGN].contains(&found.sa_sigaction)
                && replaced.compare_exchange(0, found.sa_sigaction, SeqCst, SeqCst).is_ok()
            {
                install(
                    signal,
                    libc::sigaction { sa_sigaction: fault as Handler as usize, ..found },
                );
            }
        }
        REPLACED.iter().all(|replaced| replaced.load(SeqCst) != 0)
    }

    extern "C" fn fatal(signal: c_int, _: *mut siginfo_t, _: *mut c_void) {
        // A handler that the host installed later may chain to this one, but the signal is its own.
        let action = action_of(signal);
        if action.sa_sigaction == fatal as Handler as usize {
            install(signal, libc::sigaction { sa_sigaction: SIG_DFL, ..action });
            run_once();
            // SAFETY: the call has no preconditions. The signal comes when this handler returns.
            unsafe { libc::raise(signal) };
        }
    }

    extern "C" fn fault(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        let replaced = REPLACED[usize::from(signal != FAULTS[0])].load(SeqCst);
        // SAFETY: that handler was installed with `SA_SIGINFO`, and gets what the system gave this one.
        unsafe { transmute::<usize, Handler>(replaced)(signal, info, context) };
        // SAFETY: the system's `info` is valid. A signal that a process has sent does not come again.
        let comes_again = unsafe { info.as_ref() }.is_some_and(|info| info.si_code > 0);
        if comes_again && action_of(signal).sa_sigaction == SIG_DFL {
            run_once();
        }
    }

    fn run_once() {
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        if !HAS_RUN.swap(true, SeqCst) {
            let _blocked = crate::sys::signal::Blocked::for_writing();
            // SAFETY: `catch` stored a `fn()` before it installed any handler.
            unsafe { transmute::<usize, fn()>(WORK.load(SeqCst))() }
        }
    }

    fn action_of(signal: c_int) -> libc::sigaction {
        // SAFETY: all zeros is a valid `sigaction`, and a null action only reads the present one.
        unsafe {
            let mut action = zeroed();
            libc::sigaction(signal, null(), &mut action);
            action
        }
    }

    fn install(signal: c_int, action: libc::sigaction) {
        // SAFETY: the handler is the default action or one of ours, which the sampler keeps loaded.
        unsafe { libc::sigaction(signal, &action, null_mut()) };
    }

    /// Permanent memory on which a thread's signal handlers run. That of std has room for only one signal,
    /// and an overflow takes two.
    pub struct SignalStack(usize);

    impl SignalStack {
        pub fn new() -> SignalStack {
            let (access, flags) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
            // SAFETY: a new mapping disturbs nothing.
            let start = unsafe { libc::mmap(null_mut(), STACK_SIZE, access, flags, -1, 0) };
            SignalStack(if start == libc::MAP_FAILED { 0 } else { start as usize })
        }

        /// Makes it this thread's, unless the thread has a larger one. Call [`SignalStack::remove`] before
        /// another thread gets it.
        pub fn install(&self) {
            let present = present_stack();
            if self.0 != 0
                && (present.ss_flags & libc::SS_DISABLE != 0 || present.ss_size < STACK_SIZE)
            {
                self.set(0);
            }
        }

        pub fn remove(&self) {
            if present_stack().ss_sp as usize == self.0 {
                self.set(libc::SS_DISABLE);
            }
        }

        fn set(&self, ss_flags: c_int) {
            let stack =
                libc::stack_t { ss_sp: self.0 as *mut c_void, ss_size: STACK_SIZE, ss_flags };
            // SAFETY: the memory is permanent, and no other thread uses it.
            unsafe { libc::sigaltstack(&stack, null_mut()) };
        }
    }

    fn present_stack() -> libc::stack_t {
        // SAFETY: all zeros is a valid `stack_t`, and a null stack only reads the present one.
        unsafe {
            let mut stack = zeroed();
            libc::sigaltstack(null(), &mut stack);
            stack
        }
    }

    impl std::fmt::Write for super::Stderr {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            // SAFETY: the text has that many bytes.
            let written = unsafe { libc::write(2, text.as_ptr().cast(), text.len()) };
            if written < 0 { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
}

#[cfg(not(all(unix, not(miri), not(target_os = "emscripten"))))]
mod platform {
    pub fn catch(_: fn()) -> bool {
        true
    }

    pub struct SignalStack;

    impl SignalStack {
        pub fn new() -> SignalStack {
            SignalStack
        }

        pub fn install(&self) {}

        pub fn remove(&self) {}
    }

    impl std::fmt::Write for super::Stderr {
        fn write_str(&mut self, _: &str) -> std::fmt::Result {
            Err(std::fmt::Error)
        }
    }
}
