//! `vprof hist`.

use vprof::__cli::{
    Distribution, KeyCount, KeyCounts, KeyText, KeyType, Series, Site, Spread, Summary, Totals,
    bucket,
};
use vprof::{Kind, Unit};

use crate::command::{Scratch, cells, vprof};
use crate::models::{calls, counter, saved, values, values_in};

fn hist(site: Site, options: &str) -> String {
    Scratch::new()
        .write("p.json", saved([site]))
        .run(format!("hist v p.json {options}").trim())
        .quiet()
}

/// Each row's label, its count and whether that is marked as an estimate.
fn rows(listing: &str) -> Vec<(&str, u64, bool)> {
    let rows = cells(listing).into_iter().filter(|row| row.len() >= 4 && row[2].ends_with('%'));
    let count = |cell: &str| cell.replace(['~', ','], "").parse().unwrap();
    rows.map(|row| (row[0], count(row[1]), row[1].starts_with('~'))).collect()
}

/// A site with these values, as integers unless `float`.
fn signed(values: &[f64], float: bool) -> Site {
    let mut site = counter(Kind::Value, "v", 1, 0);
    for &value in values {
        let mut summary = Summary::repeated(value as i128, 1);
        let mut number = bucket::of_magnitude(value as u64);
        if float {
            summary.totals = Totals::Float { sum: Default::default(), min: value, max: value };
            if let Totals::Float { sum, .. } = &mut summary.totals {
                sum.add(value);
            }
            number = bucket::of_float(value);
        } else if value < 0.0 {
            number = !bucket::of_magnitude(!(value as i64) as u64);
        }
        let spread = Spread::Auto(Distribution::new(float, vec![(number, 1)]));
        site.recorded.add_series(&Series { unit: Unit::Plain, summary, spread });
    }
    site
}

#[test]
fn a_count_is_exact_unless_it_is_marked_and_the_total_always_is() {
    let (mut exact, mut estimated) = (0, 0);
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (float, least) = (seed % 2 == 0, if seed % 3 == 0 { -3000 } else { 0 });
        let divisor = if float { 10.0 } else { 1.0 };
        let mut draw = || f64::from(random.i32(least..3000) >> random.u32(..8)) / divisor;
        let data: Vec<f64> = (0..300).map(|_| draw()).collect();
        let mut bounds: Vec<f64> = (0..8).map(|_| draw()).collect();
        bounds.sort_by(f64::total_cmp);
        bounds.dedup();
        let typed = Vec::from_iter(bounds.iter().map(f64::to_string)).join(",");
        let listing = hist(signed(&data, float), &format!("--bounds {typed}"));
        let rows = rows(&listing);
        assert_eq!(rows.len(), bounds.len() + 1, "{listing}");
        assert_eq!(rows.iter().map(|row| row.1).sum::<u64>(), 300, "{listing}");
        for (at, &(_, count, marked)) in rows.iter().enumerate() {
            let inside = |value: &&f64| bounds.partition_point(|bound| bound <= value) == at;
            let truth = data.iter().filter(inside).count() as u64;
            assert!(marked || count == truth, "seed {seed}, row {at}: {listing}");
            *(if marked { &mut estimated } else { &mut exact }) += 1;
        }
        assert_eq!(listing.contains("falls inside"), rows.iter().any(|row| row.2));
    }
    assert!(exact > 300 && estimated > 20, "{exact} {estimated}");
}

#[test]
fn a_bound_inside_a_bucket_is_named() {
    let listing = hist(values("v", 1, &[5, 1000, 1001, 1002, 1003, 9000]), "--bounds 8,1001");
    assert_eq!(rows(&listing), [("< 8", 1, false), ("8 .. 1001", 1, true), (">= 1001", 4, true)]);
    assert!(listing.contains("1001 falls inside the saved bucket [1000 : 1003] of 4 hits"));
}

#[test]
fn without_bounds_the_rows_suit_the_values_and_are_exact() {
    let small = hist(values("v", 1, &[3, 4, 4, 6]), "");
    let expected = [("< 4", 1, false), ("4", 2, false), ("5", 0, false), (">= 6", 1, false)];
    assert_eq!(rows(&small), expected);
    let flags = hist(values_in(Unit::Bool, "v", 1, &[0, 1, 1]), "");
    assert_eq!(rows(&flags), [("false", 1, false), ("true", 2, false)]);
    let waits = hist(values_in(Unit::Nanos, "v", 1, &[600, 600, 600, 1500, 3_000_000]), "");
    assert_eq!(rows(&waits)[..2], [("< 1.02 µs", 3, false), ("1.02 µs .. 2.05 µs", 1, false)]);
    let wide: Vec<f64> = (0..64).map(|power| 2_f64.powi(power)).collect();
    let narrow: Vec<f64> = (0..64).map(|step| f64::from(1_000_000 + 999 * step)).collect();
    for (data, float) in [(&wide, false), (&wide, true), (&narrow, false), (&narrow, true)] {
        let listing = hist(signed(data, float), "");
        let rows = rows(&listing);
        assert!((6..=27).contains(&rows.len()) && rows.iter().all(|row| !row.2), "{listing}");
        assert_eq!(rows.iter().map(|row| row.1).sum::<u64>(), 64);
    }
}

