//! The key probes: a heading for each, and a row for each key.

use super::histograms::{self, BAR};
use super::key_rows::KeyRows;
use super::spread;
use super::{Table, label};
use crate::figure::{self, Figure, Item, Legend};
use crate::profile::entry::{EntryData, KeyRow};
use crate::render::grid::Column::{self, Left, Name, Point, Right};
use crate::render::grid::{self, Grid};
use crate::render::page::{Cell, GAP, Style};
use crate::render::{remarks, text};
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// The columns that a key's mean, range and total may take before they go on a line of their own.
const TOTALS_ROOM: usize = 44;
/// The keys past which the heading says how many hits repeat one.
const MANY_KEYS: usize = 100;

impl Table<'_> {
    pub(super) fn keys(&mut self) {
        let entries = self.listed(Kind::Key);
        for (entry, name) in entries.iter().zip(label::short_names(&entries)) {
            let keys = match entry.keys.len() {
                1 => "1 key".to_owned(),
                _ => format!("{} keys", Figure::Keys.text(*entry)),
            };
            let mut facts = vec![self.hits(entry.summary.count), keys];
            // Where there are few keys, nearly all hits repeat one, and the rows say more.
            let repeats = Figure::Repeats.of(*entry).filter(|_| entry.keys.len() > MANY_KEYS);
            facts.extend(repeats.map(|share| format!("{share} of hits repeat a key")));
            let unit = entry.key_counts().and_then(|keys| keys.unit);
            facts.extend(unit.into_iter().flat_map(|_| histograms::totals(Item::from(*entry))));
            self.heading(&format!("KEYS {name}"), facts, Some(entry));

            let rows = self.key_rows(entry);
            let mut legend = Legend::default();
            Figure::Keys.of(*entry).inspect(|&keys| legend.note(Figure::Keys, keys));
            let (mut grid, quantiles) = match unit {
                Some(unit) => self.keys_with_values(entry, &rows, unit, &mut legend),
                None => (self.counted_keys(entry, &rows), None),
            };
            self.remarks_on_keys(entry, &rows, &mut grid);
            grid.write(&mut self.page);
            quantiles.into_iter().for_each(|quantiles| quantiles.write(&mut self.page));
            if let Some(legend) = legend.sentence() {
                self.page.sentence(2 * GAP, Style::Faint, &legend);
            }
        }
    }

    /// The cells with which every row starts: the key, its hits and their share.
    fn key_and_hits(&self, entry: &EntryData, row: &KeyRow) -> [Cell; 4] {
        let count = row.summary.count;
        let share = figure::share(count, entry.summary.count);
        [key_cell(row), figure::count(count).into(), self.per_second(count).into(), share.into()]
    }

    fn counted_keys(&self, entry: &EntryData, rows: &KeyRows<'_>) -> Grid {
        let mut grid = Grid::new(&[
            key_column(rows),
            ("count", Right),
            ("hits/s", Right),
            ("share", Point),
            ("running", Point),
            ("slack", Right),
            ("", Left),
        ])
        .indented();
        let listed = rows.shown.iter().filter(|row| row.key.is_some());
        let most = listed.map(|row| row.summary.count).max().unwrap_or(0);
        let (total, mut running) = (entry.summary.count, 0_u64);
        for row in &rows.shown {
            let count = row.summary.count;
            running = if row.key.is_some() { running.saturating_add(count) } else { total };
            let running = Cell::new(figure::share(running, total), Style::Faint);
            let bar = row.key.as_ref().map(|_| grid::bar(count, most, BAR));
            grid.row(
                self.key_and_hits(entry, row).into_iter().chain([running, slack(row)]).chain(bar),
            );
        }
        grid
    }

    /// The rows of keys that have values, and a second grid if their quantiles do not fit beside them.
    fn keys_with_values(
        &self,
        entry: &EntryData,
        rows: &KeyRows<'_>,
        unit: Unit,
        legend: &mut Legend,
    ) -> (Grid, Option<Grid>) {
        let total = entry.total_of_keys();
        let first_columns = [
            key_column(rows),
            ("count", Right),
            ("hits/s", Right),
            ("of hits", Point),
            ("of total", Point),
            ("slack", Right),
            ("avg", Right),
            (if unit == Unit::Bool { "" } else { "[min : max]" }, Left),
            ("total", Right),
        ];
        let mut lines: Vec<(Vec<Cell>, spread::Cells)> = Vec::new();
        for row in &rows.shown {
            let sum = row.summary.sum().map_or(0.0, Number::as_f64);
            let share = total.map(|total| figure::rough_fraction(sum / total)).unwrap_or_default();
            let mut cells = Vec::from(self.key_and_hits(entry, row));
            cells.extend([share.into(), slack(row)]);
            cells.extend(totals(Item::from(*row)).into_iter().flatten());
            // The deviation is left to the csv, so that the quantiles fit more often.
            let spread = spread::cells(Item::from(*row), row.series(), Some(Figure::Sd), legend);
            lines.push((cells, spread));
        }

        let is_whole = lines.iter().all(|(cells, _)| cells.len() == first_columns.len());
        let mut grid = spread::grid(&first_columns, &[]).indented();
        lines.iter().for_each(|(cells, spread)| grid.row(cells.iter().chain(spread).cloned()));
        if is_whole && grid.fits(&self.page) {
            return (grid, None);
        }

        let mut grid = spread::grid(&first_columns, &[]).indented();
        let mut below = spread::grid(&first_columns[..1], &[]).indented();
        for (row, (cells, spread)) in rows.shown.iter().zip(lines) {
            let has_totals = cells.len() == first_columns.len();
            let varies = Item::from(*row).varies();
            let mut own_line = Vec::new();
            if !has_totals {
                own_line.extend(histograms::totals(Item::from(*row)).map(Cell::from));
                own_line.extend(spread::labelled(spread).filter(|_| varies));
            } else if varies && spread.iter().any(|cell| cell.width() > 0) {
                below.row([cells[0].clone()].into_iter().chain(spread));
            }
            grid.row(cells);
            if !own_line.is_empty() {
                grid.flow(own_line);
            }
        }
        (grid, Some(below).filter(|below| !below.is_empty()))
    }

    fn remarks_on_keys(&self, entry: &EntryData, rows: &KeyRows<'_>, grid: &mut Grid) {
        if !rows.left_out.is_empty() {
            let mut left = Summary::default();
            rows.left_out.iter().for_each(|row| left.merge(&row.summary));
            let mut sentence = format!(
                "{}: {}, {}",
                self.left_out(rows.left_out.len(), "key"),
                figure::counted(left.count, "hit"),
                figure::share(left.count, entry.summary.count),
            );
            if let Some((sum, total)) = left.sum().zip(entry.total_of_keys()) {
                let share = figure::rough_fraction(sum.as_f64() / total);
                sentence += &format!(", with {share} of the total");
            }
            grid.sentence(Style::Faint, sentence);
        }
        self.details(entry, grid);
        for remark in remarks::of_key_values(entry) {
            grid.sentence(Style::Warning, remark);
        }
        if rows.shown.iter().any(|row| row.slack > 0) {
            grid.sentence(Style::Warning, remarks::SLACK.to_owned());
        }
    }
}

