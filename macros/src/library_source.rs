//! Puts the source of vprof and of this crate into the `vprof` command, which builds them again
//! for each toolchain that `cargo vprof` is used with.
//!
//! It is a macro of this crate because, once published, only this crate knows where its source is.

use proc_macro2::TokenStream;
use quote::quote;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A slice of each file's path in a checkout, and its text.
pub fn expand() -> TokenStream {
    let library = env::var_os("CARGO_MANIFEST_DIR").expect("vprof is built by cargo");
    let packages = [("", Path::new(&library)), ("macros/", Path::new(env!("CARGO_MANIFEST_DIR")))];
    let mut entries = Vec::new();
    for (prefix, package) in packages {
        let mut files = vec![PathBuf::from("Cargo.toml")];
        add_files(package, Path::new("src"), &mut files);
        // It has the versions that the command is built with, also in the published package.
        files.extend(prefix.is_empty().then(|| PathBuf::from("Cargo.lock")));
        files.sort();
        for file in files {
            let name = format!("{prefix}{}", file.display());
            let path = package.join(file).display().to_string();
            entries.push(quote!((#name, ::core::include_str!(#path))));
        }
    }
    quote!(&[#(#entries),*])
}

/// Adds the Rust files below `folder` of `package`, but for those of its programs.
fn add_files(package: &Path, folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(package.join(folder)).expect("the source is being compiled") {
        let path = folder.join(entry.expect("the source is being compiled").file_name());
        if package.join(&path).is_dir() && path != Path::new("src/bin") {
            add_files(package, &path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}
