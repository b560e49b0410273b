//! A cargo workspace and its dependencies, as `cargo metadata` describes them.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct Workspace {
    pub packages: Vec<Package>,
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    pub target_directory: PathBuf,
    /// Where intermediate files go. Before Rust 1.91 that is always the target folder.
    pub build_directory: Option<PathBuf>,
    workspace_members: HashSet<String>,
    resolve: Option<Graph>,
}

#[derive(Debug, Deserialize)]
pub struct Package {
    pub id: String,
    pub name: String,
    pub version: String,
    /// The registry or repository that it comes from, unless it is given by a path.
    pub source: Option<String>,
    pub targets: Vec<Target>,
    manifest_path: PathBuf,
}

/// One crate of a package.
#[derive(Debug, Deserialize)]
pub struct Target {
    name: String,
    kind: Vec<String>,
    #[serde(rename = "src_path")]
    pub root: PathBuf,
}

#[derive(Debug, Deserialize)]
struct Graph {
    nodes: Vec<Node>,
}

#[derive(Debug, Deserialize)]
struct Node {
    id: String,
    dependencies: Vec<String>,
    features: Vec<String>,
}

/// The cargo that started us, or else the one in `PATH`.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// The platform that `program`, which is cargo or rustc, runs on, and all that it says of itself.
pub fn host_and_version(mut program: Command) -> Result<(String, String), String> {
    let version = output_of(program.arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    Ok((host.ok_or("the toolchain does not name its host")?.to_owned(), version))
}

/// What `command` prints, or its complaint.
pub fn output_of(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

impl Workspace {
    /// Asks cargo in `folder`, with its `options`, about a build for `platforms` or for the host.
    pub fn load(folder: &Path, options: &[String], platforms: &[String]) -> Result<Self, String> {
        let mut command = cargo();
        command.args(["metadata", "--format-version=1", "--quiet", "--color=never"]).args(options);
        // It would keep that in the target folder of the user's own builds.
        command.env("CARGO_CACHE_RUSTC_INFO", "0");
        // Without a platform, cargo would download the dependencies of every platform.
        if platforms.is_empty() {
            command.arg(format!("--filter-platform={}", host_and_version(cargo())?.0));
        }
        command.args(platforms.iter().map(|platform| format!("--filter-platform={platform}")));
        serde_json::from_str(&output_of(command.current_dir(folder))?)
            .map_err(|error| format!("cannot read the output of cargo metadata: {error}"))
    }

    /// Every crate of every package.
    pub fn targets(&self) -> impl Iterator<Item = (&Package, &Target)> {
        let packages = self.packages.iter();
        packages.flat_map(|package| package.targets.iter().map(move |target| (package, target)))
    }

    pub fn is_member(&self, package: &Package) -> bool {
        self.workspace_members.contains(&package.id)
    }

    pub fn has_feature(&self, package: &Package, feature: &str) -> bool {
        let has = |node: &Node| node.features.iter().any(|name| name == feature);
        self.nodes().iter().any(|node| node.id == package.id && has(node))
    }

    /// `ids`, and the ids of all packages that depend on one of them, directly or not.
    pub fn with_dependents<'a>(&'a self, mut ids: HashSet<&'a str>) -> HashSet<&'a str> {
        loop {
            let before = ids.len();
            for node in self.nodes() {
                if node.dependencies.iter().any(|id| ids.contains(id.as_str())) {
                    ids.insert(&node.id);
                }
            }
            if ids.len() == before {
                return ids;
            }
        }
    }

    /// The ids of `packages`, and of all that they depend on, directly or not, but through a proc macro.
    pub fn with_dependencies<'a>(
        &'a self,
        packages: impl Iterator<Item = &'a Package>,
    ) -> HashSet<&'a str> {
        let macros = self.targets().filter(|(_, target)| target.is("proc-macro"));
        let macros = HashSet::<&str>::from_iter(macros.map(|(package, _)| &*package.id));
        let (mut ids, mut waiting) = (HashSet::new(), Vec::from_iter(packages.map(|it| &*it.id)));
        while let Some(id) = waiting.pop() {
            if ids.insert(id) {
                let own = self
                    .nodes()
                    .iter()
                    .filter(|node| node.id == id)
                    .flat_map(|node| &node.dependencies);
                waiting.extend(own.map(String::as_str).filter(|id| !macros.contains(id)));
            }
        }
        ids
    }

    fn nodes(&self) -> &[Node] {
        self.resolve.as_ref().map_or(&[], |graph| &graph.nodes)
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// The two ways to name the package at the start of a path: without and with its version.
    pub fn labels(&self) -> [String; 2] {
        [self.name.clone(), format!("{}-{}", self.name, self.version)]
    }
}

impl Target {
    /// The name that rustc and paths know it by.
    pub fn crate_name(&self) -> String {
        self.name.replace('-', "_")
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|own| own == kind)
    }

    /// Whether its code runs during the build, and not in the program.
    pub fn is_build_tool(&self) -> bool {
        self.is("custom-build") || self.is("proc-macro")
    }

    pub fn can_be_shared(&self) -> bool {
        ["dylib", "cdylib", "staticlib"].into_iter().any(|kind| self.is(kind))
    }

    pub fn is_library(&self) -> bool {
        self.kind.iter().any(|kind| kind.ends_with("lib"))
    }
}
