//! Crates outside the workspace, and vprof among them.

use super::project::{Project, vprof_switched_off};
use crate::command::vprof;

#[test]
fn a_published_crate_is_probed_only_when_it_is_named() {
    // The runtime has a hashbrown of its own. This version is the one that is downloaded for it.
    let manifest = "[dependencies]\nhashbrown = { version = '0.14', default-features = false }";
    let project = Project::new("hashing", manifest);
    project.write(
        "src/main.rs",
        "fn main() {
            let mut table = hashbrown::HashTable::new();
            (0..5_u64).for_each(|n| drop(table.insert_unique(n, n, |&n| n)));
        }",
    );
    let message = project.vprof(&["--calls", "*::insert_unique", "run"]).refusal();
    assert!(message.contains("start with the name of its crate"), "{message}");

    let options = ["--calls", "hashbrown::*::insert_unique", "-o", "../saved.json", "run"];
    assert_eq!(project.vprof(&options).status, Some(0));
    let profile = vprof::Profile::load(project.0.path().join("saved.json")).unwrap();
    let entry = profile.get("hashbrown::table::HashTable::insert_unique").unwrap();
    assert_eq!(entry.count(), 5);
    let source = std::fs::read_to_string(entry.file()).unwrap();
    let line = source.lines().nth(entry.line() as usize - 1).unwrap().trim();
    assert!(line.starts_with("pub fn insert_unique"), "{line}");

    let short = &entry.file()[entry.file().rfind("hashbrown-0.14").unwrap()..];
    let command = |line: &str| vprof(&project.folder(), &Vec::from_iter(line.split(' '))).stdout;
    assert!(command("show ../saved.json").contains(&format!(" {short}:{}", entry.line())));
    assert!(command("annotate ../saved.json").contains(line));
    let html = command("show ../saved.json --format html");
    assert!(html.contains(line) && html.contains(&format!("\"{short}\"")));

    let body = source.lines().skip(entry.line() as usize).position(|line| line.ends_with('{'));
    let probe = format!("{short}:{} hash", entry.line() as usize + body.unwrap() + 2);
    let report = project.profile(&["--probe", &probe, "run"]);
    assert_eq!(report.rows("value", &["name", "count", "sum"]), ["hash 5 10"]);
}

#[test]
fn probes_in_the_source_are_in_the_report_even_if_switched_off() {
    let project = Project::new("shipping", "[dependencies]\nshipped.path = '../shipped'");
    let manifest = vprof_switched_off("macros");
    project.package("../shipped", "shipped", "2021", &manifest);
    project.write(
        "../shipped/src/lib.rs",
        "#![no_std]
        use vprof::time;
        #[time] pub fn timed(n: u8) { vprof::vprof!(n); skipped(); Group::member() }
        #[time(skip)] fn skipped() {}
        struct Group;
        #[vprof::time] impl Group { fn member() {} }",
    );
    project.write("src/main.rs", "fn main() { shipped::timed(7) }");

    for pattern in ["*", "*,shipped::*"] {
        let report = project.profile(&["--time", pattern, "run"]);
        assert_eq!(report.rows("value", &["name", "sum"]), ["n 7"]);
        let expected = ["shipped::Group::member 1", "shipped::timed 1", "shipping::main 1"];
        assert_eq!(report.counts("time"), expected);
    }
}

#[test]
fn a_vendored_crate_is_probed_by_the_path_that_the_table_prints() {
    let project = Project::new("vendoring", "[dependencies]\nkept = '0.3'");
    let sources = "source.crates-io.replace-with = 'own'\nsource.own.directory = 'vendor'";
    project.write(".cargo/config.toml", sources).write("src/main.rs", "fn main() { kept::f(7) }");
    project.package("vendor/kept-copy", "kept", "2021", "");
    project.write("vendor/kept-copy/.cargo-checksum.json", r#"{"files":{}}"#);
    project.write("vendor/kept-copy/src/lib.rs", "pub fn f(n: u8) {\n    drop(n)\n}");

    let table = project.vprof(&["--probe", "kept/src/lib.rs:2 n", "run"]).stdout;
    let place = table.split_whitespace().last().unwrap();
    assert_eq!(place, "kept-copy/src/lib.rs:2");
    let report = project.profile(&["--probe", &format!("{place} n + 1"), "run"]);
    assert_eq!(report.rows("value", &["name", "sum"]), ["n + 1 8"]);
}
