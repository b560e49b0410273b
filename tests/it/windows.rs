//! Windows: `Profile::since`.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::Duration;

use vprof::{Format, Number, Profile, nhprof, nkprof, nvprof, nxyprof, tprof};

use crate::support::{cell, in_child, isolated};

/// A snapshot of this file's probes.
fn snapshot() -> Profile {
    vprof::snapshot().filter("*/windows.rs")
}

/// The window in which `work` runs.
fn window_of(work: impl FnOnce()) -> Profile {
    let earlier = snapshot();
    work();
    snapshot().since(&earlier)
}

/// The table's line for the probe `name`, with single spaces.
fn row(profile: &Profile, name: &str) -> String {
    let table = profile.filter(name).to_string();
    let line = table.lines().find(|line| line.contains(name)).expect(&table);
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A window can be saved, read back and shown in every format.
fn assert_sound(window: &Profile) {
    for format in [Format::Table, Format::Classic, Format::Csv, Format::Prometheus] {
        assert!(!window.render(format).contains("NaN"), "{format:?}");
    }
    #[cfg(feature = "load")]
    {
        let loaded = Profile::from_json(&window.render(Format::Json)).unwrap();
        assert_eq!(loaded.render(Format::Csv), window.render(Format::Csv));
    }
}

#[test]
fn a_window_has_the_figures_of_its_own_values() {
    isolated(|| {
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..60 {
            let (bits, offset) = (random.u32(1..50), random.i64(-300..300));
            let values = (0..random.usize(1..80)).map(|_| random.i64(..) % (1 << bits) + offset);
            let mut values: Vec<i64> = values.collect();
            let window = window_of(|| {
                for &value in &values {
                    nvprof!("window_int", value);
                    nvprof!("window_float", value as f64 / 8.0);
                    nkprof!("window_keyed", "only", value);
                    nhprof!("window_bounded", value, [0, 1000]);
                    nxyprof!("window_pair", value % 100, 7 - 2 * (value % 100));
                }
            });
            assert_sound(&window);
            values.sort_unstable();
            let (count, sum) = (values.len() as u64, values.iter().sum::<i64>());
            let [min, median, max] =
                [0, (values.len() - 1) / 2, values.len() - 1].map(|at| values[at]);
            let close = |found: Option<Number>, scale: f64, expected: i64| {
                let found = found.unwrap().as_f64() * scale;
                assert!(
                    (found - expected as f64).abs() <= expected.abs() as f64 / 100.0,
                    "{found} {expected}"
                );
            };
            for (name, scale) in [("window_int", 1.0), ("window_float", 8.0)] {
                let entry = window.get(name).unwrap();
                assert_eq!((entry.count(), entry.sum().as_f64() * scale), (count, sum as f64));
                close(entry.min(), scale, min);
                close(entry.quantile(0.5), scale, median);
                close(entry.max(), scale, max);
                // Whatever is not marked as an estimate is exact.
                if !cell(&window, name, "note").contains("max") {
                    assert_eq!(entry.max().unwrap().as_f64() * scale, max as f64);
                }
            }
            let key = window.get("window_keyed").unwrap().key("only").unwrap();
            assert_eq!((key.count(), key.sum()), (count, sum.into()));
            close(key.quantile(0.5), 1.0, median);
            close(key.max(), 1.0, max);

            let pair = window.get("window_pair").unwrap();
            let line = pair.correlation().unwrap();
            let sum_of_x: i64 = values.iter().map(|value| value % 100).sum();
            assert_eq!(pair.count(), count);
            assert!((line.means()[0] - sum_of_x as f64 / count as f64).abs() < 1e-9, "{line:?}");
            let varies = values.iter().any(|value| value % 100 != min % 100);
            assert_eq!(line.slope().map(|slope| (slope * 1e6).round()), varies.then_some(-2e6));

            let bounded = window.get("window_bounded").unwrap();
            let below = |bound| values.partition_point(|&value| value < bound) as u64;
            assert_eq!(
                bounded.buckets().unwrap(),
                [below(0), below(1000) - below(0), count - below(1000)]
            );
            assert!(bounded.min().is_none_or(|found| found == min));
            assert!(bounded.max().is_none_or(|found| found == max));
        }
    });
}

#[test]
fn extremes_are_exact_or_marked_or_left_out() {
    isolated(|| {
        let record = |values: &[u64]| {
            for &value in values {
                nvprof!("window_automatic", value);
                nhprof!("window_bounded", value, [10]);
            }
        };
        record(&[1, 1_000_000]);
        let inside = window_of(|| record(&[7, 5000]));
        assert!(row(&inside, "window_automatic").contains("[7 : ~5,023]"), "{inside}");
        assert!(!inside.to_string().contains("1,000,000"), "{inside}");
        assert!(inside.render(Format::Classic).contains("bounded 2503.5 [? : ?] 5007 2"));
        assert_eq!(["min", "max"].map(|column| cell(&inside, "window_bounded", column)), ["", ""]);

        let record_high = window_of(|| record(&[3000, 2_000_001]));
        assert!(
            row(&record_high, "window_automatic").contains("[~2,992 : 2,000,001]"),
            "{record_high}"
        );
        assert!(record_high.to_string().contains("[? : 2,000,001]"), "{record_high}");
    });
}

#[test]
fn floats_that_a_larger_one_makes_tiny_stay_out_of_the_window() {
    isolated(|| {
        let record = |value: f64| _ = nvprof!("window_float", value);
        [1e-30, 2e-30].into_iter().for_each(record);
        let window = window_of(|| record(1.0));
        let entry = window.get("window_float").unwrap();
        assert_eq!((entry.count(), entry.min().unwrap()), (1, 1.0.into()));
        assert_sound(&window);
        assert_sound(&window_of(|| record(3e-30)));
    });
}

#[test]
fn consecutive_windows_add_up_while_threads_record() {
    isolated(|| {
        let (done, hits, sum) = (AtomicBool::new(false), AtomicU64::new(0), AtomicU64::new(0));
        let record = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            while !done.load(Relaxed) {
                let value = random.u64(..1 << 40) >> random.u32(..40);
                tprof!("window_scope");
                nvprof!("window_value", value);
                nhprof!("window_bounded", value, [100]);
                nkprof!("window_few keys", value % 7, value);
                nkprof!("window_many keys", value, value);
                nxyprof!("window_pair", value, value % 7);
                hits.fetch_add(1, Relaxed);
                sum.fetch_add(value, Relaxed);
            }
        };
        let mut totals: BTreeMap<(String, String), (u64, i128)> = BTreeMap::new();
        let mut earlier = Profile::default();
        let mut take_window = || {
            let later = snapshot();
            let window = later.since(&earlier);
            assert_sound(&window);
            for entry in &window {
                let keys = entry.keys().iter().filter(|_| entry.name() == "window_few keys");
                let keys = keys.map(|key| (key.text(), key.count(), key.sum()));
                for (key, count, sum) in keys.chain([("", entry.count(), entry.sum())]) {
                    let total =
                        totals.entry((entry.name().to_owned(), key.to_owned())).or_default();
                    *total = (total.0 + count, total.1 + sum.as_i128().unwrap());
                }
            }
            earlier = later;
        };
        thread::scope(|scope| {
            for seed in 0..3 {
                scope.spawn(move || record(seed));
            }
            // A panic must not leave the threads running.
            let windows = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let mut taken = 0;
                while taken < 8 || hits.load(Relaxed) < 30_000 {
                    take_window();
                    taken += 1;
                }
            }));
            done.store(true, Relaxed);
            windows.unwrap();
        });
        take_window();

        let expected = (hits.into_inner(), i128::from(sum.into_inner()));
        let total = |name: &str, key: &str| totals[&(name.to_owned(), key.to_owned())];
        for name in ["window_value", "window_bounded", "window_few keys", "window_many keys"] {
            assert_eq!(total(name, ""), expected, "{name}");
        }
        assert_eq!(["window_scope", "window_pair"].map(|name| total(name, "").0), [expected.0; 2]);
        for key in earlier.get("window_few keys").unwrap().keys() {
            assert_eq!(
                total("window_few keys", key.text()),
                (key.count(), key.sum().as_i128().unwrap())
            );
        }
    });
}

