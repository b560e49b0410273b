//! Sharing a line between a grid's names and its places.
//!
//! They give way in this order: a function loses its modules, a place loses its first folders, a
//! function loses its type, and only then does a place move to a line of its own.

use std::collections::HashMap;

use super::{Column, Grid};
use crate::render::file_path::ShortenablePlace;
use crate::render::page::{Cell, GAP, WIDTH};
use crate::render::{function_path, text};
use crate::stats::sorting::SharedSort;

/// Names are not shortened below this many columns.
pub const LEAST_NAME: usize = 20;
/// Names are shortened to this many columns even where there is more room, so that one long name
/// does not separate all the others from their figures.
const MOST_NAME: usize = 60;
/// A function's name can be whole in fewer columns than an expression.
const LEAST_FUNCTION: usize = 12;
/// A place up to this wide stays whole until the names beside it are down to [`LEAST_NAME`].
pub const WHOLE_PLACE: usize = 30;
/// A name up to this wide stays whole until the places beside it are down to [`WHOLE_PLACE`].
pub const WHOLE_NAME: usize = 32;

impl Grid {
    pub(super) fn names(&self) -> Option<usize> {
        self.columns.iter().position(|column| matches!(column, Column::Name | Column::Function))
    }

    /// Shortens the names for a page of `page_width`, and tells whether that leaves no column for
    /// the places.
    pub(super) fn fit_names(&mut self, page_width: usize) -> bool {
        self.page_width = page_width;
        let most = MOST_NAME + (page_width - WIDTH);
        let Some(names) = self.names() else { return false };
        let places = self.columns.iter().position(|&column| column == Column::Place);
        let free = self.room_beside(|at| at != names && Some(at) != places);
        let functions = self.columns[names] == Column::Function;
        let last = self.columns[names + 1..].iter().all(|&column| column == Column::Place);
        let place_room = self.place_room(names, last, free.saturating_sub(GAP));
        let places = self.places().into_iter().map(|place| text::width(&place.within(place_room)));
        let places: Vec<usize> = places.filter(|&width| width > 0).collect();
        let room_beside = |place: &usize| free.saturating_sub(place + GAP);

        let (least, room) = if functions {
            // A name with figures after it cannot run on, so the column must hold the longest.
            let longest = self.cells(names).map(|cell| needs(cell)[1]).max().filter(|_| !last);
            let least = longest.unwrap_or(0).clamp(LEAST_FUNCTION, most);
            let rooms = places.iter().map(room_beside).filter(|&room| room >= least);
            (LEAST_FUNCTION, self.best_room(names, rooms.collect(), places.len(), free))
        } else {
            let least = self.width(names).min(LEAST_NAME);
            (LEAST_NAME, places.iter().map(room_beside).filter(|&room| room >= least).min())
        };
        let beside = |room| places.iter().filter(|place| room_beside(place) >= room).count();
        let room = room.filter(|&room| beside(room) * 2 >= places.len());
        let mut short = self.shortened(names, room.unwrap_or(free).clamp(least, most));
        if functions && last {
            self.let_names_run_on(names, &mut short, free);
        }
        self.cells_mut(names).zip(short).for_each(|(cell, short)| *cell = short);
        room.is_none() && !places.is_empty()
    }

    /// The part of `free` columns that places may take before they lose folders. `last` is whether
    /// the names stand just before the places, where a few long ones can run on.
    fn place_room(&self, names: usize, last: bool, free: usize) -> usize {
        if self.columns[names] == Column::Name {
            let beside = |name: usize| free.saturating_sub(self.width(names).min(name));
            return beside(WHOLE_NAME).max(beside(LEAST_NAME).min(WHOLE_PLACE));
        }
        let mut wanted: Vec<usize> = self.cells(names).map(|cell| needs(cell)[0]).collect();
        wanted.shared_sort_by(Ord::cmp);
        let usual = if last { wanted.get(wanted.len() * 3 / 4) } else { wanted.last() };
        free.saturating_sub(usual.map_or(0, |&usual| usual.max(LEAST_FUNCTION)))
    }

