//! Catching SIGINT and SIGTERM for a thread to act on, and keeping other signals off a write.
//!
//! The thread looks at a flag now and then. A pipe would wake it sooner, but a host may close the
//! descriptor and open a file of its own under that number.
//!
//! Unsafe code: calls of the C library with arguments that live through the call. The handler
//! calls only functions that POSIX lists as safe in one.
#![allow(unsafe_code)]

pub use platform::{Blocked, catch, die_if_caught, forget_parent, stop_catching, wait};

#[cfg(unix)]
mod platform {
    use std::io;
    use std::mem::{MaybeUninit, zeroed};
    use std::ptr::{null, null_mut};
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicI32, AtomicI64};
    use std::time::Duration;

    use libc::c_int;

    /// A second signal this many seconds after the first kills at once, in case the report is
    /// stuck. An earlier one is ignored, since `timeout` and others send theirs twice.
    const IMPATIENCE: i64 = 3;
    /// How often the thread looks for a caught signal.
    const TICK_MS: c_int = 10;
    /// For how many ticks the handler keeps the interrupted thread from going on. There must be a
    /// bound, since that thread may hold a lock that the report needs, such as the allocator's.
    const HOLD_TICKS: u32 = 100;
    const NONE: c_int = -1;

    static CAUGHT: AtomicI32 = AtomicI32::new(NONE);
    static CAUGHT_AT: AtomicI64 = AtomicI64::new(i64::MAX);
    /// The process whose thread calls [`wait`].
    static CATCHER: AtomicI32 = AtomicI32::new(NONE);

    /// Catches SIGINT and SIGTERM, where they are neither handled nor ignored, for [`wait`].
    pub fn catch() -> io::Result<()> {
        CATCHER.store(std::process::id() as c_int, SeqCst);
        for signal in [libc::SIGINT, libc::SIGTERM] {
            if handler_of(signal) == libc::SIG_DFL {
                set_handler(signal, handle as *const () as libc::sighandler_t);
            }
        }
        Ok(())
    }

    /// Lets the signals kill at once again, since no thread waits for them.
    pub fn stop_catching() {
        CATCHER.store(NONE, SeqCst);
    }

    /// In a forked child: drops a signal that the parent had caught.
    pub fn forget_parent() {
        CAUGHT.store(NONE, SeqCst);
        CAUGHT_AT.store(i64::MAX, SeqCst);
    }

    /// Waits for up to `timeout`, and says whether a signal has been caught.
    pub fn wait(timeout: Duration) -> bool {
        let tick = Duration::from_millis(TICK_MS as u64);
        std::thread::sleep(if CATCHER.load(SeqCst) == NONE { timeout } else { timeout.min(tick) });
        CAUGHT.load(SeqCst) != NONE
    }

    /// Dies of the caught signal, if there is one. Process 1 survives it.
    pub fn die_if_caught() {
        match CAUGHT.load(SeqCst) {
            NONE => {}
            signal => die(signal),
        }
        forget_parent();
    }

    extern "C" fn handle(signal: c_int) {
        // A handler that the host installed later may chain to this one, but the signal is its own.
        if handler_of(signal) != handle as *const () as libc::sighandler_t {
            return;
        }
        // SAFETY: neither call has preconditions, and `time` takes a null pointer.
        let (pid, now) = unsafe { (libc::getpid(), libc::time(null_mut())) };
        #[allow(clippy::useless_conversion, reason = "`time_t` has 32 bits on some targets")]
        let now = i64::from(now);
        if pid != CATCHER.load(SeqCst) || now.saturating_sub(CAUGHT_AT.load(SeqCst)) >= IMPATIENCE {
            return die(signal);
        }
        if CAUGHT.compare_exchange(NONE, signal, SeqCst, SeqCst).is_ok() {
            CAUGHT_AT.store(now, SeqCst);
        }
        for _ in (0..HOLD_TICKS).take_while(|_| CAUGHT.load(SeqCst) != NONE) {
            // SAFETY: there are no descriptors to point to.
            unsafe { libc::poll(null_mut(), 0, TICK_MS) };
        }
    }

    fn die(signal: c_int) {
        set_handler(signal, libc::SIG_DFL);
        // SAFETY: the set is initialised.
        unsafe {
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(&[signal]), null_mut());
            libc::raise(signal);
        }
    }

    fn handler_of(signal: c_int) -> libc::sighandler_t {
        // SAFETY: all zeros is a valid `sigaction`, and a null action only reads the present one.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(signal, null(), &mut action);
            action.sa_sigaction
        }
    }

    fn set_handler(signal: c_int, handler: libc::sighandler_t) {
        // SAFETY: all zeros is a valid `sigaction`, and `handler` is `SIG_DFL` or `handle`.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = handler;
            action.sa_flags = libc::SA_RESTART as _;
            // So that nothing interrupts the handler's wait, which would change `errno`.
            libc::sigfillset(&mut action.sa_mask);
            libc::sigaction(signal, &action, null_mut());
        }
    }

    fn set_of(signals: &[c_int]) -> libc::sigset_t {
        let mut set = MaybeUninit::zeroed();
        // SAFETY: `sigemptyset` initialises the set.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            signals.iter().for_each(|&signal| _ = libc::sigaddset(set.as_mut_ptr(), signal));
            set.assume_init()
        }
    }

    /// Signals that are blocked on this thread until this is dropped.
    pub struct Blocked {
        before: libc::sigset_t,
        discarded: &'static [c_int],
    }

    impl Blocked {
        /// Every signal.
        pub fn all() -> Blocked {
            let mut all = set_of(&[]);
            // SAFETY: the set is initialised.
            unsafe { libc::sigfillset(&mut all) };
            Blocked::new(&all, &[])
        }

        /// The signals that a failed write raises, which are discarded so that they kill nobody.
        pub fn for_writing() -> Blocked {
            const RAISED: &[c_int] = &[libc::SIGPIPE, libc::SIGXFSZ];
            Blocked::new(&set_of(RAISED), RAISED)
        }

        fn new(set: &libc::sigset_t, discarded: &'static [c_int]) -> Blocked {
            let mut before = set_of(&[]);
            // SAFETY: both sets are initialised.
            unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, set, &mut before) };
            Blocked { before, discarded }
        }
    }

    impl Drop for Blocked {
        fn drop(&mut self) {
            let mut pending = set_of(&[]);
            // SAFETY: the sets are initialised, and `sigwait` returns at once for a pending signal.
            unsafe {
                libc::sigpending(&mut pending);
                for &signal in self.discarded {
                    if libc::sigismember(&pending, signal) == 1 {
                        libc::sigwait(&set_of(&[signal]), &mut 0);
                    }
                }
                libc::pthread_sigmask(libc::SIG_SETMASK, &self.before, null_mut());
            }
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io;
    use std::time::Duration;

    pub fn catch() -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "this platform has no signals"))
    }

    pub fn stop_catching() {}

    pub fn forget_parent() {}

    pub fn wait(timeout: Duration) -> bool {
        std::thread::sleep(timeout);
        false
    }

    pub fn die_if_caught() {}

    pub struct Blocked;

    impl Blocked {
        pub fn for_writing() -> Blocked {
            Blocked
        }
    }
}
