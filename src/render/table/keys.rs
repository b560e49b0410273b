//! The key probes: a heading for each, and a row for each key.

use super::histograms::{self, BAR};
use super::{Table, label};
use crate::profile::entry::{EntryData, KeyRow};
use crate::render::figure::{self, Scale};
use crate::render::grid::Column::{Left, Name, Point, Right};
use crate::render::grid::{self, Grid};
use crate::render::page::{Cell, Style};
use crate::render::{remarks, text};
use crate::stats::key_counts::KEY_LIMIT;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::series::Unit;

/// The most frequent keys that are listed.
const KEYS: usize = 20;
/// Integer keys within so many consecutive values are all listed, in numeric order.
const SMALL_RANGE: u128 = 64;
/// The columns that a key's values may take before they go on a line of their own.
const VALUES_ROOM: usize = 42;

impl Table<'_> {
    pub(super) fn keys(&mut self) {
        let entries = self.listed(Kind::Key);
        for (entry, name) in entries.iter().zip(label::short_names(&entries)) {
            let (keys, other): (Vec<&KeyRow>, Vec<&KeyRow>) =
                entry.keys.iter().map(|key| &key.0).partition(|row| row.key.is_some());

            let mut facts = vec![
                self.hits(entry.summary.count),
                match other[..] {
                    [] => figure::counted(keys.len(), "key"),
                    _ => format!("over {}", figure::counted(KEY_LIMIT, "key")),
                },
            ];
            let unit = entry.key_counts().and_then(|keys| keys.unit);
            facts
                .extend(unit.into_iter().flat_map(|unit| histograms::totals(unit, &entry.summary)));
            self.heading(&format!("KEYS {name}"), facts, Some(entry));
            self.key_grid(entry, keys, other.first().copied(), unit).write(&mut self.page);
        }
    }

    fn key_grid(
        &self,
        entry: &EntryData,
        mut keys: Vec<&KeyRow>,
        other: Option<&KeyRow>,
        unit: Option<Unit>,
    ) -> Grid {
        let numeric = other.is_none() && self.options.sort.is_none() && is_small_range(&keys);
        // A key with more slack than hits is there only because it came late.
        let listed = |row: &&KeyRow| row.summary.count >= self.options.limit.unwrap_or(row.slack);
        keys.sort_by_key(|row| !listed(row));
        let reaching = keys.partition_point(listed);
        let mut left = keys.split_off(reaching);
        let room = self.room(if numeric { usize::MAX } else { KEYS });
        left.extend(self.options.arrange(&mut keys, room));
        if numeric {
            keys.sort_by_key(|row| &row.key);
        }
        let left_hits = left.iter().map(|row| row.summary.count).fold(0, u64::saturating_add);
        let total = entry.summary.count;
        let most = keys.iter().map(|row| row.summary.count).max().unwrap_or(0);

        let mut grid = Grid::new(&[
            ("key", if numeric { Right } else { Name }),
            ("count", Right),
            ("hits/s", Right),
            ("share", Point),
            ("running", Point),
            ("slack", Right),
            ("avg", Right),
            (if unit == Some(Unit::Bool) { "" } else { "[min : max]" }, Left),
            ("total", Right),
            ("", Left),
        ])
        .indented();
        let mut running: u64 = 0;
        for row in keys.iter().chain(&other) {
            let count = row.summary.count;
            running = if row.key.is_some() { running.saturating_add(count) } else { total };
            let counts = [
                key_cell(row),
                figure::count(count).into(),
                self.per_second(count).into(),
                figure::share(count, total).into(),
                Cell::new(figure::share(running, total), Style::Faint),
                Cell::from(if row.slack > 0 {
                    format!("+{}", figure::count(row.slack))
                } else {
                    String::new()
                }),
            ];
            match unit.map(|unit| values(unit, row)) {
                Some(values) if values.iter().map(Cell::width).sum::<usize>() > VALUES_ROOM => {
                    grid.row(counts);
                    let totals =
                        unit.into_iter().flat_map(|unit| histograms::totals(unit, &row.summary));
                    grid.flow(totals.map(Cell::from).collect());
                }
                Some(values) => grid.row(counts.into_iter().chain(values)),
                None => {
                    let rest = [Cell::default(), Cell::default(), Cell::default()];
                    let bar = row.key.as_ref().map(|_| grid::bar(count, most, BAR));
                    grid.row(counts.into_iter().chain(rest).chain(bar));
                }
            }
        }
        if !left.is_empty() {
            let (hits, share) =
                (figure::counted(left_hits, "hit"), figure::share(left_hits, total));
            let sentence = format!("{}: {hits}, {share}", self.left_out(left.len(), "key"));
            grid.sentence(Style::Faint, sentence);
        }
        self.details(entry, &mut grid);
        if keys.iter().any(|row| row.slack > 0) {
            grid.sentence(Style::Warning, remarks::SLACK.to_owned());
        }
        grid
    }
}

fn values(unit: Unit, row: &KeyRow) -> [Cell; 3] {
    let (summary, scale) = (&row.summary, Scale::fitting(unit, &row.summary));
    let range = if unit == Unit::Bool { "true".to_owned() } else { scale.range(summary) };
    [scale.mean(summary), range, scale.sum(summary)].map(Cell::from)
}

fn is_small_range(keys: &[&KeyRow]) -> bool {
    let ints: Option<Vec<i128>> = keys.iter().map(|row| row.key.as_ref()?.as_int()).collect();
    let range = ints.and_then(|ints| Some(ints.iter().max()?.abs_diff(*ints.iter().min()?)));
    range.is_some_and(|range| range < SMALL_RANGE)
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
