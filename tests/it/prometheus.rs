//! The Prometheus format, read back by a parser of this file's own.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use vprof::{Format, Probe, Profile, capture, kprof, nhprof, nkprof, nvprof, tprof, vprof};

use crate::support::{in_child, isolated};

type Labels = BTreeMap<String, String>;

/// The series of a report, each with its value.
struct Metrics(BTreeMap<(String, Labels), f64>);

impl Metrics {
    /// It fails on a series that appears twice, has a timestamp, or stands apart from its family.
    fn parse(text: &str) -> Metrics {
        let (mut series, mut families, mut family) = (BTreeMap::new(), BTreeSet::new(), "");
        for line in text.lines() {
            if let Some(declared) = line.strip_prefix("# TYPE ") {
                family = declared.split(' ').next().unwrap();
                assert!(families.insert(family), "{line}");
            } else if !line.starts_with('#') {
                let (name, rest) = line.split_once('{').unwrap();
                let (labels, value) = rest.rsplit_once("} ").unwrap();
                assert!(
                    ["", "_bucket", "_sum", "_count"].contains(&name.strip_prefix(family).unwrap())
                );
                let known =
                    series.insert((name.to_owned(), parse_labels(labels)), value.parse().unwrap());
                assert_eq!(known, None, "{line}");
            }
        }
        Metrics(series)
    }

    fn of(work: impl FnOnce()) -> Metrics {
        Metrics::parse(&capture(work).1.render(Format::Prometheus))
    }

    fn all(&self, metric: &str, name: &str) -> impl Iterator<Item = (&Labels, f64)> {
        let wanted =
            self.0.iter().filter(move |((of, labels), _)| of == metric && labels["name"] == name);
        wanted.map(|((_, labels), &value)| (labels, value))
    }

    fn values(&self, metric: &str, name: &str) -> Vec<f64> {
        self.all(metric, name).map(|(_, value)| value).collect()
    }

    /// A histogram's rising bounds, each with its count.
    fn buckets(&self, family: &str, name: &str) -> Vec<(f64, f64)> {
        let metric = format!("{family}_bucket");
        let buckets =
            self.all(&metric, name).map(|(labels, count)| (labels["le"].parse().unwrap(), count));
        let mut buckets: Vec<(f64, f64)> = buckets.collect();
        buckets.sort_by(|a, b| a.0.total_cmp(&b.0));
        buckets
    }
}

fn parse_labels(text: &str) -> Labels {
    let (mut labels, mut letters) = (Labels::new(), text.chars());
    while !letters.as_str().is_empty() {
        let label: String = letters.by_ref().take_while(|&letter| letter != '=').collect();
        assert_eq!(letters.next(), Some('"'));
        let mut value = String::new();
        loop {
            match letters.next().unwrap() {
                '"' => break,
                '\\' => value.push(match letters.next().unwrap() {
                    'n' => '\n',
                    letter @ ('\\' | '"') => letter,
                    letter => panic!("\\{letter} is no escape"),
                }),
                letter => value.push(letter),
            }
        }
        assert!(matches!(letters.next(), None | Some(',')));
        assert_eq!(labels.insert(label, value), None);
    }
    labels
}

fn assert_counts(buckets: &[(f64, f64)], values: &[f64]) {
    assert_eq!(buckets.last(), Some(&(f64::INFINITY, values.len() as f64)));
    for &(le, count) in buckets {
        assert_eq!(count, values.iter().filter(|&&value| value <= le).count() as f64, "le {le}");
    }
}

#[test]
fn le_includes_its_bound_and_the_bounds_do_not_depend_on_the_values() {
    // Each records the value that is so many steps from a bound, and gives it as Prometheus has it.
    let int = |le: f64, steps: i64| nvprof!("edges", le as i64 + steps) as f64;
    let float = |le: f64, steps: i64| {
        // The floats next to zero are so small beside the others that they would count as zero.
        let around = if le == 0.0 { [-1e-6, le, 1e-6] } else { [le.next_down(), le, le.next_up()] };
        nvprof!("edges", around[(steps + 1) as usize])
    };
    let duration = |le: f64, steps: i64| {
        let nanos = (le * 1e9).round() as i64 + steps;
        nvprof!("edges", Duration::from_nanos(nanos as u64)).as_nanos() as f64 / 1e9
    };
    isolated(|| {
        for (family, name, record) in [
            ("vprof_value", "edges", int as fn(f64, i64) -> f64),
            ("vprof_value", "edges", float),
            ("vprof_duration_seconds", "edges", duration),
        ] {
            let bounds = |buckets: &[(f64, f64)]| Vec::from_iter(buckets.iter().map(|&(le, _)| le));
            let few = bounds(&Metrics::of(|| _ = record(1.0, 0)).buckets(family, name));
            assert!(few.len() > 50);
            let mut values = Vec::new();
            let around =
                few[..few.len() - 1].iter().flat_map(|&le| [-1, 0, 1].map(|steps| (le, steps)));
            let metrics =
                Metrics::of(|| values.extend(around.map(|(le, steps)| record(le, steps))));
            assert_eq!(bounds(&metrics.buckets(family, name)), few);
            assert_counts(&metrics.buckets(family, name), &values);
            let (sum, expected) =
                (metrics.values(&format!("{family}_sum"), name)[0], values.iter().sum::<f64>());
            assert!((sum / expected - 1.0).abs() < 1e-12, "{sum} {expected}");
        }
    });
}

