//! Every output gives the same reading of each figure, on seeded random profiles.

use std::collections::HashMap;

use fastrand::Rng;
use vprof::__cli::figure::{Figure, Reading};
use vprof::__cli::{AuxCounter, Site};
use vprof::{Entry, Kind, Profile, Unit};

use crate::command::{Scratch, cells, vprof};
use crate::exports_html::data;
use crate::models::{
    allocating, calls, counter, counting, histogram, keyed, pairs, rate, values_in,
};

const PROBES: u32 = 24;

/// A number of up to `bits` bits, whose length is as likely to be short as long.
fn magnitude(random: &mut Rng, bits: u32) -> u64 {
    (random.u64(..) >> (64 - random.u32(1..=bits))).max(1)
}

/// The probe on `line` is called `p{line}`, and has the same kind and unit for every seed.
fn site(random: &mut Rng, line: u32) -> Site {
    let name = &format!("p{line}");
    let (top, count) = (magnitude(random, 36), magnitude(random, 20) + 2);
    let mut list = || Vec::from_iter((0..random.usize(3..40)).map(|_| random.u64(..=top)));
    let (some, more) = (list(), list());
    let unit = if line % 16 < 8 { Unit::Plain } else { Unit::Nanos };
    match line % 8 {
        0 => values_in(unit, name, line, &some),
        1 => rate(name, line, random.usize(..=some.len()), some.len()),
        2 => histogram(name, line, 1000, [count, top]),
        3 => keyed(unit, name, line, &[("a", &some), ("b", &more)]),
        4 => {
            let points = some.iter().zip(&more).map(|(&x, &y)| [x as f64, y as f64 / 7.0]);
            pairs(name, line, &Vec::from_iter(points))
        }
        5 => calls(name, line, count),
        6 => counter(Kind::Block, name, line, count),
        _ => {
            let mut site = allocating(name, line, count, magnitude(random, 24));
            (site.recorded.own.nanos, site.recorded.total_nanos) = (top, top + some[0]);
            site.recorded.auxiliary.0[AuxCounter::Untimed as usize] = count / 3;
            site
        }
    }
}

/// Saves a random profile as `file`, and loads it.
fn profile(scratch: &Scratch, file: &str, seed: u64) -> Profile {
    let mut random = Rng::with_seed(seed);
    let json = counting(Vec::from_iter((1..=PROBES).map(|line| site(&mut random, line))));
    scratch.write(file, &json);
    Profile::from_json(&json).unwrap()
}

