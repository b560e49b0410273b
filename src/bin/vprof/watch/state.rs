//! What the user has chosen to see, and the keys that change it.

use std::cmp::Ordering;

use ratatui::crossterm::event::KeyCode;
use vprof::__cli;

use super::view::{ProbeId, ProbeList, ProbeRow, READINGS, View};

/// The value of [`State::sort`] that stands for the name. Lower ones are indices into a row's readings.
pub const BY_NAME: usize = READINGS;

#[derive(Default)]
pub struct State {
    pub view: Option<View>,
    /// The latest view, while an older one is held on the screen.
    waiting: Option<View>,
    pub is_paused: bool,
    pub shows_all_time: bool,
    pub sort: usize,
    pub is_reversed: bool,
    /// Text that a row's name or place must have, in any letter case.
    pub filter: String,
    pub is_typing: bool,
    /// It follows its probe as the rows change places. `None` stands for the first row.
    selected: Option<ProbeId>,
    /// While the selected probe is open, the lines by which its details are scrolled.
    pub opened: Option<usize>,
    /// The lines that the list or the details had when they were last drawn.
    pub page: usize,
}

impl State {
    pub fn receive(&mut self, view: View) {
        *(if self.is_paused { &mut self.waiting } else { &mut self.view }) = Some(view);
    }

    /// The window or all time, unless there is no such thing yet.
    pub fn listing(&self) -> Option<&ProbeList> {
        let view = self.view.as_ref()?;
        if self.shows_all_time { Some(&view.all_time) } else { view.window.as_ref() }
    }

    /// The rows that pass the filter, in the chosen order.
    pub fn rows(&self) -> Vec<&ProbeRow> {
        let wanted = self.filter.trim().to_lowercase();
        let passes = |row: &&ProbeRow| {
            [&row.name, &row.place].iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        let mut rows: Vec<&ProbeRow> =
            self.listing().iter().flat_map(|listing| &listing.rows).filter(passes).collect();
        let directed = |order: Ordering| if self.is_reversed { order.reverse() } else { order };
        rows.sort_by(|a, b| match (a.readings.get(self.sort), b.readings.get(self.sort)) {
            (Some(Some(a)), Some(Some(b))) => {
                directed(b.value.as_f64().total_cmp(&a.value.as_f64()))
            }
            // Rows that lack the figure come last in either direction.
            (Some(a), Some(b)) => a.is_none().cmp(&b.is_none()),
            _ => directed(__cli::natural(&a.name, &b.name)),
        });
        rows
    }

    /// The place of the selected probe among `rows`, if it is there.
    pub fn position<'a>(&self, rows: impl IntoIterator<Item = &'a ProbeRow>) -> Option<usize> {
        rows.into_iter().position(|row| Some(&row.id) == self.selected.as_ref())
    }

    /// Does what `key` asks for, and says whether to go on.
    pub fn press(&mut self, key: KeyCode) -> bool {
        let page = self.page as isize;
        match key {
            KeyCode::Char(letter) if self.is_typing => self.filter.push(letter),
            KeyCode::Backspace if self.is_typing => _ = self.filter.pop(),
            KeyCode::Enter if self.is_typing => self.is_typing = false,
            KeyCode::Char(letter) if letter.is_ascii_uppercase() => {
                return self.press(KeyCode::Char(letter.to_ascii_lowercase()));
            }
            KeyCode::Char('q') => return false,
            KeyCode::Char('a') => self.shows_all_time ^= true,
            KeyCode::Char('p' | ' ') => {
                self.is_paused ^= true;
                self.view = self.waiting.take().or(self.view.take());
            }
            KeyCode::Up | KeyCode::Char('k') => self.move_by(-1),
            KeyCode::Down | KeyCode::Char('j') => self.move_by(1),
            KeyCode::PageUp => self.move_by(-page),
            KeyCode::PageDown => self.move_by(page),
            KeyCode::Home => self.move_by(isize::MIN),
            KeyCode::End => self.move_by(isize::MAX),
            KeyCode::Enter | KeyCode::Esc if self.opened.is_some() => self.opened = None,
            _ if self.opened.is_some() => {}
            KeyCode::Enter => {
                self.move_by(0);
                self.opened = self.selected.as_ref().map(|_| 0);
            }
            KeyCode::Esc => (self.filter, self.is_typing) = (String::new(), false),
            KeyCode::Char('/') => (self.filter, self.is_typing) = (String::new(), true),
            KeyCode::Char('s') => {
                // A figure that no probe has is passed over, as those of the heap often are.
                let rows = self.listing().map_or(&[][..], |listing| &listing.rows);
                let is_used = |&at: &usize| rows.iter().any(|row| row.readings[at].is_some());
                let next = (self.sort + 1..BY_NAME).find(is_used).unwrap_or(BY_NAME);
                (self.sort, self.is_reversed) =
                    (if self.sort == BY_NAME { 0 } else { next }, false);
                self.selected = None;
            }
            KeyCode::Char('r') => (self.is_reversed, self.selected) = (!self.is_reversed, None),
            _ => {}
        }
        true
    }

    fn move_by(&mut self, lines: isize) {
        if let Some(scrolled) = &mut self.opened {
            *scrolled = scrolled.saturating_add_signed(lines);
            return;
        }
        let rows = self.rows();
        let at = self.position(rows.iter().copied()).unwrap_or(0).saturating_add_signed(lines);
        self.selected = rows.get(at).or(rows.last()).map(|row| row.id.clone());
    }
}
