//! The attributes change nothing else. The oracle is the same program without them.

use crate::support;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const EDITIONS: [&str; 3] = ["2018", "2021", "2024"];

const VARIANTS: [(&str, &str); 6] = [
    ("plain", ""),
    ("blocks", "#[vprof::blocks]"),
    ("stacked", "#[vprof::calls] #[vprof::time] #[vprof::blocks]"),
    ("created", "#[vprof::blocks] #[vprof::calls(created)] #[vprof::time(created)]"),
    ("values", "#[vprof::values]"),
    ("all", "#[vprof::values] #[vprof::time(created, quantiles)] #[vprof::blocks]"),
];

#[derive(Default)]
struct Program {
    executable: Option<PathBuf>,
    /// Each warning's lint and line.
    warnings: BTreeSet<(String, u64)>,
}

fn write(path: PathBuf, text: &str) {
    // An untouched file is not compiled again.
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn write_package(folder: &Path, name: &str, edition: &str, dependency: &str) {
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '{edition}'\n\
         [features]\non = ['{dependency}/enabled']\n\
         [dependencies.{dependency}]\npackage = 'vprof'\npath = '{}'\n\
         default-features = false\nfeatures = ['macros']\n",
        env!("CARGO_MANIFEST_DIR"),
    );
    write(folder.join(name).join("Cargo.toml"), &manifest);
}

fn write_workspace() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("attributes");
    for edition in EDITIONS {
        let (behaviour, strict) = (format!("behaviour{edition}"), format!("strict{edition}"));
        write_package(&folder, &behaviour, edition, "vprof");
        for (variant, attributes) in VARIANTS {
            let source = include_str!("programs/behaviour.rs").replace("// ATTRIBUTES", attributes);
            write(folder.join(format!("{behaviour}/src/bin/{variant}{edition}.rs")), &source);
        }
        write_package(&folder, &strict, edition, "profiler");
        write(folder.join(strict).join("src/lib.rs"), include_str!("programs/strict.rs"));
    }
    let manifest = "[workspace]\nmembers = ['behaviour*', 'strict*']\nresolver = '3'\n\
                    [profile.dev]\ndebug = false\nincremental = false\n";
    write(folder.join("Cargo.toml"), manifest);
    let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock");
    fs::copy(lock, folder.join("Cargo.lock")).unwrap();
    folder
}

fn build(folder: &Path, features: &str) -> BTreeMap<String, Program> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--message-format=json", "--target-dir=target"])
        .args(["--features", features])
        // The program is meant to warn.
        .env_remove("RUSTFLAGS")
        .current_dir(folder)
        .output()
        .unwrap();
    let mut programs = BTreeMap::<String, Program>::new();
    let mut errors = String::from_utf8(output.stderr).unwrap();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        let Some(name) = event["target"]["name"].as_str() else { continue };
        let program = programs.entry(name.to_owned()).or_default();
        program.executable = event["executable"].as_str().map(PathBuf::from);
        let message = &event["message"];
        if message["level"] == "error" {
            errors += message["rendered"].as_str().unwrap();
        } else if let Some(lint) = message["code"]["code"].as_str() {
            let spans = message["spans"].as_array().unwrap();
            let primary = spans.iter().find(|span| span["is_primary"] == true).unwrap();
            program.warnings.insert((lint.to_owned(), primary["line_start"].as_u64().unwrap()));
        }
    }
    assert!(output.status.success(), "{errors}");
    programs
}

fn output(program: &Program) -> String {
    let output = support::program(program.executable.as_ref().unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn programs_behave_and_warn_as_without_attributes_in_every_edition_on_and_off() {
    let folder = write_workspace();
    for features in ["on", ""] {
        let programs = build(&folder, features);
        for edition in EDITIONS {
            let plain = &programs[&format!("plain{edition}")];
            assert!(plain.warnings.len() >= 9, "{:?}", plain.warnings);
            for (variant, _) in &VARIANTS[1..] {
                let name = format!("{variant}{edition}");
                assert_eq!(output(&programs[&name]), output(plain), "{name} [{features}]");
                assert_eq!(programs[&name].warnings, plain.warnings, "{name} [{features}]");
            }
        }
    }
}
