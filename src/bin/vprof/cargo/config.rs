//! The settings of cargo's `[build]` table that we must know, as cargo itself has read them.
//!
//! They come from `cargo config get`. That command is unstable, so `RUSTC_BOOTSTRAP` unlocks it, for
//! that one process. No stable command prints a setting, and no library follows `include`.

use std::env;
use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use crate::workspace;

pub struct Config {
    /// The user's own wrapper of rustc, which ours takes the place of and then calls.
    pub wrapper: Option<PathBuf>,
    /// The compiler, if it is not the toolchain's.
    pub compiler: Option<PathBuf>,
    /// The platforms to build for. None stands for the host.
    pub platforms: Vec<String>,
    pub has_build_dir: bool,
}

/// A value, and the folder at which it starts if it is a relative path.
struct Setting {
    value: toml::Value,
    base: PathBuf,
}

impl Config {
    pub fn of(invocation: &Invocation) -> Result<Config, String> {
        let here = env::current_dir().map_err(|error| format!("no current folder: {error}"))?;
        let get = |key: &str| Setting::ask_cargo(key, invocation, &here);
        // These two variables outrank the settings of the same meaning, even if they are empty.
        let program = |variable: &str, key: &str| match env::var_os(variable) {
            Some(path) => Ok::<_, String>(program(path.as_ref(), &here)),
            None => Ok(get(key)?.and_then(|it| program(it.value.as_str()?.as_ref(), &it.base))),
        };
        let mut platforms = Vec::from_iter(invocation.values("--target").map(str::to_owned));
        if platforms.is_empty()
            && let Some(Setting { value, .. }) = get("target")?
        {
            let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            platforms.extend(values.iter().filter_map(|value| value.as_str().map(str::to_owned)));
        }
        Ok(Config {
            wrapper: program("RUSTC_WRAPPER", "rustc-wrapper")?,
            compiler: program("RUSTC", "rustc")?,
            platforms,
            has_build_dir: get("build-dir")?.is_some(),
        })
    }
}

/// A bare name is looked for in `PATH`.
fn program(path: &Path, base: &Path) -> Option<PathBuf> {
    match path.components().count() {
        0 => None,
        1 => Some(path.to_owned()),
        _ => Some(base.join(path)),
    }
}

impl Setting {
    fn ask_cargo(
        key: &str,
        invocation: &Invocation,
        here: &Path,
    ) -> Result<Option<Setting>, String> {
        let mut command = workspace::cargo();
        command.args(["-Zunstable-options", "config", "get", "--show-origin", "--color=never"]);
        command.args(invocation.repeated(&["--config", "-Z"])).arg(format!("build.{key}"));
        let printed = match workspace::output_of(command.env("RUSTC_BOOTSTRAP", "1")) {
            Ok(printed) => printed,
            Err(problem) if problem.ends_with("is not set") => return Ok(None),
            Err(problem) => {
                let cause = problem.split_whitespace().skip(1);
                return Err(format!(
                    "cargo cannot read its settings: {}",
                    Vec::from_iter(cause).join(" ")
                ));
            }
        };
        let setting = Setting::parse(&printed, key, here);
        setting.map(Some).ok_or_else(|| format!("cannot read cargo's build.{key} in: {printed}"))
    }

    /// Reads `build.KEY = VALUE # ORIGIN`, where the origin is a file or says that there is none.
    fn parse(printed: &str, key: &str, here: &Path) -> Option<Setting> {
        let value = printed.parse::<toml::Table>().ok()?.get("build")?.get(key)?.clone();
        let mut origins = printed.match_indices(" # ").map(|(at, _)| here.join(&printed[at + 3..]));
        let file = origins.find(|origin| origin.is_file());
        let base = file.as_deref().and_then(|file| file.parent()?.parent()).unwrap_or(here);
        Some(Setting { value, base: base.to_owned() })
    }
}
