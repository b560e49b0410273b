//! What `cargo vprof` tells the wrapper: the settings of the build, and a plan for each crate.
//!
//! Both travel in environment variables. A crate's variable holds the digest of its plan, which is
//! also the name of the plan's file. The wrapper lists that variable in the crate's `.d` file, so
//! cargo rebuilds a crate exactly when its plan has changed, appeared or gone.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};
use vprof::__cli;

/// The variable that holds the [`Settings`], and the start of the names of the crates' variables.
pub const VARIABLE: &str = "VPROF_CARGO";

/// The number of codegen units that marks what is compiled for a build script or a proc macro.
/// Nothing else tells a wrapper so, and the mark also stops cargo from sharing such a crate with
/// the program. It is one more than the usual number, and has no other effect.
pub const BUILD_TOOL_MARK: &str = "codegen-units=257";

#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// Our own folder under the target folder.
    pub folder: PathBuf,
    /// The user's own wrapper of rustc.
    pub inner_wrapper: Option<PathBuf>,
    pub offline: bool,
    pub runtime: RuntimeOptions,
}

/// What is asked of the copy of vprof that probed crates link with.
#[derive(Debug, Serialize, Deserialize)]
pub struct RuntimeOptions {
    /// The digest of its source.
    pub source: String,
    /// Whether it is for a debug build, into which probes must not be inlined.
    pub debug: bool,
    /// Whether the build uses vprof's feature `load`.
    pub load: bool,
}

/// How one crate is to be changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub files: Vec<EditedFile>,
    /// The folder of each of the crate's files, as rustc reaches it.
    pub folders: Vec<PathBuf>,
    pub probes: Vec<PlacedProbe>,
    /// If allocations are counted, the crates whose own global allocator is wrapped for that.
    pub allocators: Option<Vec<String>>,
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

/// A `--probe`, for the message if it does not compile.
#[derive(Serialize, Deserialize)]
pub struct PlacedProbe {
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

impl Settings {
    pub fn from_environment() -> Result<Settings, String> {
        let settings = env::var(VARIABLE).ok().and_then(|text| serde_json::from_str(&text).ok());
        settings.ok_or_else(|| "only `cargo vprof` can start this wrapper of rustc".to_owned())
    }

    /// Stores `plan`, and returns the value for its crate's variable.
    pub fn save(&self, plan: &Plan) -> io::Result<String> {
        let json = serde_json::to_string(plan)?;
        // With another runtime, the same edits give another crate.
        let name = digest(format!("{:?} {json}", self.runtime));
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
    /// The file with its edits, unless it is no longer the one that they were made for.
    pub fn text(&self) -> io::Result<String> {
        let original = fs::read_to_string(&self.path)?;
        if digest(&original) != self.digest {
            let path = self.path.display();
            return Err(io::Error::other(format!("{path} changed during the build; try again")));
        }
        let (mut text, mut done) = (String::new(), 0);
        for edit in &self.edits {
            text.extend([&original[done..edit.bytes.start], &edit.text]);
            done = edit.bytes.end;
        }
        Ok(text + &original[done..])
    }
}
