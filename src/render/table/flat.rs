//! The flat profile: each timed function's own time, and its own allocations.

use std::cmp::Reverse;

use super::{Table, label};
use crate::profile::entry::EntryData;
use crate::render::figure::{self, counted, duration};
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::order::{self, Sort};
use crate::render::page::{Cell, GAP, Style};
use crate::render::remarks;
use crate::render::timing::{self, Overhead};
use crate::stats::kind::Kind;
use crate::stats::recorded::Cost;
use crate::stats::sorting::SharedSort;

/// The functions with the most self time that are listed.
const FUNCTIONS: usize = 20;
/// The functions that allocated the most bytes that are listed.
const ALLOCATORS: usize = 8;
/// The functions too short to time that are listed.
const SHORT: usize = 5;
/// The functions never called that are named.
const UNCALLED: usize = 3;

impl Table<'_> {
    /// What all timed functions used, listed or not.
    fn whole_cost(&self) -> Cost {
        let mut whole = Cost::default();
        self.of_kind(Kind::Time).for_each(|entry| whole.merge(&entry.recorded.own));
        whole
    }

    pub(super) fn flat_profile(&mut self) {
        let all: Vec<&EntryData> = self.of_kind(Kind::Time).collect();
        if self.in_focus(Kind::Time).is_empty() {
            return;
        }
        let whole = self.whole_cost().nanos;
        let (short, mut entries): (Vec<_>, Vec<_>) = self
            .eligible(Kind::Time)
            .into_iter()
            .partition(|it| timing::is_too_short(&it.recorded));
        Sort::SelfTime.apply(&mut entries);
        let cut = self.options.arrange(&mut entries, self.room(FUNCTIONS)).len();
        // The mean that is sorted by, here as in the csv, is that of the total time.
        let of_total = self.options.sort == Some(Sort::Mean);
        let mut grid = Grid::new(&[
            ("share", Point),
            ("self", Right),
            ("running", Right),
            ("calls", Right),
            ("calls/s", Right),
            (if of_total { "total/call" } else { "self/call" }, Right),
            ("total", Right),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        let overhead = Overhead::of(&self.profile.model);
        let mut running: u64 = 0;
        for &entry in &entries {
            let (own, calls) = (entry.recorded.own.nanos, entry.summary.count);
            let timed_calls = timing::timed_calls(&entry.recorded);
            let mark = if overhead.outweighs(entry) { "*" } else { "" };
            running = running.saturating_add(own);
            let shared_out = if of_total { entry.total_nanos() } else { own };
            grid.row([
                figure::rough_share(own, whole).into(),
                format!("{mark}{}", duration(own as f64)).into(),
                Cell::new(duration(running as f64), Style::Faint),
                figure::count(calls).into(),
                self.per_second(calls).into(),
                if timed_calls > 0 {
                    duration(shared_out as f64 / timed_calls as f64).into()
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

        let (mut uncalled, below): (Vec<_>, Vec<_>) = self
            .in_focus(Kind::Time)
            .into_iter()
            .partition(|entry| self.reaches(entry.summary.count));
        uncalled.retain(|entry| !remarks::was_hit(entry));
        self.say_left_out(cut + below.len(), "function");
        if entries.iter().any(|entry| overhead.outweighs(entry)) {
            self.page.sentence(GAP, Style::Warning, &format!("* marks {}", remarks::OVERHEAD));
        }
        self.too_short_to_time(short);
        self.name_unused(GAP, &self.never("called"), &uncalled, self.room(UNCALLED));
        let model = &self.profile.model;
        for sentence in remarks::clock(model).into_iter().chain(remarks::timing_cost(model)) {
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
    }

    /// Lists the most called of `entries`. They have no times, since few of their calls were timed.
    fn too_short_to_time(&mut self, mut entries: Vec<&EntryData>) {
        let sentence = remarks::too_short(&self.profile.model).filter(|_| !entries.is_empty());
        let Some(sentence) = sentence else { return };
        self.page.sentence(GAP, Style::Plain, &format!("{sentence}:"));
        Sort::Count.apply(&mut entries);
        let cut = entries.split_off(entries.len().min(self.room(SHORT))).len();
        let mut grid =
            Grid::new(&[("calls", Right), ("function", Function), ("where", Place)]).indented();
        for entry in entries {
            let calls = figure::count(entry.summary.count);
            grid.row([calls.into(), label::name(entry).into(), label::place(entry)]);
        }
        grid.write(&mut self.page);
        self.say_left_out(cut, "short function");
    }

    pub(super) fn allocations(&mut self) {
        let mut whole = self.whole_cost();
        let outside = self.profile.model.outside().inspect(|outside| whole.merge(outside));
        let outside = outside.filter(|outside| outside.allocs > 0 && self.focus.is_none());
        if outside.is_none() && !self.in_focus(Kind::Time).iter().any(|entry| entry.allocations) {
            return;
        }
        let (mut entries, none): (Vec<_>, Vec<_>) =
            self.eligible(Kind::Time).into_iter().partition(|entry| entry.recorded.own.allocs > 0);
        entries.shared_sort_by_key(|entry| Reverse(entry.recorded.own.bytes));
        match self.options.sort {
            Some(Sort::Count) => {
                entries.shared_sort_by_key(|entry| Reverse(entry.recorded.own.allocs))
            }
            Some(Sort::Mean) => {
                let mean = |entry| per_call(entry).unwrap_or(0.0);
                entries.shared_sort_by(|a, b| mean(b).total_cmp(&mean(a)));
            }
            Some(Sort::Name) => entries.shared_sort_by(|a, b| order::natural(&a.name, &b.name)),
            _ => {}
        }
        let cut = entries.split_off(entries.len().min(self.room(ALLOCATORS))).len();
        let mut grid = Grid::new(&[
            ("share", Point),
            ("bytes", Right),
            ("allocs", Right),
            ("allocs/call", Right),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        let amounts = |Cost { allocs, bytes, .. }| {
            [figure::rough_share(bytes, whole.bytes), figure::count(bytes), figure::count(allocs)]
                .map(Cell::from)
        };
        for entry in entries {
            let per_call = per_call(entry).map(|it| figure::float(it, 2)).unwrap_or_default();
            let rest = [per_call.into(), label::name(entry).into(), label::place(entry)];
            grid.row(amounts(entry.recorded.own).into_iter().chain(rest));
        }
        if let Some(outside) = outside {
            let rest = [Cell::default(), Cell::from(remarks::OUTSIDE).phrase()];
            grid.row(amounts(outside).into_iter().chain(rest));
        }
        let facts = vec![counted(whole.bytes, "byte"), counted(whole.allocs, "allocation")];
        self.heading("ALLOCATIONS", facts, None);
        grid.write(&mut self.page);
        self.say_left_out(cut, "function");
        let none = none.iter().filter(|entry| entry.counted_calls() > 0).count();
        if none > 0 {
            let sentence = format!("{} allocated nothing", counted(none, "function"));
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
        if let Some(sentence) = remarks::partial_allocations(&self.profile.model) {
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }
}

/// A function's own allocations for each call.
fn per_call(entry: &EntryData) -> Option<f64> {
    entry.per_call(entry.recorded.own.allocs)
}
