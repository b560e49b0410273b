//! Profiles that a test lays out site by site, for cases that would need several builds.

use vprof::__cli::{
    self, Distribution, KeyCount, KeyCounts, KeyText, KeyType, Model, Naming, Pairs, Recorded, Run,
    Series, Site, Source, Spread, Summary, bucket,
};
use vprof::{Kind, Unit};

/// A site with a plain count, at column 5 of the first source.
pub fn counter(kind: Kind, name: &str, line: u32, count: u64) -> Site {
    Site {
        kind,
        name: name.to_owned(),
        naming: Naming::Code,
        function: String::new(),
        module: "app".to_owned(),
        source: 0,
        line,
        column: 5,
        block: 0,
        ordinal: 0,
        bounds: Vec::new(),
        recorded: Recorded { count, ..Recorded::default() },
    }
}

pub fn calls(name: &str, line: u32, count: u64) -> Site {
    counter(Kind::Calls, name, line, count)
}

pub fn values(name: &str, line: u32, values: &[u64]) -> Site {
    values_in(Unit::Plain, name, line, values)
}

pub fn values_in(unit: Unit, name: &str, line: u32, values: &[u64]) -> Site {
    let mut site = counter(Kind::Value, name, line, 0);
    for &value in values {
        let spread = Spread::Auto(Distribution::new(false, vec![(bucket::of_magnitude(value), 1)]));
        let summary = Summary::repeated(value.into(), 1);
        site.recorded.add_series(&Series { unit, summary, spread });
    }
    site
}

pub fn keys(name: &str, line: u32, counts: &[(&str, u64)]) -> Site {
    let row = |&(key, count): &(&str, u64)| {
        let key = KeyText { key_type: KeyType::Str, text: key.to_owned() };
        (key, KeyCount { summary: Summary::counted(count), ..KeyCount::default() })
    };
    let mut site = counter(Kind::Key, name, line, 0);
    site.recorded.add_keys(&KeyCounts { keys: counts.iter().map(row).collect(), ..<_>::default() });
    site
}

/// A probe of bools that were true `hits` times out of `all`.
pub fn rate(name: &str, line: u32, hits: usize, all: usize) -> Site {
    values_in(Unit::Bool, name, line, &Vec::from_iter((0..all).map(|at| u64::from(at < hits))))
}

/// A histogram with so many values just below its one bound, and so many on it.
pub fn histogram(name: &str, line: u32, bound: i128, counts: [u64; 2]) -> Site {
    let mut site = Site { bounds: vec![bound.into()], ..counter(Kind::Histogram, name, line, 0) };
    let mut summary = Summary::repeated(bound - 1, counts[0]);
    summary.merge(&Summary::repeated(bound, counts[1]));
    let spread = Spread::Bounded(counts.into());
    site.recorded.add_series(&Series { unit: Unit::Plain, summary, spread });
    site
}

/// A key probe with these values under each key.
pub fn keyed(unit: Unit, name: &str, line: u32, values: &[(&str, &[u64])]) -> Site {
    let row = |&(key, values): &(&str, &[u64])| {
        let series = values_in(unit, name, line, values).recorded.series.remove(0);
        let Spread::Auto(distribution) = series.spread else { unreachable!() };
        let distribution = Some(distribution);
        let count = KeyCount { summary: series.summary, distribution, ..KeyCount::default() };
        (KeyText { key_type: KeyType::Str, text: key.to_owned() }, count)
    };
    let mut site = counter(Kind::Key, name, line, 0);
    let keys = values.iter().map(row).collect();
    site.recorded.add_keys(&KeyCounts { unit: Some(unit), keys, ..KeyCounts::default() });
    site
}

/// A pair probe with these values of x and y.
pub fn pairs(name: &str, line: u32, values: &[[f64; 2]]) -> Site {
    let mut site = counter(Kind::Pair, name, line, 0);
    site.recorded
        .add_pairs(&Pairs::from_offsets([(Unit::Plain, 0.into()); 2], values.iter().copied()));
    site
}

/// A timed function whose allocations have 8 bytes each.
pub fn allocating(name: &str, line: u32, calls: u64, allocs: u64) -> Site {
    let mut site = counter(Kind::Time, name, line, calls);
    (site.recorded.own.allocs, site.recorded.own.bytes) = (allocs, 8 * allocs);
    site
}

/// The saved form of one run that counted allocations.
pub fn counting(sites: impl Into<Vec<Site>>) -> String {
    let mut model = build(1, None, sites);
    model.runs[0].allocations = true;
    __cli::to_json(&model)
}

/// One run of a build of src/a.rs that was made at `built_ms` from `text`, if that is known.
pub fn build(built_ms: u64, text: Option<&str>, sites: impl Into<Vec<Site>>) -> Model {
    let source = Source {
        package: "app".to_owned(),
        path: "src/a.rs".to_owned(),
        fingerprint: text.map(|text| __cli::source_fingerprint(text.as_bytes())),
        age: None,
    };
    let run = Run { program: "app".to_owned(), built_ms, time_ms: 1000, ..Run::default() };
    Model { runs: vec![run], sources: vec![source], sites: sites.into(), ..Model::default() }
}

/// The saved form of one run with these sites.
pub fn saved(sites: impl Into<Vec<Site>>) -> String {
    __cli::to_json(&build(1, None, sites))
}

/// The saved form of the process `pid`, which has these sites when it has run for `seconds`.
pub fn snapshot_of(pid: u32, seconds: u64, sites: impl Into<Vec<Site>>) -> String {
    let mut model = build(1, None, sites);
    let run = &mut model.runs[0];
    (run.pid, run.started_micros, run.uptime_nanos) = (pid, 1_000_000, seconds * 1_000_000_000);
    run.time_ms += 1000 * seconds;
    __cli::to_json(&model)
}
