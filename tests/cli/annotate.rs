//! `vprof annotate`.

use vprof::__cli::{self, Site};
use vprof::{Kind, Unit};

use crate::command::{Scratch, cells};
use crate::models::{build, calls, counter, keys, values, values_in};

const TEXT: &str =
    "fn f(n: u64) {\n\tif n > 1 { g() } else { h() }\n    probe(n);\n    \x1b[2J\n}\n";

fn block(block: u32, line: u32, column: u32, count: u64) -> Site {
    Site { block, column, ..counter(Kind::Block, "app::f", line, count) }
}

fn project(path: &str, text: Option<&str>, sites: impl Into<Vec<Site>>) -> Scratch {
    let mut model = build(1, text, sites);
    model.sources[0].path = path.to_owned();
    let scratch = Scratch::new();
    scratch.write("p.json", __cli::to_json(&model)).write("root/src/a.rs", TEXT);
    scratch
}

#[test]
fn the_margin_has_counts_and_summaries_and_marks_what_never_ran() {
    let sites = [
        calls("app::f", 1, 1500),
        block(0, 2, 2, 1500),
        values_in(Unit::Bool, "n > 1", 2, &[1, 1]),
        block(1, 2, 13, 1500),
        block(2, 2, 26, 0),
        values("n", 3, &[2, 4]),
        keys("op", 4, &[("add", 3), ("mul", 1)]),
    ];
    let expected = "\
src/a.rs  app

1,500                      1 | fn f(n: u64) {
1,500                      2 |     if n > 1 { g() } else { h() }
    2  100.00% true          |        ^ n > 1
1,500                        |                ^ block
#####                        |                             ^ block
    2  avg 3 [2 : 4] sd 1  3 |     probe(n);
    4  75.0% add           4 |     \\u{1b}[2J
                           5 | }

TOP BLOCKS  count  where
app::f      1,500  src/a.rs:2
app::f      1,500  src/a.rs:2

TOTAL of src/a.rs
  2 of 3 blocks ran (66.67%), 3,000 executions, 1,000 for each block
  4 of 4 other sites hit

TOTAL of 1 file
  2 of 3 blocks ran (66.67%), 3,000 executions, 1,000 for each block
  4 of 4 other sites hit
";
    let scratch = project("src/a.rs", Some(TEXT), sites);
    assert_eq!(scratch.run("annotate p.json --source-root root").quiet(), expected);
    scratch.write("root/src/a.rs", TEXT.replace('\n', "\r\n"));
    assert_eq!(scratch.run("annotate p.json --source-root root").quiet(), expected);
}

#[test]
fn a_range_too_wide_for_the_margin_is_left_out() {
    let scratch = project("src/a.rs", Some(TEXT), [values("n", 1, &[1 << 50, 3 << 50])]);
    let listing = scratch.run("annotate p.json --source-root root").quiet();
    assert_eq!(cells(&listing)[2][..2], ["2", "avg 2,251,799,813,685,248 sd ~1.12e15"]);
}

#[test]
fn only_the_ten_hottest_blocks_are_listed() {
    let sites = Vec::from_iter((1..=15).map(|n| block(n, 1, n, u64::from(n * 7 % 16))));
    let listing = project("src/a.rs", Some(TEXT), sites).run("annotate p.json --source-root root");
    let rows = cells(&listing.stdout);
    let top = rows.iter().filter(|row| row.first() == Some(&"app::f")).map(|row| row[1]);
    assert_eq!(Vec::from_iter(top), ["15", "14", "13", "12", "11", "10", "9", "8", "7", "6"]);
}

#[test]
fn a_file_that_cannot_be_trusted_is_named_and_its_counts_are_still_listed() {
    for (path, text, line, problem) in [
        ("src/gone.rs", Some(TEXT), 1, "is missing"),
        ("src/a.rs", Some("what was compiled"), 1, "has changed"),
        ("src/a.rs", None, 4_000_000_000, "has changed"),
        ("src", None, 1, "is not a regular file"),
    ] {
        let scratch = project(path, text, [calls("app::f", line, 7)]);
        let outcome = scratch.run("annotate p.json --source-root root");
        assert_eq!(outcome.status, Some(0));
        assert!(outcome.stderr.starts_with(&format!("vprof: {path} {problem}")), "{outcome:?}");
        assert_eq!(cells(&outcome.stdout)[3], ["7", &format!("{line} | app::f")]);
        assert!(!outcome.stdout.contains("fn f("));
        assert_eq!(outcome.stderr.contains("--source-root"), problem == "is missing");
    }
    let refusal = project("", None, []).run("annotate p.json --source-root absent").refusal();
    assert!(refusal.contains("no such folder"), "{refusal}");
}

#[test]
fn no_path_leads_outside_the_source_root() {
    let outside = Scratch::new();
    outside.write("private.rs", "not for the listing\n");
    let absolute = outside.path().join("private.rs");
    let mut paths =
        vec!["../private.rs", "src/../../private.rs", r"..\private.rs", "../root2/b.rs"];
    paths.push(absolute.to_str().unwrap());
    paths.extend(["link.rs", "linked/private.rs"].into_iter().filter(|_| cfg!(unix)));
    for path in paths {
        let scratch = project(path, None, [calls("app::f", 1, 7)]);
        scratch.write("private.rs", "not for the listing\n");
        scratch.write("root2/b.rs", "not for the listing\n");
        #[cfg(unix)]
        for (target, link) in [(&*absolute, "root/link.rs"), (outside.path(), "root/linked")] {
            std::os::unix::fs::symlink(target, scratch.path().join(link)).unwrap();
        }
        for command in ["annotate p.json", "show p.json --format html"] {
            let listing = scratch.run(&format!("{command} --source-root root")).stdout;
            assert!(listing.contains("is outside the source root"), "{command} {path}");
            assert!(!listing.contains("not for the listing"), "{command} {path}");
        }
    }
}

#[test]
fn each_file_gets_a_listing_inside_the_output_folder() {
    let paths =
        [("app", "src/a.rs"), ("other", "src/a.rs"), ("app", "../up.rs"), ("app", "/abs.rs")];
    let scratch = project("src/a.rs", None, []);
    for (at, (package, path)) in paths.into_iter().enumerate() {
        let mut model = build(1, Some(TEXT), [calls("f", 1, 100 + at as u64)]);
        (model.sources[0].package, model.sources[0].path) = (package.to_owned(), path.to_owned());
        scratch.write(&format!("runs/{at}.json"), __cli::to_json(&model));
    }
    let outcome = scratch.run("annotate runs --source-root root -o out");
    assert_eq!(outcome.stdout, "TOTAL of 4 files\n  4 of 4 sites hit\n");
    let listings = ["src/a.rs.txt", "src/a.rs.2.txt", "__/up.rs.txt", "abs.rs.txt"];
    for (at, name) in listings.into_iter().enumerate() {
        let listing = scratch.read(&format!("out/{name}"));
        assert!(listing.contains(&format!("\n{}  1 | ", 100 + at)), "{listing}");
    }
}
