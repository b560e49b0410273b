//! The two settings of cargo's `[build]` table that we must know. Stable cargo cannot print them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::invocation::Invocation;

/// The user's own wrapper of rustc, which ours takes the place of and then calls.
pub fn rustc_wrapper(invocation: &Invocation) -> Option<PathBuf> {
    let here = env::current_dir().unwrap_or_default();
    let (program, base) = match env::var_os("RUSTC_WRAPPER") {
        Some(program) => (PathBuf::from(program), here),
        None => {
            let (value, base) = build_setting(invocation, "rustc-wrapper")?;
            (value.as_str()?.into(), base)
        }
    };
    match program.components().count() {
        0 => None,
        // A bare name is looked for in `PATH`.
        1 => Some(program),
        _ => Some(base.join(program)),
    }
}

/// The platforms to build for. None stands for the host.
pub fn targets(invocation: &Invocation) -> Vec<String> {
    let typed = invocation.values("--target");
    if !typed.is_empty() {
        return typed.into_iter().map(str::to_owned).collect();
    }
    let values = match build_setting(invocation, "target") {
        Some((toml::Value::Array(values), _)) => values,
        setting => Vec::from_iter(setting.map(|(value, _)| value)),
    };
    values.iter().filter_map(|value| Some(value.as_str()?.to_owned())).collect()
}

/// The value of `build.{key}` by cargo's order of precedence, and where a relative path starts.
fn build_setting(invocation: &Invocation, key: &str) -> Option<(toml::Value, PathBuf)> {
    let here = env::current_dir().ok()?;
    let in_text = |text: &str| text.parse::<toml::Table>().ok()?.get("build")?.get(key).cloned();
    let in_file = |file: &Path| {
        Some((in_text(&fs::read_to_string(file).ok()?)?, file.parent()?.parent()?.to_owned()))
    };
    let typed = invocation.values("--config").into_iter().rev().find_map(|option| {
        in_file(&here.join(option)).or_else(|| Some((in_text(option)?, here.clone())))
    });
    let variable = env::var(format!("CARGO_BUILD_{}", key.to_uppercase().replace('-', "_")));
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = here.ancestors().map(|folder| folder.join(".cargo")).chain(home);
    let mut files = folders.flat_map(|folder| [folder.join("config"), folder.join("config.toml")]);
    typed
        .or_else(|| Some((variable.ok()?.into(), here.clone())))
        .or_else(|| files.find_map(|file| in_file(&file)))
}
