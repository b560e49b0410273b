//! Finding the source of a program whose packages lie side by side.

use std::path::PathBuf;

use vprof::__cli;

use crate::command::{Outcome, Scratch, vprof};
use crate::models::{build, calls};

const MAIN: &str = "fn app_main() {}\n";
const LIBRARY: &str = "fn library() {}\n";

/// The package `app`, whose file is at `path` from its workspace, and the sibling `parser`.
struct Siblings {
    scratch: Scratch,
    top: PathBuf,
}

impl Siblings {
    fn new(path: &str, fingerprints: bool) -> Siblings {
        let scratch = Scratch::new();
        let top = match cfg!(windows) {
            true => scratch.path().to_owned(),
            false => scratch.path().canonicalize().unwrap(),
        };
        let manifest = |name| format!("[package]\r\nname = '{name}'\r\n[lib]\r\nname = 'x'\r\n");
        scratch
            .write(&format!("ws/{}", path.replace("src/main.rs", "Cargo.toml")), manifest("app"))
            .write(&format!("ws/{path}"), MAIN)
            .write("pd/Cargo.toml", manifest("parser"))
            .write("pd/src/lib.rs", LIBRARY)
            .write("pd/src/main.rs", "fn other_main() {}\n");
        let library = top.join("pd/src/lib.rs");
        for (package, path, text) in
            [("app", path, MAIN), ("parser", library.to_str().unwrap(), LIBRARY)]
        {
            let mut model = build(1, fingerprints.then_some(text), [calls(package, 1, 7)]);
            (model.sources[0].package, model.sources[0].path) = (package.into(), path.into());
            scratch.write(&format!("ws/runs/{package}.json"), __cli::to_json(&model));
        }
        Siblings { scratch, top }
    }

    fn run(&self, command: &str, root: &str) -> Outcome {
        let arguments = command.split(' ').chain(["runs", "--source-root", root]);
        vprof(&self.top.join("ws"), &Vec::from_iter(arguments))
    }
}

#[test]
fn the_root_that_a_warning_names_shows_both_packages() {
    for (path, fingerprints) in [("src/main.rs", true), ("crates/cli/src/main.rs", false)] {
        let siblings = Siblings::new(path, fingerprints);
        let warning = siblings.run("annotate", ".").stderr;
        let (_, root) = warning.split_once("(try --source-root ").expect(&warning);
        let (root, _) = root.rsplit_once(");").unwrap();
        for root in [root, ".."] {
            for command in ["annotate", "show --format html"] {
                let listing = siblings.run(command, root).quiet();
                assert!(listing.contains(MAIN.trim()) && listing.contains(LIBRARY.trim()));
            }
            let lcov = siblings.run("show --format lcov", root).quiet();
            let files = lcov.lines().filter_map(|line| line.strip_prefix("SF:"));
            let mut texts = Vec::from_iter(files.map(|file| siblings.scratch.read(file)));
            texts.sort();
            assert_eq!(texts, [MAIN, LIBRARY]);
        }
    }
}

#[test]
fn another_packages_file_is_neither_shown_nor_called_changed() {
    for fingerprints in [true, false] {
        let outcome = Siblings::new("src/main.rs", fingerprints).run("annotate", "../pd");
        let problem =
            "src/main.rs is missing from the source root, where that path belongs to parser";
        assert!(outcome.stderr.contains(problem), "{outcome:?}");
        assert!(outcome.stdout.contains(LIBRARY) && !outcome.stdout.contains("_main"));
    }
}

#[test]
fn a_file_that_was_edited_in_its_package_has_changed() {
    let siblings = Siblings::new("src/main.rs", true);
    siblings.scratch.write("ws/src/main.rs", "fn edited() {}\n");
    let outcome = siblings.run("annotate", "..");
    assert!(outcome.stderr.starts_with("vprof: src/main.rs has changed"), "{outcome:?}");
}

#[test]
fn a_package_below_the_root_is_no_way_out_of_it() {
    let siblings = Siblings::new("crates/cli/src/main.rs", false);
    let mut model = build(1, None, [calls("f", 1, 7)]);
    model.sources[0].path = "../../../pd/src/main.rs".to_owned();
    siblings.scratch.write("ws/runs/app.json", __cli::to_json(&model));
    let outcome = siblings.run("annotate", ".");
    assert!(outcome.stderr.contains("main.rs is outside the source root"), "{outcome:?}");
    assert!(!outcome.stdout.contains("other_main"));
}
