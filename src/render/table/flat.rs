//! The flat profile: each timed function's own time, and its own allocations.

use super::{Table, label};
use crate::figure::{self, Figure, Item, Legend, Reading, Whole, counted};
use crate::profile::entry::EntryData;
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::order::Sort;
use crate::render::page::{Cell, GAP, Style};
use crate::render::remarks;
use crate::render::timing::{self, Overhead};
use crate::stats::kind::Kind;

/// The functions with the most self time that are listed.
const FUNCTIONS: usize = 20;
/// The functions that allocated the most bytes that are listed.
const ALLOCATORS: usize = 8;
/// The functions too short to time that are listed.
const SHORT: usize = 5;

/// Whether a time spent waiting stands out from the error of its function's time.
fn is_worth_showing(waiting: &Reading) -> bool {
    waiting.value.as_f64() > waiting.accuracy.margin()
}

/// The sum of two self times. A sample that one function misses goes to another, so their errors cancel
/// more than they add up.
fn sum_of_shares(first: Reading, second: Reading) -> Reading {
    first.plus(second).sampled(first.accuracy.margin().max(second.accuracy.margin()))
}

impl Table<'_> {
    pub(super) fn flat_profile(&mut self) {
        let all: Vec<&EntryData> = self.of_kind(Kind::Time).collect();
        if self.in_focus(Kind::Time).is_empty() {
            return;
        }
        let whole = Whole::of(self.profile).count(Figure::SelfTime);
        let (short, mut entries): (Vec<_>, Vec<_>) = self
            .eligible(Kind::Time)
            .into_iter()
            .partition(|it| timing::is_too_short(&it.recorded));
        Sort::By(Figure::SelfTime).apply(&mut entries);
        let cut = self.options.arrange(&mut entries, self.room(FUNCTIONS)).len();
        // The mean that is sorted by, here as in the csv, is that of the total time.
        let per_call = match self.options.sort {
            Some(Sort::By(Figure::Mean)) => ("total/call", Figure::Mean),
            _ => ("self/call", Figure::SelfPerCall),
        };
        let waiting = |entry: &EntryData| Figure::SelfWaiting.of(entry).filter(is_worth_showing);
        let has_waiting = entries.iter().any(|entry| waiting(entry).is_some());
        let mut grid = Grid::new(&[
            ("share", Point),
            ("self", Right),
            ("waiting", Right),
            // Beside `waiting`, prof's word for a running sum would read as its opposite.
            (if has_waiting { "cumulative" } else { "running" }, Right),
            ("calls", Right),
            ("calls/s", Right),
            (per_call.0, Right),
            ("total", Right),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        let overhead = Overhead::of(&self.profile.model);
        let (mut running, mut legend) = (Reading::nanos(0), Legend::default());
        for &entry in &entries {
            let (own, calls) = (entry.recorded.own.nanos, entry.summary.count);
            let mark = if overhead.outweighs(entry) { "*" } else { "" };
            if let Some(time) = Figure::SelfTime.of(entry) {
                running = sum_of_shares(running, time);
                legend.note(Figure::SelfTime, time);
            }
            grid.row([
                figure::rough_share(own, whole).into(),
                format!("{mark}{}", Figure::SelfTime.text(entry)).into(),
                waiting(entry).map(|it| it.to_string()).unwrap_or_default().into(),
                Cell::new(running.to_string(), Style::Faint),
                Figure::Calls.text(entry).into(),
                self.per_second(calls).into(),
                per_call.1.text(entry).into(),
                Figure::Sum.text(entry).into(),
                label::name(entry).into(),
                label::place(entry),
            ]);
            self.details(entry, &mut grid);
        }
        let calls = all.iter().map(|entry| entry.summary.count).fold(0, u64::saturating_add);
        let times = all.iter().filter_map(|&entry| Figure::SelfTime.of(entry));
        let time = times.fold(Reading::nanos(0), sum_of_shares);
        let facts = vec![time.to_string(), counted(calls, "call"), counted(all.len(), "function")];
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
        self.uncalled(&uncalled);
        let model = &self.profile.model;
        for sentence in legend.sentence().into_iter().chain(remarks::method(model)) {
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
    }

    /// Lists the most called of `entries`. They have no times, since few of their calls were timed.
    fn too_short_to_time(&mut self, mut entries: Vec<&EntryData>) {
        let sentence = remarks::too_short(&self.profile.model).filter(|_| !entries.is_empty());
        let Some(sentence) = sentence else { return };
        self.page.sentence(GAP, Style::Plain, &format!("{sentence}:"));
        Sort::By(Figure::Count).apply(&mut entries);
        let cut = entries.split_off(entries.len().min(self.room(SHORT))).len();
        let mut grid =
            Grid::new(&[("calls", Right), ("function", Function), ("where", Place)]).indented();
        for entry in entries {
            let calls = Figure::Calls.text(entry);
            grid.row([calls.into(), label::name(entry).into(), label::place(entry)]);
        }
        grid.write(&mut self.page);
        self.say_left_out(cut, "short function");
    }

    pub(super) fn allocations(&mut self) {
        let [allocs, bytes] =
            [Figure::Allocs, Figure::Bytes].map(|it| Whole::of(self.profile).count(it));
        let allocated = |item: Item<'_>| Figure::Allocs.of(item).map(|allocs| allocs.value > 0);
        let outside = Item::outside(&self.profile.model)
            .filter(|&it| allocated(it) == Some(true) && self.focus.is_none());
        if outside.is_none() && !self.in_focus(Kind::Time).iter().any(|entry| entry.allocations) {
            return;
        }
        let (mut entries, none): (Vec<_>, Vec<_>) = self
            .eligible(Kind::Time)
            .into_iter()
            .partition(|&it| allocated(it.into()) == Some(true));
        Sort::By(Figure::Bytes).apply(&mut entries);
        // In this list, a count, a total and a mean are those of allocations.
        match self.options.sort {
            None | Some(Sort::By(Figure::Sum)) => {}
            Some(Sort::By(Figure::Count)) => Sort::By(Figure::Allocs).apply(&mut entries),
            Some(Sort::By(Figure::Mean)) => Sort::By(Figure::AllocsPerCall).apply(&mut entries),
            Some(sort) => sort.apply(&mut entries),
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
        let amounts = |item: Item<'_>| {
            let share = Figure::Bytes
                .of(item)
                .map(|own| figure::rough_fraction(own.value.as_f64() / bytes as f64));
            let figures =
                [Figure::Bytes, Figure::Allocs, Figure::AllocsPerCall].map(|it| it.text(item));
            [share.unwrap_or_default()].into_iter().chain(figures).map(Cell::from)
        };
        for entry in entries {
            grid.row(amounts(entry.into()).chain([label::name(entry).into(), label::place(entry)]));
        }
        if let Some(outside) = outside {
            grid.row(amounts(outside).chain([Cell::from(remarks::OUTSIDE).phrase()]));
        }
        let facts = vec![counted(bytes, "byte"), counted(allocs, "allocation")];
        self.heading("ALLOCATIONS", facts, None);
        grid.write(&mut self.page);
        self.say_left_out(cut, "function");
        let none = none.iter().filter(|&&it| Figure::AllocsPerCall.of(it).is_some()).count();
        if none > 0 {
            let sentence = format!("{} allocated nothing", counted(none, "function"));
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
        if let Some(sentence) = remarks::partial_allocations(&self.profile.model) {
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }
}
