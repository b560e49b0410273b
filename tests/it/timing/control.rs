//! The control functions and `capture`, on timed, counted and block probes.

use vprof::{Kind, Profile};

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

const HERE: &str = module_path!();

#[vprof::time]
fn run(inside: impl FnOnce()) {
    work(1);
    inside();
    work(2);
}

#[vprof::calls]
#[vprof::time]
#[vprof::blocks]
fn step(long: bool) {
    if long { work(100) } else { work(10) }
}

/// The counts of `step`: counted, timed, and its entry and arms.
fn counts(profile: &Profile) -> Vec<u64> {
    let probes = profile.get_all(&format!("{HERE}::step"));
    let of = |kind| probes.iter().filter(move |probe| probe.kind() == kind);
    [Kind::Calls, Kind::Time, Kind::Block].into_iter().flat_map(of).map(|p| p.count()).collect()
}

#[test]
fn each_control_acts_on_every_kind_of_probe_of_a_function() {
    on_manual_clock(|| {
        let after = |control: fn(&str) -> usize| {
            assert_eq!(control(&format!("{HERE}::step")), 5);
            step(false);
            counts(&vprof::snapshot())
        };
        step(true);
        assert_eq!(after(vprof::pause), [1, 1, 1, 1, 0]);
        assert_eq!(after(vprof::resume), [2, 2, 2, 1, 1]);
        assert_eq!(after(vprof::restart), [1, 1, 1, 0, 1]);
        assert_eq!(after(vprof::stop), [0; 0]);
        assert_eq!(after(vprof::restart), [0; 0]);
        assert_eq!(after(vprof::start), [1, 1, 1, 0, 1]);
        assert_eq!(Saved::now(HERE).tree(), ["step: 1, 10 ms"]);
    });
}

#[test]
fn the_time_of_a_function_that_is_not_running_is_its_callers() {
    on_manual_clock(|| {
        vprof::stop("*::step");
        run(|| step(true));
        assert_eq!(Saved::now(HERE).tree(), ["run: 1, 103 ms"]);
    });
}

#[test]
fn a_call_that_outlasts_the_warm_up_keeps_its_later_time() {
    on_manual_clock(|| {
        run(|| {
            step(true);
            vprof::restart("*");
            step(false);
        });
        let profile = vprof::snapshot().filter(&format!("{HERE}::run"));
        assert_eq!(Saved::of(&profile, HERE).flat("run"), [0, 2, 12]);
        let table = profile.to_string();
        assert!(table.contains("12.0 ms") && !table.contains("never called"), "{table}");
    });
}

#[test]
fn an_open_call_has_the_time_in_which_it_ran_however_often_another_thread_pauses_it() {
    on_manual_clock(|| {
        let pause_and_resume = || {
            for _ in 0..3 {
                work(10);
                vprof::resume("*");
                work(100);
                vprof::pause("*");
            }
            Saved::now(HERE).flat("run")
        };
        vprof::pause("*");
        run(|| assert_eq!(std::thread::spawn(pause_and_resume).join().unwrap(), [0, 300, 300]));
        assert_eq!(Saved::now(HERE).tree(), ["run: 0, 300 ms"]);
    });
}

#[test]
fn a_capture_holds_what_this_thread_did_inside_it() {
    on_manual_clock(|| {
        step(true);
        let (inner, outer) = vprof::capture(|| {
            step(true);
            std::thread::spawn(|| step(true)).join().unwrap();
            vprof::capture(|| run(|| step(false))).1
        });
        assert_eq!(counts(&inner), [1, 1, 1, 0, 1]);
        assert_eq!(counts(&outer), [2, 2, 2, 1, 1]);
        assert_eq!(counts(&vprof::snapshot()), [4, 4, 4, 3, 1]);
        assert_eq!(Saved::of(&inner, HERE).tree(), ["run: 1, 3 ms", "run > step: 1, 10 ms"]);
        assert_eq!(Saved::of(&outer, HERE).flat("step"), [2, 110, 110]);
    });
}

#[test]
fn a_call_around_a_capture_has_its_time_there_and_no_count() {
    on_manual_clock(|| {
        run(|| {
            let ((), profile) = vprof::capture(|| {
                work(5);
                step(false);
            });
            let saved = Saved::of(&profile, HERE);
            assert_eq!(saved.flat("run"), [0, 5, 15]);
            assert_eq!(saved.tree(), ["run: 0, 5 ms", "run > step: 1, 10 ms"]);
        });
    });
}

#[test]
fn a_restart_inside_a_capture_zeroes_the_capture_too() {
    on_manual_clock(|| {
        (0..3).for_each(|_| step(true));
        let ((), profile) = vprof::capture(|| {
            step(true);
            vprof::restart(HERE);
            step(false);
        });
        assert_eq!(counts(&profile), [1, 1, 1, 0, 1]);
        assert_eq!(Saved::of(&profile, HERE).flat("step"), [1, 10, 10]);
    });
}
