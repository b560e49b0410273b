//! The macros of `vprof.h`, in a C program.
#![cfg(unix)]

mod program;

use std::env::consts::DLL_SUFFIX;

use program::{FILE, PROBED, build, library, line, profile, run, run_in};
use vprof::{Entry, Format, Profile};

fn entry<'a>(profile: &'a Profile, name: &str) -> &'a Entry {
    profile.get(name).unwrap_or_else(|| panic!("no {name:?} in\n{profile}"))
}

/// The count and the sum.
fn figures(profile: &Profile, name: &str) -> (u64, i128) {
    (entry(profile, name).count(), entry(profile, name).sum().as_i128().unwrap())
}

fn place<'a>(profile: &'a Profile, name: &str) -> (&'a str, u32) {
    (entry(profile, name).file(), entry(profile, name).line())
}

/// What follows `label` in its row of the classic dump.
fn classic_row(profile: &Profile, label: &str) -> String {
    let dump = profile.render(Format::Classic);
    let row = dump.lines().find_map(|row| row.strip_prefix(label));
    row.unwrap_or_else(|| panic!("no {label:?} in\n{dump}")).trim().to_owned()
}

#[test]
fn a_value_is_evaluated_once_and_cast_to_64_bits() {
    let profile = profile("values");
    let expected = [
        ("id", (100, 5050)),
        ("evaluated++", (100, 4950)),
        ("odd", (50, 2500)),
        ("even", (50, 2550)),
        ("cast", (100, 200)),
        ("extremes", (3, -2)),
    ];
    for (name, expected) in expected {
        assert_eq!(figures(&profile, name), expected, "{name}");
    }
    assert_eq!(entry(&profile, "id").quantile(0.9).unwrap(), 90);
}

#[test]
fn an_unnamed_probe_is_known_by_its_file_line_and_expression() {
    let profile = profile("values");
    assert_eq!(place(&profile, "id"), (FILE, line("id")));
    for (expression, sum) in [("id > 75", 25), ("TWICE(add(id, 0))", 10100)] {
        assert_eq!(place(&profile, expression), (FILE, line("two")));
        assert_eq!(figures(&profile, expression), (100, sum));
    }
}

#[test]
fn sites_of_one_name_merge_and_each_keeps_its_line() {
    let profile = profile("values");
    assert_eq!(classic_row(&profile, "shared"), "0 [-100 : 100] 0 200");
    let sites = profile.by_site();
    let negative = sites.iter().find(|site| site.line() == line("negative")).unwrap();
    assert_eq!((negative.name(), negative.sum().as_i128()), ("shared", Some(-5050)));
}

#[test]
fn a_name_and_bounds_are_read_at_the_first_hit() {
    let profile = profile("histograms");
    let buckets = |name| entry(&profile, name).buckets().unwrap();
    assert_eq!(buckets("sizes"), [10, 10, 80]);
    assert_eq!(buckets("wide"), [90, 10]);
    assert_eq!(buckets("first two"), [1, 1, 98]);
    assert_eq!(
        classic_row(&profile, &format!("{FILE}:{}", line("plain"))),
        "49.5 [0 : 99] 4950 100 (10 < 10) (10 < 20) (30 < 50) (50 >= 50)"
    );
}

#[test]
fn a_hook_reads_the_figures_and_keeps_its_registers_and_pointer() {
    let profile = profile("hooks");
    assert_eq!(
        classic_row(&profile, &format!("{FILE}:{}", line("hooked"))),
        "7.5 [3 : 12] 75 10 IVAR0 10 IVAR1 12 IVAR2 -10 IVAR3 5 \
         I64VAR0 10 I64VAR1 75 I64VAR2 3 I64VAR3 12 \
         DVAR0 7.500000 DVAR1 5.000000 DVAR2 -1.000000 DVAR3 4.000000"
    );
    assert_eq!([figures(&profile, "add(n, 0)"), figures(&profile, "n")], [(10, 75); 2]);
}

#[test]
fn timers_pair_up_by_name() {
    let profile = profile("timers");
    let counts = ["outer", "overlapping", "never ended"].map(|name| entry(&profile, name).count());
    assert_eq!(counts, [5, 5, 0]);
    let table = profile.to_string();
    assert!(table.contains("1 begin never ended") && table.contains("1 end without a begin"));
    assert!(!profile.render(Format::Classic).contains("never"));

    // An end that found its begin is not a site, which would be listed as never hit.
    let sites = profile.by_site();
    let outer = sites.iter().filter(|site| site.name() == "outer");
    assert_eq!(Vec::from_iter(outer.map(Entry::line)), [line("begin")]);
}

