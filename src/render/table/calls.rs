//! Calls by module, and the futures of `async` functions.

use super::{Table, label};
use crate::profile::entry::EntryData;
use crate::render::figure::{self, counted};
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;

/// The functions never called that are named.
pub const UNCALLED: usize = 10;

impl Table<'_> {
    pub(super) fn calls(&mut self) {
        // With timed functions only, the flat profile has every count already.
        if self.of_kind(Kind::Calls).next().is_none() {
            return;
        }
        let analysis = self.profile.analyse(0);
        let total = analysis.total();
        let mut grid = Grid::new(&[
            ("function", Function),
            ("calls", Right),
            ("share", Point),
            ("where", Place),
        ])
        .indented();
        let (mut functions, mut left_out, mut uncalled) = (0, 0, Vec::new());
        for module in analysis.modules() {
            let listed = |count| count >= self.limit.unwrap_or(1);
            let counts = |count| [figure::count(count), figure::rough_share(count, total)];
            if listed(module.count()) {
                let cells = [module.name().to_owned()].into_iter().chain(counts(module.count()));
                grid.row(cells.map(|cell| Cell::new(cell, Style::Heading).phrase()));
            }
            functions += module.functions().len();
            for function in module.functions().iter().map(|function| &function.0) {
                if listed(function.summary.count) {
                    let name = label::name(function);
                    let own =
                        name.strip_prefix(module.name()).and_then(|own| own.strip_prefix("::"));
                    let [count, share] = counts(function.summary.count).map(Cell::from);
                    let name = format!("  {}", own.unwrap_or(&name)).into();
                    grid.row([name, count, share, label::place(function)]);
                } else if self.limit.is_some() {
                    left_out += 1;
                } else if function.kind == Kind::Calls {
                    uncalled.push(function);
                }
            }
        }
        self.heading("CALLS", vec![counted(total, "call"), counted(functions, "function")], None);
        grid.write(&mut self.page);
        self.say_left_out(left_out, "function");
        self.name_unused(GAP, "never called:", &uncalled, UNCALLED);
    }

    pub(super) fn futures(&mut self) {
        let of_futures =
            [AuxCounter::Created, AuxCounter::Started, AuxCounter::Finished, AuxCounter::Waiting];
        let is_async = |entry: &&EntryData| {
            of_futures.iter().any(|&counter| entry.recorded.auxiliary.get(counter) > 0)
        };
        let mut grid = Grid::new(&[
            ("FUTURES", Function),
            ("created", Right),
            ("started", Right),
            ("finished", Right),
            ("waiting", Right),
            ("where", Place),
        ]);
        let functions = self.of_kind(Kind::Time).chain(self.of_kind(Kind::Calls));
        let mut functions: Vec<&EntryData> = functions.filter(is_async).collect();
        functions.retain(|entry| self.reaches(entry.summary.count));
        functions.sort_by_key(|entry| (&entry.places[0].file, entry.places[0].line, &entry.name));
        // A function that is both counted and timed has two probes, and one row.
        let twins = |a: &&EntryData, b: &&EntryData| {
            a.kind != b.kind
                && a.name == b.name
                && label::site(&a.places[0]) == label::site(&b.places[0])
        };
        for probes in functions.chunk_by(twins) {
            let most =
                |counter| probes.iter().map(|probe| probe.recorded.auxiliary.get(counter)).max();
            let [created, started, finished, waiting] =
                of_futures.map(|counter| most(counter).unwrap_or(0));
            let entry = probes[0];
            let known = |known: bool, text| if known { Cell::from(text) } else { Cell::default() };
            grid.row([
                label::name(entry).into(),
                known(created > 0, figure::count(created)),
                figure::count(started).into(),
                figure::count(finished).into(),
                known(entry.kind == Kind::Time, figure::duration(waiting as f64)),
                label::place(entry),
            ]);
        }
        if !grid.is_empty() {
            self.page.section();
            grid.write(&mut self.page);
        }
    }
}
