//! A profile as text. Nothing here reads a file or the environment.
//!
//! [`text`], [`figure`], [`page`] and [`grid`] are the pieces of any listing for people, and the
//! command uses them too. The other modules each write one format.

pub mod figure;
pub mod grid;
pub mod page;
pub mod remarks;
pub mod text;

mod classic;
mod csv;
mod function_path;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;

use crate::profile::{Profile, save};

/// A text form of a [`Profile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns for people. The layout may change between releases.
    Table,
    /// The C vprof's dump: a line for each value or histogram probe that was hit.
    Classic,
    /// A header, then a row for each probe and each key.
    Csv,
    /// The saved profile, which the `vprof` command reads.
    Json,
}

/// The choices that a report has besides its format.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the table uses ANSI colours.
    pub colour: bool,
    /// Whatever has a lower count leaves the lists and stays in the totals, so 0 lists everything.
    /// `None` lists every probe, and the table cuts its longest lists. JSON is always whole.
    pub limit: Option<u64>,
}

/// `profile` in `format`.
pub fn render(profile: &Profile, format: Format, options: &Options) -> String {
    match format {
        Format::Table => table::render(profile, options),
        Format::Classic => classic::render(profile, options.limit.unwrap_or(0)),
        Format::Csv => csv::render(profile, options.limit.unwrap_or(0)),
        Format::Json => save::to_json(profile.whole()),
    }
}

impl Profile {
    /// This profile as the exit report would print it, without colour.
    ///
    /// ```
    /// let csv = vprof::Profile::default().render(vprof::Format::Csv);
    /// assert!(csv.starts_with("kind,name,key,file,line,count,"));
    /// ```
    pub fn render(&self, format: Format) -> String {
        render(self, format, &Options::default())
    }
}

/// The table, without colour.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Format::Table))
    }
}
