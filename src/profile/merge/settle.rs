//! Deciding which builds of a file add up, so that no count is shown against the wrong line.
//!
//! The newest build is the reference. Builds of the same text join it whole. Any other joins if it
//! only has more or fewer sites, and is left out if sites have moved or changed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::sites::{Sites, digest};
use crate::profile::model::{Age, Model, Site, Source};
use crate::stats::count_text::counted;
use crate::stats::kind::Kind;

/// Names of probes that a note lists.
const NAMES_IN_NOTE: usize = 3;

/// `merged` with one source for each file, or `None` if it has that already.
pub fn settle(merged: &Model) -> Option<Model> {
    let same_file = |a: &Source, b: &Source| a.path == b.path && a.package == b.package;
    if !merged.sources.windows(2).any(|pair| same_file(&pair[0], &pair[1])) {
        return None;
    }
    let newest = merged.age();
    let build = |source| Build { source, age: source.age.unwrap_or(newest), sites: Vec::new() };
    let mut builds: Vec<Build<'_>> = merged.sources.iter().map(build).collect();
    for (index, site) in merged.sites.iter().enumerate() {
        builds[site.source].sites.push(Member { index, digest: digest(site), site });
    }

    let mut model = Model {
        runs: merged.runs.clone(),
        heap: merged.heap.clone(),
        notes: merged.notes.clone(),
        ..Model::default()
    };
    let mut sites = Sites::default();
    let mut places = vec![None; merged.sites.len()];
    for builds in builds.chunk_by_mut(|a, b| same_file(a.source, b.source)) {
        let (source, kept, left_out) = choose(builds);
        for Member { index, digest, site } in kept {
            let site = Site { source: model.sources.len(), ..Site::clone(site) };
            places[*index] = Some(sites.add(site, *digest));
        }
        model.notes.extend(note(&source, &left_out));
        model.sources.push(source);
    }
    sites.tree.merge(&merged.tree, |site| places[site]);
    (model.sites, model.tree) = sites.finish(|source| source);
    Some(model)
}

struct Build<'a> {
    source: &'a Source,
    age: Age,
    sites: Vec<Member<'a>>,
}

struct Member<'a> {
    /// An index into `Model::sites`.
    index: usize,
    digest: u64,
    site: &'a Site,
}

/// The file as its newest build saw it, the sites that are shown, and those that are not.
fn choose<'a>(builds: &'a mut [Build<'_>]) -> (Source, Vec<&'a Member<'a>>, Vec<&'a Site>) {
    builds.sort_by_key(|build| Reverse(build.age));
    let (newest, age) = (builds[0].source, builds[0].age);
    // One executable's later runs lack the fingerprint if the file has been touched since.
    let of_executable = builds.iter().take_while(|build| build.age.built_ms == age.built_ms);
    let text = of_executable.into_iter().find_map(|build| build.source.fingerprint);
    let same_text = |build: &Build<'_>| text.is_some() && build.source.fingerprint == text;
    builds[1..].sort_by_key(|build| !same_text(build));

    let (mut joined, mut kept, mut left_out) = (SiteSet::default(), Vec::new(), Vec::new());
    for (rank, build) in builds.iter().enumerate() {
        let certain = rank == 0 || same_text(build);
        let edited = !certain && text.is_some() && build.source.fingerprint.is_some();
        let joins = certain || joined.admits(build, edited);
        for member in &build.sites {
            // A site that only an older text had may have been deleted, so its line means nothing.
            if joins && (!edited || joined.sites.contains(&member.digest)) {
                joined.add(member);
                kept.push(member);
            } else {
                left_out.push(member.site);
            }
        }
    }
    (Source { fingerprint: text, ..newest.clone() }, kept, left_out)
}

/// What stays the same when a site moves, or when it changes.
#[derive(PartialEq, Eq, Hash)]
enum Mark<'a> {
    Probe { module: &'a str, kind: Kind, name: &'a str },
    Position { module: &'a str, line: u32, column: u32 },
}

impl Mark<'_> {
    fn probe(site: &Site) -> Mark<'_> {
        Mark::Probe { module: &site.module, kind: site.kind, name: &site.name }
    }
}

fn marks(site: &Site) -> [Mark<'_>; 2] {
    let Site { module, line, column, .. } = site;
    [Mark::probe(site), Mark::Position { module, line: *line, column: *column }]
}

/// The sites of the builds that have joined so far.
#[derive(Default)]
struct SiteSet<'a> {
    sites: HashSet<u64>,
    /// The number of sites that were not made at run time.
    fixed: usize,
    /// How many of those have each mark.
    marks: HashMap<Mark<'a>, usize>,
}

impl<'a> SiteSet<'a> {
    fn add(&mut self, member: &Member<'a>) {
        if self.sites.insert(member.digest) && member.site.is_in_every_run() {
            self.fixed += 1;
            for mark in marks(member.site) {
                *self.marks.entry(mark).or_default() += 1;
            }
        }
    }

    /// Whether `build` only has more or fewer sites. It is `edited` if its text is known to differ.
    fn admits(&self, build: &Build<'a>, edited: bool) -> bool {
        let fixed = build.sites.iter().filter(|member| member.site.is_in_every_run());
        let (shared, own): (Vec<_>, Vec<_>) =
            fixed.partition(|member| self.sites.contains(&member.digest));
        let mut common = SiteSet::default();
        shared.iter().for_each(|member| common.add(member));
        let only_here = |mark: &Mark<'_>| self.marks.get(mark) > common.marks.get(mark);
        let nested = own.is_empty() || shared.len() == self.fixed;
        if edited {
            // Where an edit added or removed a site's twin, either could be the one at its place.
            let gained = shared.iter().any(|member| only_here(&Mark::probe(member.site)));
            let lost =
                own.iter().any(|member| common.marks.contains_key(&Mark::probe(member.site)));
            return nested && !gained && !lost;
        }
        // If each side has sites that the other lacks, different features may be the cause. But
        // then none of them resembles one of the other side's.
        nested || !own.iter().flat_map(|member| marks(member.site)).any(|mark| only_here(&mark))
    }
}

fn note(source: &Source, left_out: &[&Site]) -> Option<String> {
    let mut seen = HashSet::new();
    let names: Vec<&str> =
        left_out.iter().map(|site| &*site.name).filter(|&name| seen.insert(name)).collect();
    let listed = names.get(..names.len().clamp(1, NAMES_IN_NOTE))?.join(", ");
    let more = match names.len().saturating_sub(NAMES_IN_NOTE) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let builds: HashSet<usize> = left_out.iter().map(|site| site.source).collect();
    let package = if source.package.is_empty() { "" } else { " of " };
    Some(format!(
        "{}{package}{} has changed between builds: left out {} of {} ({listed}{more})",
        source.path,
        source.package,
        counted(left_out.len(), "site"),
        counted(builds.len(), "older build"),
    ))
}
