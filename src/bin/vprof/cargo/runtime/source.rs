//! The source of the runtime, which this program carries so that it needs no checkout and never
//! asks a registry for vprof.

use std::path::Path;
use std::{fs, io};

use toml::{Table, Value};

use crate::cargo::plan;

/// The path and text of each file of the library and of its attributes, and of the lock file.
static FILES: &[(&str, &str)] = vprof_macros::__library_source!();

pub fn digest() -> String {
    plan::digest(String::from_iter(FILES.iter().flat_map(|&(path, text)| [path, text])))
}

/// Writes the two packages and their lock file into `folder`.
pub fn unpack(folder: &Path) -> io::Result<()> {
    for &(name, text) in FILES {
        let text = if name.ends_with("Cargo.toml") { &manifest(text)? } else { text };
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// A manifest for the library alone, from one of a checkout or of a published package.
fn manifest(original: &str) -> io::Result<String> {
    let mut manifest: Table = original.parse().map_err(io::Error::other)?;
    let name = manifest["package"]["name"].clone();
    manifest.retain(|key, _| matches!(key, "lib" | "features" | "dependencies" | "target"));

    let mut features = String::new();
    if let Some(Value::Table(table)) = manifest.get_mut("features") {
        table.remove("cli");
        features = table.to_string();
    }
    keep_used_dependencies(&mut manifest, &features);
    if let Some(Value::Table(platforms)) = manifest.get_mut("target") {
        for platform in platforms.iter_mut().filter_map(|(_, platform)| platform.as_table_mut()) {
            keep_used_dependencies(platform, &features);
        }
    }

    // Without a workspace of its own, the package would be taken for a part of the user's.
    let workspace = if name.as_str() == Some("vprof") { "[workspace]" } else { "" };
    let (version, rust) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_RUST_VERSION"));
    Ok(format!(
        "[package]\nname = {name}\nversion = '{version}'\nedition = '2024'\n\
         rust-version = '{rust}'\n{workspace}\n{manifest}"
    ))
}

/// Drops the dependencies that only the command and the tests need, and points to our own macros.
fn keep_used_dependencies(parent: &mut Table, features: &str) {
    parent.remove("dev-dependencies");
    let Some(Value::Table(dependencies)) = parent.get_mut("dependencies") else { return };
    dependencies.retain(|name, dependency| {
        dependency.get("optional").is_none() || features.contains(&format!("\"dep:{name}\""))
    });
    if let Some(Value::Table(macros)) = dependencies.get_mut("vprof-macros") {
        macros.insert("path".to_owned(), "macros".into());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_published_manifest_no_longer_asks_the_registry_for_the_macros() {
        let published = r#"
            package = { name = "vprof", readme = "README.md" }
            bin = [{ name = "vprof", path = "src/bin/vprof/main.rs" }]
            features = { cli = ["dep:clap"], macros = ["dep:vprof-macros"] }
            dependencies.clap = { version = "4", optional = true }
            dependencies.vprof-macros = { version = "=0.1.0", optional = true }
        "#;
        let manifest: toml::Table = super::manifest(published).unwrap().parse().unwrap();
        assert_eq!(manifest["dependencies"]["vprof-macros"]["path"].as_str(), Some("macros"));
        assert!(manifest["dependencies"].get("clap").is_none() && manifest.get("bin").is_none());
    }
}
