//! Probes made at run time.

use std::ffi::c_void;
use std::thread;
use std::time::Duration;

use vprof::{Probe, nhprof, nvprof, snapshot};

use crate::support::isolated;

#[test]
fn one_name_gives_one_probe_on_any_thread() {
    let make = || Probe::new(&["made", "twice"].join(" "));
    let made: Vec<_> = (0..8).map(|_| thread::spawn(make)).collect();
    for probe in made.into_iter().map(|thread| thread.join().unwrap()) {
        assert_eq!(probe.as_ptr(), make().as_ptr());
        probe.record(2);
    }
    assert_ne!(make().as_ptr(), Probe::with_bounds("made twice", &[1]).unwrap().as_ptr());
    assert_eq!(snapshot().by_site().get("made twice").unwrap().sum(), 16);
}

#[test]
fn a_probe_merges_with_static_sites_and_takes_any_value() {
    let plain = Probe::new("joint");
    let bounded = Probe::with_bounds("joint bounded", &[4, 8]).unwrap();
    nvprof!("joint", 1);
    plain.record(2_u8);
    plain.record(&-3_i64);
    plain.record('a');
    nhprof!("joint bounded", 1, [4, 8]);
    bounded.record(4);
    bounded.record(8.0);
    assert_eq!(Probe::new("joint time").record(Duration::from_micros(3)), Duration::from_micros(3));
    let profile = snapshot();
    assert_eq!(profile.get("joint").unwrap().sum(), 97);
    assert_eq!(profile.get("joint bounded").unwrap().buckets().unwrap(), [1, 1, 1]);
    assert_eq!(profile.get("joint time").unwrap().sum(), 3000);
}

#[test]
#[allow(unsafe_code)]
fn the_c_entry_takes_a_pointer_and_an_integer() {
    let entry: extern "C" fn(Probe, i64) = Probe::record_i64;
    // SAFETY: a `Probe` is passed as its pointer.
    let entry: extern "C" fn(*const c_void, i64) = unsafe { std::mem::transmute(entry) };
    entry(Probe::new("from C").as_ptr(), i64::MIN);
    assert_eq!(snapshot().get("from C").unwrap().sum(), i64::MIN);
}

#[test]
fn bad_bounds_are_refused_with_their_cause() {
    let too_many: Vec<f64> = (0..1025).map(f64::from).collect();
    for (bounds, cause) in [
        (&[][..], "empty"),
        (&[1.0, 3.0, 2.5], "2.5 at index 2 follows 3"),
        (&[1.0, 1.0], "1 at index 1 follows 1"),
        (&[1.0, f64::NAN], "index 1 is NaN"),
        (&[f64::NEG_INFINITY], "index 0 is -inf"),
        (&too_many, "1025 bounds, and the limit is 1024"),
    ] {
        let message = Probe::with_bounds("refused", bounds).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(snapshot().get("refused").is_none());
}

#[test]
fn hits_past_the_limit_of_names_share_one_row() {
    isolated(|| {
        (0..100_003).for_each(|at| _ = Probe::new(&format!("made {at}")).record(true));
        Probe::new("made 7").record(true);
        vprof::stop("made *, -made 7, -made 99999");
        let profile = snapshot();
        let counts = ["made 7", "made 99999", "(run-time probes past the limit)"]
            .map(|name| profile.get(name).unwrap().count());
        assert_eq!(counts, [2, 1, 3]);
    });
}

#[test]
fn a_hook_shares_its_figures_and_registers_with_static_sites_on_any_thread() {
    fn count_odd(p: &mut vprof::Hook<i64>) {
        p.ivar[0] += (p.value() % 2) as i32;
        p.i64var[3] = p.count() as i64;
    }
    isolated(|| {
        let (plain, bounded) = (Probe::new("odd"), Probe::with_bounds("odd sizes", &[10]).unwrap());
        let work = || {
            for value in 0..1000 {
                assert_eq!(plain.record_with(value, count_odd), value);
                nvprof!("odd", value, count_odd);
                bounded.record_with(value, |p| p.dvar[1] = p.max().as_f64());
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
        let profile = snapshot();
        let registers = |name| crate::support::cell(&profile, name, "registers");
        assert_eq!(registers("odd"), "ivar[0]=4000 i64var[3]=8000");
        assert_eq!(registers("odd sizes"), "dvar[1]=999");
        assert_eq!(profile.get("odd sizes").unwrap().buckets().unwrap(), [40, 3960]);
    });
}
