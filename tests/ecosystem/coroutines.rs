//! Stackful coroutines, on which captures and timed scopes need not end in the reverse order of their starts.

use corosensei::{Coroutine, CoroutineResult, Yielder};
use vprof::{Profile, nvprof, tprof};

use crate::support::isolated;

type Capturing = Coroutine<(), (), Profile>;

/// A coroutine that has started a capture, has recorded `value` in it, and waits.
fn started(value: u32) -> Capturing {
    let mut coroutine = Coroutine::new(move |yielder: &Yielder<(), ()>, ()| {
        let record = || {
            tprof!("suspended");
            nvprof!("inside", value);
            yielder.suspend(());
        };
        vprof::capture(record).1
    });
    assert!(matches!(coroutine.resume(()), CoroutineResult::Yield(())));
    coroutine
}

/// Lets the capture end, and gives the sum that it saw.
fn finish(mut coroutine: Capturing) -> i128 {
    sum(&coroutine.resume(()).as_return().unwrap())
}

fn sum(profile: &Profile) -> i128 {
    profile.get("inside").unwrap().sum().as_i128().unwrap()
}

#[test]
fn a_capture_has_its_threads_hits_until_it_ends_whichever_ends_first() {
    isolated(|| {
        let (first, second) = (started(1), started(10));
        assert_eq!(finish(first), 11);
        nvprof!("inside", 100_u32);
        assert_eq!(finish(second), 110);
        nvprof!("inside", 1000_u32);

        let whole = vprof::snapshot();
        assert_eq!((sum(&whole), whole.get("suspended").unwrap().count()), (1111, 2));
    });
}

#[test]
fn a_capture_on_a_coroutine_that_is_dropped_or_abandoned_harms_no_other() {
    isolated(|| {
        let (dropped, mut abandoned, finished) = (started(1), started(10), started(100));
        drop(dropped);
        #[allow(unsafe_code, reason = "it frees the stack without running destructors")]
        // SAFETY: nothing on that stack is pinned or borrowed from outside it.
        unsafe {
            abandoned.force_reset();
        }
        drop(abandoned);
        nvprof!("inside", 1000_u32);
        assert_eq!(finish(finished), 1100);
        assert_eq!(sum(&vprof::snapshot()), 1111);
    });
}
