//! The cargo command that the user typed. Its arguments pass through, and only a few are read.

use std::ffi::OsString;
use std::path::PathBuf;

/// The options of `cargo run` whose value may be the next word. Any other word that is no option
/// starts the arguments of the program.
const WITH_VALUE: [&str; 15] = [
    "--bin",
    "--color",
    "--config",
    "--example",
    "--features",
    "--jobs",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
    "-F",
    "-Z",
    "-j",
];
/// The options of `cargo vprof` that cargo has none like, and that are easily typed too late.
const OURS: [&str; 10] = [
    "--time",
    "--calls",
    "--blocks",
    "--values",
    "--probe",
    "--allocs",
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
    /// What cargo hands to the program, with the `--` if there is one.
    pub for_program: Vec<OsString>,
    pub target_dir: Option<PathBuf>,
}

impl Invocation {
    pub fn new(words: &[OsString]) -> Result<Invocation, String> {
        let text = |at: usize| words.get(at).and_then(|word| word.to_str());
        let subcommand = match (text(0), text(1)) {
            (Some("run" | "r"), _) => Subcommand::Run,
            (Some("test" | "t"), _) => Subcommand::Test,
            (Some("bench"), _) => Subcommand::Bench,
            (Some("nextest"), Some("run" | "r")) => Subcommand::Nextest,
            (Some("build" | "b"), _) => Subcommand::Build,
            (other, _) => {
                return Err(format!(
                    "expected a cargo command (run, test, bench, nextest run or build), not '{}'",
                    other.unwrap_or_default()
                ));
            }
        };
        let (mut for_cargo, mut target_dir, mut at) = (Vec::new(), None, 0);
        while let Some(word) = text(at).filter(|&word| word != "--") {
            if subcommand == Subcommand::Run && at > 0 && !word.starts_with('-') {
                break;
            }
            let (name, attached) = word.split_once('=').unzip();
            let name = name.unwrap_or(word);
            if OURS.contains(&name) {
                let command = &words[0].display();
                return Err(format!("put {name} before `{command}`; what follows that is cargo's"));
            }
            let takes_value = WITH_VALUE.contains(&word) || word == "-p";
            let value = text(at + 1).filter(|&value| takes_value && value != "--");
            match attached.or(value) {
                Some(folder) if name == "--target-dir" => target_dir = Some(folder.into()),
                _ => for_cargo.extend([word].into_iter().chain(value).map(str::to_owned)),
            }
            at += 1 + usize::from(value.is_some());
        }
        Ok(Invocation { subcommand, for_cargo, for_program: words[at..].to_vec(), target_dir })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.for_cargo.iter().any(|word| word == flag)
    }

    /// The values of the option `name`, however they are attached to it.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let is_short = !name.starts_with("--");
        let value = |at: usize| match self.for_cargo[at].strip_prefix(name)? {
            "" => self.for_cargo.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('=').or(is_short.then_some(rest)),
        };
        (0..self.for_cargo.len()).filter_map(value).collect()
    }

    /// Those of the options `names` that were given, to repeat them in another cargo command.
    pub fn repeated(&self, names: &[&str]) -> Vec<String> {
        let with_name = |&name: &&str| -> Vec<String> {
            if WITH_VALUE.contains(&name) {
                self.values(name).iter().flat_map(|value| [name, value]).map(Into::into).collect()
            } else {
                Vec::from_iter(self.has(name).then(|| name.to_owned()))
            }
        };
        names.iter().flat_map(with_name).collect()
    }

    /// Whether the build has cargo's profile `dev` or `test`.
    pub fn is_debug(&self) -> bool {
        let is_nextest = self.subcommand == Subcommand::Nextest;
        let profile = self.values(if is_nextest { "--cargo-profile" } else { "--profile" }).pop();
        // `-r` may stand among other short flags, as in `-qr`.
        let is_release = |word: &String| {
            let flags = word.strip_prefix('-').map(|flags| flags.replace(['q', 'v'], ""));
            matches!(flags.as_deref(), Some("r" | "-release"))
        };
        match profile {
            Some(profile) => matches!(profile, "dev" | "test"),
            None => self.subcommand != Subcommand::Bench && !self.for_cargo.iter().any(is_release),
        }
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
            ("run --example -- --release", "run --example"),
            ("test name --lib -- --target-dir x", "test name --lib"),
        ] {
            let invocation = typed(line).unwrap();
            assert_eq!(invocation.for_cargo.join(" "), for_cargo);
            let rest = invocation.for_program.join(" ".as_ref());
            assert_eq!(format!("{for_cargo} {}", rest.display()), line);
            assert!(invocation.target_dir.is_none() && invocation.is_debug());
        }
    }

    #[test]
    fn a_value_may_be_attached_in_each_of_cargos_ways() {
        let invocation = typed("b --target-dir=t -Fa -F b --features=c --target x").unwrap();
        assert_eq!(invocation.target_dir, Some("t".into()));
        let repeated = invocation.repeated(&["-F", "--features", "--target", "--locked"]);
        assert_eq!(repeated.join(" "), "-F a -F b --features c --target x");
    }

    #[test]
    fn the_profile_is_cargos_and_not_nextests() {
        for line in ["run -qr", "test --release", "bench", "nextest run --cargo-profile=fast"] {
            assert!(!typed(line).unwrap().is_debug(), "{line}");
        }
        for line in ["run -q", "bench --profile dev", "nextest run --profile ci"] {
            assert!(typed(line).unwrap().is_debug(), "{line}");
        }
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