#[test]
fn past_the_limit_of_keys_a_count_is_sure_and_its_slack_covers_the_rest() {
    isolated(|| {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..4 {
            let mut truth: BTreeMap<String, u64> = BTreeMap::new();
            let key = |_| if random.u8(..10) == 0 { round } else { random.u32(..9000) };
            let keys: Vec<u32> = (0..12_000).map(key).collect();
            keys.iter().for_each(|key| *truth.entry(key.to_string()).or_default() += 1);
            let record = |keys: &[u32]| keys.iter().for_each(|key| nkprof!("window_key", key));
            let window = window_of(|| {
                thread::scope(|scope| _ = scope.spawn(|| record(&keys[..6000])));
                record(&keys[6000..]);
            });
            assert_eq!(window.get("window_key").unwrap().count(), 12_000);
            assert_eq!(
                window.get("window_key").unwrap().keys()[0].text(),
                if round == 0 { "0".into() } else { round.to_string() }
            );
            let text = window.filter("window_key").render(Format::Csv);
            for row in csv::Reader::from_reader(text.as_bytes()).deserialize() {
                let row: BTreeMap<String, String> = row.unwrap();
                let [count, slack] =
                    ["count", "slack"].map(|column| row[column].parse::<u64>().unwrap());
                let hits = truth.get(&row["key"]).copied().unwrap_or(0);
                assert!(
                    row["key"] == "(other)" || (count..=count + slack).contains(&hits),
                    "{hits} {row:?}"
                );
            }
        }
    });
}

