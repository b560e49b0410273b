//! The table: a section for each kind of probe, then what concerns the whole profile.

mod blocks;
mod calls;
mod flat;
mod graph;
mod histograms;
mod keys;
mod label;
mod paths;
mod runs;
mod shape;
mod tree;
mod values;

use super::figure::{self, counted};
use super::page::{Cell, GAP, Page, Style, WIDTH};
use super::{Options, function_path, remarks, text};
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::stats::kind::Kind;

/// The table of `profile`.
pub fn render(profile: &Profile, options: &Options) -> String {
    let page = Page::new(options.colour);
    let mut table = Table { profile, limit: options.limit, page, cut: false.into() };
    table.runs();
    // A note, such as that a filter matched nothing, says it better.
    if profile.iter().next().is_none() && profile.model.notes.is_empty() {
        table.page.sentence(0, Style::Plain, "This profile has no probes.");
    }
    table.values();
    table.histograms();
    table.keys();
    table.unlisted_probes();
    table.calls();
    table.flat_profile();
    table.allocations();
    table.futures();
    if !profile.model.tree.nodes().is_empty() {
        let paths = paths::Paths::new(profile);
        table.call_graph(&paths);
        table.call_tree(&paths);
    }
    table.blocks();
    table.panics();
    table.notes();
    table.page.finish()
}

/// A table that is being written. Each section is a method, in a file of its own.
struct Table<'a> {
    profile: &'a Profile,
    limit: Option<u64>,
    page: Page,
    /// Whether a long list has been cut short, which no limit asked for.
    cut: std::cell::Cell<bool>,
}

impl<'a> Table<'a> {
    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a EntryData> + use<'a> {
        self.profile.iter().map(|entry| &entry.0).filter(move |entry| entry.kind == kind)
    }

    /// The probes of `kind` that were hit and reach the limit.
    fn listed(&self, kind: Kind) -> Vec<&'a EntryData> {
        let listed =
            |entry: &&EntryData| remarks::was_hit(entry) && self.reaches(entry.summary.count);
        self.of_kind(kind).filter(listed).collect()
    }

    fn reaches(&self, count: u64) -> bool {
        count >= self.limit.unwrap_or(0)
    }

    /// How many items a long list may show: `usual`, unless a limit decides what is listed.
    fn room(&self, usual: usize) -> usize {
        if self.limit.is_some() { usize::MAX } else { usual }
    }

    /// Starts a section with its title, some facts about it and the place of its probe.
    fn heading(&mut self, title: &str, facts: Vec<String>, probe: Option<&EntryData>) {
        let (title, place) = (Cell::new(title, Style::Heading), probe.map(label::place));
        let facts: Vec<Cell> = facts.into_iter().map(Cell::from).collect();
        let width: usize = facts.iter().chain(&place).map(|cell| GAP + 1 + cell.width()).sum();
        self.page.section();
        if place.is_some() && title.width() + width > WIDTH {
            self.page.flow(0, GAP + 1, [title].into_iter().chain(place));
            self.page.flow(GAP, GAP + 1, facts);
        } else {
            self.page.flow(0, GAP + 1, [title].into_iter().chain(facts).chain(place));
        }
    }

    /// The words for `count` items that a list does not show.
    fn left_out(&self, count: usize, noun: &str) -> String {
        match self.limit {
            Some(limit) => {
                format!(
                    "{} left out, with a count below {}",
                    counted(count, noun),
                    figure::count(limit)
                )
            }
            None => {
                self.cut.set(true);
                format!("{} left out", counted(count, &format!("more {noun}")))
            }
        }
    }

    /// Says under a list how many items it does not show, if any.
    fn say_left_out(&mut self, count: usize, noun: &str) {
        if count > 0 {
            self.page.sentence(GAP, Style::Faint, &self.left_out(count, noun));
        }
    }

    /// Names up to `room` of `entries`, one to a line after `title`.
    fn name_unused(&mut self, indent: usize, title: &str, entries: &[&EntryData], room: usize) {
        let shown = &entries[..entries.len().min(room)];
        let places = shown.iter().map(|entry| format!("({})", label::place(entry).text()));
        let places: Vec<Cell> = places.map(|place| Cell::new(place, Style::Faint)).collect();
        let names = if shown.iter().all(|entry| matches!(entry.kind, Kind::Calls | Kind::Time)) {
            let widest = places.iter().map(Cell::width).max().unwrap_or(0);
            let room = WIDTH.saturating_sub(indent + text::width(title) + widest + 2);
            let paths: Vec<String> = shown.iter().map(|entry| label::name(entry)).collect();
            let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
            let own = paths.iter().map(|path| text::width(function_path::own_name(path)));
            let line = WIDTH.saturating_sub(indent + GAP);
            function_path::shorten_apart(&paths, own.fold(room, usize::max).clamp(WIDTH / 3, line))
        } else {
            label::short_names(shown)
        };
        for ((entry, name), place) in shown.iter().zip(names).zip(places) {
            self.page.flow(indent, 1, [Cell::new(title, Style::Warning), name.into(), place]);
            for remark in remarks::of(entry) {
                self.page.sentence(indent + 2 * GAP, Style::Warning, &remark);
            }
        }
        if entries.len() > shown.len() {
            self.cut.set(true);
            let more = figure::count((entries.len() - shown.len()) as u64);
            self.page.flow(
                indent,
                1,
                [Cell::new(title, Style::Warning), format!("{more} more").into()],
            );
        }
    }

    /// The value, histogram and key probes that have had no row.
    fn unlisted_probes(&mut self) {
        let kinds = [Kind::Value, Kind::Histogram, Kind::Key];
        let (listed, below): (Vec<_>, Vec<_>) = (kinds.iter().flat_map(|&kind| self.of_kind(kind)))
            .partition(|entry| self.reaches(entry.summary.count));
        let never: Vec<_> = listed.into_iter().filter(|entry| !remarks::was_hit(entry)).collect();
        if !never.is_empty() {
            self.page.section();
            self.name_unused(0, "never hit:", &never, usize::MAX);
        }
        if !below.is_empty() {
            self.page.section();
            self.page.sentence(0, Style::Faint, &self.left_out(below.len(), "probe"));
        }
    }
}
