//! `vprof show` and `vprof merge`, and what all the commands have in common.

use std::process::Stdio;

use vprof::__cli::{Naming, Site};
use vprof::{Kind, Profile};

use crate::command::{Scratch, columns, command};
use crate::fixture::VERSION_1;
use crate::models::{calls, counter, saved, values};

fn project() -> Scratch {
    let event = |line, list| Site { naming: Naming::Event, ..values("len", line, list) };
    let json =
        saved([event(1, &[1, 2, 3]), event(2, &[10]), calls("hot", 3, 90), calls("cold", 4, 0)]);
    let scratch = Scratch::new();
    scratch.write("runs/a.json", &json).write("runs/b.json", &json);
    scratch
}

#[test]
fn the_options_choose_the_rows_in_csv_and_in_json() {
    let scratch = project();
    for (options, expected) in [
        ("runs/a.json", &["len 4 16", "hot 90 ", "cold 0 "][..]),
        ("runs", &["len 8 32", "hot 180 ", "cold 0 "]),
        ("runs runs/a.json --filter l*", &["len 12 48"]),
        ("runs --filter -hot,-cold --by-site", &["len 6 12", "len 2 20"]),
        ("runs --limit 8", &["len 8 32", "hot 180 "]),
        ("runs --limit 1,000", &[]),
        ("runs --limit 3 --by-site", &["len 6 12", "hot 180 "]),
    ] {
        let csv = scratch.run(&format!("show {options} --format CSV")).quiet();
        assert_eq!(columns(&csv, &["name", "count", "sum"]), expected, "{options}");
        let json = scratch.run(&format!("show {options} --format json")).quiet();
        let profile = Profile::from_json(&json).unwrap();
        let profile = if options.contains("--by-site") { profile.by_site() } else { profile };
        assert_eq!(profile.render(vprof::Format::Csv), csv, "{options}");
    }
}

#[test]
fn every_command_names_a_glob_that_matches_nothing() {
    let advice = "--filter: 'le' matches no probe, but 'le*' would.";
    let scratch = project();
    for line in ["show runs --format csv", "diff runs runs", "annotate runs"] {
        let outcome = scratch.run(&format!("{line} --filter hot,le"));
        assert!(outcome.stderr.starts_with(&format!("vprof: {advice}\n")), "{outcome:?}");
        assert!(!outcome.stdout.contains("cold"), "{outcome:?}");
    }
    let table = scratch.run("show runs --filter hot,le").quiet();
    assert!(table.contains("hot") && table.ends_with(&format!("note: {advice}\n")), "{table}");
    assert_eq!(scratch.run("show runs/a.json --filter le").quiet(), format!("note: {advice}\n"));
}

#[test]
fn beside_long_paths_every_section_shows_a_functions_own_name_whole() {
    let own = "extract_and_parse_heading_attribute_block";
    let kinds =
        [(Kind::Calls, 5), (Kind::Calls, 0), (Kind::Time, 5), (Kind::Time, 0), (Kind::Block, 5)];
    for (kind, count) in kinds {
        let named = |name: &str, line| counter(kind, &format!("app::Pass::{name}"), line, count);
        let json = saved([named(own, 1), named("a", 2), named("b", 3), named("c", 4)]);
        let path = "/home/someone/work/markdown/pulldown-cmark/src/firstpass.rs";
        let json = json.replace("src/a.rs", path);
        let table = Scratch::new().write("p", json).run("show p --uncalled").quiet();
        assert!(table.contains(own) && table.contains("/firstpass.rs:1"), "{table}");
        assert!(table.lines().all(|line| line.chars().count() <= 100), "{table}");
    }
}

#[test]
fn the_extension_of_the_output_chooses_the_format_unless_one_is_given() {
    let scratch = project();
    for (options, file, format) in [
        ("", "new/folder/out.CSV", "csv"),
        ("", "out.html", "html"),
        ("", "out.txt", "table"),
        (" --format classic", "out.csv", "classic"),
    ] {
        assert_eq!(scratch.run(&format!("show runs -o {file}{options}")).quiet(), "");
        let direct = scratch.run(&format!("show runs -o - --format {format}")).quiet();
        assert_eq!(scratch.read(file), direct);
    }
    for line in ["show runs -o runs", "show runs -o absent/", "merge runs -o runs"] {
        assert!(scratch.run(line).refusal().contains("is a folder"), "{line}");
    }
    let onto_itself = scratch.run("show runs/a.json --format csv -o ./runs/a.json").refusal();
    assert!(onto_itself.contains("would replace its own profile"), "{onto_itself}");
    let blocked = scratch.run("show runs -o out.txt/below").refusal();
    assert!(blocked.starts_with("vprof: cannot write out.txt/below: "), "{blocked}");
}

