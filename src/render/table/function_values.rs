//! The probes of `#[vprof::values]`: a section for each function, the busiest first.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Table;
use crate::figure::{self, Figure, Legend, counted};
use crate::profile::entry::EntryData;
use crate::profile::model::Site;
use crate::render::page::{Cell, Style};
use crate::render::{function_path, text};
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounts;
use crate::stats::series::Unit;
use crate::stats::sorting::SharedSort;

/// The functions that are listed, unless an option decides.
const FUNCTIONS: usize = 40;
/// The columns that a heading keeps for what stands beside the function's path.
const BESIDE_PATH: usize = 12;

impl<'a> Table<'a> {
    /// The site of `entry`, if `#[vprof::values]` made it.
    pub(super) fn site_in_function(&self, entry: &EntryData) -> Option<&'a Site> {
        let site = &self.profile.model.sites[entry.places[0].site];
        (!site.function.is_empty()).then_some(site)
    }

    pub(super) fn function_values(&mut self) {
        let mut legend = Legend::default();
        let mut numbers = HashMap::new();
        let mut functions: Vec<(&str, Vec<&EntryData>)> = Vec::new();
        for entry in self.listed(Kind::Value) {
            let Some(site) = self.site_in_function(entry) else { continue };
            let number = *numbers.entry((site.source, &site.function)).or_insert_with(|| {
                functions.push((&site.function, Vec::new()));
                functions.len() - 1
            });
            functions[number].1.push(entry);
        }
        // Under `--sort`, a function ranks as its first row does.
        if self.options.sort.is_none() {
            functions.shared_sort_by_key(|(_, rows)| Reverse(hits(rows)));
        }
        let left_out = functions.split_off(functions.len().min(self.room(FUNCTIONS))).len();

        let paths: Vec<&str> = functions.iter().map(|&(path, _)| path).collect();
        let paths = function_path::shorten_apart(&paths, self.page.width() - BESIDE_PATH);
        for (path, (_, rows)) in paths.iter().zip(&functions) {
            let constants = rows.iter().filter(|row| constant(row).is_some()).count();
            let mut facts = vec![counted(hits(rows), "hit")];
            if constants > 0 {
                facts.push(format!("{} never varied", figure::count(constants as u64)));
            }
            self.heading(&format!("VALUES {path}"), facts, None);
            self.value_grids(rows, true, &mut legend);
        }
        self.explain(&legend);
        if left_out > 0 {
            let sentence = format!("the values of {}", self.left_out(left_out, "function"));
            self.page.section();
            self.page.sentence(0, Style::Faint, &sentence);
        }
    }
}

fn hits(rows: &[&EntryData]) -> u64 {
    rows.iter().map(|row| row.summary.count).fold(0, u64::saturating_add)
}

/// What follows the function's path in the name of `site`, such as `(len)` or `loop`.
pub fn name_in_function(site: &Site) -> Cell {
    let rest = site.name.strip_prefix(&site.function).unwrap_or(&site.name);
    text::joined(rest.trim_start()).into()
}

/// The words for the one value that `entry` had at each of several hits, if it never varied.
pub fn constant(entry: &EntryData) -> Option<Cell> {
    let series = entry.series().filter(|series| series.summary.count > 1)?;
    let value = series.summary.min().filter(|&min| Some(min) == series.summary.max())?;
    let value = match series.unit {
        Unit::Bool => (value.as_f64() != 0.0).to_string(),
        _ => Figure::Min.text(entry),
    };
    // A NaN or a clamped value may have differed from the rest.
    let all_counted = entry.recorded.auxiliary == AuxCounts::default();
    all_counted.then(|| Cell::new(format!("always {value}"), Style::Warning))
}
