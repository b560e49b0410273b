//! Every file that rustc compiles is probed or is listed.

use super::project::Project;

const STEP: &str = "pub fn step() {}";

fn unreached(stderr: &str) -> Vec<&str> {
    stderr.lines().filter_map(|line| line.strip_prefix("vprof: unreached: ")).collect()
}

#[test]
fn a_file_that_no_outline_finds_is_listed_also_when_nothing_is_compiled() {
    let project = Project::new("hiding", "[dependencies]\nrules.path = '../rules'");
    project.package("../rules", "rules", "2021", "");
    project.write(
        "../rules/src/lib.rs",
        "#[macro_export] macro_rules! flat { ($n:ident) => { mod $n; } }",
    );
    project.write("src/main.rs", r#"rules::flat!(lexer); rules::flat!(types); mod loud;
        macro_rules! at { ($file:literal) => { #[path = $file] mod back; } } at!("soft.txt");
        fn main() { lexer::step(); back::step(); drop((include_str!("text.rs"), include_str!("notes.md"))) }"#);
    for file in ["lexer.rs", "loud.rs", "soft.txt", "text.rs"] {
        project.write(&format!("src/{file}"), STEP);
    }
    project.write("src/types.rs", "pub struct Plain;").write("src/notes.md", "`fn a() {}`");

    let listed = |pattern| {
        let stderr = project.profile(&["--calls", pattern, "--unreached", "run"]).stderr;
        Vec::from_iter(
            unreached(&stderr).iter().map(|line| line.split(' ').next().unwrap().to_owned()),
        )
    };
    for _ in 0..2 {
        assert_eq!(listed("*"), ["src/lexer.rs", "src/soft.txt"]);
    }
    assert_eq!(listed("-src/l*.rs"), ["src/soft.txt"]);
    let stderr = project.profile(&["--calls", "*", "run"]).stderr;
    let said = Vec::from_iter(stderr.lines().filter(|line| line.contains("be probed")));
    assert!(
        matches!(said[..], [line] if line.contains("2 files that could not be edited; --unreached")),
        "{stderr}"
    );
}

#[test]
fn a_file_that_the_build_script_writes_is_listed_until_it_holds_still() {
    let project = Project::new("generating", "");
    project.write(
        "build.rs",
        r#"fn main() {
        println!("cargo::rerun-if-env-changed=NAME");
        let text = format!("pub fn step() {{}} // {}", std::env::var("NAME").unwrap());
        std::fs::write("src/made.rs", text).unwrap();
    }"#,
    );
    project.write("src/main.rs", "mod made; fn main() { made::step() }");
    for (name, is_probed) in [("a", false), ("a", true), ("b", false)] {
        let mut command =
            project.cargo(&["vprof", "-o", "../report.csv", "--calls=*", "--unreached", "run"]);
        let report = project.report(command.env("NAME", name));
        assert_eq!(
            report.counts("calls").contains(&"generating::made::step 1".to_owned()),
            is_probed
        );
        assert_eq!(unreached(&report.stderr).len(), usize::from(!is_probed), "{}", report.stderr);
    }
}

#[test]
fn a_pattern_may_have_a_raw_name_or_the_name_of_a_package() {
    let project = Project::new("naming", "[dependencies]\nsum-5.path = '../outside'");
    project
        .package("../outside", "sum-5", "2021", "[lib]\nname = 'total'")
        .write("../outside/src/lib.rs", STEP);
    project
        .write("src/main.rs", "mod r#type; fn main() { r#type::step(); total::step() }")
        .write("src/type.rs", STEP);
    for pattern in ["*::r#type::*", "*::type::*", "sum-5::*", "sum_5::step", "total::*"] {
        let report = project.profile(&["--calls", pattern, "run"]);
        assert_eq!(report.rows("calls", &["count"]), ["1"], "{pattern}");
        assert!(!report.stderr.contains("put no probe"), "{}", report.stderr);
    }
    let table = project.vprof(&["--calls", "total::*", "run"]).stdout;
    assert!(table.contains(" outside/src/lib.rs:1"), "{table}");
}
