//! The models. In each an owner records while another thread reads or intervenes, and both call what the
//! macros, the control functions and a snapshot call.
//!
//! The owner is the first thread. Loom remembers only the last access to an atomic, so if a reader
//! went first, the owner's load before each store would hide the race and one order would be tried.

use crate::record::control::{self, Action, Choice};
use crate::record::site::{HookGroup, Name, Site, registry};
use crate::record::{hit, read, thread as local};
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::Recorded;
use crate::stats::sample::Value;
use crate::stats::series::{Spread, Unit};
use crate::stats::summary::Summary;
use crate::thread::spawn;

pub const ALL: &[(&str, fn())] = &[
    ("a shelf grows", shelf_grows),
    ("a log grows", log_grows),
    ("a tally opens", tally_opens),
    ("counters replace a log", counters_replace_a_log),
    ("counters grow", counters_grow),
    ("floats get a new octave", floats_get_a_new_octave),
    ("a key is added", key_is_added),
    ("a sum carries", sum_carries),
    ("pairs leave their buffer", pairs_leave_their_buffer),
    ("two threads hit a new site", two_threads_hit_a_new_site),
    ("a shelf is used again", shelf_is_used_again),
    ("a restart reaches the owner", restart_reaches_the_owner),
    ("a reader meets a restart", reader_meets_a_restart),
    ("a pause reaches a new site", pause_reaches_a_new_site),
];

static SITE: Site = Site::unplaced(Kind::Value, Name::Event("site"));
static OTHER: Site = Site::unplaced(Kind::Value, Name::Event("other"));

fn add(value: impl Value) {
    hit::value(&SITE, value.sample());
}

/// Makes this thread's block grow, since the tally of a `u8` is larger than a new block.
fn grow_shelf() {
    hit::value(&OTHER, 0_u8.sample());
}

fn restart() {
    control::apply(Action::Restart, Choice::Matching("site"));
}

fn recorded() -> Recorded {
    read::recorded(&SITE, &Vec::from_iter(local::shelves()))
}

/// The count, sum, least and greatest.
fn figures(summary: Summary) -> [f64; 4] {
    let [sum, min, max] = [summary.sum(), summary.min(), summary.max()]
        .map(|number| number.map_or(0.0, Number::as_f64));
    [summary.count as f64, sum, min, max]
}

fn values() -> [f64; 4] {
    let Some(series) = recorded().series.pop() else { return [0.0; 4] };
    let Spread::Auto(distribution) = &series.spread else { panic!("{series:?}") };
    assert_eq!(distribution.count(), series.summary.count);
    figures(series.summary)
}

/// Runs `during` while a new thread calls `read`. Gives that reading, and one from afterwards.
fn race<T: 'static>(during: impl FnOnce(), read: fn() -> T) -> (T, T) {
    let reader = spawn(read);
    during();
    (reader.join().unwrap(), read())
}

/// Checks that a reader sees the values from before `during`, or all of them as in `expected`.
fn assert_before_or_after(during: impl FnOnce(), expected: [f64; 4]) {
    let before = values();
    let (meanwhile, after) = race(during, values);
    assert_eq!(after, expected);
    assert!([before, after].contains(&meanwhile), "{meanwhile:?}");
}

fn shelf_grows() {
    add(false);
    let grow_and_add = || {
        grow_shelf();
        add(true);
    };
    assert_before_or_after(grow_and_add, [2.0, 1.0, 0.0, 1.0]);
}

fn log_grows() {
    (0..8).for_each(|_| add(200_u32));
    assert_before_or_after(|| add(220_u32), [9.0, 1820.0, 200.0, 220.0]);
}

fn tally_opens() {
    (0..8).for_each(|_| add(5_u32));
    assert_before_or_after(|| add(6_u32), [9.0, 46.0, 5.0, 6.0]);
}

/// A site with a hook has no tally, so small values go to buckets, each of which holds one value.
fn fill_log(hits: usize) {
    HookGroup::of(&SITE);
    (0..hits).for_each(|_| add(100_u32));
}

fn counters_replace_a_log() {
    fill_log(128);
    assert_before_or_after(|| add(101_u32), [129.0, 12_901.0, 100.0, 101.0]);
}

