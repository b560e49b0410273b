//! The command line that cargo has made for rustc.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use tempfile::NamedTempFile;

use super::diagnostics::Diagnostic;
use super::shadow::Shadow;
use crate::cargo::link;
use crate::cargo::plan::{self, BUILD_TOOL_MARK, Runtime, Settings};

/// The bytes of stack for compiling a probed crate. Probes nest code deeper, and rustc's usual 8 MiB
/// may have been just enough.
const STACK: usize = 256 << 20;

#[derive(Clone)]
pub struct Rustc {
    /// The user's own wrappers, if any, and then the compiler.
    programs: Vec<OsString>,
    arguments: Vec<OsString>,
    /// Whether the arguments came in a file, for they were too long for a command line.
    in_file: bool,
    is_probed: bool,
}

/// How a compilation ended.
pub struct Outcome {
    pub status: ExitStatus,
    pub errors: Vec<Diagnostic>,
    /// The messages from the first error on, which are not passed on if there is another attempt.
    pub held_back: Vec<u8>,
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
        Ok(Rustc { programs, arguments, in_file: text.is_some(), is_probed: false })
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

    /// The runtime that the crate would link with, or `None` if it is for a build tool.
    pub fn runtime<'a>(&self, settings: &'a Settings) -> Option<&'a Runtime> {
        let platform = self.values("--target").next().map(plan::platform_name);
        let fits = |runtime: &&Runtime| match platform {
            Some(platform) => platform == plan::platform_name(&runtime.platform),
            None => !settings.names_platforms,
        };
        let is_marked = self.values("-C").any(|option| option == BUILD_TOOL_MARK);
        settings.runtimes.iter().find(fits).filter(|_| !is_marked)
    }

    /// Whether the crate `name` is a direct dependency.
    pub fn links(&self, name: &str) -> bool {
        let mut files = self.values("--extern").filter_map(|value| value.split_once('='));
        files.any(|(_, file)| Runtime::crate_in(file.as_ref()) == name)
    }

    /// Whether the result is an executable. A test without a harness has no `--crate-type`.
    pub fn makes_program(&self) -> bool {
        self.values("--crate-type").all(|kind| kind == "bin")
    }

    /// The same command line with one more `cfg`.
    pub fn with_cfg(mut self, cfg: &str) -> Rustc {
        self.arguments.push(format!("--cfg={cfg}").into());
        self
    }

    /// Compiles the crate's files in `shadow`, under the names that the real ones would have had.
    pub fn read_from(&mut self, shadow: &Shadow) -> io::Result<()> {
        self.widen_remapping();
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

    /// Lets our mappings apply everywhere. One scope holds for all mappings, so the user's own stay
    /// only if they reach `file!()`, which is what the program can see.
    fn widen_remapping(&mut self) {
        const SCOPE: &str = "--remap-path-scope";
        let Some(scopes) = self.values(SCOPE).last() else { return };
        if !scopes.split(',').any(|scope| ["macro", "object", "all"].contains(&scope)) {
            self.remove("--remap-path-prefix");
        }
        self.remove(SCOPE);
    }

    fn remove(&mut self, option: &str) {
        let mut is_value = false;
        self.arguments.retain(|word| {
            let is_attached = word.to_string_lossy().starts_with(&format!("{option}="));
            !std::mem::replace(&mut is_value, word == option) && !is_value && !is_attached
        });
    }

    /// Links the crate that goes to `out_dir` with `runtime`.
    ///
    /// The runtime's files are put into `out_dir` too. There every compiler finds them that loads the
    /// probed crate, even rustdoc, which cargo starts without the wrapper.
    pub fn link_with(&mut self, runtime: &Runtime, out_dir: &Path) -> io::Result<()> {
        for file in &runtime.files {
            let beside = out_dir.join(file.file_name().unwrap_or_default());
            link::hard(file, &beside)?;
            if let name @ ("vprof" | "vprof_macros") = Runtime::crate_in(file) {
                self.arguments.push(format!("--extern=__{name}={}", beside.display()).into());
            }
        }
        self.arguments.push(format!("-Ldependency={}", out_dir.display()).into());
        let is_optimised = self.arguments.iter().any(|word| word == "-O")
            || self.codegen_option("opt-level").is_some_and(|level| level != "0");
        self.arguments.extend(is_optimised.then(|| "--cfg=vprof_optimised".into()));
        self.is_probed = true;
        // Warnings are for the plain build. Here one could be about our code, and be denied.
        if self.values("--cap-lints").next().is_none() {
            self.arguments.push("--cap-lints=allow".into());
        }
        Ok(())
    }

    /// Tells the compiler that the code will be in no shared library, so that it reaches a thread-local
    /// with one instruction. Only on Linux is that the usual model's only difference.
    pub fn assume_program(&mut self, runtime: &Runtime) {
        if runtime.platform.ends_with("-linux-gnu")
            && self.codegen_option("relocation-model").is_none()
        {
            self.arguments.push("-Crelocation-model=pie".into());
        }
    }

    pub fn run(&self) -> io::Result<ExitStatus> {
        let (mut command, _arguments) = self.command()?;
        command.status().map_err(|error| self.cannot_start(&error))
    }

    /// Runs, and passes on each of rustc's messages as it comes, up to the first error. Cargo waits
    /// for one of them before it starts on the crates that depend on this one.
    pub fn run_noting_errors(&self) -> io::Result<Outcome> {
        let (mut command, _arguments) = self.command()?;
        let child = command.stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| self.cannot_start(&error))?;
        let (mut errors, mut held_back) = (Vec::new(), Vec::new());
        for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n') {
            let mut line = line?;
            errors.extend(Diagnostic::error_in(&line));
            line.push(b'\n');
            match errors.is_empty() {
                true => io::stderr().write_all(&line)?,
                false => held_back.extend(line),
            }
        }
        Ok(Outcome { status: child.wait()?, errors, held_back })
    }

    /// The command, and the file of its arguments, which must last while it runs.
    fn command(&self) -> io::Result<(Command, Option<NamedTempFile>)> {
        let mut command = Command::new(&self.programs[0]);
        // A proc macro that has probes of its own is no part of the program's profile.
        command.args(&self.programs[1..]).env("VPROF_FORMAT", "none").env_remove("VPROF_SIGNALS");
        if self.is_probed && env::var_os("RUST_MIN_STACK").is_none() {
            command.env("RUST_MIN_STACK", STACK.to_string());
        }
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
