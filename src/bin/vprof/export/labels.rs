//! Names for functions and files that a reader can take, and that it cannot confuse.
//!
//! Readers know a function by its name alone, and no format here has a way to quote one. So a name
//! is first rewritten to suit the format, and only then told apart from those that came out alike.

use std::collections::{HashMap, HashSet};

use vprof::__cli::text;

/// `name` on one line, neither empty nor with the space around it that readers drop.
pub fn one_line(name: &str) -> String {
    match text::safe(name).trim() {
        "" => "(no name)".to_owned(),
        name => name.to_owned(),
    }
}

/// The names that are in use.
#[derive(Default)]
pub struct Taken {
    /// For each name, how often it was asked for.
    asked: HashMap<String, usize>,
}

impl Taken {
    /// `wanted` if it is free, and else the first of `wanted #2`, `wanted #3`.. that is.
    pub fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while self.asked.contains_key(&name) {
            let times = self.asked.entry(wanted.clone()).or_default();
            *times += 1;
            name = format!("{wanted} #{times}");
        }
        self.asked.insert(name.clone(), 1);
        name
    }

    /// A name for each of `functions`, which are given by name, file and line. Those that share a
    /// name gain their place.
    ///
    /// `suit` rewrites [one line](one_line) for the format.
    pub fn functions(
        &mut self,
        functions: &[(&str, &str, u32)],
        suit: impl Fn(String) -> String,
    ) -> Vec<String> {
        let names: Vec<String> = functions.iter().map(|(name, ..)| suit(one_line(name))).collect();
        let shared = repeated(&names);
        let label = |(name, (_, file, line)): (&String, &(&str, &str, u32))| {
            if !shared.contains(name) {
                return self.claim(name.clone());
            }
            self.claim(suit(format!("{name} ({}:{line})", one_line(file))))
        };
        names.iter().zip(functions).map(label).collect()
    }
}

/// A path for each of `sources`, which are given by package and path. Where packages share a path,
/// each file has its package put in front, except the first that `is_at_path`.
pub fn files(sources: &[(&str, &str)], is_at_path: impl Fn(usize) -> bool) -> Vec<String> {
    let paths: Vec<String> = sources.iter().map(|(_, path)| one_line(path)).collect();
    let shared = repeated(&paths);
    let mut kept = HashSet::new();
    let mut taken = Taken::default();
    let label = |(at, path): (usize, &String)| {
        if !shared.contains(path) || (is_at_path(at) && kept.insert(path.clone())) {
            return taken.claim(path.clone());
        }
        taken.claim(format!("{}/{path}", one_line(sources[at].0)))
    };
    paths.iter().enumerate().map(label).collect()
}

fn repeated(names: &[String]) -> HashSet<&String> {
    let mut seen = HashSet::new();
    names.iter().filter(|&name| !seen.insert(name)).collect()
}