fn counters_grow() {
    fill_log(129);
    assert_before_or_after(|| add(200_u32), [130.0, 13_100.0, 100.0, 200.0]);
}

fn floats_get_a_new_octave() {
    (0..129).for_each(|_| add(1.5));
    let ([count, sum, min, max], after) = race(|| add(3.0), values);
    assert_eq!(after, [130.0, 196.5, 1.5, 3.0]);
    let expected = if count == 129.0 { 193.5 } else { 196.5 };
    assert!((sum / expected - 1.0).abs() < 0.01 && min == 1.5 && max <= 3.0, "{count} {sum} {max}");
}

fn key_is_added() {
    let add_key = |key: u32| hit::key_and_value(&SITE, &key, key.sample());
    let read = || {
        let counts = recorded().keys.remove(0);
        assert!(counts.other.count == 0 && counts.has_distributions());
        Vec::from_iter(counts.keys.values().map(|key| figures(key.summary)))
    };
    add_key(3);
    let (meanwhile, after) = race(|| add_key(4), read);
    assert_eq!(after, [[1.0, 3.0, 3.0, 3.0], [1.0, 4.0, 4.0, 4.0]]);
    assert!(meanwhile == after || meanwhile == after[..1], "{meanwhile:?}");
}

/// A hook's sum is not reconciled, so it would show a torn one.
fn sum_carries() {
    let add_largest = || hit::bounded(&SITE, &[], i64::MAX.sample());
    let read = || read::totals(&SITE, Unit::Plain).sum().unwrap();
    add_largest();
    let (meanwhile, after) = race(add_largest, read);
    assert_eq!(after, 2 * i128::from(i64::MAX));
    assert!(meanwhile == after || meanwhile == i64::MAX, "{meanwhile}");
}

fn pairs_leave_their_buffer() {
    let add_pair = |x: u32| hit::pair(&SITE, x.sample(), (2 * x).sample());
    let read = || recorded().pairs.pop().map(|pairs| (pairs.count, pairs.x.mean())).unwrap();
    (0..256).for_each(add_pair);
    let (meanwhile, after) = race(|| add_pair(256), read);
    assert_eq!(after, (257, 128.0));
    assert!([(256, 127.5), after].contains(&meanwhile), "{meanwhile:?}");
}

fn two_threads_hit_a_new_site() {
    let other = spawn(|| hit::count(&SITE));
    hit::count(&SITE);
    other.join().unwrap();
    assert_eq!((recorded().count, registry::sites().count()), (2, 1));
}

/// A finished thread has left a shelf. Two more want one, and may come one after the other.
fn shelf_is_used_again() {
    spawn(|| hit::count(&SITE)).join().unwrap();
    let other = spawn(|| hit::count(&SITE));
    hit::count(&SITE);
    other.join().unwrap();
    assert_eq!(recorded().count, 3);
    assert!(local::shelves().count() <= 2);
}

/// However the restart and the growth of the shelf overlap, the next hit finds its shard cleared.
fn restart_reaches_the_owner() {
    add(false);
    let other = spawn(restart);
    grow_shelf();
    other.join().unwrap();
    add(true);
    assert_eq!(values(), [1.0; 4]);
}

/// A reader gets the figures from before a restart or from after it, and the stamp says which.
fn reader_meets_a_restart() {
    let read = || {
        let mut recorded = recorded();
        (recorded.zeroings, recorded.series.pop().map(|series| figures(series.summary)))
    };
    add(false);
    let restart_and_add = || {
        restart();
        add(true);
    };
    let (meanwhile, after) = race(restart_and_add, read);
    assert_eq!(after, (1, Some([1.0; 4])));
    assert!(
        [(0, Some([1.0, 0.0, 0.0, 0.0])), (1, None), after].contains(&meanwhile),
        "{meanwhile:?}"
    );
}

/// Whether the site is registered before the pause or after it, it ends up paused.
fn pause_reaches_a_new_site() {
    let pause = spawn(|| control::apply(Action::Pause, Choice::Matching("site")));
    hit::count(&SITE);
    pause.join().unwrap();
    let before = recorded().count;
    hit::count(&SITE);
    assert!(before <= 1 && recorded().count == before);
}
