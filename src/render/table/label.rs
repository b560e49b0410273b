//! How the table names a probe and its sites, and the lines that follow its figures.

use std::cmp::Reverse;

use super::Table;
use crate::figure::{self, DIGITS};
use crate::profile::entry::{EntryData, Place};
use crate::profile::model::Naming;
use crate::render::grid::Grid;
use crate::render::page::{Cell, Style};
use crate::render::{file_path, remarks, text};
use crate::stats::sorting::SharedSort;

/// The columns of a name outside a grid.
const NAME_ROOM: usize = 48;
/// The sites of a merged event that are listed.
const SITES: usize = 8;

/// The probe's name, safe and on one line.
pub fn name(entry: &EntryData) -> String {
    match entry.naming {
        Naming::Code => text::safe(&text::joined(&entry.name)).into_owned(),
        _ if entry.name.is_empty() || entry.name.trim() != entry.name => {
            format!("{:?}", entry.name)
        }
        _ => text::safe(&entry.name).into_owned(),
    }
}

/// The names of `entries`, short enough to share a line with their places.
pub fn short_names(entries: &[&EntryData]) -> Vec<String> {
    let names: Vec<String> = entries.iter().map(|entry| name(entry)).collect();
    text::shorten_apart(&names.iter().map(String::as_str).collect::<Vec<_>>(), NAME_ROOM)
}

/// `file:line`.
pub fn site(place: &Place) -> String {
    format!("{}:{}", file_path::shown(&place.file), place.line)
}

/// The probe's first site, and how many others it has.
pub fn place(entry: &EntryData) -> Cell {
    let first = site(&entry.places[0]);
    match entry.places.len() - 1 {
        0 => Cell::new(first, Style::Faint),
        others => Cell::new(format!("{first} (+{others})"), Style::Faint),
    }
}

impl Table<'_> {
    /// Adds the probe's sites if it has several, its registers and the remarks on it.
    pub(super) fn details(&self, entry: &EntryData, grid: &mut Grid) {
        if entry.places.len() > 1 {
            let mut places: Vec<&Place> = entry.places.iter().collect();
            places.shared_sort_by_key(|place| Reverse(place.count));
            let more = places.split_off(places.len().min(self.room(SITES))).len();
            let sites = (places.iter())
                .map(|place| format!("{} at {}", figure::count(place.count), site(place)))
                .chain((more > 0).then(|| format!("and {}", figure::counted(more, "more site"))));
            grid.flow(sites.map(|site| Cell::new(site, Style::Faint)).collect());
        }
        let float = |value| figure::float(value, DIGITS + 2);
        let registers = remarks::registers(&entry.recorded.registers, figure::count, float);
        if !registers.is_empty() {
            let cell = |(array, at, value)| format!("{array}[{at}] = {value}").into();
            grid.flow(registers.into_iter().map(cell).collect());
        }
        for remark in remarks::of(entry) {
            grid.sentence(Style::Warning, remark);
        }
    }
}