#[test]
fn merge_can_replace_one_of_its_inputs_and_leaves_it_alone_on_failure() {
    let scratch = project();
    let before = scratch.read("runs/a.json");
    scratch.write("cut.json", &before[..before.len() / 2]);
    scratch.run("merge runs/a.json cut.json -o runs/a.json").refusal();
    assert_eq!(scratch.read("runs/a.json"), before);

    scratch.run("merge runs/a.json runs/b.json -o runs/a.json").quiet();
    let sum = Profile::load(scratch.path().join("runs/a.json")).unwrap();
    assert_eq!(sum.get("hot").unwrap().count(), 180);
    assert_eq!(scratch.path().join("runs").read_dir().unwrap().count(), 2);
}

#[test]
fn merging_a_folder_into_itself_warns_of_counting_twice() {
    let outcome = project().run("merge runs -o runs/all.json");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stderr.contains("counts them twice"), "{outcome:?}");
}

#[test]
fn a_closed_pipe_ends_each_command_quietly_with_its_own_status() {
    let scratch = project();
    for (line, status) in [
        ("show runs", 0),
        ("merge runs -o -", 0),
        ("hist len runs", 0),
        ("annotate runs", 0),
        ("diff runs/a.json runs --fail-above 0", 1),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = command(scratch.path());
        command.args(line.split(' ')).stdout(writer).stderr(Stdio::piped());
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}");
        assert_eq!(String::from_utf8(output.stderr).unwrap(), scratch.run(line).stderr, "{line}");
    }
}

#[test]
fn each_help_has_examples_and_bad_usage_exits_with_2() {
    let scratch = Scratch::new();
    for name in ["show", "merge", "diff", "hist", "annotate", "run"] {
        let help = scratch.run(&format!("{name} --help")).quiet();
        assert!(help.contains(&format!("Examples:\n  vprof {name} ")), "{help}");
        scratch.run(name).refusal();
    }
    assert!(scratch.run("show p.json --format xml").refusal().contains("callgrind"));
}

#[test]
fn an_extension_that_promises_another_format_is_warned_of() {
    let scratch = Scratch::new();
    let outcome = scratch.write("p.json", VERSION_1).run("show p.json -o flame.SVG");
    assert_eq!(outcome.status, Some(0));
    let advice = ["flame.SVG holds the text table", "report.html", "inferno-flamegraph"];
    assert!(advice.iter().all(|words| outcome.stderr.contains(words)), "{outcome:?}");
    assert!(scratch.read("flame.SVG").starts_with("VALUES"));
    scratch.run("show p.json -o report.txt").quiet();
    scratch.run("show p.json -o flame.svg --format table").quiet();
}

#[test]
fn focus_sort_and_top_reach_the_formats_or_say_why_not() {
    let scratch = Scratch::new();
    let show =
        |options: &str| scratch.write("p.json", VERSION_1).run(&format!("show p.json {options}"));
    let csv = show("--focus leaf --sort NAME --format csv").quiet();
    assert_eq!(columns(&csv, &["name"]), ["leaf", "sample::descend"]);
    let csv = show("--filter token,n,huge --sort total --top 1 --format csv").quiet();
    assert_eq!(columns(&csv, &["name", "key"]), ["huge ", "token Plus"]);
    for (heading, sort) in
        [("avg", "mean"), ("SUM", "total"), ("calls", "count"), ("hits", "count")]
    {
        let sorted = |by: &str| show(&format!("--sort {by}")).quiet();
        assert_eq!(sorted(heading), sorted(sort));
    }
    assert!(show("--focus descend").quiet().contains("but '*descend' would"));
    assert!(show("--top 3 --format folded").stderr.contains("apply to table, classic and csv"));
    assert!(show("--top 0").refusal().contains("1 or more"));
    assert!(show("--sort size").refusal().contains("allocs, bytes, allocs/call"));
}

#[test]
fn the_table_takes_the_width_that_it_is_given() {
    let scratch = Scratch::new();
    scratch.write("p.json", VERSION_1);
    let mut wide = crate::command::command(scratch.path());
    let output = wide.args(["show", "p.json"]).env("COLUMNS", "220").output().unwrap();
    let widest = |table: &str| table.lines().map(|line| line.chars().count()).max().unwrap();
    assert!((101..=220).contains(&widest(&String::from_utf8(output.stdout).unwrap())));
    assert!(widest(&scratch.run("show p.json").quiet()) <= 100);
}
