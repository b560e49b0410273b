//! The flat profile: each timed function's own time, and its own allocations.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::calls::UNCALLED;
use super::{Table, label};
use crate::profile::entry::EntryData;
use crate::render::figure::{self, counted, duration};
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::render::remarks;
use crate::stats::kind::Kind;
use crate::stats::recorded::Cost;

impl Table<'_> {
    /// What all timed functions used, listed or not.
    fn whole_cost(&self) -> Cost {
        let mut whole = Cost::default();
        self.of_kind(Kind::Time).for_each(|entry| whole.merge(&entry.recorded.own));
        whole
    }

    pub(super) fn flat_profile(&mut self) {
        let all: Vec<&EntryData> = self.of_kind(Kind::Time).collect();
        if all.is_empty() {
            return;
        }
        let whole = self.whole_cost().nanos;
        let mut entries = self.listed(Kind::Time);
        entries.sort_by_key(|entry| Reverse(entry.recorded.own.nanos));
        let mut grid = Grid::new(&[
            ("share", Point),
            ("self", Right),
            ("running", Right),
            ("calls", Right),
            ("self/call", Right),
            ("total", Right),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        let mut running: u64 = 0;
        for entry in entries {
            let (own, calls) = (entry.recorded.own.nanos, entry.summary.count);
            running = running.saturating_add(own);
            grid.row([
                figure::rough_share(own, whole).into(),
                duration(own as f64).into(),
                Cell::new(duration(running as f64), Style::Faint),
                figure::count(calls).into(),
                if calls > 0 {
                    duration(own as f64 / calls as f64).into()
                } else {
                    Cell::default()
                },
                duration(entry.total_nanos() as f64).into(),
                label::name(entry).into(),
                label::place(entry),
            ]);
            self.details(entry, &mut grid);
        }
        let calls = all.iter().map(|entry| entry.summary.count).fold(0, u64::saturating_add);
        let facts =
            vec![duration(whole as f64), counted(calls, "call"), counted(all.len(), "function")];
        self.heading("TIME", facts, None);
        grid.write(&mut self.page);

        let (mut uncalled, below): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|entry| self.reaches(entry.summary.count));
        uncalled.retain(|entry| !remarks::was_hit(entry));
        self.say_left_out(below.len(), "function");
        self.name_unused(GAP, "never called:", &uncalled, self.room(UNCALLED));
        self.overhead();
    }

    fn overhead(&mut self) {
        let clocks = || self.profile.model.runs.iter().filter_map(|run| run.clock.as_ref());
        let overheads = || clocks().map(|clock| clock.overhead_nanos);
        let Some((least, most)) = overheads().min().zip(overheads().max()) else { return };
        let names: BTreeSet<&str> = clocks().map(|clock| clock.name.as_str()).collect();
        let mut overhead = duration(least as f64);
        if least < most {
            overhead = format!("{overhead} to {}", duration(most as f64));
        }
        let names = Vec::from_iter(names).join(", ");
        let sentence = format!("clock: {names}; {overhead} of overhead subtracted for each call");
        self.page.sentence(GAP, Style::Faint, &sentence);
    }

    pub(super) fn allocations(&mut self) {
        if !self.of_kind(Kind::Time).any(|entry| entry.allocations) {
            return;
        }
        let whole = self.whole_cost();
        let (mut entries, none): (Vec<_>, Vec<_>) =
            self.listed(Kind::Time).into_iter().partition(|entry| entry.recorded.own.allocs > 0);
        entries.sort_by_key(|entry| Reverse(entry.recorded.own.bytes));
        let mut grid = Grid::new(&[
            ("share", Point),
            ("bytes", Right),
            ("allocs", Right),
            ("allocs/call", Right),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        for entry in entries {
            let Cost { allocs, bytes, .. } = entry.recorded.own;
            grid.row([
                figure::rough_share(bytes, whole.bytes).into(),
                figure::count(bytes).into(),
                figure::count(allocs).into(),
                figure::float(allocs as f64 / entry.summary.count.max(1) as f64, 2).into(),
                label::name(entry).into(),
                label::place(entry),
            ]);
        }
        let facts = vec![counted(whole.bytes, "byte"), counted(whole.allocs, "allocation")];
        self.heading("ALLOCATIONS", facts, None);
        grid.write(&mut self.page);
        if !none.is_empty() {
            let sentence = format!("{} allocated nothing", counted(none.len(), "function"));
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
        let model = &self.profile.model;
        let counting = model.runs.iter().filter(|run| run.allocations);
        let counting = counting.map(|run| run.processes()).fold(0, u64::saturating_add);
        if counting < model.processes() {
            let sentence =
                format!("counted in only {counting} of {}", counted(model.processes(), "run"));
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }
}