#[test]
fn chosen_bounds_become_the_greatest_value_below_them() {
    isolated(|| {
        let values = [-1.0, 0.0, 1.0, 7.0, 7.5, 8.0, 9.0];
        let metrics = Metrics::of(|| {
            for value in values {
                nhprof!("ints", value as i32, [0.25, 0.5, 8.0]);
                nhprof!("floats", value, [0, 8]);
                nhprof!("times", Duration::from_millis(value as u64), [8_000_000]);
                nvprof!("bools", value > 0.0);
            }
        });
        let end = (f64::INFINITY, 7.0);
        assert_eq!(metrics.buckets("vprof_value", "ints"), [(0.0, 2.0), (7.0, 5.0), end]);
        assert_eq!(
            metrics.buckets("vprof_value", "floats"),
            [(-5e-324, 1.0), (8_f64.next_down(), 5.0), end]
        );
        assert_eq!(metrics.buckets("vprof_duration_seconds", "times"), [(0.007999999, 5.0), end]);
        assert_eq!(metrics.buckets("vprof_value", "bools"), [(0.0, 2.0), end]);
    });
}

#[test]
fn any_name_is_a_label_and_probes_that_look_alike_make_no_series_twice() {
    isolated(|| {
        let names = ["", "a\"b\\c\nd", "x\",le=\"1\"} 1", "# TYPE", "長さ"];
        let metrics = Metrics::of(|| {
            names.iter().for_each(|name| _ = Probe::new(name).record(1));
            Probe::new("\x1b[2J\r").record(1);
            let len = 3;
            let _ = (vprof!(len), vprof!(len));
            vprof!(len);
            nvprof!("label twice", 1);
            nhprof!("label twice", 1, [5]);
            nhprof!("label twice", 1, [6]);
            nkprof!("label twice", 1);
            nkprof!("label twice", "1");
            nkprof!("label twice", 1, 0.5);
        });
        for name in names.into_iter().chain([r"\u{1b}[2J\r"]) {
            assert_eq!(metrics.values("vprof_value_count", name), [1.0], "{name}");
        }
        assert_eq!(metrics.values("vprof_value_count", "len").iter().sum::<f64>(), 3.0);
        assert_eq!(metrics.values("vprof_value_count", "label twice"), [1.0; 3]);
        assert_eq!(metrics.values("vprof_key_hits_total", "label twice").iter().sum::<f64>(), 3.0);
    });
}

#[test]
fn a_probe_has_series_for_its_most_frequent_keys_and_says_what_is_left() {
    isolated(|| {
        let metrics = Metrics::of(|| {
            for key in 1..=300_u32 {
                (0..key).for_each(|_| kprof!(key));
            }
            (0..100_u32).for_each(|key| _ = nkprof!("timed", key, Duration::from_millis(1500)));
        });
        let listed: BTreeSet<u32> = metrics
            .all("vprof_key_hits_total", "key")
            .map(|(labels, hits)| {
                assert_eq!(labels["key"], hits.to_string());
                hits as u32
            })
            .collect();
        assert_eq!(listed, BTreeSet::from_iter(45..=300));
        assert_eq!(
            metrics.values("vprof_unlisted_key_hits", "key"),
            [f64::from((1..45).sum::<u32>())]
        );
        assert_eq!(metrics.values("vprof_key_seconds_total", "timed"), [1.5; 100]);
        assert_eq!(metrics.values("vprof_key_duration_seconds_sum", "timed"), [1.5; 32]);
    });
}

#[cfg(feature = "macros")]
#[test]
fn calls_count_once_and_times_are_in_seconds() {
    #[vprof::calls]
    #[vprof::time]
    fn both() {
        tprof!("inner");
    }
    isolated(|| {
        let ((), profile) = capture(|| (0..3).for_each(|_| both()));
        let metrics = Metrics::parse(&profile.render(Format::Prometheus));
        let name = profile.filter("*::both").iter().next().unwrap().name().to_owned();
        assert_eq!(metrics.values("vprof_calls_total", &name), [3.0]);
        let nanos = profile.get("inner").unwrap().sum().as_f64();
        assert_eq!(metrics.values("vprof_time_seconds_total", "inner"), [nanos / 1e9]);
    });
}

