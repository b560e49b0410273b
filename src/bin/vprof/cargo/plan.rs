//! What `cargo vprof` tells the wrapper: the settings of the build, and a plan for each crate.
//!
//! The settings lie beside the link by which cargo starts the wrapper. A crate has a variable that
//! holds the digest of its plan, which is also the name of the plan's file. The wrapper lists that
//! variable in the crate's `.d` file, so cargo rebuilds a crate exactly when its plan has changed,
//! appeared or gone.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};
use vprof::__cli;

use super::link;

/// The variable that marks the environment of the user's command, for the runtime to find. The names
/// of the crates' variables start with it.
pub const VARIABLE: &str = "VPROF_CARGO";
/// The name of the link to this program by which it knows that it is the wrapper.
pub const WRAPPER: &str = "vprof-rustc";

/// The number of codegen units that marks what is compiled for a build script or a proc macro.
/// Nothing else tells a wrapper so, and the mark also stops cargo from sharing such a crate with
/// the program. It is one more than the usual number, and has no other effect. A profile can
/// override it for a package, which is then probed, and whose hits in the build are thrown away.
pub const BUILD_TOOL_MARK: &str = "codegen-units=257";

/// The `cfg` that turns off the derives of `--census`: all of them, or with a value that of one type.
pub const WITHOUT_CENSUS: &str = "vprof_without_census";

#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// Our own folder for intermediate files.
    pub folder: PathBuf,
    /// The user's own wrapper of rustc.
    pub inner_wrapper: Option<PathBuf>,
    /// Where the programs save their profiles, if any are to run.
    pub profiles: Option<PathBuf>,
    /// Whether cargo was given a `--target`, so that a crate without one is for a build tool.
    pub names_platforms: bool,
    /// Whether no crate of the build can become part of a shared library.
    pub is_all_for_programs: bool,
    pub runtimes: Vec<Runtime>,
    /// The name of each crate that has a plan, and the options that would leave it out.
    pub probed: Vec<(String, String)>,
}

/// The build of vprof that probed crates link with on one platform.
#[derive(Debug, Serialize, Deserialize)]
pub struct Runtime {
    pub platform: String,
    /// Its libraries and their dependencies. No other build of it has files of these names.
    pub files: Vec<PathBuf>,
}

/// How one crate is to be changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub files: Vec<EditedFile>,
    /// The folder of each of the crate's files, as rustc reaches it.
    pub folders: Vec<PathBuf>,
    pub probes: Vec<PlacedProbe>,
    /// If allocations are counted: by what, and the crates whose own global allocator is wrapped in that.
    pub allocators: Option<(Allocator, Vec<String>)>,
    /// Whether its types have the derive for a census.
    pub derives_census: bool,
    /// Whether all that it does is to give a program an allocator.
    pub is_only_for_programs: bool,
    /// The package's folder, if a macro may keep the path by which the compiler reached a file in it.
    pub kept_folder: Option<PathBuf>,
}

/// One of the library's allocators. Each is displayed by `Debug` as the name of its type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Allocator {
    Alloc,
    Heap,
}

#[derive(Serialize, Deserialize)]
pub struct EditedFile {
    pub path: PathBuf,
    /// The digest of the text that the edits are for.
    pub digest: String,
    /// In the order of the text. They do not overlap, and none moves a line.
    pub edits: Vec<Edit>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
}

/// A `--probe` or a `--census`, for the message if it does not compile.
#[derive(Serialize, Deserialize)]
pub struct PlacedProbe {
    /// The option, with its name.
    pub typed: String,
    /// The text that was inserted for it.
    pub statement: String,
}

/// A short text that differs for different `bytes`, and can be part of a file's name.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016X}", __cli::source_fingerprint(bytes.as_ref()) as u64)
}

/// The variable that names the plan for the crate of this name and root file.
pub fn variable(crate_name: &str, root: &Path) -> String {
    let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
    format!("{VARIABLE}_{}", digest(format!("{crate_name} {}", root.display())))
}

/// The name of the folder in which cargo builds for `platform`, which may be the path of a JSON file.
pub fn platform_name(platform: &str) -> &OsStr {
    Path::new(platform.trim_end_matches(".json")).file_name().unwrap_or_default()
}

impl Runtime {
    /// The name of the crate in one of its files.
    pub fn crate_in(file: &Path) -> &str {
        let name = file.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let is_prefixed = cfg!(unix) || name.ends_with(".rlib");
        let name = name.strip_prefix("lib").filter(|_| is_prefixed).unwrap_or(name);
        name.split('-').next().unwrap_or_default()
    }
}

impl Settings {
    /// Stores the settings, and returns the link that starts the wrapper with them.
    pub fn install(&self) -> io::Result<PathBuf> {
        let wrapper = self.folder.join(WRAPPER).with_extension(env::consts::EXE_EXTENSION);
        fs::create_dir_all(&self.folder)?;
        __cli::replace_file(&wrapper.with_extension("json"), &serde_json::to_vec(self)?)?;
        let _ = fs::remove_file(&wrapper);
        link::symbolic(&env::current_exe()?, &wrapper)?;
        Ok(wrapper)
    }

    pub fn of_wrapper(link: &Path) -> io::Result<Settings> {
        Ok(serde_json::from_slice(&fs::read(link.with_extension("json"))?)?)
    }

    /// Stores `plan`, and returns the value for its crate's variable.
    pub fn save(&self, plan: &Plan) -> io::Result<String> {
        let json = serde_json::to_string(plan)?;
        // With another runtime, the same edits give another crate.
        let name = digest(format!("{:?} {} {json}", self.runtimes, self.is_all_for_programs));
        let path = self.plan_file(&name);
        if !path.exists() {
            fs::create_dir_all(self.folder.join("plans"))?;
            __cli::replace_file(&path, json.as_bytes())?;
        }
        Ok(name)
    }

    pub fn load(&self, name: &str) -> io::Result<Plan> {
        Ok(serde_json::from_slice(&fs::read(self.plan_file(name))?)?)
    }

    fn plan_file(&self, name: &str) -> PathBuf {
        self.folder.join("plans").join(name).with_extension("json")
    }
}

impl Edit {
    pub fn insert(at: usize, text: impl Into<String>) -> Edit {
        Edit { bytes: at..at, text: text.into() }
    }
}

impl EditedFile {
    /// The file with its edits, unless it is no longer the one that they were made for. A build
    /// script may have written it since.
    pub fn text(&self) -> Option<String> {
        let original =
            fs::read_to_string(&self.path).ok().filter(|it| digest(it) == self.digest)?;
        let (mut text, mut done) = (String::new(), 0);
        for edit in &self.edits {
            text.extend([&original[done..edit.bytes.start], &edit.text]);
            done = edit.bytes.end;
        }
        Some(text + &original[done..])
    }
}
