//! `vprof diff --scale`: what grew faster than the input.

use std::collections::HashSet;

use vprof::__cli::figure::{self, Figure, counted};
use vprof::__cli::grid::Column;
use vprof::__cli::page::Cell;
use vprof::{Entry, Kind, Profile};

use super::report;
use crate::compare::growth::{self, Growth, Scale};
use crate::compare::listing::{self, List, ListRow, Listing, Sentence};
use crate::compare::pairing;

/// The growth of two profiles.
pub struct Scaled<'a> {
    scale: Scale,
    totals: Vec<Growth>,
    /// What grew faster than the input, with what will matter most first.
    faster: Vec<(&'a Entry, Growth)>,
    /// The probes with a figure in `faster`, those with none, and those that were hit too little.
    probes: [usize; 3],
    /// The probes that only the large input reached, the busiest first. They have no exponent.
    only_large: Vec<&'a Entry>,
}

impl<'a> Scaled<'a> {
    pub fn of(old: &'a Profile, new: &'a Profile, scale: Scale) -> Scaled<'a> {
        let pairing::Pairing { pairs, single: [gone, came] } = pairing::pair(old, new);
        let gone = gone.into_iter().map(|entry| [Some(entry), None]);
        let all = gone.chain(came.into_iter().map(|entry| [None, Some(entry)]));
        let all = all.chain(pairs.iter().map(|pair| pair.map(Some)));
        let mut only_large = Vec::from_iter(all.filter_map(|sides| scale.only_large(sides)));
        let (mut faster, mut probes) = (Vec::new(), [0; 3]);
        for pair in pairs.into_iter().filter(|pair| pair.iter().any(|it| it.count() > 0)) {
            let mut figures = scale.of_probe(pair[0], pair[1]);
            let can_tell = !figures.is_empty();
            figures.retain(Growth::outgrows_input);
            probes[if can_tell { usize::from(figures.is_empty()) } else { 2 }] += 1;
            faster.extend(figures.into_iter().map(|growth| (pair[1], growth)));
        }
        faster.sort_by(|a, b| b.1.weight().total_cmp(&a.1.weight()));
        only_large.sort_by_key(|entry| std::cmp::Reverse(entry.count()));
        Scaled { scale, totals: scale.of_whole([old, new]), faster, probes, only_large }
    }

    pub fn listing(&self, top: Option<usize>) -> Listing {
        let [faster, others, unknown] = self.probes;
        let mut summary = vec![Sentence::new(format!(
            "for {} times the input: {} grew faster than it, {} did not, {} too small to tell",
            figure::float(self.scale.factor, figure::DIGITS),
            counted(faster, "probe"),
            figure::count(others as u64),
            figure::count(unknown as u64),
        ))];
        summary.extend(self.only_large.first().map(|first| {
            let probes = counted(self.only_large.len(), "busy probe");
            Sentence::new(format!("only the larger input reached {probes}, led by "))
                .quoted(listing::label(first, None))
                .words(format!(" ({})", counted(first.count(), "hit")))
        }));
        let figures = |growth: &Growth| {
            [growth.old.to_string(), growth.new.to_string(), growth::text(growth.exponent, None)]
        };
        let titles = ["old", "new", "growth"].map(|title| (title, Column::Right));
        let total = |it: &Growth| ListRow::new([it.figure.name()].into_iter().chain(figures(it)));
        let totals = List {
            caption: "Totals",
            columns: [&[("TOTALS", Column::Left)], &titles[..]].concat(),
            rules: None,
            rows: self.totals.iter().map(total).collect(),
            footer: None,
        };
        let row = |(entry, growth): &(&Entry, Growth)| {
            let lead = [
                listing::name_cell(entry, None),
                listing::figure_name(growth.figure, entry).into(),
            ];
            let cells = lead.into_iter().chain(figures(growth).map(Cell::from));
            ListRow::new(cells.chain([listing::place_cell(entry)]))
        };
        // A block that runs once in each call only repeats its function's row.
        let counts = |(entry, it): &(&'a Entry, Growth)| {
            (entry.name(), [it.old, it.new].map(|reading| reading.value.as_i128()))
        };
        let is_block = |row: &&(&Entry, Growth)| row.0.kind() == Kind::Block;
        let functions: HashSet<_> =
            self.faster.iter().filter(|it| !is_block(it)).map(counts).collect();
        let mut listed = Vec::from_iter(&self.faster);
        listed.retain(|row| !(is_block(row) && functions.contains(&counts(row))));
        let room = top.unwrap_or(report::ROWS);
        let lead = [("GROWTH", Column::Function), ("figure", Column::Left)];
        let faster = List {
            caption: "Growth",
            columns: [&lead[..], &titles, &[("where", Column::Place)]].concat(),
            rules: None,
            rows: listed.iter().copied().take(room).map(row).collect(),
            footer: report::footer(listed.len(), room, "figure"),
        };
        let lists = vec![faster, totals];
        Listing { verdict: None, summary, lists, markdown_room: report::MARKDOWN_ROOM }
    }

    pub fn csv(&self, top: Option<usize>) -> Vec<Vec<String>> {
        let row = |list: &str, entry: Option<&Entry>, growth: &Growth| {
            let name =
                |figure: Figure| entry.map_or(figure.name(), |it| listing::figure_name(figure, it));
            let (words, sides) =
                (["", &name(growth.figure), ""], [growth.old, growth.new].map(Some));
            report::csv_row(list, entry, words, sides, Some(growth.exponent))
        };
        let totals = self.totals.iter().map(|growth| row("totals", None, growth));
        let faster = self.faster.iter().take(top.unwrap_or(usize::MAX));
        let faster = faster.map(|(entry, growth)| row("growth", Some(entry), growth));
        [report::csv_titles()].into_iter().chain(totals).chain(faster).collect()
    }
}
