//! Pair probes with unusual values, and under the control functions.

use std::thread;
use std::time::Duration;

use vprof::{Profile, Unit, Value, capture, nxyprof, pause, restart, resume, snapshot, xyprof};

use crate::support::isolated;

/// The count, the means and the slope of the probe `name`.
fn figures(profile: &Profile, name: &str) -> (u64, [f64; 2], Option<f64>) {
    let probe = profile.get(name).unwrap();
    let correlation = probe.correlation().unwrap();
    (probe.count(), correlation.means(), correlation.slope())
}

#[track_caller]
fn assert_near(found: f64, truth: f64) {
    assert!((found - truth).abs() <= truth.abs() * 1e-12, "{found:e} is not {truth:e}");
}

#[test]
fn a_pair_without_a_name_is_called_by_its_expressions() {
    let (len, mut steps) = (3_usize, [7_i8].into_iter());
    let (returned, profile) = capture(|| xyprof!(len, steps.next().unwrap()));
    assert_eq!(returned, (3, 7));
    assert_eq!(figures(&profile, "len, steps.next().unwrap()"), (1, [3.0, 7.0], None));
}

#[test]
fn a_pair_with_a_side_that_is_not_finite_is_counted_apart_once() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let pairs = [(nan, 1.0), (1.0, 2.0), (9.0, nan), (nan, nan), (3.0, 8.0), (9.0, -infinity)];
    for (x, y) in pairs {
        nxyprof!("partly finite", x, y);
    }
    nxyprof!("never finite", infinity, 1);
    let profile = snapshot();
    assert_eq!(figures(&profile, "partly finite"), (2, [2.0, 5.0], Some(3.0)));
    let table = profile.filter("partly finite").to_string();
    assert!(table.contains("3 NaN") && table.contains("1 negative infinity"), "{table}");
    let never = profile.get("never finite").unwrap();
    assert!(never.count() == 0 && never.correlation().is_none());
}

#[test]
fn a_generic_site_merges_the_types_of_one_unit_and_keeps_units_apart() {
    fn record(x: impl Value, y: impl Value) {
        nxyprof!("generic pair", x, y);
    }
    // Each type comes often enough to empty its buffer, and they take turns.
    for n in 0..600_u16 {
        record(n, 2 * n);
        record(-i32::from(n), -2.0 * f64::from(n));
        record(f32::from(n), 2 * i128::from(n));
        record(n % 2 == 1, Duration::from_nanos(u64::from(n % 2) * 10));
    }
    let profile = snapshot();
    let rows = profile.get_all("generic pair");
    assert_eq!(rows.len(), 2);
    for (units, count, mean, slope) in
        [([Unit::Plain; 2], 1800, 299.5 / 3.0, 2.0), ([Unit::Bool, Unit::Nanos], 600, 0.5, 10.0)]
    {
        let row = rows.iter().find(|row| row.correlation().unwrap().units() == units).unwrap();
        let correlation = row.correlation().unwrap();
        assert_eq!(row.count(), count);
        assert_near(correlation.means()[0], mean);
        assert_near(correlation.slope().unwrap(), slope);
    }
}

#[test]
fn integers_at_the_ends_of_their_types_neither_wrap_nor_blur() {
    for n in 0..1000_u16 {
        let (signed, unsigned) = [(i64::MIN, u64::MAX), (i64::MAX, 0)][usize::from(n % 2)];
        nxyprof!("opposite ends", signed, unsigned);
        nxyprof!("near the ends", u64::MAX - u64::from(n), i64::MIN + 3 * i64::from(n));
    }
    nxyprof!("past the ends", u128::MAX, 1);
    let profile = snapshot();
    let opposite = profile.get("opposite ends").unwrap().correlation().unwrap();
    opposite.sds().iter().for_each(|sd| assert_near(sd.unwrap(), 2_f64.powi(63)));
    assert_near(opposite.r().unwrap(), -1.0);
    assert_near(figures(&profile, "near the ends").2.unwrap(), -3.0);
    assert_eq!(figures(&profile, "past the ends"), (1, [u64::MAX as f64, 1.0], None));
    assert!(profile.filter("past the ends").to_string().contains("1 value clamped"));
}

#[test]
fn floats_whose_sum_overflows_still_have_their_mean() {
    let cases = [([0.0, 1.0, 1.0, 1.0], 0.75), ([1.0, -1.0, -1.0, -1.0], -0.5)];
    for ((shares, mean), count) in cases.into_iter().flat_map(|case| [(case, 4), (case, 1000)]) {
        let ((), profile) = capture(|| {
            for n in 0..count {
                nxyprof!("vast pair", shares[n % 4] * f64::MAX, n);
            }
        });
        let correlation = profile.get("vast pair").unwrap().correlation().unwrap();
        assert_near(correlation.means()[0], mean * f64::MAX);
        assert_near(correlation.means()[1], (count - 1) as f64 / 2.0);
        assert_eq!(correlation.sds().map(|sd| sd.is_some()), [false, true]);
    }
}

#[test]
fn control_functions_reach_the_pairs_in_every_buffer_and_capture() {
    const NAME: &str = "controlled pair";
    fn record(count: u32, x: u32) {
        (0..count).for_each(|_| _ = nxyprof!(NAME, x, 2 * x));
    }
    isolated(|| {
        record(300, 1000);
        thread::spawn(|| record(300, 1000)).join().unwrap();
        let ((), captured) = capture(|| {
            record(300, 1000);
            restart(NAME);
            assert_eq!(snapshot().get(NAME).unwrap().count(), 0);
            record(300, 1);
            pause(NAME);
            record(5, 1000);
            resume(NAME);
            // This thread takes over the table of the one that has finished.
            thread::spawn(|| record(300, 3)).join().unwrap();
        });
        assert_eq!(figures(&captured, NAME), (300, [1.0, 2.0], None));
        let (count, [mean, _], slope) = figures(&snapshot(), NAME);
        assert_eq!(count, 600);
        [mean, slope.unwrap()].into_iter().for_each(|figure| assert_near(figure, 2.0));
        assert_eq!(figures(&capture(|| record(2, 5)).1, NAME), (2, [5.0, 10.0], None));
    });
}
