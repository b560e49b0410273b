//! Building `probes.c`, and running its scenarios.
//!
//! The compiler is `cc` as C99, unless `VPROF_TEST_CC` gives another with its options.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::LazyLock;
use std::{env, fs};

use vprof::Profile;

/// The source's path, as the compiler is given it.
pub const FILE: &str = "tests/c/probes.c";
const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// The program with its probes on, and the static library.
pub static PROBED: LazyLock<PathBuf> =
    LazyLock::new(|| build("static", &["-DDOPROF", &library("libvprof_c.a"), "-lm", "-ldl"]));

/// The path of a library, which cargo has put beside this test.
pub fn library(name: &str) -> String {
    env::current_exe().unwrap().with_file_name(name).to_str().unwrap().to_owned()
}

/// Compiles and links the program, and fails on any warning.
pub fn build(name: &str, options: &[&str]) -> PathBuf {
    let compiler = env::var("VPROF_TEST_CC").unwrap_or("cc -std=c99".to_owned());
    let mut words = compiler.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).args(["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror", "-pthread"]);
    command.args(["-Iinclude", FILE, "-x", "none"]).args(options).current_dir(PACKAGE);

    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("probes-{name}"));
    // Another test process may be running an earlier build.
    let fresh = program.with_extension(process::id().to_string());
    let output = command.arg("-o").arg(&fresh).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::rename(fresh, &program).unwrap();
    program
}

/// The stdout and stderr of a scenario, run with no `VPROF_` variables but these.
pub fn run(program: &Path, scenario: &str, variables: &[(&str, &str)]) -> (String, String) {
    run_in(PACKAGE, program, scenario, variables)
}

/// As [`run`], in another folder than the one where the program was compiled.
pub fn run_in(
    folder: &str,
    program: &Path,
    scenario: &str,
    variables: &[(&str, &str)],
) -> (String, String) {
    let mut command = Command::new(program);
    command.current_dir(folder);
    for (name, _) in
        env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"VPROF_"))
    {
        command.env_remove(name);
    }
    let output = command.arg(scenario).envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{}: {stderr}", output.status);
    (stdout, stderr)
}

/// The profile of a scenario.
pub fn profile(scenario: &str) -> Profile {
    Profile::from_json(&run(&PROBED, scenario, &[("VPROF_FORMAT", "json")]).1).unwrap()
}

/// The number of the line that has the comment `/* @name */`.
pub fn line(name: &str) -> u32 {
    let comment = format!("/* @{name} */");
    include_str!("probes.c").lines().position(|line| line.ends_with(&comment)).unwrap() as u32 + 1
}
