//! Key probes against a plain map.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use fastrand::Rng;
use vprof::{Entry, Profile, capture, nkprof, snapshot, variant};

use crate::support::isolated;

const LIMIT: usize = 4096;

fn counts(probe: &Entry) -> BTreeMap<String, u64> {
    let counts: BTreeMap<_, _> =
        probe.keys().iter().map(|k| (k.text().to_owned(), k.count())).collect();
    assert_eq!(counts.len(), probe.keys().len(), "two keys share a text");
    counts
}

fn tally<K: ToString>(keys: impl IntoIterator<Item = K>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    keys.into_iter().for_each(|key| *counts.entry(key.to_string()).or_default() += 1);
    counts
}

/// Afresh, counts `hits` by integer, by string, and with their values, from `threads` threads.
fn record(hits: &[(i64, i32)], threads: usize) -> Profile {
    vprof::restart("by integer, by string, by value");
    thread::scope(|scope| {
        for part in hits.chunks(hits.len().div_ceil(threads)) {
            scope.spawn(move || {
                for &(key, value) in part {
                    nkprof!("by integer", key);
                    nkprof!("by string", key.to_string());
                    nkprof!("by value", key, value);
                }
            });
        }
    });
    snapshot().filter("by integer, by string, by value")
}

#[test]
fn under_the_limit_counts_are_those_of_a_map() {
    isolated(|| {
        let mut random = Rng::with_seed(6);
        for (distinct, threads) in [(1, 1), (64, 3), (1000, 1), (LIMIT, 1), (LIMIT, 4)] {
            let keys: BTreeSet<i64> =
                (0..distinct as i64).map(|at| (at - 9) << (at % 2 * 40)).collect();
            let mut hits: Vec<(i64, i32)> = Vec::new();
            for &key in &keys {
                hits.extend((0..random.usize(1..5)).map(|_| (key, random.i32(..))));
            }
            random.shuffle(&mut hits);
            let profile = record(&hits, threads);
            for probe in &profile {
                assert_eq!(counts(probe), tally(hits.iter().map(|hit| hit.0)), "{probe:?}");
                assert!(probe.keys().is_sorted_by(|a, b| a.count() >= b.count()));
            }
            for key in keys.iter().step_by(50) {
                let values = || hits.iter().filter(|hit| hit.0 == *key).map(|hit| i64::from(hit.1));
                let row = profile.get("by value").unwrap().key(&key.to_string()).unwrap();
                assert_eq!(row.sum(), values().sum::<i64>());
                assert_eq!(row.min().unwrap(), values().min().unwrap());
                assert_eq!(row.max().unwrap(), values().max().unwrap());
            }
        }
    });
}

#[test]
fn over_the_limit_totals_are_exact_and_frequent_keys_are_listed_in_any_order() {
    isolated(|| {
        let mut random = Rng::with_seed(7);
        let rare = (0..14_000).flat_map(|key| std::iter::repeat_n(key, 1 + key as usize % 3));
        let frequent = (-3..0).flat_map(|key| std::iter::repeat_n(key, 295));
        let mut hits: Vec<(i64, i32)> =
            rare.chain(frequent).map(|key| (key, random.i32(..))).collect();
        assert!(295 * 100 > hits.len());
        let exact = tally(hits.iter().map(|hit| hit.0));
        for (order, threads) in [("last", 1), ("first", 1), ("mixed", 1), ("mixed", 5)] {
            match order {
                "first" => hits.reverse(),
                "mixed" => random.shuffle(&mut hits),
                _ => {}
            }
            let profile = record(&hits, threads);
            for probe in &profile {
                let mut found = counts(probe);
                assert_eq!([probe.count(), found.values().sum()], [hits.len() as u64; 2]);
                assert!(found.remove("(other)").is_some() && found.len() <= LIMIT);
                assert!(["-1", "-2", "-3"].iter().all(|&key| found.contains_key(key)), "{order}");
                assert!(found.iter().all(|(key, &count)| count <= exact[key]));
            }
            let (probe, values) = (profile.get("by value").unwrap(), hits.iter().map(|hit| hit.1));
            assert_eq!(probe.sum(), values.clone().map(i64::from).sum::<i64>());
            assert_eq!(probe.max().unwrap(), values.max().unwrap());
        }
    });
}

