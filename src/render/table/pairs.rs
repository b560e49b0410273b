//! The pair probes: a row for each, with its correlation and the mean and deviation of each side.

use super::{Table, label};
use crate::figure::Figure;
use crate::render::grid::Column::{Name, Place, Right};
use crate::render::grid::Grid;
use crate::render::page::Cell;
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
            let start = [
                label::name(entry),
                Figure::Count.text(entry),
                self.per_second(entry.summary.count),
                Figure::R.text(entry),
                Figure::Slope.text(entry),
            ];
            let sides =
                [Figure::MeanX, Figure::SdX, Figure::MeanY, Figure::SdY].map(|it| it.text(entry));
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
