//! The profile of what happened between two snapshots. This module finds the processes and
//! sites that belong together, and its submodules subtract their figures.

mod figures;
mod keys;
mod pairs;
mod paths;

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fmt;

use super::Profile;
use super::identity::Identity;
use super::model::{Model, Run, Site};
use super::tree::Tree;
use crate::stats::heap::{HeapUse, ProcessHeap};
use crate::stats::kind::Kind;
use crate::stats::pairs::Pairs;
use crate::stats::recorded::{Recorded, Registers};

/// The names of probes that a note lists.
const NAMES_IN_NOTE: usize = 5;

impl Profile {
    /// The profile of what happened after `earlier`, an older snapshot of the same process.
    ///
    /// Such a profile is called a window. Consecutive windows add up to the counts and integer sums
    /// of the whole run, even while threads record. Its table gives its length, and hits a second.
    /// The window since [`Profile::default`] begins at the start of the process.
    ///
    /// ```
    /// vprof::nvprof!("batch size", 1000);
    /// let earlier = vprof::snapshot();
    /// for size in [3, 4, 11] {
    ///     vprof::nvprof!("batch size", size);
    /// }
    ///
    /// let window = vprof::snapshot().since(&earlier);
    /// let sizes = window.get("batch size").unwrap();
    /// assert_eq!((sizes.count(), sizes.max().unwrap()), (3, 11.into()));
    /// ```
    ///
    /// A minimum or maximum cannot be subtracted. In a window it is estimated within 1%, like a
    /// quantile, or is `None` where there are no buckets to estimate it from. A hook's registers
    /// are left out. A probe that was zeroed in between has its figures since then, and a note.
    ///
    /// If the two are not an earlier and a later snapshot of one process, nothing is subtracted: the
    /// result is this profile with a note that says so. To [filter](Profile::filter), filter the
    /// window, because a probe that `earlier` lacks counts as new.
    #[must_use]
    pub fn since(&self, earlier: &Profile) -> Profile {
        self.checked_since(earlier).unwrap_or_else(|mismatch| {
            let mut model = Model::clone(&self.model);
            model.notes.push(format!("nothing was subtracted, because {mismatch}"));
            Profile::new(model, self.grouping)
        })
    }

    /// The window after `earlier`, or why there is none.
    pub(crate) fn checked_since(&self, earlier: &Profile) -> Result<Profile, Mismatch> {
        Ok(Profile::new(window(&self.model, &earlier.model)?, self.grouping))
    }
}

/// Why one profile cannot be subtracted from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// They are of different processes, which the two strings describe.
    Processes(String, String),
    /// The one that should be earlier was taken later.
    Order,
    /// One of them is a window already.
    Window,
    /// One of them is a sum that does not list each of its processes once.
    Sum,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Mismatch::Processes(later, earlier) => {
                write!(f, "the profiles are of different processes ({later}, and {earlier})")
            }
            Mismatch::Order => f.write_str("the profile given as the earlier one was taken later"),
            Mismatch::Window => f.write_str("one of the profiles is a window already"),
            Mismatch::Sum => f.write_str(
                "one of the profiles adds up several snapshots of a process, or more processes \
                 than it can list",
            ),
        }
    }
}

fn window(later: &Model, earlier: &Model) -> Result<Model, Mismatch> {
    let mut runs = window_runs(later, earlier)?;
    let (later_sites, earlier_sites) = (Distinct::of(later), Distinct::of(earlier));
    // Version 1 of the format has no stamp of zeroings, so only a count that has fallen shows one.
    let counts_zeroings = runs.iter().all(|run| run.started_micros != 0);

    let mut sites = Vec::with_capacity(later_sites.sites.len());
    let mut zeroed = Vec::with_capacity(later_sites.sites.len());
    for (site, now) in &later_sites.sites {
        let then = earlier_sites.places.get(&Identity::of(later, site));
        let nothing = Recorded::default();
        let then = then.map(|&at| &*earlier_sites.sites[at].1);
        let mut recorded = now.since(then.unwrap_or(&nothing));
        let was_zeroed = then.is_some_and(|then| match counts_zeroings {
            true => now.zeroings != then.zeroings,
            false => recorded.hits().saturating_add(then.hits()) != now.hits(),
        });
        if was_zeroed {
            // In a sum of processes, those that did not zero the site still have all their hits.
            recorded = if runs.len() == 1 { now.since(&nothing) } else { nothing };
        }
        // Zeroing leaves the live blocks as they are.
        let heap = now.own.heap.since(&then.map(|it| it.own.heap).unwrap_or_default());
        recorded.own.heap = HeapUse {
            resizes: recorded.own.heap.resizes,
            temporary: recorded.own.heap.temporary,
            ..heap
        };
        zeroed.push(was_zeroed);
        sites.push(site.with_figures(recorded));
    }

    super::model::spread_census_counts(&mut sites);

    let [later_paths, earlier_paths] = [later, earlier].map(|model| {
        let place = |site: usize| later_sites.places.get(&Identity::of(model, &model.sites[site]));
        let mut renumbered = Tree::default();
        renumbered.merge(&model.tree, |site| place(site).copied());
        renumbered
    });
    let tree = paths::since(&later_paths, &earlier_paths, &zeroed, runs.len() == 1);

    let mut notes = later.notes.clone();
    // These allocations have no stamp of their own, and are seldom zeroed without a timed function.
    let fell = later.outside().zip(earlier.outside()).map(|(now, then)| now.allocs < then.allocs);
    let timed = sites.iter().zip(&zeroed).any(|(site, &zeroed)| zeroed && site.kind == Kind::Time);
    if fell.is_some_and(|fell| fell || timed) {
        runs.iter_mut().for_each(|run| run.outside = None);
        let note = "the allocations outside timed functions may have been zeroed, and are left out";
        notes.push(note.to_owned());
    }
    let names = sites.iter().zip(zeroed).filter(|(_, zeroed)| *zeroed).map(|(site, _)| site);
    notes.extend(listed(names).map(|names| match runs.len() {
        1 => format!("zeroed during this window, so only the hits after that are shown: {names}"),
        _ => format!("zeroed during this window in some process, and so left out: {names}"),
    }));
    let blurred = sites.iter().filter(|site| site.recorded.pairs.iter().any(Pairs::lacks_squares));
    notes.extend(listed(blurred).map(|names| {
        format!(
            "earlier values lay so far apart that rounding hides this window's sd and r, and can \
             shift its means: {names}"
        )
    }));
    let hooked = later.sites.iter().filter(|site| has_values(&site.recorded.registers));
    notes.extend(listed(hooked).map(|names| {
        format!("a hook's registers cannot be subtracted, and are left out: {names}")
    }));
    let before = earlier.heap.as_ref().map(|heap| heap.all).unwrap_or_default();
    let heap = later.heap.clone().map(|heap| ProcessHeap { all: heap.all.since(&before), ..heap });
    Ok(Model { runs, sources: later.sources.clone(), sites, tree, heap, notes })
}