#[test]
fn the_call_tree_has_only_the_paths_of_the_window() {
    isolated(|| {
        let leaf = || {
            tprof!("window_leaf");
        };
        let call = |early: bool, leaves: usize| {
            if early {
                tprof!("window_early");
                (0..leaves).for_each(|_| leaf());
            } else {
                tprof!("window_late");
                (0..leaves).for_each(|_| leaf());
            }
        };
        call(true, 5);
        call(false, 4);
        let window = window_of(|| call(false, 3));
        let counts = ["window_early", "window_late", "window_leaf"]
            .map(|name| window.get(name).unwrap().count());
        assert_eq!(counts, [0, 1, 3]);
        let json: serde_json::Value = serde_json::from_str(&window.render(Format::Json)).unwrap();
        let name = |node: &serde_json::Value| {
            json["sites"][node["site"].as_u64().unwrap() as usize]["name"].clone()
        };
        let paths = json["tree"].as_array().unwrap().iter();
        let paths: Vec<String> = paths
            .map(|node| format!("{} {} {}", node["parent"], name(node), node["calls"]))
            .collect();
        assert_eq!(paths, [r#"null "window_late" 1"#, r#"0 "window_leaf" 3"#]);
    });
}

#[test]
fn a_probe_that_was_zeroed_gets_a_note_even_if_it_has_caught_up() {
    isolated(|| {
        let record = |hits| {
            for _ in 0..hits {
                tprof!("zeroed scope");
                nvprof!("zeroed", 5);
                nvprof!("window_kept", 5, |probe| probe.ivar[0] += 1);
            }
        };
        record(10);
        for hits in [3, 20] {
            let window = window_of(|| {
                vprof::restart("zeroed*");
                record(hits);
            });
            let counts = ["zeroed", "zeroed scope", "window_kept"]
                .map(|name| window.get(name).unwrap().count());
            assert_eq!(counts, [hits; 3]);
            let notes = cell(&window.filter("window_kept"), "window_kept", "profile_note");
            assert!(
                notes.contains("only the hits after that are shown: zeroed, zeroed scope"),
                "{notes}"
            );
            assert!(
                notes.contains("registers cannot be subtracted, and are left out: window_kept"),
                "{notes}"
            );
            assert_eq!(cell(&window, "window_kept", "registers"), "");
        }
        assert!(!window_of(|| record(1)).to_string().contains("zeroed during"));
    });
}

#[test]
fn profiles_that_make_no_window_are_left_as_they_are_with_a_note() {
    isolated(|| {
        let record = || _ = nvprof!("window_hits", 1);
        record();
        let first = snapshot();
        record();
        let second = snapshot();
        for (profile, count, cause) in [
            (first.since(&second), 1, "the earlier one was taken later"),
            (second.since(&second.since(&first)), 2, "a window already"),
        ] {
            assert_eq!(profile.get("window_hits").unwrap().count(), count);
            assert!(
                cell(&profile.filter("window_hits"), "window_hits", "profile_note").contains(cause),
                "{profile}"
            );
        }
    });
}

#[test]
fn the_table_gives_the_length_and_the_hits_a_second() {
    isolated(|| {
        let window = window_of(|| {
            (0..1000).for_each(|_| _ = nvprof!("window_wait", Duration::from_millis(1)))
        });
        let json: serde_json::Value = serde_json::from_str(&window.render(Format::Json)).unwrap();
        let seconds = json["runs"][0]["window_ns"].as_f64().unwrap() / 1e9;
        let table = window.filter("window_wait").to_string();
        assert!(table.starts_with("Window of ") && table.contains("hits/s"), "{table}");
        let rate: f64 = row(&window, "window_wait")
            .split(' ')
            .nth(2)
            .unwrap()
            .replace(',', "")
            .parse()
            .unwrap();
        assert!((rate * seconds / 1000.0 - 1.0).abs() < 0.01, "{table}");
        assert!(!snapshot().to_string().contains("hits/s"));
    });
}

#[test]
fn a_table_on_a_stream_says_when_it_was_taken_only_under_vprof_every() {
    let variables = [("VPROF_EVERY", "1h"), ("VPROF_FILTER", "dated")];
    let Some(periodic) = in_child(&variables, || _ = nvprof!("dated", 1)) else { return };
    let periodic = String::from_utf8(periodic.stderr).unwrap();
    assert!(
        periodic.trim_start().starts_with("Taken at 20") && periodic.contains(" UTC, "),
        "{periodic}"
    );
    let single = in_child(&variables[1..], || ()).unwrap();
    assert!(String::from_utf8(single.stderr).unwrap().starts_with("VALUES"));
}

#[test]
fn no_key_gets_hits_that_it_did_not_have_in_the_window_on_any_thread() {
    crate::support::isolated(|| {
        let workers = [(); 3].map(|()| crate::support::worker());
        let hit = |worker: usize, users: std::ops::Range<u32>| {
            let hit = |user| (0..10).for_each(|_| vprof::nkprof!("user", user));
            workers[worker](Box::new(move || users.for_each(hit)));
        };
        [(0, 0..5), (1, 10_000..14_096), (2, 0..2000)].into_iter().for_each(|(on, it)| hit(on, it));
        let (mut random, mut earlier) = (fastrand::Rng::with_seed(22), snapshot());
        for round in 0..12 {
            let first = if round == 0 { 99_999 } else { random.u32(..15_000) };
            let users = first..first + if round % 2 == 0 { 1 } else { 1500 };
            hit((round + 1) % 3, users.clone());
            let later = snapshot();
            let window = later.since(&earlier);
            let probe = window.get("user").unwrap();
            assert_eq!(probe.count(), 10 * users.len() as u64);
            for key in probe.keys().iter().filter(|key| key.text() != "(other)") {
                assert!(
                    users.contains(&key.text().parse().unwrap()) && key.count() <= 10,
                    "{key:?}"
                );
            }
            earlier = later;
        }
    });
}
