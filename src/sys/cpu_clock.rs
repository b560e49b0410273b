//! The processor time of one thread, which any thread can read.
//!
//! Unsafe code: calls of the C library with arguments that live through the call.
#![allow(unsafe_code)]

pub use platform::CpuClock;

#[cfg(all(any(target_os = "linux", target_os = "android", target_os = "freebsd"), not(miri)))]
mod platform {
    /// The clock of one thread. It gives nothing once that thread has ended.
    pub struct CpuClock(libc::clockid_t);

    impl CpuClock {
        pub fn of_this_thread() -> Option<CpuClock> {
            let mut id = 0;
            // SAFETY: this thread is alive.
            let code = unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut id) };
            (code == 0).then_some(CpuClock(id))
        }

        /// The nanoseconds for which the thread has run.
        pub fn read(&self) -> Option<u64> {
            let mut time = std::mem::MaybeUninit::<libc::timespec>::uninit();
            // SAFETY: a call that succeeds has filled in the time.
            let time = unsafe {
                (libc::clock_gettime(self.0, time.as_mut_ptr()) == 0).then(|| time.assume_init())?
            };
            Some(time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
        }
    }
}

#[cfg(not(all(
    any(target_os = "linux", target_os = "android", target_os = "freebsd"),
    not(miri)
)))]
mod platform {
    /// There is none here that moves in steps shorter than the gaps between samples.
    pub enum CpuClock {}

    impl CpuClock {
        pub fn of_this_thread() -> Option<CpuClock> {
            None
        }

        pub fn read(&self) -> Option<u64> {
            match *self {}
        }
    }
}