fn key_column(rows: &KeyRows<'_>) -> (&'static str, Column) {
    ("key", if rows.numeric { Right } else { Name })
}

fn slack(row: &KeyRow) -> Cell {
    if row.slack > 0 { format!("+{}", figure::count(row.slack)).into() } else { Cell::default() }
}

/// A key's mean, range and total, unless they are too wide for columns.
fn totals(key: Item<'_>) -> Option<[Cell; 3]> {
    let mut cells = [Figure::Mean.text(key), key.range(), Figure::Sum.text(key)].map(Cell::from);
    let fit = |cells: &[Cell; 3]| cells.iter().map(Cell::width).sum::<usize>() <= TOTALS_ROOM;
    // The range of one value only repeats the mean.
    if !fit(&cells) && !key.varies() {
        cells[1] = Cell::default();
    }
    Some(cells).filter(fit)
}

fn key_cell(row: &KeyRow) -> Cell {
    let is_location = row.key.as_ref().is_some_and(|key| key.key_type == KeyType::Location);
    if is_location { Cell::from(visible(row)).location() } else { visible(row).into() }
}

/// The key's text, quoted if it would otherwise be invisible or read like another key.
fn visible(row: &KeyRow) -> String {
    let Some(key) = row.key.as_ref().filter(|key| key.text == row.text) else {
        return row.text.clone();
    };
    let bare = &key.text;
    let hidden = text::width(bare) == 0 || bare.trim() != bare || bare.contains(text::is_unsafe);
    if hidden || bare.starts_with(['"', '\'']) { key.quoted() } else { bare.clone() }
}
