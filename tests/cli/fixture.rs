//! Each version of the saved profile, which every later release must read as this one does.

use vprof::__cli::{self, AuxCounter, Callee};
use vprof::{Format, Kind, Profile, Unit};

use crate::command::columns;

/// What tests/fixtures/v1.rs saved.
pub const VERSION_1: &str = include_str!("../fixtures/v1.json");
/// What tests/fixtures/v2.rs printed.
pub const VERSION_2: &str = include_str!("../fixtures/v2.json");
/// The sum of what tests/fixtures/v3.rs printed in two runs.
pub const VERSION_3: &str = include_str!("../fixtures/v3.json");
/// The members of version 3 that keep totals from falling, in a profile far smaller than a real one with them.
const SUMS: &str = include_str!("../fixtures/v3-sums.json");
/// The profile of tests/fixtures/v3-census.rs.
pub const CENSUS: &str = include_str!("../fixtures/v3-census.json");

#[test]
fn values_and_keys_are_those_that_the_program_recorded() {
    let profile = Profile::from_json(VERSION_1).unwrap();
    let figures = |name| {
        let entry = profile.get(name).unwrap();
        (entry.count(), entry.sum(), entry.min().unwrap(), entry.max().unwrap())
    };
    let top = i128::from(u64::MAX);
    for (name, count, [sum, min, max]) in [
        ("n", 10, [55, 1, 10]),
        ("signed", 20, [55 - 55_000, -10_000, 10]),
        ("huge", 10, [10 * top, top, top]),
        ("even", 10, [5, 0, 1]),
        ("wait", 10, [55_000, 1000, 10_000]),
        ("n * n", 10, [385, 1, 100]),
        ("late", 10, [55, 1, 10]),
        ("clamped", 1, [top; 3]),
    ] {
        assert_eq!(figures(name), (count, sum.into(), min.into(), max.into()), "{name}");
    }
    assert_eq!(figures("float"), (10, 13.75.into(), 0.25.into(), 2.5.into()));
    assert_eq!(figures("odd"), (2, 1e300.into(), 1e-300.into(), 1e300.into()));

    let get = |name| profile.get(name).unwrap();
    assert_eq!(get("n").quantile(0.5).unwrap(), 5);
    assert!((get("float").quantile(0.5).unwrap().as_f64() - 1.25).abs() < 0.0125);
    assert!((get("signed").quantile(0.25).unwrap().as_f64() + 6000.0).abs() < 60.0);
    assert_eq!(get("n * n").buckets().unwrap(), [3, 4, 3]);
    assert_eq!(get("tenths").buckets().unwrap(), [2, 5, 3]);
    for (name, counter) in
        [("odd", AuxCounter::Nan), ("odd", AuxCounter::Infinity), ("clamped", AuxCounter::Clamped)]
    {
        assert_eq!(__cli::data(get(name)).recorded.auxiliary.get(counter), 1, "{counter:?}");
    }
    let hooked = format!("IVAR0 10 I64VAR1 {} DVAR2 5.000000 \n", 10_u64 << 56);
    assert!(profile.filter("hooked").render(Format::Classic).ends_with(&hooked));

    let keys =
        columns(&profile.filter("n % 3,token,pair").render(Format::Csv), &["key", "count", "sum"]);
    let pairs = [r#"("a, \"b\"", false) 9 "#, r#"("a, \"b\"", true) 1 "#];
    assert_eq!(keys, ["1 4 22", "0 3 18", "2 3 15", "Plus 7 ", "Minus 3 ", pairs[0], pairs[1]]);
}

#[test]
fn functions_blocks_and_the_tree_are_those_that_the_program_ran() {
    let profile = Profile::from_json(VERSION_1).unwrap();
    let counts = |kind| {
        let entries = profile.iter().filter(move |entry| entry.kind() == kind);
        Vec::from_iter(entries.map(|entry| (entry.name(), entry.count())))
    };
    assert_eq!(counts(Kind::Calls), [("sample::counted", 10), ("sample::uncalled", 0)]);
    assert_eq!(counts(Kind::Block), [10, 0, 5, 5].map(|count| ("sample::parity", count)));
    assert_eq!(counts(Kind::Time), [("sample::descend", 4), ("leaf", 1)]);
    let leaf = profile.get("leaf").unwrap();
    assert_eq!((leaf.allocs(), leaf.bytes()), (Some(1), Some(1000)));

    let model = __cli::model(&profile);
    let path =
        |node: &__cli::Node| (node.parent, matches!(node.callee, Callee::Recursion(_)), node.calls);
    let paths = Vec::from_iter(model.tree.nodes().iter().map(path));
    assert_eq!(paths, [(None, false, 1), (Some(0), false, 1), (Some(0), true, 3)]);
    assert_eq!(
        profile.get("sample::descend").unwrap().sum(),
        model.tree.totals(|site| &model.sites[site].recorded)[0].nanos
    );
    assert_eq!(model.runs[0].program, "sample");
}

#[test]
fn loading_and_saving_keeps_every_site_letter_for_letter() {
    fn sites(json: &str) -> Vec<&str> {
        let lines = json.lines().filter(|line| line.starts_with(r#"{"kind""#));
        let mut sites: Vec<&str> = lines.map(|line| line.trim_end_matches([',', ']'])).collect();
        sites.sort_unstable();
        sites
    }
    let saved = Profile::from_json(VERSION_1).unwrap().render(Format::Json);
    assert!(sites(VERSION_1).len() > 20);
    assert_eq!(sites(&saved), sites(VERSION_1));
}

#[test]
fn version_2_has_the_figures_that_its_program_recorded() {
    let profile = Profile::from_json(VERSION_2).unwrap();
    let get = |name| profile.get(name).unwrap();
    let line = get("line").correlation().unwrap();
    assert_eq!((get("line").count(), line.slope()), (10, Some(3.0)));
    assert_eq!((line.means(), line.units()), ([1e12 + 5.5, 16.5], [Unit::Plain, Unit::Nanos]));
    assert!(
        line.r().unwrap() > 1.0 - 1e-15 && get("constant").correlation().unwrap().r().is_none()
    );
    let medians = get("parity").keys().iter().map(|key| (key.text(), key.quantile(0.5).unwrap()));
    assert_eq!(Vec::from_iter(medians), [("0", 6.into()), ("1", 5.into())]);
    assert_eq!((get("file").count(), get("file").sum()), (5040, 90_000.into()));

    let csv = |name, titles: &[&str]| columns(&profile.filter(name).render(Format::Csv), titles);
    assert_eq!(csv("twice open", &["count", "overlapped"]), ["2 1"]);
    assert_eq!(csv("*::short", &["count", "untimed"]), ["1000 872"]);
    assert_eq!(csv("wait", &["sum", "note"]), ["8000000 min is an estimate; max is an estimate"]);
    assert_eq!(
        columns(&profile.render(Format::Csv), &["kind", "bytes"]).pop().unwrap(),
        "outside 300"
    );
    let allocate = __cli::data(get("allocate"));
    assert_eq!(
        (
            allocate.summary.count,
            allocate.summary.count - allocate.recorded.calls_without_allocs,
            get("allocate").bytes()
        ),
        (4, 1, Some(1000))
    );
    assert!(profile.to_string().contains("VALUES sample::double "));
}

#[test]
fn saving_a_later_version_again_keeps_every_member() {
    let members = |json: &str| {
        let mut members: serde_json::Value = serde_json::from_str(json).unwrap();
        members["version"].take();
        members
    };
    for fixture in [VERSION_2, VERSION_3, CENSUS] {
        let saved = Profile::from_json(fixture).unwrap().render(Format::Json);
        assert_eq!(members(&saved), members(fixture));
    }
}

#[test]
fn version_3_has_the_sampled_times_and_the_heap_of_the_program() {
    let csv = Profile::from_json(VERSION_3).unwrap().render(Format::Csv);
    let titles = [
        "kind",
        "name",
        "count",
        "peak_bytes",
        "live_bytes",
        "grown_bytes",
        "resizes",
        "temporary",
    ];
    let rows = columns(&csv, &titles);
    assert!(rows.contains(&"time sample::keep 2 3000 6000 6000 2 0".to_owned()), "{rows:?}");
    assert!(rows.contains(&"heap sample::churn 20 64 0 0 0 20".to_owned()), "{rows:?}");
    let profile = Profile::from_json(VERSION_3).unwrap();
    let slept = profile.call_tree().into_iter().max_by_key(|node| node.self_time()).unwrap();
    assert_eq!((slept.entry().unwrap().name(), slept.calls_are_known()), ("sample::churn", false));
    assert!(
        slept.self_time().abs_diff(std::time::Duration::from_millis(40))
            < slept.self_time_margin().unwrap()
    );
}

#[test]
fn version_3_keeps_what_a_counter_needs_in_order_not_to_fall() {
    let saved = Profile::from_json(SUMS).unwrap().render(Format::Json);
    let text = Profile::from_json(&saved).unwrap().render(Format::Prometheus);
    let value = |metric: &str, label: &str| {
        let line = text.lines().find(|line| line.starts_with(metric) && line.contains(label))?;
        line.rsplit(' ').next()?.parse::<f64>().ok()
    };
    assert_eq!(["late", "rare"].map(|key| value("vprof_key_hits", key)), [Some(9.0), None]);
    assert_eq!(value("vprof_key_negative", "mixed"), Some(3.0));
    assert_eq!(value("vprof_pair_negative", "xy"), Some(2.0));
}

#[test]
fn every_member_is_in_the_manual_and_in_a_fixture() {
    let schema = [
        include_str!("../../src/profile/schema/mod.rs"),
        include_str!("../../src/profile/schema/figures.rs"),
        include_str!("../../src/profile/schema/census.rs"),
    ];
    let lines = schema.into_iter().flat_map(str::lines).filter(|line| line.contains("\" => "));
    let listed = lines.filter_map(|line| line.split('"').nth(1));
    let members = Vec::from_iter(listed.chain(AuxCounter::ALL.map(AuxCounter::word)));
    assert!(members.len() > 70);

    let manual = include_str!("../../docs/saved-profile.md");
    let words =
        Vec::from_iter(manual.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    assert_eq!(Vec::from_iter(members.iter().filter(|member| !words.contains(member))), [&""; 0]);

    let fixtures = [
        VERSION_1,
        VERSION_2,
        VERSION_3,
        SUMS,
        CENSUS,
        include_str!("../fixtures/release-0.1/saved.json"),
    ];
    let is_shown =
        |member: &&str| fixtures.iter().any(|json| json.contains(&format!("\"{member}\":")));
    let unshown = Vec::from_iter(members.into_iter().filter(|member| !is_shown(member)));
    // These are members of version 1, whose fixtures cannot change.
    assert_eq!(unshown, ["panic_frames", "earlier", "waiting_ns", "suspended", "suspended_ns"]);
}

#[test]
fn the_fingerprint_is_that_of_the_program() {
    let profile = Profile::from_json(VERSION_1).unwrap();
    let program = __cli::source_fingerprint(include_bytes!("../fixtures/v1.rs"));
    assert_eq!(__cli::model(&profile).sources[0].fingerprint, Some(program));
}

#[test]
fn the_example_in_the_manual_loads() {
    let manual = include_str!("../../docs/saved-profile.md");
    let example = manual.split("```json").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Profile::from_json(example).unwrap().get("len").unwrap().sum(), 10);
}