#[test]
fn a_histogram_is_drawn_with_its_own_bounds_or_cut_anew() {
    let mut site = values("v", 1, &[1, 10, 12, 17, 19, 50]);
    (site.kind, site.bounds) = (Kind::Histogram, vec![10.into(), 20.into()]);
    site.recorded.series[0].spread = Spread::Bounded(vec![1, 4, 1]);
    let own = [("< 10", 1, false), ("10 .. 20", 4, false), (">= 20", 1, false)];
    assert_eq!(rows(&hist(site.clone(), "")), own);
    let cut =
        [("< 15", 3, true), ("15 .. 20", 2, true), ("20 .. 51", 1, false), (">= 51", 0, false)];
    assert_eq!(rows(&hist(site, "--bounds 15,20,51")), cut);
}

#[test]
fn bounds_and_names_work_as_people_type_them() {
    let scratch = Scratch::new();
    let wait = values_in(Unit::Nanos, "wait", 2, &[5, 2_000_000]);
    scratch.write("p.json", saved([values("a + b", 1, &[1, 2048]), wait, calls("f", 3, 1)]));
    let hist = |name, bounds| vprof(scratch.path(), &["hist", name, "p.json", "--bounds", bounds]);
    let clean = hist("a + b", "-8,1000").quiet();
    for bounds in [" -8 , 1_000, ", "[-8, 1e3]", "-8.0,+1000\r"] {
        assert_eq!(hist("a+b", bounds).quiet(), clean);
    }
    assert_eq!(hist("src/a.rs:1", "-8,1000").quiet(), clean);
    assert_eq!(hist("wait", "1.1us, 1 MS").quiet(), hist("wait", "1100,1000000").quiet());
    for (name, bounds, cause) in [
        ("wait", "8,8", "8 comes after 8"),
        ("wait", "8;16", "\"8;16\" is not a number"),
        ("wait", "inf", "not a number"),
        ("wait", ",", "expected bounds"),
        ("a + b", "1ms", "is not a duration"),
        ("WAIT", "1", r#"did you mean "wait"?"#),
        ("size", "1", r#"try "a + b", "wait""#),
        ("f", "1", "is a calls probe"),
    ] {
        let refusal = hist(name, bounds).refusal();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn values_that_the_rows_leave_out_or_have_changed_are_named() {
    let scratch = Scratch::new();
    scratch.write("p.json", crate::fixture::VERSION_1);
    assert!(scratch.run("hist odd p.json").quiet().contains("1 NaN counted apart"));
    assert!(scratch.run("hist clamped p.json").quiet().contains("1 value clamped"));
}

#[test]
fn the_end_of_a_path_finds_a_probe_if_only_one_file_has_it() {
    let scratch = Scratch::new();
    for (name, path) in [("a", "/home/pd/src/tree.rs"), ("b", "/home/pd/src/subtree.rs")] {
        let json = saved([values(name, 114, &[1])]).replace("src/a.rs", path);
        scratch.write(&format!("runs/{name}.json"), json);
    }
    let found = |place: &str| scratch.run(&format!("hist {place} runs"));
    for place in
        ["tree.rs:114", "src/tree.rs:114", r".\src\tree.rs:114", "/home/pd/src/tree.rs:114"]
    {
        let listing = found(place).quiet();
        assert!(listing.starts_with("a ") && !listing.contains("subtree"), "{listing}");
    }
    for place in ["ree.rs:114", "tree.rs:11", "tree.rs:14"] {
        assert!(found(place).refusal().contains("no probe is called"), "{place}");
    }

    scratch.write("runs/c.json", saved([values("c", 114, &[1])]).replace("a.rs", "tree.rs"));
    let refusal = found("tree.rs:114").refusal();
    assert!(refusal.ends_with(": /home/pd/src/tree.rs:114, src/tree.rs:114\n"), "{refusal}");
    assert!(found("src/tree.rs:114").quiet().starts_with("c "));
}

#[test]
fn a_pattern_draws_each_match_and_a_slip_gets_the_near_names() {
    let sites =
        ["match length", "match distance", "a * b", "a + b"].map(|name| values(name, 1, &[1]));
    let scratch = Scratch::new();
    let hist = |name| {
        crate::command::vprof(
            scratch.write("p.json", saved(sites.clone())).path(),
            &["hist", name, "p.json"],
        )
    };
    assert_eq!(hist("match*").quiet().matches("1 hit,").count(), 2);
    assert_eq!(hist("a*b").quiet().matches("1 hit,").count(), 1);
    assert!(hist("mathc lenght").refusal().ends_with("did you mean \"match length\"?\n"));
}

/// The cells of the column `of total`.
fn shares_of_total(listing: &str) -> Vec<&str> {
    let rows = cells(listing).into_iter().filter(|row| row.len() >= 5 && row[4].ends_with('%'));
    rows.map(|row| row[4]).collect()
}

#[test]
fn a_share_of_the_total_is_exact_unless_it_is_marked() {
    let shares = |data: &[u64], bounds: &str| {
        shares_of_total(&hist(values("v", 1, data), &format!("--bounds {bounds}"))).join(" ")
    };
    assert_eq!(shares(&[1, 1, 8, 90], "2,10"), "2.0% 8.0% 90.0%");
    // The last row has all that the exact ones leave.
    assert_eq!(shares(&[100, 3001, 6899], "256"), "1.0% 99.0%");
    assert_eq!(shares(&[100, 3001, 6899], "256,4096"), "1.0% ~30.0% ~69.0%");
    assert!(!hist(signed(&[-5.0, 9.0], false), "").contains("of total"));

    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let data = Vec::from_iter((0..200).map(|_| random.u64(..1 << 20) >> random.u32(..20)));
        let listing = hist(values("v", 1, &data), "--bounds 200,4096,65536,262144");
        let edges = [0, 200, 4096, 65536, 262_144, u64::MAX];
        let shares = shares_of_total(&listing);
        assert_eq!(shares.len(), 5, "{listing}");
        for (share, edges) in shares.into_iter().zip(edges.windows(2)) {
            let inside: u64 =
                data.iter().filter(|value| (edges[0]..edges[1]).contains(value)).sum();
            let truth = 100.0 * inside as f64 / data.iter().sum::<u64>() as f64;
            let shown: f64 = share.trim_matches(['~', '<', '>', '%']).parse().unwrap();
            let error = 0.1 + if share.starts_with('~') { truth / 100.0 } else { 0.0 };
            assert!((shown - truth).abs() <= error, "{truth} in {listing}");
        }
    }
}

/// A key probe whose keys are tuples, each with the distribution of its values.
fn keyed(keys: impl IntoIterator<Item = (String, Vec<u64>)>) -> Site {
    let mut site = counter(Kind::Key, "v", 1, 0);
    for (text, data) in keys {
        let Series { unit, summary, spread } = values("", 1, &data).recorded.series.remove(0);
        let Spread::Auto(distribution) = spread else { unreachable!() };
        let count = KeyCount { summary, distribution: Some(distribution), ..KeyCount::default() };
        let keys = [(KeyText { key_type: KeyType::Tuple, text }, count)].into();
        site.recorded.add_keys(&KeyCounts { unit: Some(unit), keys, ..KeyCounts::default() });
    }
    site
}

#[test]
fn a_key_is_drawn_by_itself_or_with_all_the_others() {
    let site = keyed([("(1, 2)".to_owned(), vec![3, 3, 9]), ("(-1, 2)".to_owned(), vec![20])]);
    let one = hist(site.clone(), "--key (1,2) --bounds 8");
    assert!(one.starts_with("v, key (1, 2)   3 hits"), "{one}");
    assert_eq!(rows(&one), [("< 8", 2, false), (">= 8", 1, false)]);
    let all = hist(site.clone(), "--bounds 8");
    assert!(all.starts_with("v, all keys   4 hits"), "{all}");
    assert_eq!(rows(&all), [("< 8", 2, false), (">= 8", 2, false)]);

    let many = keyed((0..257).map(|key| (format!("({key},)"), vec![1])));
    for (site, message) in [
        (site, r#"has no key "(1,3)"; did you mean "(1, 2)""#),
        (many, "have no distributions, because there are more than 256 keys"),
        (values("v", 1, &[1]), "has no keys; leave out --key"),
    ] {
        let error = Scratch::new()
            .write("p.json", saved([site]))
            .run("hist v p.json --key (1,3)")
            .refusal();
        assert!(error.contains(message), "{error}");
    }
}