    /// Of the `rooms` that each place would leave for the functions, the one that spoils the fewest
    /// rows. A place on a line of its own is as bad as a name cut short, and worse than a lost type.
    fn best_room(
        &self,
        at: usize,
        mut rooms: Vec<usize>,
        places: usize,
        free: usize,
    ) -> Option<usize> {
        let needs: Vec<[usize; 2]> = self.cells(at).map(needs).collect();
        let loss = |room: usize, below: usize| {
            let of_name = |&[typed, bare]: &[usize; 2]| {
                usize::from(typed > room) + 3 * usize::from(bare > room)
            };
            4 * below + needs.iter().map(of_name).sum::<usize>()
        };
        rooms.shared_sort_by(Ord::cmp);
        let mut below = places - rooms.len();
        let choices = rooms.chunk_by(|a, b| a == b).map(|alike| {
            below += alike.len();
            (loss(alike[0], below - alike.len()), alike[0])
        });
        choices.min().filter(|&(least, _)| least <= loss(free, places)).map(|(_, room)| room)
    }

    /// The names in `room` columns. All get the same, so that each reads alike wherever it stands.
    fn shortened(&self, at: usize, room: usize) -> Vec<Cell> {
        let long = self.cells(at).filter(|cell| cell.width() > room);
        match long.map(|cell| text::width(cell.parts().0)).max() {
            Some(lead) => self.shortened_after_leads(at, room.saturating_sub(lead)),
            None => self.cells(at).cloned().collect(),
        }
    }

    fn shortened_after_leads(&self, at: usize, room: usize) -> Vec<Cell> {
        let room = room.max(LEAST_FUNCTION);
        let holds = |cell: &Cell| match self.columns[at] {
            _ if cell.is_location() => Column::Place,
            Column::Function if !cell.is_phrase() => Column::Function,
            _ => Column::Name,
        };
        let names = |held| -> Vec<&str> {
            self.cells(at).filter(|cell| holds(cell) == held).map(|cell| cell.parts().1).collect()
        };
        let mut paths = function_path::shorten_apart(&names(Column::Function), room).into_iter();
        let mut phrases = text::shorten_apart(&names(Column::Name), room).into_iter();
        let mut locations = ShortenablePlace::apart(&names(Column::Place)).into_iter();
        let short = |cell: &Cell| {
            let name = match holds(cell) {
                Column::Function => paths.next(),
                Column::Place => locations.next().map(|location| location.within(room)),
                _ => phrases.next(),
            };
            Cell::led(cell.parts().0, &name.unwrap_or_default(), cell.style())
        };
        self.cells(at).map(short).collect()
    }

    /// Lets each function whose own name is cut in `short` run on over the start of its place. A row
    /// that takes two lines even so gives the function the rest of the first, `free` columns.
    fn let_names_run_on(&mut self, at: usize, short: &mut [Cell], free: usize) {
        let is_whole = |(cell, short): (&Cell, &Cell)| {
            short.text().ends_with(function_path::own_name(cell.parts().1))
        };
        let whole: Vec<bool> = self.cells(at).zip(&*short).map(is_whole).collect();
        let kept = short.iter().zip(&whole).filter(|(_, whole)| **whole);
        let width = kept.map(|(cell, _)| cell.width()).fold(self.titles[at].width(), usize::max);
        let mut places = self.places().into_iter();
        let mut by_room: HashMap<usize, Vec<Cell>> = HashMap::new();
        for (row, cell) in self.cells(at).enumerate() {
            let beside = free.saturating_sub(places.next().map_or(0, |it| GAP + it.least_width()));
            if whole[row] && short[row].width() <= beside {
                continue;
            }
            let room = if needs(cell)[1] <= beside { beside } else { free };
            let room = room.saturating_sub(text::width(cell.parts().0));
            let roomy = by_room.entry(room).or_insert_with(|| self.shortened_after_leads(at, room));
            short[row] = roomy[row].clone();
        }
        self.name_width = (!short.is_empty()).then_some(width);
    }
}

/// The columns that a name in a column of functions would like, and those that it needs.
fn needs(cell: &Cell) -> [usize; 2] {
    let (lead, name) = cell.parts();
    if cell.is_phrase() {
        return [cell.width(), cell.width().min(LEAST_NAME)];
    }
    function_path::needs(name).map(|need| need + text::width(lead))
}
