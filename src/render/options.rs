//! The choices that a report has besides its format, and the lists that follow from them.

use super::order::{Sort, Sortable};
use crate::figure::Figure;
use crate::profile::Profile;
use crate::profile::entry::Entry;

/// The choices that a report has besides its format. JSON is always whole and takes none of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether the table uses ANSI colours.
    pub colour: bool,
    /// The columns of the terminal that the table is for, if there is one.
    pub width: Option<usize>,
    /// Whatever has a lower count leaves the lists and stays in the totals, so 0 lists everything.
    /// With neither this nor `top`, the table cuts its longest lists.
    pub limit: Option<u64>,
    /// The order of each list, in place of its usual one.
    pub sort: Option<Sort>,
    /// The most items of each list.
    pub top: Option<usize>,
    /// A pattern. The table lists only the probes that it matches, with their callers and callees.
    pub focus: Option<String>,
    /// Whether the table names the functions that were never called, in place of their number.
    pub uncalled: bool,
    /// Who asked for the report, which decides how its reader can see more.
    pub requester: Requester,
    /// Whether the table says when it was taken, as one of a series must. A window always does.
    pub dated: bool,
    /// A number for this copy of vprof, if another in its process writes Prometheus series too.
    pub copy: Option<u64>,
}

/// Who asked for a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Requester {
    /// Code that has a `Profile`, which may come from a file.
    #[default]
    Library,
    /// The probed program, as it ends or while it runs.
    #[cfg_attr(not(feature = "enabled"), allow(dead_code))]
    Program,
    /// The command, which has the options itself.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Command,
}

impl Options {
    /// Sorts `items` if that is asked for, keeps the first `room` of them and returns the rest.
    pub(super) fn arrange<'a, T: Sortable>(
        &self,
        items: &mut Vec<&'a T>,
        room: usize,
    ) -> Vec<&'a T> {
        if let Some(sort) = self.sort {
            sort.apply(items);
        }
        items.split_off(items.len().min(room))
    }

    /// Sorts and cuts probes of one kind that are in source order, and returns those cut off.
    pub(super) fn arrange_probes<'a, T: Sortable>(&self, probes: &mut Vec<&'a T>) -> Vec<&'a T> {
        // The first few in the source would be no "top" at all.
        if self.top.is_some() {
            Sort::By(Figure::Count).apply(probes);
            Sort::By(Figure::SelfTime).apply(probes);
        }
        self.arrange(probes, self.top.unwrap_or(usize::MAX))
    }

    /// The probes that reach the limit, kind by kind, sorted and cut.
    pub(super) fn probes<'a>(&self, profile: &'a Profile) -> Vec<&'a Entry> {
        let mut listed: Vec<&Entry> = Vec::new();
        for of_kind in profile.iter().as_slice().chunk_by(|a, b| a.kind() == b.kind()) {
            let reaching = of_kind.iter().filter(|entry| entry.count() >= self.limit.unwrap_or(0));
            let mut probes: Vec<&Entry> = reaching.collect();
            self.arrange_probes(&mut probes);
            listed.extend(probes);
        }
        listed
    }
}
