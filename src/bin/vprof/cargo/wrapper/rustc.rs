//! The command line that cargo has made for rustc.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use tempfile::NamedTempFile;

use super::diagnostics::Diagnostic;
use super::runtime::Runtime;
use super::shadow::Shadow;
use crate::cargo::plan::{BUILD_TOOL_MARK, Settings};

pub struct Rustc {
    /// The user's own wrappers, if any, and then the compiler.
    programs: Vec<OsString>,
    arguments: Vec<OsString>,
    /// Whether the arguments came in a file, for they were too long for a command line.
    in_file: bool,
}

/// The crate that a command line compiles.
pub struct Unit {
    pub crate_name: String,
    /// The absolute path of its root file.
    pub root: PathBuf,
    pub out_dir: PathBuf,
    /// The name of its output files, which no other unit of the build has.
    pub stem: String,
}

impl Unit {
    /// The `.d` file, which lists what the crate was made from.
    pub fn dep_info(&self) -> PathBuf {
        self.out_dir.join(format!("{}.d", self.stem))
    }
}

impl Rustc {
    pub fn new(mut words: Vec<OsString>, settings: &Settings) -> io::Result<Rustc> {
        let is_argument = |word: &OsString| word.to_string_lossy().starts_with(['-', '@']);
        let first = words.iter().position(is_argument).unwrap_or(words.len()).max(1);
        let mut arguments = words.split_off(first);
        let file = arguments.first().and_then(|first| first.to_str()?.strip_prefix('@'));
        let text = file.map(fs::read_to_string).transpose()?;
        if let Some(text) = &text {
            arguments.splice(..1, text.lines().map(OsString::from));
        }
        let programs = settings.inner_wrapper.iter().map(OsString::from).chain(words).collect();
        Ok(Rustc { programs, arguments, in_file: text.is_some() })
    }

    /// `None` if cargo or a build script is only asking the compiler something.
    pub fn unit(&self) -> Option<Unit> {
        let crate_name = self.values("--crate-name").next()?.to_owned();
        let extra = self.codegen_option("extra-filename").unwrap_or_default();
        Some(Unit {
            root: env::current_dir().ok()?.join(&self.arguments[self.input()?]),
            out_dir: self.values("--out-dir").next()?.into(),
            stem: format!("{crate_name}{extra}"),
            crate_name,
        })
    }

    /// The index of the root file. Cargo puts it after the crate's name and edition.
    fn input(&self) -> Option<usize> {
        let name = self.arguments.iter().position(|word| word == "--crate-name")? + 1;
        (name + 1..self.arguments.len())
            .find(|&at| !self.arguments[at].to_string_lossy().starts_with('-'))
    }

    /// The values of the option `name`, whether they follow it as a word or are attached to it.
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let word = |at: usize| self.arguments.get(at)?.to_str();
        (0..self.arguments.len()).filter_map(move |at| match word(at)?.strip_prefix(name)? {
            "" => word(at + 1),
            attached => attached.strip_prefix('=').or((name == "-C").then_some(attached)),
        })
    }

    fn codegen_option(&self, name: &str) -> Option<&str> {
        self.values("-C").filter_map(|option| option.strip_prefix(name)?.strip_prefix('=')).last()
    }

    pub fn compiler(&self) -> &Path {
        self.programs[self.programs.len() - 1].as_ref()
    }

    pub fn target(&self) -> Option<&str> {
        self.values("--target").next()
    }

    pub fn aborts_on_panic(&self) -> bool {
        self.codegen_option("panic") == Some("abort")
    }

    pub fn is_for_build_tool(&self) -> bool {
        self.values("-C").any(|option| option == BUILD_TOOL_MARK)
    }

    /// Whether the result is an executable. A test without a harness has no `--crate-type`.
    pub fn makes_program(&self) -> bool {
        self.values("--crate-type").all(|kind| kind == "bin")
    }

    /// Compiles the crate's files in `shadow`, under the names that the real ones would have had.
    pub fn read_from(&mut self, shadow: &Shadow) -> io::Result<()> {
        let input = self.input().expect("a unit has a root file");
        let root = PathBuf::from(&self.arguments[input]);
        // A relative path starts at the current folder, and an absolute one at its own root.
        let named_from = root.ancestors().last().unwrap_or(&root);
        let here = env::current_dir()?;
        let mut mappings = vec![(named_from.to_owned(), named_from.to_owned())];
        // Only the last mapping that fits is applied, so the user's own are repeated after ours.
        let own = self.values("--remap-path-prefix").filter_map(|mapping| mapping.rsplit_once('='));
        let own = own.filter(|(from, _)| Path::new(from).has_root() == root.has_root());
        mappings.extend(own.map(|(from, to)| (from.into(), to.into())));
        for (from, to) in mappings {
            let from = shadow.path_of(&here.join(from));
            self.arguments
                .push(format!("--remap-path-prefix={}={}", from.display(), to.display()).into());
        }
        self.arguments[input] = shadow.path_of(&here.join(root)).into();
        Ok(())
    }

    pub fn link_with(&mut self, Runtime { folder, library, macros }: &Runtime) {
        self.arguments.push(format!("-Ldependency={}", folder.display()).into());
        self.arguments.push(format!("--extern=__vprof={}", library.display()).into());
        self.arguments.push(format!("--extern=__vprof_macros={}", macros.display()).into());
        // Warnings are for the plain build. Here one could be about our code, and be denied.
        if self.values("--cap-lints").next().is_none() {
            self.arguments.push("--cap-lints=allow".into());
        }
    }

    pub fn run(&self) -> io::Result<ExitStatus> {
        let (mut command, _arguments) = self.command()?;
        command.status().map_err(|error| self.cannot_start(&error))
    }

    /// Runs, and passes each line of rustc's messages to `out` as it comes. Cargo waits for one of
    /// them before it starts on the crates that depend on this one.
    pub fn run_noting_errors(
        &self,
        out: &mut dyn Write,
    ) -> io::Result<(ExitStatus, Vec<Diagnostic>)> {
        let (mut command, _arguments) = self.command()?;
        let child = command.stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| self.cannot_start(&error))?;
        let mut errors = Vec::new();
        for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n') {
            let mut line = line?;
            errors.extend(Diagnostic::error_in(&line));
            line.push(b'\n');
            out.write_all(&line)?;
        }
        Ok((child.wait()?, errors))
    }

    /// The command, and the file of its arguments, which must last while it runs.
    fn command(&self) -> io::Result<(Command, Option<NamedTempFile>)> {
        let mut command = Command::new(&self.programs[0]);
        // A proc macro that has probes of its own is no part of the program's profile.
        command.args(&self.programs[1..]).env("VPROF_FORMAT", "none").env_remove("VPROF_SIGNALS");
        if !self.in_file {
            command.args(&self.arguments);
            return Ok((command, None));
        }
        let file = NamedTempFile::new()?;
        fs::write(&file, self.arguments.join("\n".as_ref()).as_encoded_bytes())?;
        command.arg(format!("@{}", file.path().display()));
        Ok((command, Some(file)))
    }

    fn cannot_start(&self, error: &io::Error) -> io::Error {
        io::Error::other(format!("cannot run {}: {error}", self.programs[0].display()))
    }
}
