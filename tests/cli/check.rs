//! `vprof check`.

use vprof::__cli::{AuxCounter, Site};
use vprof::{Kind, Unit};

use crate::command::{Outcome, Scratch, cells, columns, vprof};
use crate::models::{
    allocating, calls, counter, counting, histogram, keyed, keys, pairs, rate, saved, snapshot_of,
    values, values_in,
};

/// An old and a new profile, to be judged by rules.
struct Profiles(Scratch);

impl Profiles {
    fn new(old: impl Into<Vec<Site>>, new: impl Into<Vec<Site>>) -> Profiles {
        let scratch = Scratch::new();
        scratch.write("old.json", counting(old)).write("new.json", counting(new));
        Profiles(scratch)
    }

    fn check(&self, arguments: &[&str]) -> Outcome {
        vprof(self.0.path(), &[&["check", "new.json", "--against", "old.json"], arguments].concat())
    }

    /// Asserts that each of `rules`, by itself, gives `status`.
    #[track_caller]
    fn all_give(&self, status: usize, rules: &[&str]) {
        for rule in rules {
            let outcome = self.check(&[rule]);
            assert_eq!(outcome.status, Some(status as i32), "{rule}: {outcome:?}");
            let verdict = ["PASS", "FAIL", "ERROR"][status];
            assert!(cells(&outcome.stdout).iter().any(|row| row.starts_with(&[verdict, rule])));
            assert_eq!(outcome.stderr.is_empty(), status == 0, "{outcome:?}");
        }
    }
}

#[test]
fn a_rate_that_falls_fails_and_one_that_rises_passes() {
    let rule = ["rate(cache hit) >= -2%"];
    for (old, new, status) in [(900, 100, 1), (100, 900, 0), (900, 882, 0), (900, 881, 1)] {
        let [old, new] = [old, new].map(|hits| [rate("cache hit", 1, hits, 1000)]);
        Profiles::new(old, new).all_give(status, &rule);
    }
    let outcome = Profiles::new([rate("cache hit", 1, 9, 10)], [rate("cache hit", 7, 1, 10)]);
    let row = ["FAIL", rule[0], "90.00%", "10.00%", "-88.9%", "cache hit", "src/a.rs:7"];
    assert_eq!(cells(&outcome.check(&rule).stdout)[3], row);
}

#[test]
fn each_figure_is_the_profiles_own() {
    let sites = [
        values("word.len()", 1, &Vec::from_iter(1..=100)),
        values_in(Unit::Nanos, "request", 2, &[1_000_000, 19_000_000]),
        rate("slow path", 3, 1, 1000),
        histogram("size", 4, 16, [3, 1]),
        keyed(Unit::Plain, "by depth", 5, &[("a", &[1, 2]), ("b", &[9])]),
        allocating("app::parse", 6, 4, 10),
        calls("app::lex", 7, 6),
        values("unused", 8, &[]),
        values("huge", 9, &[u64::MAX]),
        values("spread", 10, &[2, 4, 4, 4, 5, 5, 7, 9]),
        keyed(Unit::Nanos, "endpoint", 11, &[("get", &[10, 10]), ("put", &[30, 30])]),
        pairs("cost", 12, &[[0.0, 0.0], [1.0, 4.0], [2.0, 2.0]]),
    ];
    let profiles = Profiles::new([], sites);
    let figures = [
        ("count(word.len())", "100"),
        ("sum(word.len())", "5,050"),
        ("mean(word.len())", "50.5"),
        ("min(word.len())", "1"),
        ("max(word.len( ))", "100"),
        ("p7(word.len())", "7"),
        ("p99.9(word.len())", "100"),
        ("max(request)", "19ms"),
        ("rate(slow path)", "0.1%"),
        ("mean(size)", "15.25"),
        ("sum(by depth)", "12"),
        ("max(by depth)", "9"),
        ("p50(by depth)", "2"),
        ("p75(endpoint)", "30ns"),
        ("sd(endpoint)", "10ns"),
        ("sd(spread)", "2"),
        ("r(cost)", "0.5"),
        ("slope(cost)", "1"),
        ("count(cost)", "3"),
        ("calls(app::lex)", "6"),
        ("allocs(app::*)", "10"),
        ("bytes(*parse)", "80"),
        ("allocs/call(*parse)", "2.5"),
        ("bytes/call", "20"),
        ("calls", "10"),
        ("count(unused)", "0"),
        ("max(huge)", "18446744073709551615"),
    ];
    for (operator, verdict) in [("<=", "PASS"), (">=", "PASS"), ("<", "FAIL"), (">", "FAIL")] {
        let rules = figures.map(|(figure, value)| format!("{figure} {operator} {value}"));
        let arguments = Vec::from_iter(rules.iter().map(String::as_str).chain(["--format", "csv"]));
        let found = columns(&profiles.check(&arguments).stdout, &["verdict", "rule"]);
        assert_eq!(found, rules.map(|rule| format!("{verdict} {rule}")));
    }
}

