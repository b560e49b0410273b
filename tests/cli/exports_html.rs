//! The data in the html page. scripts/check-html.sh tests the page itself, in a browser.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use vprof::__cli::bucket;

use crate::exports_input::{AWKWARD, export, export_in, export_text, profile, site};

/// The page's data, ended where a browser would end it.
pub fn data(page: &str) -> Value {
    let start = page.split_once(r#"id="profile">"#).unwrap().1;
    serde_json::from_str(start.split_once('<').unwrap().0).unwrap()
}

fn values_site(line: usize, mut series: Value, buckets: impl Iterator<Item = i32>) -> Value {
    let mut counts: BTreeMap<i32, i64> = BTreeMap::new();
    buckets.for_each(|number| *counts.entry(number).or_default() += 1);
    series["unit"] = "number".into();
    series["count"] = counts.values().sum::<i64>().into();
    series["buckets"] = counts.into_iter().flat_map(|(at, count)| [at.into(), count]).collect();
    site("value", "v", line, json!({ "series": [series] }))
}

fn bins_of_each_probe(sites: Vec<Value>) -> Vec<Vec<[Value; 3]>> {
    let data = data(&export_text(&profile(sites, Vec::new()), "html"));
    let bin = |bin: &Value| [0, 1, 2].map(|at| bin[at].clone());
    let bins = |probe: &Value| probe["bins"].as_array().unwrap().iter().map(bin).collect();
    data["probes"].as_array().unwrap().iter().map(bins).collect()
}

#[test]
fn integer_bins_tile_the_range_and_hold_exactly_their_values() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples: Vec<Vec<i64>> = Vec::new();
    for round in 0..200 {
        let (bits, skew) = (random.u32(1..54), random.u32(1..40));
        let offset = [0, 1, -40, random.i64(-1 << 54..1 << 54)][round % 4];
        let value = |_| offset + (random.i64(0..1 << bits) >> random.u32(0..skew));
        samples.push((0..1 + round).map(value).collect());
    }
    let site = |(values, line): (&Vec<i64>, usize)| {
        let (min, max) = (values.iter().min(), values.iter().max());
        let number = |&value: &i64| match u64::try_from(value) {
            Ok(magnitude) => bucket::of_magnitude(magnitude),
            Err(_) => !bucket::of_magnitude(!value as u64),
        };
        let series = json!({ "sum": values.iter().sum::<i64>(), "min": min, "max": max });
        values_site(line, series, values.iter().map(number))
    };
    let int = |it: &Value| it.as_i64().unwrap_or_else(|| it.as_str().unwrap().parse().unwrap());
    let all_bins = bins_of_each_probe(samples.iter().zip(1..).map(site).collect());
    for (values, bins) in samples.iter().zip(all_bins) {
        let bins: Vec<[i64; 3]> = bins.iter().map(|bin| bin.each_ref().map(int)).collect();
        assert!(bins.len() <= 67, "{bins:?}");
        assert_eq!(bins.iter().map(|bin| bin[2]).sum::<i64>(), values.len() as i64);
        assert!(bins.windows(2).all(|pair| pair[0][1] == 0 || pair[0][1] + 1 == pair[1][0]));
        for &[low, high, count] in &bins {
            let inside = values.iter().filter(|value| (low..=high).contains(value));
            assert_eq!(inside.count() as i64, count, "{bins:?}");
        }
    }
}

#[test]
fn float_bins_hold_their_values_at_every_magnitude() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut samples = vec![vec![0.0], vec![f64::MIN, 0.0, f64::MAX], vec![0.0, 5e-324, 2e-323]];
    for round in 0..100 {
        let (size, skew) = (2_f64.powi(random.i32(-900..900)), random.i32(1..30));
        let shift = [0.0, 0.3, -1.0][round % 3];
        let value = |_| size * (random.f64() * 0.5_f64.powi(random.i32(0..skew)) - shift);
        samples.push((0..1 + round).map(value).collect());
    }
    let site = |(values, line): (&Vec<f64>, usize)| {
        let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
        let sum = [values.iter().sum::<f64>(), 0.0, 0.0];
        let series = json!({ "float_sum": sum, "min": min, "max": max });
        values_site(line, series, values.iter().map(|&value| bucket::of_float(value)))
    };
    let all_bins = bins_of_each_probe(samples.iter().zip(1..).map(site).collect());
    for (values, bins) in samples.iter_mut().zip(all_bins) {
        assert!(bins.len() <= 67, "{bins:?}");
        values.sort_by(f64::total_cmp);
        let mut rising = values.iter();
        for [low, high, count] in bins.iter().map(|bin| bin.each_ref().map(Value::as_f64)) {
            for _ in 0..count.unwrap() as usize {
                assert!((low..=high).contains(&rising.next().copied()), "{bins:?}");
            }
        }
        assert_eq!(rising.next(), None);
    }
}

#[test]
fn no_name_ends_the_data_or_adds_an_element() {
    let sites = AWKWARD.iter().zip(1..).map(|(name, line)| site("value", name, line, json!({})));
    let page = export_text(&profile(sites.collect(), Vec::new()), "html");
    let shown = |at: usize| data(&page)["probes"][at]["name"].clone();
    for (at, name) in AWKWARD.iter().enumerate() {
        assert_eq!(shown(at), name.replace('\n', "\\n"));
    }
    assert_eq!(page.matches("</script").count(), 2);
    assert!(!page.contains("<img") && !page.contains("<!--"));
}

#[test]
fn source_is_included_only_if_it_is_unchanged_and_inside_the_root() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("root");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("found.rs"), "fn f() {}\r\n// </script>\r\n").unwrap();
    fs::write(root.join("changed.rs"), "// unseen\n").unwrap();
    fs::write(root.join("unused.rs"), "// unseen\n").unwrap();
    fs::write(outer.path().join("outside.rs"), "// unseen\n").unwrap();
    let sites = (0..4).map(|source| site("calls", "f", 1, json!({ "source": source })));
    let mut profile = profile(sites.collect(), Vec::new());
    let paths = ["found.rs", "changed.rs", "missing.rs", "../outside.rs", "unused.rs"];
    profile["sources"] =
        paths.iter().map(|path| json!({ "package": "app", "path": path })).collect();
    profile["sources"][1]["fingerprint"] = "1".repeat(32).into();

    let page = String::from_utf8(export_in(&root, &profile, "html").unwrap()).unwrap();
    let files = data(&page)["files"].as_array().unwrap().clone();
    let file = |path| files.iter().find(|file| file["path"] == path).unwrap();
    assert_eq!(file("found.rs")["lines"], json!(["fn f() {}", "// </script>"]));
    for (path, cause) in paths[1..].iter().zip(["has changed", "is missing", "is outside"]) {
        let problem = file(*path)["problem"].as_str().unwrap();
        assert!(problem.starts_with(cause), "{problem}");
    }
    assert!(!page.contains("unseen"));
}

#[test]
fn a_profile_without_probes_is_refused() {
    assert!(export(&profile(Vec::new(), Vec::new()), "html").unwrap_err().contains("vprof!"));
}