#[test]
fn the_extension_prom_chooses_the_format_and_each_process_has_its_own_series() {
    assert_eq!(Profile::default().render(Format::Prometheus), "");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("app-%p.PROM");
    for _ in 0..2 {
        let variables = [("VPROF_OUT", path.to_str().unwrap()), ("VPROF_FILTER", "in a file")];
        let Some(_) = in_child(&variables, || _ = nvprof!("in a file", 7)) else { return };
    }
    let mut series = BTreeMap::new();
    for file in folder.path().read_dir().unwrap() {
        series.extend(Metrics::parse(&std::fs::read_to_string(file.unwrap().path()).unwrap()).0);
    }
    assert_eq!(Metrics(series).values("vprof_value_sum", "in a file"), [7.0, 7.0]);
}

/// Scrapes that fail if a counter is ever lower than it has been.
#[derive(Default)]
struct Scraper(BTreeMap<(String, Labels), f64>);

impl Scraper {
    fn scrape(&mut self, name: &str) -> Metrics {
        let metrics = Metrics::parse(&vprof::snapshot().filter(name).render(Format::Prometheus));
        for (series, &value) in metrics.0.iter().filter(|(series, _)| series.0.ends_with("_total"))
        {
            let before = self.0.insert(series.clone(), value).unwrap_or(0.0);
            assert!(before <= value, "{series:?} fell from {before} to {value}");
        }
        metrics
    }
}

#[test]
fn the_sums_of_pairs_do_not_fall_by_rounding_or_by_negative_values() {
    isolated(|| {
        let mut scraper = Scraper::default();
        for step in 0..300_i64 {
            let large = (1_000_003 * (step + 1), 777_777 * (step + 2));
            let (x, y) = if step < 10 { large } else { (-(step % 2), 0) };
            vprof::nxyprof!("pairs", x, y);
            scraper.scrape("pairs");
        }
        let last = scraper.scrape("pairs");
        assert_eq!(last.values("vprof_pair_sums_total", "pairs")[0], 55.0 * 1_000_003.0);
        assert_eq!(last.values("vprof_pair_negative_sums_total", "pairs"), [145.0]);
    });
}

#[test]
fn the_negative_values_of_a_key_have_a_counter_of_their_own() {
    let metrics = Metrics::of(|| {
        for value in [5000, -1003, 2, -700] {
            nkprof!("integers", "key", value);
            nkprof!("floats", "key", f64::from(value) / 4.0);
        }
    });
    let parts = |name| {
        ["vprof_key_values_total", "vprof_key_negative_values_total"]
            .map(|it| metrics.values(it, name)[0])
    };
    assert_eq!([parts("integers"), parts("floats")], [[5002.0, 1703.0], [1250.5, 425.75]]);
}

#[test]
fn past_the_limit_a_keys_counters_hold_or_its_series_end() {
    isolated(|| {
        let (workers, mut scraper) =
            ([(); 2].map(|()| crate::support::worker()), Scraper::default());
        for round in 0..10_u32 {
            workers[round as usize % 2](Box::new(move || {
                let hit = |key: u32| _ = nkprof!("churn", key, 2_u32);
                // Each of the keys below 50 is frequent for a while, on one thread after the other.
                (0..50).for_each(|key| (0..(key + round) % 4).for_each(|_| hit(key)));
                (0..5000)
                    .for_each(|key| (0..=round / 3).for_each(|_| hit(100 + round * 5000 + key)));
                (0..if round < 5 { 0 } else { 1000 }).for_each(|_| hit(77));
            }));
            scraper.scrape("churn");
        }
        let last = scraper.scrape("churn");
        for (metric, expected) in
            [("vprof_key_hits_total", 5000.0), ("vprof_key_values_total", 10_000.0)]
        {
            let latecomer = last.all(metric, "churn").find(|(labels, _)| labels["key"] == "77");
            assert_eq!(latecomer.map(|(_, value)| value), Some(expected));
        }
    });
}

#[test]
fn a_keys_label_does_not_depend_on_the_other_keys() {
    let metrics = Metrics::of(|| {
        nkprof!("status", "ok");
        nkprof!("status", "(other)");
        nkprof!("status", "1");
        nkprof!("status", 1);
    });
    let keys = metrics.all("vprof_key_hits_total", "status");
    let keys = Vec::from_iter(keys.map(|(labels, hits)| (&*labels["key"], hits)));
    assert_eq!(keys, [("(other)", 1.0), ("1", 2.0), ("ok", 1.0)]);
}
