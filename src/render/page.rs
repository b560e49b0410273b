//! Lines of styled text for a terminal. All text passes through [`Cell`], which makes it harmless.

use std::borrow::Cow;

use super::text;
use crate::figure::Reading;

/// The columns that a report aims to stay within, unless its terminal is wider.
pub const WIDTH: usize = 100;
/// The columns between neighbouring cells.
pub const GAP: usize = 2;

/// What a piece of text is for, which decides its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Heading,
    /// Places, labels and remarks.
    Faint,
    /// Bars and shapes.
    Chart,
    /// Something that changes how the figures should be read.
    Warning,
}

/// A piece of text on one line.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    text: String,
    width: usize,
    style: Style,
    /// The bytes at the start that are not part of a name.
    lead: usize,
    is_phrase: bool,
    is_location: bool,
}

impl Cell {
    /// `text`, made [safe](text::safe).
    pub fn new(text: impl Into<String>, style: Style) -> Cell {
        let mut text = text.into();
        if let Cow::Owned(escaped) = text::safe(&text) {
            text = escaped;
        }
        let lead = text.len() - text.trim_start_matches(' ').len();
        Cell { width: text::width(&text), text, style, lead, ..Cell::default() }
    }

    /// The text of `reading`, or nothing.
    pub fn from_reading(reading: Option<Reading>) -> Cell {
        reading.map(|reading| reading.to_string().into()).unwrap_or_default()
    }

    /// `name` after `lead`, such as a tree's branches, which stays whole if the name is shortened.
    pub fn led(lead: &str, name: &str, style: Style) -> Cell {
        Cell { lead: text::safe(lead).len(), ..Cell::new(format!("{lead}{name}"), style) }
    }

    /// The same cell, marked as no function's path, although it stands in a column of them.
    #[must_use]
    pub fn phrase(self) -> Cell {
        Cell { is_phrase: true, ..self }
    }

    /// Whether it was marked as a [phrase](Cell::phrase).
    pub fn is_phrase(&self) -> bool {
        self.is_phrase
    }

    /// The same cell, marked as a place in a file, although it stands in a column of names.
    #[must_use]
    pub fn location(self) -> Cell {
        Cell { is_location: true, ..self }
    }

    /// Whether it was marked as a [location](Cell::location).
    pub fn is_location(&self) -> bool {
        self.is_location
    }

    /// The [lead](Cell::led), or else the leading spaces, and the rest.
    pub fn parts(&self) -> (&str, &str) {
        self.text.split_at(self.lead)
    }

    /// The text, without colour.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The columns that it takes.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What it is for.
    pub fn style(&self) -> Style {
        self.style
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::new(text, Style::Plain)
    }
}

/// A report that is being written. No line of it ends in a space.
#[derive(Debug, Default)]
pub struct Page {
    text: String,
    colour: bool,
    /// The columns that its terminal has beyond [`WIDTH`].
    extra_width: usize,
    /// The columns used on the current line.
    column: usize,
}

impl Page {
    /// An empty page, which uses ANSI colours if `colour`.
    pub fn new(colour: bool) -> Page {
        Page { colour, ..Page::default() }
    }

    /// The same page for a terminal of `columns`, if that is known and is more than [`WIDTH`].
    #[must_use]
    pub fn widened(self, columns: Option<usize>) -> Page {
        Page { extra_width: columns.unwrap_or(0).saturating_sub(WIDTH), ..self }
    }

    /// The columns that its lines aim to stay within.
    pub fn width(&self) -> usize {
        WIDTH + self.extra_width
    }

    /// The columns used on the current line.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Writes `cell` at `column`, or as soon after it as the line allows.
    pub fn put(&mut self, column: usize, cell: &Cell) {
        if cell.text.is_empty() {
            return;
        }
        let column = column.max(self.column + usize::from(self.column > 0));
        self.text.extend(std::iter::repeat_n(' ', column - self.column));
        let code = match cell.style {
            _ if !self.colour => None,
            Style::Plain => None,
            Style::Heading => Some("\x1b[1m"),
            Style::Faint => Some("\x1b[2m"),
            Style::Chart => Some("\x1b[36m"),
            Style::Warning => Some("\x1b[33m"),
        };
        match code {
            Some(code) => self.text.extend([code, &cell.text, "\x1b[0m"]),
            None => self.text.push_str(&cell.text),
        }
        self.column = column + cell.width;
    }

    /// Ends the current line.
    pub fn end_line(&mut self) {
        self.text.push('\n');
        self.column = 0;
    }

    /// Leaves one empty line after whatever has been written.
    pub fn section(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.end_line();
        }
    }

    /// Writes `cells` from column `indent`, `gap` apart, on as many lines as they need. No cell is
    /// split, and later lines are indented further.
    pub fn flow(&mut self, indent: usize, gap: usize, cells: impl IntoIterator<Item = Cell>) {
        for cell in cells.into_iter().filter(|cell| !cell.text.is_empty()) {
            if self.column == 0 {
                self.put(indent, &cell);
            } else if self.column + gap + cell.width <= self.width() {
                self.put(self.column + gap, &cell);
            } else {
                self.end_line();
                self.put(indent + GAP, &cell);
            }
        }
        self.end_line();
    }

    /// Writes a sentence from column `indent`, wrapped between words.
    pub fn sentence(&mut self, indent: usize, style: Style, sentence: &str) {
        let mut lines: Vec<String> = Vec::new();
        for word in text::safe(sentence).split(' ') {
            let room = self.width().saturating_sub(indent + if lines.len() > 1 { GAP } else { 0 });
            match lines.last_mut() {
                Some(line) if text::width(line) + 1 + text::width(word) <= room => {
                    line.extend([" ", word]);
                }
                _ => lines.push(word.to_owned()),
            }
        }
        for (at, line) in lines.iter().enumerate() {
            self.put(indent + if at > 0 { GAP } else { 0 }, &Cell::new(line.trim_end(), style));
            self.end_line();
        }
    }

    /// All that was written.
    pub fn finish(self) -> String {
        self.text
    }
}
