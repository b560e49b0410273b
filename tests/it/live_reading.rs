//! A profile that is taken while threads record has no row that no run could have given.

use std::collections::HashMap;
use std::sync::Barrier;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use vprof::{Entry, Kind, Number, Profile, nhprof, nkprof, nvprof, nxyprof, tprof};

use crate::support::isolated;

/// Most additions of it carry into the upper half of a sum, and it does not divide 2^64.
const HUGE: u64 = 0xC000_0000_0000_0001;

/// A slow machine takes fewer snapshots.
const ENOUGH: Duration = Duration::from_secs(2);

/// Gives `check` up to this many snapshots, taken while two threads keep calling `record`.
fn watch(snapshots: usize, record: fn(&mut fastrand::Rng), mut check: impl FnMut(Profile)) {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let (stopped, all_have_recorded) = (&AtomicBool::new(false), &Barrier::new(3));
    thread::scope(|scope| {
        for seed in 0..2 {
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(seed);
                record(&mut random);
                all_have_recorded.wait();
                while !stopped.load(Relaxed) {
                    record(&mut random);
                }
            });
        }
        let _also_on_failure = Stop(stopped);
        all_have_recorded.wait();
        let start = Instant::now();
        for profile in std::iter::repeat_with(vprof::snapshot).take(snapshots) {
            check(profile);
            if start.elapsed() > ENOUGH {
                break;
            }
        }
    });
}

/// Leaves only the probes of `test` in snapshots, which makes them quick.
fn only(test: &str) {
    vprof::stop(&format!("*,-{test} *"));
}

#[track_caller]
fn assert_possible(name: &str, count: u64, sum: Number, range: Option<(Number, Number)>) {
    let row = format!("{name}: {count} hits, sum {sum}, range {range:?}");
    let others = i128::from(count) - 1;
    let possible = match (sum, range) {
        (_, None) => count == 0 && sum == 0,
        (Number::Int(sum), Some((Number::Int(min), Number::Int(max)))) => {
            count > 0 && (max + others * min..=min + others * max).contains(&sum)
        }
        (_, Some((min, max))) => {
            let (min, max, mean) = (min.as_f64(), max.as_f64(), sum.as_f64() / count as f64);
            let rounding = 1e-12 * min.abs().max(max.abs());
            count > 0 && (min - rounding..=max + rounding).contains(&mean)
        }
    };
    assert!(possible, "{row}");
}

fn assert_row_possible(entry: &Entry) {
    let (name, range) = (entry.name(), entry.min().zip(entry.max()));
    if entry.kind() == Kind::Time {
        let own = entry.self_time().unwrap_or_default().as_nanos() as f64;
        return assert!(own <= entry.sum().as_f64(), "{name}: self {own}, total {}", entry.sum());
    }
    assert_possible(name, entry.count(), entry.sum(), range);
    for key in entry.keys() {
        assert_possible(key.text(), key.count(), key.sum(), key.min().zip(key.max()));
    }
    if entry.kind() == Kind::Key {
        assert_eq!(entry.keys().iter().map(|key| key.count()).sum::<u64>(), entry.count());
    }
    if let Some(buckets) = entry.buckets() {
        assert_eq!(buckets.iter().sum::<u64>(), entry.count(), "{name}");
    }
    let quantiles = [0.0, 0.5, 0.99, 1.0].map(|fraction| entry.quantile(fraction));
    let rising = [entry.min()].into_iter().chain(quantiles).chain([entry.max()]).flatten();
    assert!(rising.map(Number::as_f64).is_sorted(), "{name}: {quantiles:?} in {range:?}");
}

fn assert_all_possible(profile: &Profile) {
    profile.iter().for_each(assert_row_possible);
    // The loader has checks of its own, which a periodic report must pass.
    #[cfg(feature = "load")]
    Profile::from_json(&profile.render(vprof::Format::Json)).unwrap();
}

fn record_every_kind(random: &mut fastrand::Rng) {
    tprof!("mixed outer");
    let value = random.i64(..) >> random.u32(..64);
    nvprof!("mixed signed", value);
    nvprof!("mixed constant", u64::MAX);
    nvprof!("mixed small", value.unsigned_abs() % 500);
    nvprof!("mixed byte", value as u8);
    nvprof!("mixed float", (value >> 50) as f64 / 7.0);
    nhprof!("mixed bounded", value, [-1000, 0, 1 << 40]);
    nkprof!("mixed keyed", value % 8, value);
    tprof!("mixed inner");
}

