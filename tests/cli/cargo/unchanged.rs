//! What builds and runs under cargo does so with probes, and gives the same output.

use super::project::Project;

#[test]
fn a_program_that_includes_its_own_source_gets_the_original() {
    let program = r#"mod other; mod third;
        macro_rules! text { ($path:literal) => { include_str!($path) } }
        fn main() { print!("{}{}{}", include_str!("main.rs"), include_str!(concat!("oth", "er.rs",)), text!("third.rs")) }"#;
    let project = Project::new("quine", "");
    project
        .write("src/main.rs", program)
        .write("src/other.rs", "fn a() {}")
        .write("src/third.rs", "fn b() {}");
    let report = project.profile(&["--calls", "*", "--unreached", "run"]);
    assert_eq!(report.stdout, format!("{program}fn a() {{}}fn b() {{}}"));
    assert_eq!(report.counts("calls"), ["quine::main 1", "quine::other::a 0"]);
    assert!(report.stderr.contains("quine::third::b (src/third.rs:1), a function in a file that"));
}

#[test]
fn a_proc_macro_finds_the_originals_beside_the_source() {
    let project = Project::new("reading", "[dependencies]\nbeside.path = 'beside'");
    project.package("beside", "beside", "2021", "[lib]\nproc-macro = true");
    project.write("beside/src/lib.rs", r#"use proc_macro::{Span, TokenStream};
        #[proc_macro] pub fn both(name: TokenStream) -> TokenStream {
            let path = Span::call_site().local_file().unwrap().with_file_name(name.to_string().trim_matches('"'));
            let path = std::path::absolute(path).unwrap();
            format!("({:?}, {path:?})", std::fs::read_to_string(&path).unwrap()).parse().unwrap()
        }"#);
    project.write("src/shader.rs", "fn shade() {}").write("src/main.rs", r#"mod shader;
        fn main() { let (text, path) = beside::both!("shader.rs"); print!("{text} {}", std::fs::read_to_string(path).unwrap()) }"#);
    let report = project.profile(&["--calls", "*", "run"]);
    assert_eq!(report.stdout, "fn shade() {} fn shade() {}");
    assert!(report.stderr.contains("The proc macro beside looks for files"), "{}", report.stderr);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn two_rust_dylibs_share_one_runtime() {
    let project =
        Project::new("linking", "[dependencies]\nleft.path = 'left'\nright.path = 'right'");
    for name in ["left", "right"] {
        project.package(name, name, "2021", "[lib]\ncrate-type = ['dylib']");
        project.write(&format!("{name}/src/lib.rs"), "pub fn f() {}");
    }
    project.write("src/main.rs", "fn main() { left::f(); right::f(); right::f() }");
    assert_eq!(
        project.profile(&["run"]).counts("time"),
        ["left::f 1", "linking::main 1", "right::f 2"]
    );
}

#[test]
fn a_crate_with_its_own_panic_handler_is_left_as_it_is() {
    let project = Project::new("hosting", "");
    project.write(
        "Cargo.toml",
        "package = { name = 'hosting', edition = '2024' }\n\
        workspace.members = ['firmware']\nprofile.dev.panic = 'abort'",
    );
    project.write("src/main.rs", "fn main() {}");
    project
        .package("part", "part", "2021", "")
        .write("part/src/lib.rs", "#![no_std] pub fn f() {}");
    project.package(
        "firmware",
        "firmware",
        "2021",
        "[lib]\ncrate-type = ['staticlib']\n[dependencies]\npart.path = '../part'",
    );
    project.write(
        "firmware/src/lib.rs",
        "#![no_std] #[panic_handler] fn p(_: &core::panic::PanicInfo) -> ! { part::f(); loop {} }",
    );

    let build = |pattern| {
        project.vprof(&["--allocs", "--unreached", "--time", pattern, "build", "--workspace"])
    };
    let outcome = build("*");
    assert!(
        outcome.status == Some(101) && outcome.stderr.contains("with --time '-part::*'"),
        "{}",
        outcome.stderr
    );
    let outcome = build("-part::*");
    assert!(
        outcome.status == Some(0) && outcome.stderr.contains("unreached: firmware/src/lib.rs"),
        "{}",
        outcome.stderr
    );
    let outcome = build("hosting::*");
    assert!(
        outcome.status == Some(0) && !outcome.stderr.contains("unreached"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn any_other_failure_names_the_crate_and_the_way_to_leave_it_out() {
    let project = Project::new("clashing", "");
    project.write("src/main.rs", "mod __vprof {} fn main() {}");
    let stderr = project.vprof(&["--calls", "*", "--blocks", "*", "run"]).stderr;
    assert!(
        stderr.contains("leave it out with --calls '-clashing::*' --blocks '-clashing::*'"),
        "{stderr}"
    );
}

#[test]
fn frames_stay_small_in_each_unoptimised_crate_and_a_long_chain_compiles() {
    let profile = "[profile.quick]\ninherits = 'release'\nopt-level = 0";
    let project = Project::new("deep", profile);
    let chain = String::from_iter((0..600).map(|arm| format!("if n == {arm} {{ {arm} }} else ")));
    project.write("src/main.rs", &format!("fn classify(n: u32) -> u32 {{ {chain} {{ 0 }} }}
        fn descend(depth: u32) -> u32 {{ if depth == 0 {{ classify(7) }} else {{ 1 + descend(depth - 1) }} }}
        fn main() {{ std::thread::Builder::new().stack_size(1 << 20).spawn(|| descend(1000)).unwrap().join().unwrap(); }}"));
    let report = project.profile(&["--values", "*", "--time", "*", "run", "--profile", "quick"]);
    assert!(report.counts("time").contains(&"deep::descend 1001".to_owned()));
    assert!(report.counts("value").contains(&"deep::classify(n) 1".to_owned()));
}

#[test]
fn variant_needs_no_debug() {
    let project = Project::new("varying", "[dependencies]\nops.path = '../ops'");
    project.package("../ops", "ops", "2015", "");
    project.write("../ops/src/lib.rs", "#![no_std] pub enum Op<'a, T> where T: Copy { Add(&'a T), #[cfg(any())] Gone, Neg { by: T } }");
    project.write("src/main.rs", "enum Never {} enum Own { r#A }
        impl std::fmt::Debug for Own { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str(\"Shown\") } }
        fn main() { for op in [ops::Op::Add(&1), ops::Op::Neg { by: 2 }, ops::Op::Add(&3)].map(Box::new) {
            drop(op)
        } }");
    let report = project.profile(&[
        "--probe",
        "src/main.rs:4 kprof!(variant(op), 5)",
        "--probe",
        "src/main.rs:4 nkprof!(\"own\", variant(Own::A))",
        "run",
    ]);
    let expected = ["own Shown 3", "variant(&op) Add 2", "variant(&op) Neg 1"];
    assert_eq!(report.rows("key", &["name", "key", "count"]), expected);
}
