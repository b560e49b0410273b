//! Calls by module, and the futures of `async` functions.

use std::collections::HashMap;

use super::{Table, label};
use crate::figure::{self, Figure, counted};
use crate::profile::entry::EntryData;
use crate::render::Options;
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::order::{self, Sort};
use crate::render::page::{Cell, Style};
use crate::stats::kind::Kind;
use crate::stats::sorting::SharedSort;

/// The functions with the most calls that are listed.
const FUNCTIONS: usize = 40;
/// The `async` functions with the most calls that are listed.
const FUTURES: usize = 10;

impl Table<'_> {
    pub(super) fn calls(&mut self) {
        // With timed functions only, the flat profile has every count already.
        if self.in_focus(Kind::Calls).is_empty() {
            return;
        }
        let analysis = self.profile.analyse(0);
        let total = analysis.total();
        let mut grid = Grid::new(&[
            ("function", Function),
            ("calls", Right),
            ("calls/s", Right),
            ("share", Point),
            ("where", Place),
        ])
        .indented();
        let all = analysis.modules().iter().flat_map(|module| module.functions());
        let all: Vec<&EntryData> = all.map(|function| &function.0).collect();
        let in_focus = all.iter().copied().filter(|function| self.is_in_focus(function));
        let (mut listed, mut uncalled): (Vec<&EntryData>, Vec<_>) = in_focus
            .partition(|function| function.summary.count >= self.options.limit.unwrap_or(1));
        Sort::By(Figure::Count).apply(&mut listed);
        let mut left_out = self.options.arrange(&mut listed, self.room(FUNCTIONS)).len();
        if self.options.limit.is_some() {
            left_out += uncalled.drain(..).len();
        }
        uncalled.retain(|function| function.kind == Kind::Calls);

        let mut by_module: HashMap<&str, Vec<&EntryData>> = HashMap::new();
        listed.iter().for_each(|it| by_module.entry(&it.first_site().module).or_default().push(it));
        let mut modules: Vec<_> = analysis.modules().iter().collect();
        if self.options.sort == Some(Sort::Name) {
            modules.shared_sort_by(|a, b| order::natural(a.name(), b.name()));
        }
        let counts = |count| {
            [figure::count(count), self.per_second(count), figure::rough_share(count, total)]
        };
        for module in modules {
            let functions = by_module.remove(module.name()).unwrap_or_default();
            // A module can reach a limit that none of its functions does.
            let Options { limit, top, focus, .. } = self.options;
            let reaches = limit.is_some_and(|limit| module.count() >= limit);
            if !functions.is_empty() || (reaches && top.is_none() && focus.is_none()) {
                let cells = [module.name().to_owned()].into_iter().chain(counts(module.count()));
                grid.row(cells.map(|cell| Cell::new(cell, Style::Heading).phrase()));
            }
            for function in functions {
                let name = label::name(function);
                let own = name.strip_prefix(module.name()).and_then(|own| own.strip_prefix("::"));
                let [count, per_second, share] = counts(function.summary.count).map(Cell::from);
                let name = format!("  {}", own.unwrap_or(&name)).into();
                grid.row([name, count, per_second, share, label::place(function)]);
            }
        }
        self.heading("CALLS", vec![counted(total, "call"), counted(all.len(), "function")], None);
        grid.write(&mut self.page);
        self.say_left_out(left_out, "function");
        self.uncalled(&uncalled);
    }

    pub(super) fn futures(&mut self) {
        let is_async = |entry: &&EntryData| Figure::Started.of(*entry).is_some();
        let mut grid = Grid::new(&[
            ("FUTURES", Function),
            ("created", Right),
            ("started", Right),
            ("finished", Right),
            ("waiting", Right),
            ("where", Place),
        ]);
        let functions = self.in_focus(Kind::Time).into_iter().chain(self.in_focus(Kind::Calls));
        let mut functions: Vec<&EntryData> = functions.filter(is_async).collect();
        functions.retain(|entry| self.reaches(entry.summary.count));
        functions.shared_sort_by_key(|entry| entry.position());
        // A function that is both counted and timed has two probes, and one row.
        let twins = |a: &&EntryData, b: &&EntryData| a.is_twin(b);
        let rows: HashMap<_, &[&EntryData]> =
            functions.chunk_by(twins).map(|probes| (probes[0].places[0].site, probes)).collect();
        let mut listed: Vec<&EntryData> = functions.chunk_by(twins).map(|it| it[0]).collect();
        if listed.len() > self.room(FUTURES) {
            Sort::By(Figure::Count).apply(&mut listed);
        }
        let left_out = self.options.arrange(&mut listed, self.room(FUTURES)).len();
        for entry in listed {
            let probes = rows[&entry.places[0].site];
            let first_known = |figure: Figure| probes.iter().find_map(|&probe| figure.of(probe));
            let figures = [Figure::Created, Figure::Started, Figure::Finished, Figure::Waiting];
            let cells = figures.map(first_known).map(Cell::from_reading);
            grid.row(
                [label::name(entry).into()].into_iter().chain(cells).chain([label::place(entry)]),
            );
        }
        if !grid.is_empty() {
            self.page.section();
            grid.write(&mut self.page);
            self.say_left_out(left_out, "function");
        }
    }
}
