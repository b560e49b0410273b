//! The pair probes: a row for each, with its correlation and the mean and deviation of each side.

use super::{Table, label};
use crate::profile::correlation::Correlation;
use crate::render::figure;
use crate::render::grid::Column::{Name, Place, Right};
use crate::render::grid::Grid;
use crate::render::page::Cell;
use crate::render::pair_figures;
use crate::stats::kind::Kind;

/// The titles of the columns that describe each side by itself.
const SIDES: [&str; 4] = ["avg x", "sd x", "avg y", "sd y"];
/// The columns that those figures may take before they go on a line of their own.
const SIDES_ROOM: usize = 36;

impl Table<'_> {
    pub(super) fn pairs(&mut self) {
        let entries = self.listed(Kind::Pair);
        if entries.is_empty() {
            return;
        }
        let columns =
            [("PAIRS", Name), ("count", Right), ("hits/s", Right), ("r", Right), ("slope", Right)];
        let columns = columns.into_iter().chain(SIDES.map(|title| (title, Right)));
        let mut grid = Grid::new(&Vec::from_iter(columns.chain([("where", Place)])));
        for entry in entries {
            let correlation = entry.correlation();
            let of = |figure: fn(&Correlation) -> Option<String>| {
                correlation.as_ref().and_then(figure).unwrap_or_default()
            };
            let start = [
                label::name(entry),
                figure::count(entry.summary.count),
                self.per_second(entry.summary.count),
                of(|pairs| pairs.r().map(pair_figures::r)),
                of(pair_figures::slope),
            ];
            let sides = correlation.as_ref().map(pair_figures::sides).unwrap_or_default();
            let fits = sides.iter().map(|text| text.chars().count()).sum::<usize>() <= SIDES_ROOM;
            let beside = if fits { sides.clone() } else { Default::default() };
            grid.row(start.into_iter().chain(beside).map(Cell::from).chain([label::place(entry)]));
            if !fits {
                let known = SIDES.iter().zip(sides).filter(|(_, text)| !text.is_empty());
                grid.flow(known.map(|(title, text)| format!("{title} {text}").into()).collect());
            }
            self.details(entry, &mut grid);
        }
        self.page.section();
        grid.write(&mut self.page);
    }
}
