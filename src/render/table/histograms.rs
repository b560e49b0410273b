//! The histogram probes: a heading for each, and a row for each bucket.

use super::{Table, label};
use crate::figure::{self, Figure, Item};
use crate::render::grid::Column::{Left, Point, Right};
use crate::render::grid::{self, Grid};
use crate::render::page::{Cell, Style};
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::series::{Series, Spread, Unit};

/// The columns of the longest bar.
pub const BAR: usize = 24;

impl Table<'_> {
    pub(super) fn histograms(&mut self) {
        let entries = self.listed(Kind::Histogram);
        for (entry, name) in entries.iter().zip(label::short_names(&entries)) {
            let mut facts = vec![self.hits(entry.summary.count)];
            let mut grid =
                Grid::new(&[("", Right), ("", Right), ("", Point), ("", Point), ("", Left)])
                    .indented();
            if let Some(Series { unit, spread: Spread::Bounded(counts), .. }) = entry.series() {
                facts.extend(totals(Item::from(*entry)));
                buckets(&entry.first_site().bounds, *unit, counts, &mut grid);
            }
            self.details(entry, &mut grid);
            self.heading(&format!("HISTOGRAM {name}"), facts, Some(entry));
            grid.write(&mut self.page);
        }
    }
}

/// The mean, range and sum of some values, for a heading.
pub fn totals(item: Item<'_>) -> [String; 2] {
    [item.typical(), format!("total {}", Figure::Sum.text(item))]
}

fn buckets(bounds: &[Number], unit: Unit, counts: &[u64], grid: &mut Grid) {
    let total = counts.iter().copied().fold(0, u64::saturating_add);
    let most = counts.iter().copied().max().unwrap_or(0);
    let mut running: u64 = 0;
    for (at, &count) in counts.iter().enumerate() {
        running = running.saturating_add(count);
        grid.row([
            figure::bucket(unit, bounds, at).into(),
            figure::count(count).into(),
            figure::share(count, total).into(),
            Cell::new(figure::share(running, total), Style::Faint),
            grid::bar(count, most, BAR),
        ]);
    }
}
