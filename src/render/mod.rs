//! A profile as text. Nothing here reads a file or the environment.
//!
//! [`text`], [`page`] and [`grid`] are the pieces of any listing for people, and the
//! command uses them too. The other modules each write one format.

pub mod builds;
#[cfg(any(feature = "enabled", feature = "cli"))]
pub mod extension;
pub mod focus;
pub mod grid;
pub mod order;
pub mod page;
pub mod remarks;
pub mod text;
pub mod timing;

pub mod census;
mod classic;
mod csv;
mod date;
pub mod file_path;
mod function_path;
mod options;
mod prometheus;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;

use crate::profile::{Profile, save};
pub use options::{Options, Requester};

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
    /// Prometheus's text format, version 0.0.4, for node_exporter or an endpoint of your own.
    Prometheus,
}

/// `profile` in `format`.
pub fn render(profile: &Profile, format: Format, options: &Options) -> String {
    match format {
        Format::Table => table::render(profile, options),
        Format::Classic => classic::render(profile, options),
        Format::Csv => csv::render(profile, options),
        Format::Json => save::to_json(profile.whole()),
        Format::Prometheus => prometheus::render(profile, options.copy),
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
