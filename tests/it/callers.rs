//! How vprof builds in other people's crates, with probes on and off.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

use crate::crates::{self, Build};
use crate::support;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ON: &str = "--features=vprof";
/// For each edition: 13 times 3, 13 times 5, the sum of 1 to 13, and 4 squared.
const COMPUTED: &str = "[[39, 65, 91, 16], [39, 65, 91, 16], [39, 65, 91, 16]]\n";

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// Runs the application, which must have built without a word and must compute what it should.
fn run(build: &Build, variables: &[(&str, &str)]) -> Vec<u8> {
    assert_eq!(build.messages, "");
    let mut command = support::program(&build.program("callers"));
    let output = succeed(command.envs(variables.iter().copied()));
    assert_eq!(String::from_utf8_lossy(&output.stdout), COMPUTED);
    output.stderr
}

/// The count and the sum of each kind and name, over all its rows, and the number of those rows.
fn totals(build: &Build) -> BTreeMap<String, (u64, f64, usize)> {
    let report = run(build, &[("VPROF_FORMAT", "csv")]);
    let mut totals = BTreeMap::<String, (u64, f64, usize)>::new();
    let mut reader = csv::Reader::from_reader(&*report);
    let unit = reader.headers().unwrap().iter().position(|head| head == "unit").unwrap();
    for row in reader.into_records().map(Result::unwrap) {
        let (count, sum, rows) = totals.entry(format!("{} {}", &row[0], &row[1])).or_default();
        *count += row[5].parse::<u64>().unwrap();
        // Times differ from run to run.
        if &row[0] != "time" && &row[unit] != "ns" {
            *sum += row[6].parse().unwrap_or(0.0);
        }
        *rows += 1;
    }
    totals
}

#[test]
fn an_application_turns_on_every_probe_of_strict_libraries_in_every_edition() {
    let totals = totals(&crates::build("callers", &[ON]));
    // Three libraries each call a generic function with 3 and 5.0, and a closure that counts up.
    let expected = [
        ("value item", (12, 3 * 2 * (3 + 5), 6)),
        ("value next()", (6, 3 * (1 + 2), 6)),
        ("histogram item", (24, 3 * 4 * (3 + 5), 12)),
        ("histogram next()", (12, 3 * (5 + 6 + 7 + 8), 12)),
        ("value value", (9, 3 * (3 + 5 + 3), 1)),
        ("value named by a constant", (9, 3 * (3 + 5 + 4), 1)),
        ("histogram histogram", (27, 3 * (3 * (3 + 5) + 9 + 10 + 11), 1)),
        ("key 'k'", (9, 3 * (3 + 5 + 12), 6)),
        ("key key and value", (9, 3 * (3 + 5 + 13), 1)),
        ("key key", (9, 0, 6)),
        ("key owned", (3, 0, 3)),
        ("pair x, y", (3, 0, 3)),
        ("pair pair", (3, 0, 1)),
        ("value inner", (3, 3 * 4, 1)),
        ("value timer", (9, 0, 1)),
        ("time scope", (9, 0, 1)),
    ];
    for (probe, (count, sum, rows)) in expected {
        assert_eq!(totals.get(probe), Some(&(count, sum.into(), rows)), "{probe} in {totals:#?}");
    }
}

#[test]
fn a_name_is_one_event_across_crates() {
    let totals = totals(&crates::build("callers", &[ON]));
    assert_eq!(totals["value everywhere"], (4, 3.0 * 10.0 + 1000.0, 1));
}

#[test]
fn sites_that_a_dependency_never_hits_are_found_under_lto() {
    let settings = ["profile.dev.lto='fat'", "profile.dev.package.callers.opt-level=1"];
    let linked = crates::build("callers", &[ON, "--config", settings[0], "--config", settings[1]]);
    let found = totals(&linked);
    for probe in [
        "value uncalled value",
        "histogram uncalled histogram",
        "key uncalled key",
        "time uncalled scope",
    ] {
        assert_eq!(found.get(probe), Some(&(0, 0.0, 1)), "{probe} in {found:#?}");
    }
    assert_eq!(found, totals(&crates::build("callers", &[ON])));
}

#[test]
fn off_evaluates_each_value_once_and_prints_and_writes_nothing() {
    let (build, folder) = (crates::build("callers", &[]), tempfile::tempdir().unwrap());
    assert_eq!(run(&build, &[]), b"");
    let out = ("VPROF_OUT", folder.path().to_str().unwrap());
    assert_eq!(run(&build, &[out, ("VPROF_FORMAT", "misspelt")]), b"");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

/// A folder with the off build of vprof, compiled without cargo and so with no other library.
fn off_build() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    succeed(rustc("src/lib.rs", &folder).args(["--crate-name=vprof", "--cap-lints=allow"]));
    folder
}

/// Compiles `source` into `folder`, which is also where libraries are looked for.
fn rustc(source: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.args(["--edition=2024", "--crate-type=lib", "-O", source]).current_dir(ROOT);
    command.arg("--out-dir").arg(folder.path()).arg("-L").arg(folder.path());
    command
}

#[test]
fn off_refuses_what_on_refuses() {
    let folder = off_build();
    let headlines = |errors: &str| -> Vec<String> {
        let lines = errors.lines().filter(|line| line.starts_with("error"));
        lines.filter(|line| !line.contains("aborting")).map(String::from).collect()
    };
    for case in ["bounds", "names", "values"].map(|case| format!("tests/ecosystem/ui/probe_{case}"))
    {
        let off = rustc(&format!("{case}.rs"), &folder).arg("--extern=vprof").output().unwrap();
        let on = fs::read_to_string(format!("{ROOT}/{case}.stderr")).unwrap();
        assert_eq!(headlines(&String::from_utf8_lossy(&off.stderr)), headlines(&on));
    }
}

#[test]
fn off_is_the_same_machine_code_and_data_as_no_probe() {
    let folder = off_build();
    let [off, plain] = ["--extern=vprof", "--cfg=plain"].map(|choice| {
        succeed(
            rustc("tests/programs/callers/machine_code.rs", &folder).args(["--emit=asm", choice]),
        );
        fs::read_to_string(folder.path().join("machine_code.s")).unwrap()
    });
    assert!(plain.contains("checksum"), "{plain}");
    assert_eq!(off, plain);
}

/// The crates that a dependency on vprof adds to a build on this platform.
fn added_crates(arguments: &[&str]) -> BTreeSet<String> {
    let mut command = Command::new(env!("CARGO"));
    command.args(["tree", "--frozen", "--package=vprof", "--edges=no-dev", "--prefix=none"]);
    let tree = String::from_utf8(succeed(command.args(arguments).current_dir(ROOT)).stdout);
    let name_and_version = |line: &str| line.split(' ').take(2).collect::<Vec<_>>().join(" ");
    tree.unwrap().lines().map(name_and_version).collect()
}

#[test]
fn off_has_no_dependencies() {
    let vprof = BTreeSet::from([format!("vprof v{}", env!("CARGO_PKG_VERSION"))]);
    assert_eq!(added_crates(&["--no-default-features"]), vprof);
    assert_eq!(added_crates(&["--no-default-features", "--features=std"]), vprof);
}

/// serde_json's `PartialEq<Value> for u32` would break type inference in the crate being probed.
#[test]
fn default_features_add_at_most_24_crates_and_no_serde() {
    let added = added_crates(&[]);
    assert!((2..=24).contains(&added.len()), "{added:#?}");
    assert!(!added.iter().any(|name| name.starts_with("serde")), "{added:#?}");
}