#[test]
fn keys_that_differ_never_share_a_row() {
    let long = |end: &str| "é".repeat(200) + end;
    let ((), profile) = capture(|| {
        nkprof!("differ", 1);
        nkprof!("differ", "1");
        nkprof!("differ", '1');
        nkprof!("differ", true);
        nkprof!("differ", "true");
        nkprof!("differ", "(other)");
        nkprof!("differ", "\"1\"");
        nkprof!("differ", -1);
        nkprof!("differ", u64::MAX);
        nkprof!("differ", u128::MAX);
        nkprof!("differ", (1,));
        nkprof!("differ", (1, (2, 3)));
        nkprof!("differ", ((1, 2), 3));
        for pair in [("a, b", "c"), ("a", "b, c"), ("a\", \"b", "c")] {
            nkprof!("differ", pair);
        }
        for text in ["", "\0", "\0\0", "None", &long("a"), &long("b"), &long("ab")] {
            nkprof!("differ", text);
        }
        nkprof!("differ", variant(&None::<u8>));
    });
    assert_eq!(counts(profile.get("differ").unwrap()).into_values().collect::<Vec<_>>(), [1; 24]);
}

#[test]
fn one_key_in_different_types_shares_a_row() {
    let ((), profile) = capture(|| {
        nkprof!("same int", 7_u8);
        nkprof!("same int", 7_i128);
        nkprof!("same int", &&7_usize);
        let owned = String::from("text");
        nkprof!("same text", owned);
        nkprof!("same text", *owned);
        nkprof!("same text", Cow::from(&owned));
        nkprof!("same text", Arc::<str>::from(owned));
    });
    assert_eq!(counts(profile.get("same int").unwrap()), tally([7; 3]));
    assert_eq!(counts(profile.get("same text").unwrap()), tally(["text"; 4]));
}

#[test]
fn strings_of_every_length_come_back_whole() {
    let texts: Vec<String> =
        (0..=256).map(|len| (b'a'..=b'w').cycle().take(len).map(char::from).collect()).collect();
    let ((), profile) =
        capture(|| texts.iter().chain(&texts).for_each(|text| nkprof!("lengths", text)));
    assert_eq!(counts(profile.get("lengths").unwrap()), tally(texts.iter().chain(&texts)));
}

#[test]
fn a_variant_is_its_name_through_any_pointer() {
    #[derive(Debug)]
    #[expect(dead_code)]
    enum Token {
        Plus,
        Number(u32),
        Größe { of: u8 },
    }
    let ((), profile) = capture(|| {
        for key in [
            variant(&Token::Plus),
            variant(&&Token::Number(1)),
            variant(&Box::new(Token::Number(2))),
            variant(&Rc::new(Token::Größe { of: 1 })),
            variant(&Arc::new(Token::Number(3))),
        ] {
            nkprof!("variants", key);
        }
    });
    let expected = tally(["Plus", "Number", "Number", "Number", "Größe"]);
    assert_eq!(counts(profile.get("variants").unwrap()), expected);
}

#[test]
fn a_location_names_the_caller() {
    #[track_caller]
    fn called() -> String {
        nkprof!("callers", Location::caller());
        Location::caller().to_string()
    }
    let (places, profile) = capture(|| [[(); 2].map(|()| called()), [called(), called()]].concat());
    assert_eq!(counts(profile.get("callers").unwrap()), tally(places));
}

#[test]
fn distinct_keys_are_counted_past_the_limit_and_across_threads_and_runs() {
    fn hit(users: std::ops::Range<u32>) {
        users.for_each(|user| nkprof!("users", (user, "name")));
    }
    let distinct = |profile: &vprof::Profile| profile.get("users").unwrap().distinct().unwrap();
    let is_near = |found: u64, all: u64| found.abs_diff(all) <= all / 50;
    crate::support::isolated(|| {
        hit(1_000_000..1_010_000);
        vprof::restart("users");
        hit(0..4096);
        assert_eq!(distinct(&vprof::snapshot()), 4096);
        std::thread::spawn(|| hit(0..60_000)).join().unwrap();
        hit(40_000..100_000);
        let profile = vprof::snapshot().filter("users");
        assert!(is_near(distinct(&profile), 100_000), "{profile}");
        assert!(profile.to_string().contains("~20% of hits repeat a key"), "{profile}");

        #[cfg(feature = "load")]
        for (ranges, all) in [([0..3000, 2000..5000], 5000), ([0..3000, 1000..30_000], 30_000)] {
            let saved =
                ranges.map(|users| vprof::capture(|| hit(users)).1.render(vprof::Format::Json));
            let [mut sum, other] = saved.map(|json| vprof::Profile::from_json(&json).unwrap());
            sum.merge(&other);
            assert!(is_near(distinct(&sum), all), "{}", distinct(&sum));
        }
    });
}