/// The runs of `later`, each with the length of its window.
fn window_runs(later: &Model, earlier: &Model) -> Result<Vec<Run>, Mismatch> {
    let (now, then) = (by_process(later)?, by_process(earlier)?);
    if !then.is_empty() && (now.len() != then.len() || now.keys().any(|id| !then.contains_key(id)))
    {
        return Err(Mismatch::Processes(described(later), described(earlier)));
    }
    let window = |run: &Run| {
        let earlier = then.get(&run.identity());
        let length = match earlier {
            None => Some(run.uptime_nanos),
            Some(earlier) if run.started_micros != 0 => {
                run.uptime_nanos.checked_sub(earlier.uptime_nanos)
            }
            Some(earlier) => {
                run.time_ms.checked_sub(earlier.time_ms).map(|ms| ms.saturating_mul(1_000_000))
            }
        };
        let mut window = Run { window_nanos: Some(length.ok_or(Mismatch::Order)?), ..run.clone() };
        if let Some(before) = earlier.map_or(Some(Default::default()), |earlier| earlier.outside) {
            window.outside = run.outside.map(|now| now.since(&before));
        }
        if earlier.is_some_and(|earlier| earlier.panic_frames == run.panic_frames) {
            window.panic_frames.clear();
        }
        Ok(window)
    };
    later.runs.iter().map(window).collect()
}

fn by_process(model: &Model) -> Result<HashMap<(u32, u64, u64), &Run>, Mismatch> {
    if model.runs.iter().any(|run| run.window_nanos.is_some()) {
        return Err(Mismatch::Window);
    }
    let runs: HashMap<_, _> = model.runs.iter().map(|run| (run.identity(), run)).collect();
    if runs.len() as u64 == model.processes() { Ok(runs) } else { Err(Mismatch::Sum) }
}

fn described(model: &Model) -> String {
    match &model.runs[..] {
        [run] => format!("{} with pid {}", run.program, run.pid),
        runs => format!("{} processes", runs.len()),
    }
}

/// The sites of a model, with those added up that nothing tells apart.
#[derive(Default)]
struct Distinct<'a> {
    sites: Vec<(&'a Site, Cow<'a, Recorded>)>,
    /// Indices into `sites`.
    places: HashMap<Identity<'a>, usize>,
}

impl<'a> Distinct<'a> {
    fn of(model: &'a Model) -> Distinct<'a> {
        let mut distinct = Distinct::default();
        for site in &model.sites {
            match distinct.places.entry(Identity::of(model, site)) {
                Entry::Occupied(at) => distinct.sites[*at.get()].1.to_mut().merge(&site.recorded),
                Entry::Vacant(free) => {
                    free.insert(distinct.sites.len());
                    distinct.sites.push((site, Cow::Borrowed(&site.recorded)));
                }
            }
        }
        distinct
    }
}

impl Site {
    fn with_figures(&self, recorded: Recorded) -> Site {
        let (name, module, bounds) = (self.name.clone(), self.module.clone(), self.bounds.clone());
        Site { name, function: self.function.clone(), module, bounds, recorded, ..*self }
    }
}

fn has_values(registers: &Registers) -> bool {
    registers.ivar.iter().any(|&value| value != 0)
        || registers.i64var.iter().any(|&value| value != 0)
        || registers.dvar.iter().any(|&value| value != 0.0)
}

/// The first few names of `sites`, if there are any.
fn listed<'a>(sites: impl Iterator<Item = &'a Site>) -> Option<String> {
    let names: BTreeSet<&str> = sites.map(|site| &*site.name).collect();
    let first = Vec::from_iter(names.iter().copied().take(NAMES_IN_NOTE)).join(", ");
    match names.len() {
        0 => None,
        1..=NAMES_IN_NOTE => Some(first),
        all => Some(format!("{first} and {} more", all - NAMES_IN_NOTE)),
    }
}