fn records(csv: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn readings(probe: &Entry) -> impl Iterator<Item = (Figure, Reading)> {
    Figure::ALL.iter().filter_map(move |&figure| Some((figure, figure.shown(probe)?)))
}

/// Whether a row of `text` that has the word `anchor` also has `reading`, as whole words.
fn has(text: &str, anchor: &str, reading: Reading) -> bool {
    let words = |line: &str| format!(" {} ", line.replace(['[', ']', '*'], " "));
    // Figures that are too wide for their columns follow on a line of their own.
    let text = text
        .replace("\n    avg ", " ")
        .replace("\n    sd ", " ")
        .replace(&format!("{anchor}   src/a.rs:{}\n", &anchor[1..]), anchor);
    let mut lines = text.lines().map(words).filter(|line| line.contains(&format!(" {anchor} ")));
    lines.any(|line| line.contains(&format!(" {reading} ")))
}

#[test]
fn the_reports_of_one_profile_agree() {
    use Figure::*;
    let scratch = Scratch::new();
    for seed in 0..6 {
        let profile = profile(&scratch, "p", seed);
        let table = scratch.run("show p --limit 0").quiet();
        let margins = scratch.run("annotate p").stdout;
        let csv = records(&scratch.run("show p --format csv").quiet());
        let page = data(&scratch.run("show p --format html").stdout);
        for (at, probe) in profile.iter().enumerate() {
            let name = probe.name();
            let in_table: &[Figure] = match probe.kind() {
                Kind::Value => &[Count, Sum, Mean, Min, Max, Sd, Quantile(0.5), Quantile(0.99)],
                Kind::Time => &[Count, Sum, SelfTime, SelfPerCall, Allocs, Bytes, AllocsPerCall],
                Kind::Pair => &[Count, R, Slope, MeanX, SdX, MeanY, SdY],
                _ => &[Count],
            };
            let in_margin = [Count, R, if probe.kind() == Kind::Time { Sum } else { Mean }];
            let row = csv.iter().find(|row| row["name"] == name && row["key"].is_empty());
            for (figure, reading) in readings(probe) {
                let what = format!("seed {seed}: {}({name}) is {reading}", figure.name());
                assert_eq!(
                    page["probes"][at]["figures"][figure.name()][1],
                    reading.to_string(),
                    "{what}"
                );
                let never_varied = figure == Sd && reading.value == 0;
                if in_table.contains(&figure) && !never_varied {
                    assert!(has(&table, name, reading), "{what}\n{table}");
                }
                if in_margin.contains(&figure) && probe.kind() != Kind::Key {
                    assert!(has(&margins, name, reading), "{what}\n{margins}");
                }
                if let Some(cell) = row.and_then(|row| row.get(&figure.name())) {
                    let exact = reading.unrounded().filter(|_| reading.accuracy.is_close());
                    assert_eq!(*cell, exact.unwrap_or_default(), "{what}");
                }
            }
            for key in probe.keys() {
                let row = csv.iter().find(|row| row["name"] == name && row["key"] == key.text());
                let mut of_page = page["probes"][at]["keys"].as_array().unwrap().iter();
                let of_page = of_page.find(|it| it["text"] == key.text()).unwrap();
                for figure in [Count, Sum, Mean, Min, Max, Quantile(0.9)] {
                    let reading = figure.of(key).unwrap();
                    assert_eq!(row.unwrap()[&figure.name()], reading.unrounded().unwrap());
                    assert_eq!(of_page["figures"][figure.name()][1], reading.to_string());
                }
            }
            // The public API works its figures out by itself.
            let value = |figure: Figure| figure.of(probe).map(|reading| reading.value.as_f64());
            assert_eq!((value(Count), value(Mean)), (Some(probe.count() as f64), probe.mean()));
        }
    }
}

#[test]
fn check_and_diff_give_the_same_readings() {
    let scratch = Scratch::new();
    for seed in 0..6 {
        let [old, new] =
            [("old", 100 + seed), ("new", seed)].map(|it| profile(&scratch, it.0, it.1));
        let all = new.iter().flat_map(|probe| readings(probe).map(move |it| (probe.name(), it)));
        let all = Vec::from_iter(all.filter(|(_, (_, reading))| reading.accuracy.is_close()));
        let rule = |(name, (figure, _)): &(&str, (Figure, _))| {
            let limit =
                if matches!(figure, Figure::Rate | Figure::Repeats) { ">= 0" } else { "< 1e99" };
            format!("{}({name}) {limit}\n", figure.name())
        };
        scratch.write("rules", String::from_iter(all.iter().map(rule)));
        let table = scratch.run("check new --rules rules").quiet();
        let csv = records(&scratch.run("check new --rules rules --format csv").quiet());
        let rows =
            Vec::from_iter(cells(&table).into_iter().filter(|row| row.first() == Some(&"PASS")));
        assert_eq!([rows.len(), csv.len()], [all.len(); 2]);
        for ((row, record), (_, (_, reading))) in rows.iter().zip(&csv).zip(&all) {
            assert_eq!(
                (row[2], &record["new"]),
                (&*reading.to_string(), &reading.unrounded().unwrap())
            );
        }

        let changes = records(&scratch.run("diff old new --format csv").quiet());
        let of_probes =
            changes.iter().filter(|row| !row["name"].is_empty() && row["key"].is_empty());
        assert!(of_probes.clone().count() > 2 * PROBES as usize);
        for row in of_probes {
            let figure = match &*row["figure"] {
                "true" => Figure::Sum,
                "block" => Figure::Count,
                name => Figure::parse(name).unwrap(),
            };
            let read = |side: &Profile| figure.of(side.get(&row["name"])?)?.unrounded();
            assert_eq!([read(&old), read(&new)], ["old", "new"].map(|it| row.get(it).cloned()));
        }
    }
}

#[test]
fn every_figure_can_be_sorted_by() {
    let scratch = Scratch::new();
    let profile = profile(&scratch, "p", 7);
    for figure in Figure::ALL {
        let csv =
            vprof(scratch.path(), &["show", "p", "--format", "csv", "--sort", &figure.name()]);
        let rows = records(&csv.quiet());
        let probes = Vec::from_iter(rows.iter().filter_map(|row| profile.get(&row["name"])));
        for of_kind in probes.chunk_by(|a, b| a.kind() == b.kind()) {
            let value = |probe: &&Entry| figure.of(*probe).map(|reading| reading.value);
            assert!(of_kind.iter().rev().map(value).is_sorted(), "{}", figure.name());
        }
    }
}