#[test]
fn generated_code_makes_its_probes_once() {
    let profile = profile("generated");
    assert_eq!(place(&profile, "&ids[0]"), (FILE, line("init")));
    assert_eq!([figures(&profile, "&ids[0]"), figures(&profile, "named")], [(10, 45), (21, 100)]);
    assert!(profile.get("too late").is_none());
    for label in [&format!("{FILE}:{}", line("init") + 1), "named with hook"] {
        assert_eq!(classic_row(&profile, label), "4.5 [0 : 9] 45 10 I64VAR0 10");
    }
    assert_eq!(entry(&profile, "&ids[5]").buckets().unwrap(), [5, 5]);
    assert_eq!(entry(&profile, "named histogram").buckets().unwrap(), [2, 2, 7]);
    assert_eq!(classic_row(&profile, "again"), "1 [1 : 1] 100001 100001 I64VAR0 100001");
}

#[test]
fn a_mistake_gets_one_note_and_its_hits_are_kept() {
    let profile = profile("mistakes");
    for name in ["n + 1", "falling", "too few", "none", "(null)", "caf\u{fffd}"] {
        assert_eq!(entry(&profile, name).count(), 10, "{name}");
    }
    let table = profile.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let at = |name, note: &str| format!("{FILE}:{}: {note}", line(name));
    let notes = [
        at("null", "a probe's name is null"),
        at("timer", "a timer's name is null"),
        at("falling", "a histogram's bounds cannot be used"),
        "5 at index 1 follows 5".to_owned(),
        "count of bounds is 3, but it has 2".to_owned(),
        "count of bounds is 0".to_owned(),
        "was given a null id".to_owned(),
    ];
    for note in notes {
        assert_eq!(table.matches(&note).count(), 1, "{note} in {table}");
    }
}

#[test]
fn eight_threads_lose_no_hit() {
    let profile = profile("threads");
    assert_eq!(figures(&profile, "million"), (8_000_000, 8_000 * 499_500));
    assert_eq!(entry(&profile, "bounded").buckets().unwrap(), [8_000, 72_000]);
    // IVAR0 would count the hooks that saw a count other than their own number.
    let hooked = format!("{FILE}:{}", entry(&profile, "n").line());
    assert_eq!(classic_row(&profile, &hooked), "4999.5 [0 : 9999] 399960000 80000 I64VAR0 80000");
}

#[test]
fn runs_that_reached_different_sites_add_up() {
    // The source's fingerprint is saved only where its path leads to it.
    for (folder, finds_source) in [(".", true), ("/", false)] {
        let mut merged = Profile::default();
        for scenario in ["left", "right", "right"] {
            let json = run_in(folder, &PROBED, scenario, &[("VPROF_FORMAT", "json")]).1;
            assert_eq!(json.contains("\"fingerprint\":\""), finds_source);
            merged.merge(&Profile::from_json(&json).unwrap());
        }
        let counts = Vec::from_iter(merged.iter().map(|entry| (entry.line(), entry.count())));
        assert_eq!(counts, [(line("left"), 1), (line("right"), 2)]);
    }
}

#[test]
fn the_variables_apply() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("profile.json");
    let variables = [("VPROF_OUT", out.to_str().unwrap()), ("VPROF_FILTER", "odd, id")];
    assert_eq!(run(&PROBED, "values", &variables), ("100".to_owned(), String::new()));
    let saved = Profile::load(&out).unwrap();
    assert_eq!(Vec::from_iter(saved.iter().map(Entry::name)), ["id", "odd"]);

    let variables = [("VPROF_OUT", "-"), ("VPROF_FORMAT", "classic"), ("VPROF_FILTER", "odd")];
    let stdout = run(&PROBED, "values", &variables).0;
    assert_eq!(stdout, "100event avg [min : max] total count\nodd 50 [1 : 99] 2500 50 \n");
    assert_eq!(run(&PROBED, "nothing", &[]).1, "");
}

#[test]
fn the_shared_library_gives_the_same_report() {
    let shared = build("shared", &["-DDOPROF", &library(&format!("libvprof_c{DLL_SUFFIX}"))]);
    assert_eq!(run(&shared, "hooks", &[]), run(&PROBED, "hooks", &[]));
    assert!(run(&shared, "hooks", &[]).1.contains("add(n, 0)"));
}

#[test]
fn without_doprof_nothing_is_evaluated_or_linked() {
    assert_eq!(run(&build("off", &[]), "values", &[]), ("0".to_owned(), String::new()));
}
