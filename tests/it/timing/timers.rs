//! `ntprof_begin!` and `ntprof_end!`.

use std::sync::Barrier;
use std::thread;

use vprof::{ntprof_begin, ntprof_end};

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

const HERE: &str = module_path!();

/// The number of times, and their least, greatest and sum in milliseconds.
fn times(name: &str) -> (u64, [f64; 3]) {
    let profile = vprof::snapshot();
    let [event] = profile.get_all(name)[..] else { panic!("{name} is not one probe") };
    let nanos = [event.min(), event.max(), Some(event.sum())];
    (event.count(), nanos.map(|nanos| nanos.map_or(0.0, |nanos| nanos.as_f64() / 1e6)))
}

/// Begins that had no end, and ends that had no begin.
fn unmatched(name: &str) -> [u64; 2] {
    Saved::now(HERE).figures("value", name, ["unended", "unbegun"])
}

#[test]
fn timers_of_different_names_overlap_and_those_of_one_name_nest() {
    on_manual_clock(|| {
        ntprof_begin!("timer a");
        work(1);
        ntprof_begin!("timer b");
        ntprof_begin!("timer a");
        work(10);
        ntprof_end!("timer a");
        work(100);
        ntprof_end!("timer a");
        work(1_000);
        ntprof_end!("timer b");
        assert_eq!(times("timer a"), (2, [10.0, 111.0, 121.0]));
        assert_eq!(times("timer b"), (1, [1_110.0; 3]));
        assert_eq!([unmatched("timer a"), unmatched("timer b")], [[0, 0]; 2]);
        assert_eq!(Saved::now(HERE).tree(), [""; 0]);
    });
}

#[test]
fn unmatched_begins_and_ends_are_reported_and_spoil_nothing() {
    on_manual_clock(|| {
        ntprof_end!("timer c");
        ntprof_end!("timer c");
        ntprof_end!("timer with no begin");
        ntprof_begin!("timer with no end");
        ntprof_begin!("timer c");
        work(500);
        ntprof_begin!("timer c");
        work(3);
        ntprof_end!("timer c");
        assert_eq!(times("timer c"), (1, [3.0; 3]));
        assert_eq!(unmatched("timer c"), [1, 2]);

        let table = |name| vprof::snapshot().filter(name).to_string();
        assert!(table("timer c").contains("2 ends without a begin"));
        assert!(table("timer with no begin").contains("1 end without a begin"));
        assert!(table("timer with no end").contains("1 begin never ended"));
    });
}

#[test]
fn a_timer_belongs_to_its_thread() {
    on_manual_clock(|| {
        thread::spawn(|| ntprof_begin!("timer d")).join().unwrap();
        work(5);
        thread::spawn(|| ntprof_end!("timer d")).join().unwrap();
        assert_eq!((times("timer d").0, unmatched("timer d")), (0, [1, 1]));
    });
}

#[test]
fn a_timer_in_a_thread_locals_destructor_ends_while_other_threads_start() {
    struct TimedAtExit;
    impl Drop for TimedAtExit {
        fn drop(&mut self) {
            let (has_hit, has_ended) = (Barrier::new(2), Barrier::new(2));
            ntprof_begin!("timer h");
            // The new thread takes over the table in which the begin was counted.
            thread::scope(|scope| {
                scope.spawn(|| (vprof::vprof!(true), has_hit.wait(), has_ended.wait()));
                has_hit.wait();
                ntprof_end!("timer h");
                has_ended.wait();
            });
        }
    }
    thread_local!(static TIMED_AT_EXIT: TimedAtExit = const { TimedAtExit });
    on_manual_clock(|| {
        thread::spawn(|| TIMED_AT_EXIT.with(|_| vprof::vprof!(true))).join().unwrap();
        assert_eq!((times("timer h").0, unmatched("timer h")), (1, [0, 0]));
    });
}

#[test]
fn past_the_limit_the_oldest_begin_is_given_up() {
    on_manual_clock(|| {
        for _ in 0..1_025 {
            ntprof_begin!("timer e");
            work(1);
        }
        (0..1_025).for_each(|_| ntprof_end!("timer e"));
        assert_eq!(times("timer e"), (1_024, [1.0, 1_024.0, 524_800.0]));
        assert_eq!(unmatched("timer e"), [1, 1]);
    });
}

#[test]
fn a_control_between_begin_and_end_drops_that_time_without_complaint() {
    on_manual_clock(|| {
        let time = |control: fn(&str) -> usize, milliseconds| {
            ntprof_begin!("timer f");
            control("timer f");
            work(milliseconds);
            ntprof_end!("timer f");
        };
        time(vprof::restart, 1);
        time(vprof::resume, 10);
        time(vprof::pause, 100);
        time(vprof::resume, 1_000);
        assert_eq!((times("timer f"), unmatched("timer f")), ((1, [10.0; 3]), [0, 0]));
    });
}

#[test]
fn a_capture_has_the_timers_that_end_inside_it() {
    on_manual_clock(|| {
        ntprof_begin!("timer g");
        work(4);
        let ((), profile) = vprof::capture(|| ntprof_end!("timer g"));
        assert_eq!(profile.get("timer g").unwrap().sum(), 4_000_000);
        assert_eq!(Saved::of(&profile, HERE).figures("value", "timer g", ["unended"]), [0]);
    });
}
