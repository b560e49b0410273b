//! The current thread as a key.

use crate::stats::thread_key::ThreadKey;

/// The name and id of the current thread, as a key for [`kprof!`](crate::kprof) or
/// [`timer!`](crate::timer).
///
/// ```
/// std::thread::scope(|scope| {
///     for rows in [10, 10, 500] {
///         scope.spawn(move || vprof::nkprof!("rows by thread", vprof::thread(), rows));
///     }
/// });
/// ```
///
/// The report shows a thread as `worker #3`, where the number is that of its `ThreadId`. Only a
/// thread's first call asks `std::thread::current`, which may allocate, so do not make that call
/// inside a global allocator.
#[inline]
pub fn thread() -> ThreadKey {
    when_enabled!({ current::key() } else () { ThreadKey::UNKNOWN })
}

#[cfg(feature = "enabled")]
mod current {
    use std::cell::Cell;
    use std::hash::{Hash, Hasher};

    use super::ThreadKey;

    thread_local! {
        // It has no destructor, so it can be read while the thread ends.
        static KEY: Cell<ThreadKey> = const { Cell::new(ThreadKey::UNKNOWN) };
    }

    #[inline]
    pub fn key() -> ThreadKey {
        if KEY.get().id() == 0 {
            look_up();
        }
        KEY.get()
    }

    #[cold]
    fn look_up() {
        let thread = std::thread::current();
        let mut id = Number(0);
        thread.id().hash(&mut id);
        KEY.set(ThreadKey::new(id.finish(), thread.name().unwrap_or_default()));
    }

    /// Catches the number of a `ThreadId`, which stable Rust gives only to a hasher or a formatter.
    struct Number(u64);

    impl Hasher for Number {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |sum, &byte| sum.rotate_left(8) ^ u64::from(byte));
        }

        fn write_u64(&mut self, number: u64) {
            self.0 = number;
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }
}
