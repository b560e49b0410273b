//! The histogram probes: a heading for each, and a row for each bucket.

use super::{Table, label};
use crate::render::figure::{self, Scale};
use crate::render::grid::Column::{Left, Point, Right};
use crate::render::grid::{self, Grid};
use crate::render::page::{Cell, Style};
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::Summary;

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
            if let Some(Series { unit, summary, spread: Spread::Bounded(counts) }) = entry.series()
            {
                facts.extend(totals(*unit, summary));
                buckets(&entry.first_site().bounds, Scale::of(*unit), counts, &mut grid);
            }
            self.details(entry, &mut grid);
            self.heading(&format!("HISTOGRAM {name}"), facts, Some(entry));
            grid.write(&mut self.page);
        }
    }
}

/// The mean, range and sum of some values, for a heading.
pub fn totals(unit: Unit, summary: &Summary) -> [String; 2] {
    let scale = Scale::fitting(unit, summary);
    let typical = match unit {
        Unit::Bool => format!("{} true", scale.mean(summary)),
        _ => format!("avg {} {}", scale.mean(summary), scale.range(summary)).trim_end().to_owned(),
    };
    [typical, format!("total {}", scale.sum(summary))]
}

fn buckets(bounds: &[Number], scale: Scale, counts: &[u64], grid: &mut Grid) {
    let total = counts.iter().copied().fold(0, u64::saturating_add);
    let most = counts.iter().copied().max().unwrap_or(0);
    let mut running: u64 = 0;
    for (at, &count) in counts.iter().enumerate() {
        running = running.saturating_add(count);
        grid.row([
            scale.bucket(bounds, at).into(),
            figure::count(count).into(),
            figure::share(count, total).into(),
            Cell::new(figure::share(running, total), Style::Faint),
            grid::bar(count, most, BAR),
        ]);
    }
}