#[test]
fn the_whole_profile_has_new_functions_and_a_figure_per_call_ignores_new_tests() {
    let old = || [allocating("parse", 1, 10, 10)];
    let copying =
        Profiles::new(old(), [allocating("parse", 1, 10, 10), allocating("copy", 2, 1, 830)]);
    copying.all_give(1, &["allocs <= +5%", "bytes <= +5%", "allocs(*) <= +1000000%"]);
    copying.all_give(0, &["allocs(parse) <= +0%", "allocs(copy) >= +5%"]);
    let more_tests = Profiles::new(old(), [allocating("parse", 1, 30, 30)]);
    more_tests.all_give(0, &["allocs/call <= +0%", "bytes/call(parse) <= +0%"]);
    more_tests.all_give(1, &["allocs(parse) <= +199.9%"]);
}

#[test]
fn a_key_probe_is_judged_as_a_whole() {
    let run = |add, rare| [keys("op", 1, &[("add", add), ("rare", rare)])];
    Profiles::new(run(100_000, 8), run(79_000, 547)).all_give(0, &["count(op) <= -20%"]);
}

#[test]
fn a_change_of_one_in_a_huge_count_is_seen() {
    let profiles = Profiles::new([calls("f", 1, 1 << 62)], [calls("f", 1, (1 << 62) + 1)]);
    profiles.all_give(1, &["calls(f) <= +0%", "calls(f) <= 4611686018427387904"]);
}

#[test]
fn a_probe_that_a_change_rule_has_lost_fails() {
    let old = [values("len a", 1, &[1]), values("len b", 2, &[1]), values("idle", 3, &[1])];
    let profiles = Profiles::new(old, [values("len a", 1, &[1]), values("idle", 3, &[])]);
    profiles.all_give(1, &["max(len *) <= +5%", "count(len b) <= +5%", "mean(idle) <= +5%"]);
    profiles.all_give(0, &["max(len *) <= 1", "count(idle) <= +0%"]);
    let stderr = profiles.check(&["max(len *) <= +5%"]).stderr;
    assert_eq!(stderr, "vprof: max(len *) <= +5%: failed for len b, from 1 to gone\n");
}

