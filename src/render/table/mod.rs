//! The table: a section for each kind of probe, then what concerns the whole profile.

mod blocks;
mod calls;
mod census;
mod flat;
mod function_values;
mod graph;
mod heap;
mod histograms;
mod key_rows;
mod keys;
mod label;
mod pairs;
mod paths;
mod runs;
mod shape;
mod spread;
mod tree;
mod values;

use std::time::Duration;

use super::file_path::ShortenablePlace;
use super::focus::Focus;
use super::page::{Cell, GAP, Page, Style};
use super::{Options, function_path, order, remarks, text};
use crate::figure::{self, Reading, counted};
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::stats::kind::Kind;

/// The table of `profile`.
pub fn render(profile: &Profile, options: &Options) -> String {
    let page = Page::new(options.colour).widened(options.width);
    let focus = options.focus.as_ref().map(|pattern| Focus::new(&profile.model, pattern));
    let window = profile.model.window_length();
    let (cut, counted_uncalled) = Default::default();
    let mut table = Table { profile, options, focus, window, page, cut, counted_uncalled };
    table.runs();
    if let Some(pattern) = &options.focus {
        table.page.sentence(0, Style::Plain, &remarks::focus(pattern));
    }
    // A note, such as that a filter matched nothing, says it better.
    if profile.iter().next().is_none()
        && profile.model.notes.is_empty()
        && profile.model.heap.is_none()
    {
        table.page.sentence(0, Style::Plain, "This profile has no probes.");
    }
    // Each of these probes was written to ask one question. Those after them cover whole functions.
    table.values();
    table.histograms();
    table.keys();
    table.pairs();
    table.censuses();
    table.unlisted_probes();
    table.function_values();
    table.calls();
    table.heap();
    table.flat_profile();
    table.allocations();
    table.futures();
    if !profile.model.tree.nodes().is_empty() {
        let paths = paths::Paths::new(profile, table.focus.as_ref());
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
    options: &'a Options,
    focus: Option<Focus>,
    /// The length of the profile, if it is a window.
    window: Option<Duration>,
    page: Page,
    /// Whether a long list has been cut short, which no option asked for.
    cut: std::cell::Cell<bool>,
    /// Whether functions that were never called have been counted and not named.
    counted_uncalled: bool,
}

impl<'a> Table<'a> {
    /// `count` for each second of a window. It is empty in other profiles, which drops its column.
    fn per_second(&self, count: u64) -> String {
        let rate = Reading::per_second(count, self.window.unwrap_or_default().as_secs_f64());
        rate.map(|rate| rate.to_string()).unwrap_or_default()
    }

    /// The hits of a probe, for its heading.
    fn hits(&self, count: u64) -> String {
        match self.per_second(count) {
            rate if rate.is_empty() => counted(count, "hit"),
            rate => format!("{}, {rate} hits/s", counted(count, "hit")),
        }
    }

    /// The title of probes that were never `reached`, which a window can say only of its own time.
    fn never(&self, reached: &str) -> String {
        format!("{} {reached}:", if self.window.is_some() { "not" } else { "never" })
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a EntryData> + use<'a> {
        self.profile.iter().map(|entry| &entry.0).filter(move |entry| entry.kind == kind)
    }

    fn is_in_focus(&self, entry: &EntryData) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.keeps(entry))
    }

    /// The probes of `kind` that the focus keeps, if there is one.
    fn in_focus(&self, kind: Kind) -> Vec<&'a EntryData> {
        let mut probes = Vec::from_iter(self.of_kind(kind).filter(|entry| self.is_in_focus(entry)));
        order::names_at_one_place(&mut probes, |probe| probe);
        probes
    }

    /// The probes of `kind` that were hit, reach the limit and are in focus.
    fn eligible(&self, kind: Kind) -> Vec<&'a EntryData> {
        let mut probes = self.in_focus(kind);
        probes.retain(|entry| remarks::was_hit(entry) && self.reaches(entry.summary.count));
        probes
    }

    /// The [eligible](Table::eligible) probes of `kind`, sorted and cut as the options say.
    fn listed(&self, kind: Kind) -> Vec<&'a EntryData> {
        let mut probes = self.eligible(kind);
        self.options.arrange_probes(&mut probes);
        probes
    }

    fn reaches(&self, count: u64) -> bool {
        count >= self.options.limit.unwrap_or(0)
    }

    /// How many items a long list may show: `usual`, unless an option decides what is listed.
    fn room(&self, usual: usize) -> usize {
        let Options { top, limit, .. } = self.options;
        top.unwrap_or(if limit.is_some() { usize::MAX } else { usual })
    }

    /// Starts a section with its title, some facts about it and the place of its probe.
    fn heading(&mut self, title: &str, facts: Vec<String>, probe: Option<&EntryData>) {
        let (title, place) = (Cell::new(title, Style::Heading), probe.map(label::place));
        let facts: Vec<Cell> = facts.into_iter().map(Cell::from).collect();
        let width: usize = facts.iter().chain(&place).map(|cell| GAP + 1 + cell.width()).sum();
        self.page.section();
        if place.is_some() && title.width() + width > self.page.width() {
            self.page.flow(0, GAP + 1, [title].into_iter().chain(place));
            self.page.flow(GAP, GAP + 1, facts);
        } else {
            self.page.flow(0, GAP + 1, [title].into_iter().chain(facts).chain(place));
        }
    }

    /// The words for `count` items that a list does not show.
    fn left_out(&self, count: usize, noun: &str) -> String {
        match (self.options.top, self.options.limit) {
            (None, Some(limit)) => {
                let (count, limit) = (counted(count, noun), figure::count(limit));
                format!("{count} left out, with a count below {limit}")
            }
            _ => {
                self.note_cut();
                format!("{} left out", counted(count, &format!("more {noun}")))
            }
        }
    }

    /// Has the table end with advice on seeing more, unless the reader chose the lists' length.
    fn note_cut(&self) {
        self.cut.set(self.options.top.is_none());
    }

    /// Says under a list how many items it does not show, if any.
    fn say_left_out(&mut self, count: usize, noun: &str) {
        if count > 0 {
            self.page.sentence(GAP, Style::Faint, &self.left_out(count, noun));
        }
    }

    /// Says how many `functions` were never called, or names them if the reader has asked.
    fn uncalled(&mut self, functions: &[&EntryData]) {
        let Options { uncalled, limit, focus, .. } = self.options;
        let title = self.never("called");
        if *uncalled || *limit == Some(0) || focus.is_some() {
            self.name_unused(GAP, &title, functions, usize::MAX);
        } else if !functions.is_empty() {
            self.counted_uncalled = true;
            let count = counted(functions.len(), "function");
            self.page.flow(GAP, 1, [Cell::new(title, Style::Warning), count.into()]);
        }
    }

    /// Names up to `room` of `entries`, one to a line after `title`.
    fn name_unused(&mut self, indent: usize, title: &str, entries: &[&EntryData], room: usize) {
        let shown = &entries[..entries.len().min(room)];
        let page_width = self.page.width();
        let places: Vec<Cell> = shown.iter().map(|entry| label::place(entry)).collect();
        let places = ShortenablePlace::apart(&Vec::from_iter(places.iter().map(Cell::text)));
        let places = places.iter().map(|place| format!("({})", place.within(page_width / 2)));
        let places: Vec<Cell> = places.map(|place| Cell::new(place, Style::Faint)).collect();
        let names = if shown.iter().all(|entry| matches!(entry.kind, Kind::Calls | Kind::Time)) {
            let widest = places.iter().map(Cell::width).max().unwrap_or(0);
            let room = page_width.saturating_sub(indent + text::width(title) + widest + 2);
            let paths: Vec<String> = shown.iter().map(|entry| label::name(entry)).collect();
            let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
            let own = paths.iter().map(|path| text::width(function_path::own_name(path)));
            let line = page_width.saturating_sub(indent + GAP);
            function_path::shorten_apart(
                &paths,
                own.fold(room, usize::max).clamp(page_width / 3, line),
            )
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
            self.note_cut();
            let more = figure::count((entries.len() - shown.len()) as u64);
            self.page.flow(
                indent,
                1,
                [Cell::new(title, Style::Warning), format!("{more} more").into()],
            );
        }
    }

    /// The value, histogram, key and pair probes that have had no row.
    fn unlisted_probes(&mut self) {
        let kinds = [Kind::Value, Kind::Histogram, Kind::Key, Kind::Pair];
        let all: Vec<&EntryData> = kinds.iter().flat_map(|&kind| self.in_focus(kind)).collect();
        let is_unused =
            |entry: &&EntryData| self.reaches(entry.summary.count) && !remarks::was_hit(entry);
        let never: Vec<&EntryData> = all.iter().copied().filter(is_unused).collect();
        if !never.is_empty() {
            self.page.section();
            self.name_unused(0, &self.never("hit"), &never, self.room(usize::MAX));
        }
        let listed: usize = kinds.iter().map(|&kind| self.listed(kind).len()).sum();
        if all.len() > listed + never.len() {
            let sentence = self.left_out(all.len() - listed - never.len(), "probe");
            self.page.section();
            self.page.sentence(0, Style::Faint, &sentence);
        }
    }
}
