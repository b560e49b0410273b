//! An lcov tracefile: for each source file, how often its functions and lines ran.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use vprof::__cli::{self, Model, Naming, Site};
use vprof::{Kind, Profile};

use super::labels::{self, Taken};
use crate::source::SourceRoot;

pub fn write(profile: &Profile, root: &SourceRoot) -> Result<String, String> {
    let model = __cli::model(profile);
    let mut by_source: BTreeMap<usize, Vec<&Site>> = BTreeMap::new();
    for site in &model.sites {
        if matches!(site.kind, Kind::Calls | Kind::Time | Kind::Block) {
            by_source.entry(site.source).or_default().push(site);
        }
    }
    if by_source.is_empty() {
        return Err(
            "lcov holds how often lines and functions ran, which needs `#[vprof::blocks]`, \
                    `#[vprof::calls]` or `#[vprof::time]`, and this profile has none of them"
                .to_owned(),
        );
    }
    let found_at = |source| root.find(model, source).map(|file| file.found_at);
    let sources = model.sources.iter().map(|source| (&*source.package, &*source.path));
    let paths =
        labels::files(&Vec::from_iter(sources), |source| matches!(found_at(source), Ok(None)));
    let mut out = String::new();
    for (source, mut sites) in by_source {
        sites.sort_by_key(|site| (site.line, site.column, site.kind, site.block, site.ordinal));
        let found = found_at(source).ok().flatten();
        let found = found.map(|path| labels::one_line(&path.to_string_lossy()));
        let _ = writeln!(out, "TN:\nSF:{}", found.as_ref().unwrap_or(&paths[source]));
        write_functions(&mut out, model, &functions(&sites));
        write_lines(&mut out, &sites);
        out += "end_of_record\n";
    }
    Ok(out)
}

/// One site for each function, though a function has one for each of its attributes.
fn functions<'a>(sites: &[&'a Site]) -> Vec<&'a Site> {
    let mut found: Vec<&Site> = Vec::new();
    let mut latest: HashMap<(&str, u32), Vec<&Site>> = HashMap::new();
    for &site in sites.iter().filter(|site| site.naming == Naming::Code && site.block == 0) {
        // The entry block is on a later line than the `fn`, so only its count shows that it is the
        // same function.
        let goes_with = |known: &&Site| match (known.kind, site.kind) {
            (earlier, later) if earlier == later => false,
            (_, Kind::Block) => known.recorded.count == site.recorded.count,
            _ => known.line == site.line,
        };
        let function = latest.entry((&site.name, site.ordinal)).or_default();
        if function.is_empty() || !function.iter().all(goes_with) {
            function.clear();
            found.push(site);
        }
        function.push(site);
    }
    found
}

fn write_functions(out: &mut String, model: &Model, functions: &[&Site]) {
    let places =
        functions.iter().map(|site| (&*site.name, &*model.sources[site.source].path, site.line));
    // A reader ends the name at a comma.
    let names = Taken::default().functions(&Vec::from_iter(places), |name| name.replace(',', ";"));
    for (name, site) in names.iter().zip(functions) {
        let _ = writeln!(out, "FN:{},{name}", site.line);
    }
    for (name, site) in names.iter().zip(functions) {
        let _ = writeln!(out, "FNDA:{},{name}", site.recorded.count);
    }
    write_totals(out, "FN", functions.iter().map(|site| site.recorded.count));
}

/// A reader would add up several counts for one line, so a line gets its greatest. Where that could
/// hide a block that never ran, each block of the line is also given as a branch.
fn write_lines(out: &mut String, sites: &[&Site]) {
    let mut lines: Vec<(u32, u64)> = Vec::new();
    let mut branches: Vec<u64> = Vec::new();
    for on_line in sites.chunk_by(|a, b| a.line == b.line) {
        let line = on_line[0].line;
        lines.push((line, on_line.iter().map(|site| site.recorded.count).max().unwrap_or(0)));
        let blocks = on_line.iter().filter(|site| site.kind == Kind::Block);
        let counts: Vec<u64> = blocks.map(|site| site.recorded.count).collect();
        if counts.len() > 1 {
            for (number, count) in counts.iter().enumerate() {
                let _ = writeln!(out, "BRDA:{line},0,{number},{count}");
            }
            branches.extend(counts);
        }
    }
    write_totals(out, "BR", branches.into_iter());
    for (line, count) in &lines {
        let _ = writeln!(out, "DA:{line},{count}");
    }
    write_totals(out, "L", lines.iter().map(|&(_, count)| count));
}

/// Writes how many there are ("found") and how many ran ("hit").
fn write_totals(out: &mut String, prefix: &str, counts: impl ExactSizeIterator<Item = u64>) {
    let found = counts.len();
    let hit = counts.filter(|&count| count > 0).count();
    let _ = writeln!(out, "{prefix}F:{found}\n{prefix}H:{hit}");
}