#[test]
fn a_rule_that_cannot_be_judged_is_never_a_pass() {
    let sites = |unit| {
        [
            values("len", 1, &[3]),
            values("idle", 2, &[]),
            calls("app::f", 3, 1),
            values_in(unit, "t", 4, &[9]),
        ]
    };
    let old = [&sites(Unit::Nanos)[..], &[values("removed", 5, &[1])]].concat();
    let profiles = Profiles::new(old, sites(Unit::Plain));
    for (rule, cause) in [
        ("max(len) about 3", "expected a comparison"),
        ("max(lne) <= 3", "did you mean \"len\"?"),
        ("max(len, typo) <= 3", "'typo' matches no probe"),
        ("calls(f) <= 3", "but '*f' would"),
        ("p99(app::f) <= 3", "app::f is a calls probe"),
        ("rate(len) <= 3%", "len records no bool"),
        ("rate(idle) < 1%", "write count(idle) <= 0"),
        ("max(len) <= 3ms", "len is not a Duration"),
        ("max(removed) <= 3", "in OLD only"),
        ("max(t) <= +5%", "another unit"),
        ("max <= 3", "write max(*)"),
    ] {
        let outcome = profiles.check(&["max(len) <= 3", rule, "max(len) <= 2"]);
        assert_eq!(outcome.status, Some(2), "{rule}: {outcome:?}");
        assert!(
            outcome.stdout.starts_with("ERROR: 1 of 3 rules could not be judged, and 1 failed")
        );
        assert!(outcome.stderr.contains(cause), "{rule}: {outcome:?}");
    }

    let scratch = Scratch::new();
    scratch.write("p", saved([allocating("f", 1, 1, 0)])).write("empty", "# none yet\n");
    for (line, cause) in [
        ("check p calls(f)<=+5%", "give --against OLD"),
        ("check p allocs<=5", "vprof::Alloc"),
        ("check p allocs(f)<=5", "vprof::Alloc"),
        ("check p --rules empty", "has no rule"),
        ("check p --rules absent", "cannot read absent"),
        ("check p", "<RULE>"),
    ] {
        let outcome = scratch.run(line);
        assert!(outcome.status == Some(2) && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn an_upper_bound_on_sd_can_only_show_that_it_is_below_a_limit() {
    let close = || [values("id", 1, &[1_000_000_001, 1_000_000_002, 1_000_000_003])];
    let profiles = Profiles::new(close(), close());
    profiles.all_give(0, &["sd(id) <= 1"]);
    profiles.all_give(2, &["sd(id) <= 0.9", "sd(id) >= 0.5", "sd(id) <= +5%"]);
}

#[test]
fn a_figure_that_the_profile_does_not_hold_is_not_passed_over() {
    let mut infinite = values("x infinite", 1, &[1]);
    infinite.recorded.auxiliary.0[AuxCounter::Infinity as usize] = 1;
    let mut many = keyed(Unit::Plain, "x many", 2, &[("a", &[1])]);
    many.recorded.keys[0].keys.values_mut().for_each(|key| key.distribution = None);
    let flat = pairs("x flat", 3, &[[1.0, 5.0], [2.0, 5.0]]);
    let mut nan = values("y nan", 5, &[]);
    nan.recorded.auxiliary.0[AuxCounter::Nan as usize] = 1;
    let sound = ["x sound", "y sound"].map(|name| values(name, 4, &[1]));
    let profiles = Profiles::new([], [&[infinite, many, flat, nan][..], &sound].concat());
    profiles.all_give(2, &["mean(y *) <= 1"]);
    profiles.all_give(2, &["max(x *) <= 1", "p99(x *) <= 1", "r(x *) <= 1"]);
    let passed = profiles.check(&["min(x infinite) >= 1"]).quiet();
    assert!(passed.contains("1 positive infinity counted apart"), "{passed}");
}

#[test]
fn a_key_probe_that_is_hit_at_last_has_not_lost_its_sum() {
    let idle = counter(Kind::Key, "op", 1, 0);
    let len = || values("len", 2, &[1]);
    Profiles::new([idle, len()], [keys("op", 1, &[("add", 1)]), len()])
        .all_give(0, &["sum(*) <= +0%"]);
}

#[test]
fn a_window_is_named_and_its_estimated_extremes_are_marked() {
    let snapshot = |seconds, sizes| snapshot_of(7, seconds, [values("size", 1, sizes)]);
    let scratch = Scratch::new();
    scratch.write("a", snapshot(1, &[0, 5000])).write("b", snapshot(3, &[0, 5000, 1001]));
    scratch.run("show b --since a -o window.json").quiet();
    let outcome = scratch.run("check window.json max(size)<1010 --format markdown");
    assert_eq!(outcome.status, Some(0));
    for part in ["| \\~1,003 |", "Note: `window.json`: Window of 2.00 s", "marks an estimate"] {
        assert!(outcome.stdout.contains(part), "{outcome:?}");
    }
}

#[test]
fn a_name_with_a_star_or_a_comma_means_only_itself() {
    let sites = [("a * b", 1), ("a + b", 9), ("f(a, b)", 1)].map(|(name, n)| values(name, 1, &[n]));
    let rules = ["max(a * b) <= 1", "max(f(a,b)) <= 1", "max(\"a * b\") <= 1", "max(-a + b) <= 1"];
    Profiles::new([], sites).all_give(0, &rules);
}

#[test]
fn a_rules_file_works_as_people_save_it_and_a_fault_has_its_line() {
    let profiles = Profiles::new([values("len", 1, &[4])], [values("len", 1, &[5])]);
    let file = "\u{feff}# lengths\r\n\r\nMAX ( len )<=+25 %  # as agreed\r\n\tMin(len)>-2\r\n";
    profiles.0.write("rules", file).write("bad", format!("{file}max(len) <= 5%"));
    assert!(profiles.check(&["--rules", "rules"]).quiet().starts_with("PASS: 2 of 2 rules held"));
    let outcome = profiles.check(&["--rules", "bad"]);
    assert!(outcome.stderr.starts_with("vprof: bad:5: max(len) <= 5%: a percent"), "{outcome:?}");
}

#[test]
fn markdown_and_csv_keep_users_text_as_text() {
    let name = "=a|b <i>";
    let profiles = Profiles::new([values(name, 1, &[4])], [values(name, 1, &[5])]);
    let rule = format!("max({name}) <= +5%");
    assert_eq!(profiles.check(&[&rule, "-o", "out.md"]).status, Some(1));
    let expected = "**FAIL**: 1 of 1 rule failed\n\n\
        |  | rule | old | new | change | probe | where |\n\
        | --- | --- | --: | --: | --: | --- | --- |\n\
        | FAIL | `max(=a\\|b <i>) <= +5%` | 4 | 5 | +25% | `=a\\|b <i>` | `src/a.rs:1` |\n";
    assert_eq!(profiles.0.read("out.md"), expected);
    let csv = profiles.check(&[&rule, "--format", "CSV"]).stdout;
    let titles = ["verdict", "figure", "name", "old", "new", "change_percent"];
    assert_eq!(columns(&csv, &titles), ["FAIL max '=a|b <i> 4 5 25"]);
}

#[test]
fn verdicts_on_changes_agree_with_arithmetic_on_integers() {
    let mut random = fastrand::Rng::with_seed(13);
    let mut sample = || Vec::from_iter((0..random.usize(1..6)).map(|_| random.u64(1..12)));
    let samples = Vec::from_iter((0..40).map(|_| [sample(), sample()]));
    // Each figure as a fraction.
    let figures = |values: &[u64]| {
        let mut sorted = Vec::from_iter(values.iter().map(|&value| value as i64));
        sorted.sort_unstable();
        let (count, sum) = (sorted.len() as i64, sorted.iter().sum::<i64>());
        let (median, max) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() - 1]);
        [
            ("count", count, 1),
            ("sum", sum, 1),
            ("mean", sum, count),
            ("p50", median, 1),
            ("max", max, 1),
        ]
    };
    let (mut rules, mut expected) = (String::new(), Vec::new());
    for (at, [old, new]) in samples.iter().enumerate() {
        for ((figure, was, per_old), (_, is, per_new)) in figures(old).into_iter().zip(figures(new))
        {
            let (was, is) = (was * per_new, is * per_old);
            let near = 100 * (is - was) / was;
            for percent in near - 1..=near + 1 {
                let ordering = (100 * is).cmp(&((100 + percent) * was));
                for (operator, holds) in [("<=", ordering.is_le()), ("<", ordering.is_lt())] {
                    let rule = format!("{figure}(v{at}) {operator} {percent:+}%");
                    expected.push(format!("{} {rule}", if holds { "PASS" } else { "FAIL" }));
                    rules += &(rule + "\n");
                }
            }
        }
    }
    let [old, new] = [0, 1].map(|side| {
        let probe =
            |(at, sides): (usize, &[Vec<u64>; 2])| values(&format!("v{at}"), 1, &sides[side]);
        Vec::from_iter(samples.iter().enumerate().map(probe))
    });
    let profiles = Profiles::new(old, new);
    profiles.0.write("rules", rules);
    let csv = profiles.check(&["--rules", "rules", "--format", "csv"]).stdout;
    assert_eq!(columns(&csv, &["verdict", "rule"]), expected);
}

#[test]
fn no_rule_passes_that_the_values_left_out_could_have_failed() {
    let with = |name, counter: AuxCounter, count| {
        let mut site = values(name, 1, &[1; 1000]);
        site.recorded.auxiliary.0[counter as usize] = count;
        site
    };
    let mut huge = values("huge", 1, &[1, 1, u64::MAX]);
    huge.recorded.auxiliary.0[AuxCounter::Clamped as usize] = 1;
    let sites = [
        with("up", AuxCounter::Infinity, 1000),
        with("down", AuxCounter::NegativeInfinity, 1000),
        with("nan", AuxCounter::Nan, 2),
        huge,
    ];
    let dropped = [with("dropped", AuxCounter::Dropped, 2)];
    Profiles::new(dropped.clone(), dropped)
        .all_give(2, &["count(dropped) <= 1001", "max(dropped) < 2"]);
    let profiles = Profiles::new(sites.clone(), sites);
    let bounded_above = ["mean(up) < 2", "sum(up) < 2000", "p99(up) < 2", "max(nan) < 2"];
    let others =
        ["min(down) > 0", "p50(down) > 0", "p99.9(nan) < 2", "sd(nan) < 1", "sum(nan) != 0"];
    profiles.all_give(2, &[&bounded_above[..], &others].concat());
    profiles.all_give(2, &["count(nan) <= 1001", "hits < 4000", "mean(nan) <= +5%"]);
    profiles.all_give(2, &["max(huge) < 1e20", "sum(huge) <= +0%", "p99(huge) < 1e20"]);
    profiles.all_give(0, &["mean(up) > 0", "max(down) < 2", "p50(up) < 2", "p99(nan) <= +0%"]);
    profiles.all_give(0, &["count(*) <= +0%", "p50(huge) < 2", "min(huge) > 0"]);
    profiles.all_give(1, &["mean(up) < 1", "nonfinite(nan) <= 0", "max(*) < 2"]);
}

#[test]
fn a_comment_has_room_for_check_and_diff_and_keeps_a_row_for_each_failing_rule() {
    let sites = |value: u64| {
        let name = |at| format!("service {}: {} {at}", at / 10, "long ".repeat(15));
        Vec::from_iter((0..1000).map(|at| histogram(&name(at), 1, value.into(), [0, value])))
    };
    let profiles = Profiles::new(sites(10), sites(20));
    let rules = (0..100).map(|at| format!("min(*) > 0\nmean(service {at}:*) <= +5%\n"));
    profiles
        .0
        .write("rules", String::from_iter(rules.take(100)).replace("min(*)", "min(service 1:*)"));
    let check = profiles.check(&["--rules", "rules", "--format", "markdown"]).stdout;
    let diff = profiles.0.run("diff old.json new.json --format markdown --top 2000").stdout;
    assert!(check.len() + diff.len() <= 64_000, "{} and {}", check.len(), diff.len());
    assert_eq!(check.matches("| FAIL | `mean(").count(), 100);
    let shown = check.matches("+100%").count();
    assert!(
        check.contains(&format!("comment: {} failing rows, 100 rows.", 1000 - shown)),
        "{check}"
    );
    assert!(
        diff.contains("Left out to fit a comment") && diff.contains("and 999 more probes have")
    );
}
