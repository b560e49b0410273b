//! Catching SIGINT and SIGTERM for a thread to act on, and keeping other signals off a write.
//!
//! The handler sets a flag, and the thread looks at it every [`POLL_INTERVAL`]. A pipe would wake
//! the thread sooner, but a host may close the descriptor and open a file of its own under that
//! number.
//!
//! # Several copies of vprof in one process
//!
//! A host and its libraries can each link a copy, of any version, and a signal has one handler. So
//! the copies form a chain. A copy that finds another's handler replaces it. After its own report
//! it puts that handler back and raises the signal again. The first copy puts back the default
//! action, which kills the process.
//!
//! Copies know each other's handlers by the mask with which they were installed: it has the signals
//! of `MARK_PRESENT` and lacks those of `MARK_ABSENT`. Every release must keep that mark, and must
//! install a handler that takes only the signal's number.
//!
//! Unsafe code: calls of the C library with arguments that live through the call. The handler
//! calls only functions that POSIX lists as safe in one.
#![allow(unsafe_code)]

use std::time::Duration;

pub use platform::{Blocked, catch, die_if_caught, forget_parent, is_caught, listen};

/// How often a thread should ask [`is_caught`].
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[cfg(unix)]
mod platform {
    use std::io;
    use std::mem::{MaybeUninit, zeroed};
    use std::ptr::{null, null_mut};
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicUsize};

    use libc::{SIG_DFL, c_int, sighandler_t};

    use super::POLL_INTERVAL;

    /// A second signal this many seconds after the first kills at once, in case the report is
    /// stuck. An earlier one is ignored, since `timeout` and others send theirs twice.
    const GRACE_SECONDS: i64 = 3;
    /// For how many poll intervals the handler keeps the interrupted thread from going on. There
    /// must be a bound, since that thread may hold a lock that the report needs, such as the
    /// allocator's.
    const HOLD_INTERVALS: u32 = 100;
    const NONE: c_int = -1;

    /// Only a faulting instruction raises any of these, so masking them or not changes nothing for
    /// the handler. Other programs mask all of them or none.
    const MARK_PRESENT: [c_int; 2] = [libc::SIGFPE, libc::SIGBUS];
    const MARK_ABSENT: [c_int; 2] = [libc::SIGILL, libc::SIGSEGV];

    static CAUGHT: AtomicI32 = AtomicI32::new(NONE);
    static CAUGHT_AT: AtomicI64 = AtomicI64::new(i64::MAX);
    /// The process that has a thread to ask [`is_caught`].
    static CATCHER: AtomicI32 = AtomicI32::new(NONE);

    /// What our handler replaced for `signal`: the default action, or another copy's handler.
    fn replaced(signal: c_int) -> &'static AtomicUsize {
        static REPLACED: [AtomicUsize; 2] = [const { AtomicUsize::new(SIG_DFL) }; 2];
        &REPLACED[usize::from(signal == libc::SIGTERM)]
    }

    /// Says that this process now has a thread that asks [`is_caught`].
    pub fn listen() -> io::Result<()> {
        CATCHER.store(std::process::id() as c_int, SeqCst);
        Ok(())
    }

    /// Catches SIGINT and SIGTERM, unless the host handles or ignores them. Call [`listen`] first.
    pub fn catch() {
        static HAS_JOINED: AtomicBool = AtomicBool::new(false);
        // A forked child inherits its place in the chain, and a second place would make a loop.
        let joins_chain = !HAS_JOINED.swap(true, SeqCst);
        let is_free = |action: &libc::sigaction| {
            action.sa_sigaction == SIG_DFL || (joins_chain && is_of_a_copy(action))
        };
        for signal in [libc::SIGINT, libc::SIGTERM] {
            let found = action_of(signal);
            if is_free(&found) {
                replaced(signal).store(found.sa_sigaction, SeqCst);
                // Another thread may have installed a handler since.
                let before = set_handler(signal, our_handler());
                if is_free(&before) {
                    replaced(signal).store(before.sa_sigaction, SeqCst);
                } else {
                    // SAFETY: this action was in place a moment ago.
                    unsafe { libc::sigaction(signal, &before, null_mut()) };
                }
            }
        }
    }

    /// In a forked child: drops a signal that the parent had caught.
    pub fn forget_parent() {
        CAUGHT.store(NONE, SeqCst);
        CAUGHT_AT.store(i64::MAX, SeqCst);
    }

    /// Whether a signal has been caught.
    pub fn is_caught() -> bool {
        CAUGHT.load(SeqCst) != NONE
    }

    /// Dies of the caught signal, if there is one, once earlier copies of vprof have reported too.
    /// Process 1 survives it.
    pub fn die_if_caught() {
        match CAUGHT.load(SeqCst) {
            NONE => {}
            signal => pass_on(signal),
        }
        forget_parent();
    }

    fn our_handler() -> sighandler_t {
        handle as *const () as sighandler_t
    }

    extern "C" fn handle(signal: c_int) {
        // A handler that the host installed later may chain to this one, but the signal is its own.
        if action_of(signal).sa_sigaction != our_handler() {
            return;
        }
        // SAFETY: neither call has preconditions, and `time` takes a null pointer.
        let (pid, now) = unsafe { (libc::getpid(), libc::time(null_mut())) };
        #[allow(clippy::useless_conversion, reason = "`time_t` has 32 bits on some targets")]
        let now = i64::from(now);
        if pid != CATCHER.load(SeqCst) {
            return pass_on(signal);
        }
        if now.saturating_sub(CAUGHT_AT.load(SeqCst)) >= GRACE_SECONDS {
            set_handler(signal, SIG_DFL);
            return raise(signal);
        }
        if CAUGHT.compare_exchange(NONE, signal, SeqCst, SeqCst).is_ok() {
            CAUGHT_AT.store(now, SeqCst);
        }
        for _ in (0..HOLD_INTERVALS).take_while(|_| is_caught()) {
            // SAFETY: there are no descriptors to point to.
            unsafe { libc::poll(null_mut(), 0, POLL_INTERVAL.as_millis() as c_int) };
        }
    }

    /// Gives `signal` to the action that our handler replaced.
    fn pass_on(signal: c_int) {
        let earlier = replaced(signal).load(SeqCst);
        // The exiting thread and ours can both get here. The slower must not undo what the earlier
        // copy has done since.
        if earlier == SIG_DFL || action_of(signal).sa_sigaction == our_handler() {
            set_handler(signal, earlier);
        }
        raise(signal);
    }

    /// Raises `signal` on this thread, even if it is blocked here.
    fn raise(signal: c_int) {
        // SAFETY: the set is initialised.
        unsafe {
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(&[signal]), null_mut());
            libc::raise(signal);
        }
    }

    fn action_of(signal: c_int) -> libc::sigaction {
        // SAFETY: all zeros is a valid `sigaction`, and a null action only reads the present one.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(signal, null(), &mut action);
            action
        }
    }

    /// Whether some copy of vprof installed `action`.
    fn is_of_a_copy(action: &libc::sigaction) -> bool {
        // SAFETY: the set is initialised.
        let is_masked = |signal| unsafe { libc::sigismember(&action.sa_mask, signal) == 1 };
        action.sa_sigaction != libc::SIG_IGN
            && action.sa_flags & libc::SA_SIGINFO == 0
            && MARK_PRESENT.into_iter().all(is_masked)
            && !MARK_ABSENT.into_iter().any(is_masked)
    }

    /// Installs `handler`, and gives the action that it replaced.
    fn set_handler(signal: c_int, handler: sighandler_t) -> libc::sigaction {
        // SAFETY: all zeros is a valid `sigaction`. `handler` is `SIG_DFL`, or `handle` of a copy of
        // vprof, which stays loaded because it has a thread.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = handler;
            action.sa_flags = libc::SA_RESTART as _;
            // So that nothing interrupts the handler's wait, which would change `errno`.
            libc::sigfillset(&mut action.sa_mask);
            for absent in MARK_ABSENT {
                libc::sigdelset(&mut action.sa_mask, absent);
            }
            let mut before: libc::sigaction = zeroed();
            libc::sigaction(signal, &action, &mut before);
            before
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

    pub fn listen() -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "this platform has no signals"))
    }

    pub fn catch() {}

    pub fn forget_parent() {}

    pub fn is_caught() -> bool {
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
