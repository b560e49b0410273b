//! `vprof annotate`: the source, with counts in the margin.

mod blocks;
mod margin;

use std::collections::HashSet;
use std::path::PathBuf;

use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Source, figure};

use crate::filter::Filter;
use crate::input;
use crate::output::{Output, warn};
use crate::source::{self, SourceProblem, SourceRoot};
use margin::Probe;

pub const EXAMPLES: &str = "\
Examples:
  vprof annotate profile.json | less
  vprof annotate profile.json --filter '*/parser.rs'
  vprof annotate profiles/ --source-root ../app -o listings/";

#[derive(clap::Args)]
pub struct Arguments {
    /// Saved profiles, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    /// A folder that contains the program's packages. No file outside it is read
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = source::root)]
    source_root: SourceRoot,
    /// Write a listing for each source file into this folder, and print only the totals
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn annotate(arguments: &Arguments) -> Result<(), String> {
    let profile = input::profile(&arguments.paths)?;
    input::warn_of_notes(&profile);
    arguments.filter.unmatched(&[&profile]).inspect(|advice| warn(advice));
    let profile = arguments.filter.apply(profile).by_site();
    let model = __cli::model(&profile);
    let mut files: Vec<Vec<Probe<'_>>> = vec![Vec::new(); model.sources.len()];
    for entry in &profile {
        let site = &model.sites[__cli::data(entry).places[0].site];
        files[site.source].push(Probe { site, entry });
    }
    for probes in &mut files {
        probes.sort_by_key(|probe| (probe.site.line, probe.site.column));
    }

    let folder = arguments.output.as_ref().filter(|folder| folder.as_os_str() != "-");
    let colour = Output::Stdout.has_colour();
    let (mut taken, mut listed, mut missing) = (HashSet::new(), 0_usize, false);
    for (index, probes) in files.iter().enumerate().filter(|(_, probes)| !probes.is_empty()) {
        let mut page = Page::new(colour && folder.is_none());
        let text = arguments.source_root.read(model, index);
        missing |= matches!(text, Err(SourceProblem::Missing | SourceProblem::OfOtherPackage(_)));
        write_file(&mut page, &model.sources[index], probes, text);
        let file = folder.map(|to| to.join(listing_name(&model.sources[index], &mut taken)));
        if file.is_none() {
            page.section();
        }
        Output::new(file.as_deref()).write(page.finish().as_bytes())?;
        listed += 1;
    }
    if missing {
        warn("give --source-root a folder that contains all of the program's packages");
    }
    let mut page = Page::new(colour);
    let title = format!("TOTAL of {}", figure::counted(listed, "file"));
    blocks::write_totals(&mut page, title, files.iter().flatten());
    Output::Stdout.write(page.finish().as_bytes())
}

fn write_file(
    page: &mut Page,
    source: &Source,
    probes: &[Probe<'_>],
    text: Result<String, SourceProblem>,
) {
    let Source { path, package, fingerprint, .. } = source;
    page.flow(0, 2, [Cell::new(path, Style::Heading), Cell::new(package, Style::Faint)]);
    match &text {
        Err(problem) => {
            warn(&format!("{path} {problem}; its probes are listed without it"));
            page.sentence(0, Style::Warning, &format!("The file {problem}."));
        }
        Ok(_) if fingerprint.is_none() => {
            let doubt = "The profile has no fingerprint of this file, so its lines may have moved.";
            page.sentence(0, Style::Warning, doubt);
        }
        Ok(_) => {}
    }
    page.section();
    margin::write(page, probes, text.as_deref().ok());
    blocks::write_top(page, probes);
    blocks::write_totals(page, format!("TOTAL of {path}"), probes);
}

/// Where the listing of `source` goes: a relative path with no `..`, unlike all those `taken`.
fn listing_name(source: &Source, taken: &mut HashSet<String>) -> String {
    let harmless = |part: &str| {
        let odd = |letter: char| letter.is_control() || r#"<>:"|?*"#.contains(letter);
        if part.trim_matches(['.', ' ']).is_empty() { "__".into() } else { part.replace(odd, "_") }
    };
    let parts = source.path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let stem = parts.map(harmless).collect::<Vec<String>>().join("/");
    let (mut name, mut copy) = (format!("{stem}.txt"), 1);
    // Some file systems ignore letter case.
    while !taken.insert(name.to_lowercase()) {
        copy += 1;
        name = format!("{stem}.{copy}.txt");
    }
    name
}