/// The threads say how far they have come, which the reader knows nothing of and so cannot clamp to.
#[test]
fn a_snapshot_has_all_hits_from_before_it_and_none_from_after_it() {
    static BEGUN: AtomicU64 = AtomicU64::new(0);
    static ENDED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
    static TOTAL: AtomicU64 = AtomicU64::new(0);
    isolated(|| {
        only("bracket");
        let record = |random: &mut fastrand::Rng| {
            let value = random.u64(..1 << 20) >> random.u32(..20);
            BEGUN.fetch_add(1, SeqCst);
            TOTAL.fetch_add(value, SeqCst);
            nvprof!("bracket unsigned", value);
            nvprof!("bracket signed", value as i64);
            nvprof!("bracket float", value as f64);
            nhprof!("bracket bounded", value, [100]);
            nkprof!("bracket keyed", value % 8, value);
            nxyprof!("bracket pair", value, value);
            ENDED[0].fetch_add(1, SeqCst);
            ENDED[1].fetch_add(value, SeqCst);
        };
        watch(100, record, |_| {
            let [least_count, least_sum] = ENDED.each_ref().map(|ended| ended.load(SeqCst));
            let profile = vprof::snapshot();
            let (most_count, most_sum) = (BEGUN.load(SeqCst), TOTAL.load(SeqCst));
            assert!(least_count >= 2 && profile.iter().count() == 6);
            for entry in &profile {
                let (name, count, sum) = (entry.name(), entry.count(), entry.sum().as_f64());
                assert!((least_count..=most_count).contains(&count), "{name}: {count} hits");
                let sums = least_sum as f64 * (1.0 - 1e-12)..=most_sum as f64 * (1.0 + 1e-12);
                assert!(
                    entry.kind() == Kind::Pair || sums.contains(&sum),
                    "{name}: {sum}, {sums:?}"
                );
            }
        });
    });
}

#[test]
fn rows_are_possible_and_counts_never_fall() {
    isolated(|| {
        only("mixed");
        let mut counts: HashMap<String, u64> = HashMap::new();
        watch(30, record_every_kind, |profile| {
            assert_all_possible(&profile);
            for entry in &profile {
                let earlier = counts.insert(entry.name().to_owned(), entry.count());
                assert!(earlier <= Some(entry.count()), "{}", entry.name());
            }
        });
    });
}

/// After a restart each hit is likely to be a new extreme, which is when figures can disagree.
#[test]
fn rows_are_possible_while_probes_restart_and_threads_end() {
    isolated(|| {
        only("mixed");
        let record = |random: &mut fastrand::Rng| {
            let burst = || (0..5).for_each(|_| record_every_kind(random));
            thread::scope(|scope| _ = scope.spawn(burst));
            if random.u8(..4) == 0 {
                vprof::restart("mixed *");
            }
        };
        watch(200, record, |profile| assert_all_possible(&profile));
    });
}

#[test]
fn rows_are_possible_while_rare_keys_fold() {
    isolated(|| {
        only("folding");
        let record = |random: &mut fastrand::Rng| {
            (0..5000).for_each(|_| _ = nkprof!("folding keys", random.u32(..), random.u64(..)));
        };
        watch(4, record, |profile| assert_all_possible(&profile));
    });
}

#[test]
fn a_wide_sum_is_never_torn() {
    isolated(|| {
        only("wide");
        // With zeros among the values, a sum that is 2^64 out still lies between its bounds.
        let record = |random: &mut fastrand::Rng| {
            let value = if random.bool() { HUGE } else { 0 };
            nhprof!("wide bounded", value, [1]);
            nkprof!("wide keyed", 0, value);
        };
        watch(3000, record, |profile| {
            for entry in &profile {
                let Number::Int(sum) = entry.sum() else { panic!("{}", entry.sum()) };
                // The low bits of huge values have a sum of their own, which may be a few hits apart.
                let from_a_multiple = (sum + (1 << 32)) % i128::from(HUGE);
                assert!(from_a_multiple < 1 << 33, "{}: {sum}", entry.name());
            }
        });
    });
}
