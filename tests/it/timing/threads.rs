//! Timed calls on many threads, and reading them from another.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;

use super::manual::{on_manual_clock, work};
use super::saved::Saved;
use crate::support::isolated;

const HERE: &str = module_path!();

#[vprof::time]
fn outer(inside: impl FnOnce()) {
    inside();
}

#[vprof::time]
fn inner(inside: impl FnOnce()) {
    inside();
}

#[test]
fn each_thread_has_its_own_stack_and_the_profile_their_sum() {
    on_manual_clock(|| {
        let step = Barrier::new(9);
        let wait = || {
            step.wait();
            step.wait();
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| outer(|| inner(wait)));
                scope.spawn(|| inner(wait));
            }
            step.wait();
            work(10);
            assert_eq!(Saved::now(HERE).flat("inner"), [8, 80, 80]);
            work(5);
            step.wait();
        });
        work(1_000);
        let saved = Saved::now(HERE);
        assert_eq!([saved.flat("outer"), saved.flat("inner")], [[4, 0, 60], [8, 120, 120]]);
        assert_eq!(saved.tree(), ["inner: 4, 60 ms", "outer: 4, 0 ms", "outer > inner: 4, 60 ms"]);
    });
}

#[test]
fn a_thread_inherits_no_time_from_the_one_before() {
    on_manual_clock(|| {
        for _ in 0..50 {
            thread::spawn(|| outer(|| work(2))).join().unwrap();
            work(100);
        }
        assert_eq!(Saved::now(HERE).tree(), ["outer: 50, 100 ms"]);
    });
}

#[test]
fn calls_in_thread_local_destructors_are_timed() {
    struct Last;
    impl Drop for Last {
        fn drop(&mut self) {
            outer(|| inner(|| work(3)));
        }
    }
    thread_local!(static BEFORE: Last = const { Last });
    thread_local!(static AFTER: Last = const { Last });
    on_manual_clock(|| {
        // One of the two is dropped after the profiler's own.
        let thread = thread::spawn(|| (BEFORE.with(|_| ()), inner(|| ()), AFTER.with(|_| ())));
        thread.join().unwrap();
        work(100);
        let tree = ["inner: 1, 0 ms", "outer: 2, 0 ms", "outer > inner: 2, 6 ms"];
        assert_eq!(Saved::now(HERE).tree(), tree);
    });
}

#[test]
fn controls_reach_a_call_that_is_waiting_on_another_thread() {
    on_manual_clock(|| {
        let (entered, has_entered) = mpsc::channel();
        let gate = Mutex::new(());
        thread::scope(|scope| {
            let shut = gate.lock().unwrap();
            scope.spawn(|| outer(|| inner(|| drop((entered.send(()), gate.lock())))));
            has_entered.recv().unwrap();
            work(100);
            vprof::restart(HERE);
            work(7);
            vprof::pause("*::inner");
            work(20);
            let waiting = Saved::now(HERE).tree();
            assert_eq!(waiting, ["outer: 0, 20 ms", "outer > inner: 0, 7 ms"]);
            drop(shut);
        });
        let saved = Saved::now(HERE);
        assert_eq!([saved.flat("outer"), saved.flat("inner")], [[0, 20, 27], [0, 7, 7]]);
    });
}

#[test]
fn on_the_real_clock_no_call_is_lost_and_self_times_add_up_to_the_root() {
    isolated(|| {
        let done = AtomicBool::new(false);
        let figures = || {
            let saved = Saved::of(&vprof::snapshot().filter(HERE), HERE);
            let members = ["count", "self_ns", "total_ns"];
            ["outer", "inner"].map(|name| saved.figures("time", name, members))
        };
        thread::scope(|scope| {
            let calls = || outer(|| (0..20_000).for_each(|_| inner(|| inner(|| ()))));
            let workers: Vec<_> = (0..8).map(|_| scope.spawn(calls)).collect();
            scope.spawn(|| {
                let mut seen = 0;
                while !done.load(Relaxed) {
                    let [_, [calls, own, total]] = figures();
                    // A negative time would be a huge one.
                    assert!(calls >= seen && own.max(total) < 1 << 50, "{calls} {own} {total}");
                    seen = calls;
                }
            });
            workers.into_iter().for_each(|worker| worker.join().unwrap());
            done.store(true, Relaxed);
        });
        let [[roots, root_self, root_total], [calls, own, total]] = figures();
        assert_eq!((roots, calls), (8, 320_000));
        assert_eq!((own, root_self + own), (total, root_total));
    });
}
