//! The cargo command that the user typed. Its arguments pass through, and only a few are read.

use std::ffi::OsString;
use std::path::PathBuf;

use super::cargo_options::CargoOptions;

/// The options of `cargo vprof` that cargo has none like, and that are easily typed too late.
const OURS: [&str; 12] = [
    "--time",
    "--exact",
    "--calls",
    "--blocks",
    "--values",
    "--probe",
    "--allocs",
    "--heap",
    "--skip-short",
    "--unreached",
    "--format",
    "-o",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subcommand {
    Run,
    Test,
    Bench,
    Nextest,
    Build,
}

#[derive(Debug)]
pub struct Invocation {
    pub subcommand: Subcommand,
    /// The subcommand and cargo's own arguments, without `--target-dir`.
    pub for_cargo: Vec<String>,
    /// Each option among those, by its long name if it has one, with its value.
    options: Vec<(String, Option<String>)>,
    /// What cargo hands to the program, with the `--` if there is one.
    pub for_program: Vec<OsString>,
    pub target_dir: Option<PathBuf>,
}

impl Invocation {
    pub fn new(words: &[OsString]) -> Result<Invocation, String> {
        let text = |at: usize| words.get(at).and_then(|word| word.to_str());
        let (subcommand, name): (_, &[&str]) = match (text(0), text(1)) {
            (Some("run" | "r"), _) => (Subcommand::Run, &["run"]),
            (Some("test" | "t"), _) => (Subcommand::Test, &["test"]),
            (Some("bench"), _) => (Subcommand::Bench, &["bench"]),
            (Some("nextest"), Some("run" | "r")) => (Subcommand::Nextest, &["nextest", "run"]),
            (Some("build" | "b"), _) => (Subcommand::Build, &["build"]),
            (other, _) => {
                return Err(format!(
                    "expected a cargo command (run, test, bench, nextest run or build), not '{}'",
                    other.unwrap_or_default()
                ));
            }
        };
        let known = CargoOptions::of(name)?;
        let (mut for_cargo, mut options) = (Vec::new(), Vec::new());
        let (mut target_dir, mut at) = (None, 0);
        while let Some(word) = text(at).filter(|&word| word != "--") {
            if subcommand == Subcommand::Run && at > 0 && !word.starts_with('-') {
                break;
            }
            let (found, length) = known.read(word, text(at + 1));
            if let Some((name, _)) = found.iter().find(|(name, _)| OURS.contains(&name.as_str())) {
                let command = &words[0].display();
                return Err(format!("put {name} before `{command}`; what follows that is cargo's"));
            }
            match &found[..] {
                [(name, Some(folder))] if name == "--target-dir" => {
                    target_dir = Some(folder.into())
                }
                _ => for_cargo.extend((at..at + length).filter_map(text).map(str::to_owned)),
            }
            options.extend(found);
            at += length;
        }
        let for_program = words[at..].to_vec();
        Ok(Invocation { subcommand, for_cargo, options, for_program, target_dir })
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        let given = self.options.iter().filter(move |(name, _)| name == option);
        given.filter_map(|(_, value)| value.as_deref())
    }

    /// Those of the options `names` that were given, to repeat them in another cargo command.
    pub fn repeated(&self, names: &[&str]) -> Vec<String> {
        let given = self.options.iter().filter(|(name, _)| names.contains(&name.as_str()));
        given.flat_map(|(name, value)| [name].into_iter().chain(value)).cloned().collect()
    }
}

/// Refuses the `words` of `cargo vprof` if an option that lacks its pattern would take the cargo
/// command for one, as in `--time run --release`. clap would blame the word after that.
pub fn refuse_missing_pattern(words: &[OsString]) -> Result<(), String> {
    let words = words.iter().take_while(|&word| word != "--");
    let words = Vec::from_iter(words.map(|word| word.to_str().unwrap_or_default()));
    let is_command =
        |&at: &usize| ["run", "r", "test", "t", "bench", "build", "b"].contains(&words[at]);
    match Vec::from_iter((0..words.len()).filter(is_command))[..] {
        [at @ (1..)] if ["--time", "--calls", "--blocks", "--values"].contains(&words[at - 1]) => {
            let (option, command) = (words[at - 1], words[at]);
            Err(format!("{option} needs a pattern, as in: cargo vprof {option} '*' {command}"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(line: &str) -> Result<Invocation, String> {
        Invocation::new(&Vec::from_iter(line.split(' ').map(OsString::from)))
    }

    #[test]
    fn the_arguments_of_the_program_are_not_read() {
        for (line, for_cargo) in [
            ("run -p app --bin b input --target-dir x --time", "run -p app --bin b"),
            ("run -qrp app input", "run -qrp app"),
            ("run -rpapp input", "run -rpapp"),
            ("run --timings input", "run --timings"),
            ("run --example -- --release", "run --example"),
            ("test name --lib -- --target-dir x", "test name --lib"),
        ] {
            let invocation = typed(line).unwrap();
            assert_eq!(invocation.for_cargo.join(" "), for_cargo);
            let rest = invocation.for_program.join(" ".as_ref());
            assert_eq!(format!("{for_cargo} {}", rest.display()), line);
            assert!(invocation.target_dir.is_none());
        }
    }

    #[test]
    fn a_value_may_be_attached_in_each_of_cargos_ways() {
        let invocation = typed("b --target-dir=t -Fa -qF b --features=c -rF=d --target x").unwrap();
        assert_eq!(invocation.target_dir, Some("t".into()));
        let repeated = invocation.repeated(&["--features", "--target", "--locked"]);
        assert_eq!(
            repeated.join(" "),
            "--features a --features b --features c --features d --target x"
        );
        assert!(invocation.has("--quiet") && invocation.has("--release"));
    }

    #[test]
    fn a_pattern_may_be_the_name_of_a_cargo_command() {
        for line in ["--time bench r", "run input --time test", "r -- --calls test"] {
            let words = Vec::from_iter(line.split(' ').map(OsString::from));
            assert_eq!(refuse_missing_pattern(&words), Ok(()), "{line}");
        }
    }

    #[test]
    fn a_wrong_command_and_a_late_option_are_named() {
        assert!(typed("check").unwrap_err().contains("not 'check'"));
        assert!(typed("run --calls=*").unwrap_err().starts_with("put --calls before `run`"));
    }
}
