//! What holds the memory: at the peak, and now.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Table, label};
use crate::figure::{self, Figure, Item, Legend, Reading, counted};
use crate::profile::entry::EntryData;
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::order::Sort;
use crate::render::page::{Cell, GAP, Style};
use crate::render::remarks;
use crate::stats::heap::HeapUse;
use crate::stats::kind::Kind;
use crate::stats::recorded::Recorded;
use crate::stats::sorting::SharedSort;

/// The functions that held the most that are listed, and the lines of each.
const FUNCTIONS: usize = 8;
const LINES: usize = 3;

/// The columns between the share and the function.
const COLUMNS: [(&str, Figure); 7] = [
    ("at peak", Figure::Peak),
    ("live", Figure::Live),
    ("grown", Figure::Grown),
    ("resizes", Figure::Resizes),
    ("temporary", Figure::Temporary),
    ("size", Figure::QUANTILES[0]),
    ("lifetime", Figure::LIFETIMES[0]),
];

impl<'a> Table<'a> {
    pub(super) fn heap(&mut self) {
        let model = &self.profile.model;
        let Some(heap) = &model.heap else { return };
        let mut lines: HashMap<(&str, usize), Vec<&EntryData>> = HashMap::new();
        for line in self.of_kind(Kind::Heap).filter(|line| remarks::was_hit(line)) {
            lines.entry((&line.name, line.first_site().source)).or_default().push(line);
        }
        let ((functions, cut), has_sizes) = (self.holders(), !lines.is_empty());
        let figures = COLUMNS.map(|(title, _)| (title, Right));
        let columns =
            [&[("share", Point)], &figures[..], &[("function", Function), ("where", Place)]];
        let (mut grid, mut legend) = (Grid::new(&columns.concat()).indented(), Legend::default());
        // A function has no distributions but those of its lines, so a row is read from two items.
        let mut cells = |items: [Item<'_>; 2]| {
            let share = Figure::Peak
                .of(items[0])
                .map(|it| it.value.as_f64() / heap.all.peak_bytes.max(1) as f64);
            let cell = |(_, figure): (_, Figure)| {
                let reading = items
                    .iter()
                    .find_map(|&it| figure.of(it))
                    .inspect(|&it| legend.note(figure, it));
                let is_count = matches!(figure, Figure::Resizes | Figure::Temporary);
                match reading.filter(|it| it.value != 0 || !figure.adds_up()) {
                    Some(reading) if is_count => reading.to_string(),
                    reading => reading.map(Reading::size).unwrap_or_default(),
                }
            };
            let texts = [share.map(figure::rough_fraction).unwrap_or_default()]
                .into_iter()
                .chain(COLUMNS.map(cell));
            Vec::from_iter(texts.map(Cell::from))
        };
        for function in functions {
            let mut own =
                lines.remove(&(&*function.name, function.first_site().source)).unwrap_or_default();
            let mut all = Recorded::default();
            own.iter().for_each(|line| all.merge(&line.recorded));
            let row = cells([function.into(), Item::of_lines(&all)]);
            let only = Some(&own).filter(|own| own.len() == 1).map(|own| own[0]);
            grid.row(
                row.into_iter()
                    .chain([label::name(function).into(), label::place(only.unwrap_or(function))]),
            );
            own.shared_sort_by_key(|line| Reverse(weight(line.recorded.own.heap)));
            let left_out = own.len().saturating_sub(self.room(LINES));
            for &line in own.iter().take(self.room(LINES)).filter(|_| only.is_none()) {
                let name = Cell::led("  ", &format!("line {}", line.places[0].line), Style::Faint)
                    .phrase();
                grid.row(cells([line.into(); 2]).into_iter().chain([name]));
            }
            if left_out > 0 && only.is_none() {
                self.note_cut();
            }
        }
        let outside =
            model.outside().filter(|it| it.heap != HeapUse::default() && self.focus.is_none());
        if let Some(outside) = outside.and(Item::outside(model)) {
            grid.row(
                cells([outside; 2]).into_iter().chain([Cell::from(remarks::OUTSIDE).phrase()]),
            );
        }

        let size = |bytes: u64| Reading::plain(bytes).size();
        let held = |bytes, blocks| format!("{} in {}", size(bytes), counted(blocks, "block"));
        let facts = vec![
            format!("peak {}", held(heap.all.peak_bytes, heap.all.peak_blocks)),
            format!("after {} of {} allocated", size(heap.peak_after), size(heap.allocated)),
            format!("live {}", held(heap.all.live_bytes, heap.all.live_blocks)),
        ];
        self.heading("HEAP", facts, None);
        grid.write(&mut self.page);
        self.say_left_out(cut, "function");
        let of_sum =
            heap.is_sum.then(|| format!("the peak is the largest, that of process {}", heap.pid));
        let medians = has_sizes.then(|| {
            "size and lifetime are medians, and a lifetime is the bytes allocated meanwhile"
                .to_owned()
        });
        for sentence in [of_sum, medians, legend.sentence()].into_iter().flatten() {
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
    }

    /// The functions to list, and the number of others. Whichever leads in any column is among them.
    fn holders(&self) -> (Vec<&'a EntryData>, usize) {
        let mut functions = self.in_focus(Kind::Time);
        functions.retain(|it| it.recorded.own.heap != HeapUse::default());
        functions.shared_sort_by_key(|it| Reverse(weight(it.recorded.own.heap)));
        let is_of_heap =
            |sort: &Sort| matches!(sort, Sort::By(by) if COLUMNS.iter().any(|it| it.1 == *by));
        self.options.sort.filter(is_of_heap).inspect(|sort| sort.apply(&mut functions));
        let parts: [fn(HeapUse) -> u64; 3] =
            [|it| it.live_bytes, |it| it.resizes, |it| it.temporary];
        let mut most = parts
            .map(|part| functions.iter().map(|it| part(it.recorded.own.heap)).max().unwrap_or(0));
        let mut leads = |function: &&EntryData| {
            let own = parts.map(|part| part(function.recorded.own.heap));
            let leads = own.iter().zip(most).any(|(&own, most)| own == most && own > 0);
            most = std::array::from_fn(|at| if own[at] == most[at] { 0 } else { most[at] });
            leads && self.options.top.is_none()
        };
        let (all, room) = (functions.len(), self.room(FUNCTIONS));
        let listed = functions.into_iter().enumerate().filter(|(at, it)| leads(it) | (*at < room));
        let listed = Vec::from_iter(listed.map(|(_, function)| function));
        let cut = all - listed.len();
        (listed, cut)
    }
}

/// What ranks a function or a line. Only a window has growth, and is read for that.
fn weight(heap: HeapUse) -> (i64, u64, u64, u64) {
    (heap.grown_bytes, heap.peak_bytes, heap.live_bytes, heap.resizes.max(heap.temporary))
}
