//! The sites of probes that are made at run time.

use std::cell::Cell;
use std::panic::Location;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use dashmap::DashMap;

use super::list::{Link, List};
use super::site::{Name, Origin, Site};
use super::{memory, registry, thread};
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;

/// Probes that can be made. Later ones all share [`OVERFLOW`].
pub const PROBE_LIMIT: usize = 100_000;

/// The site of all probes past the limit.
pub static OVERFLOW: Site =
    Site::unplaced(Kind::Value, Name::Late("(run-time probes past the limit)"));

static SITES: List<Site> = List::new();
static MADE: AtomicUsize = AtomicUsize::new(0);
/// An index of `SITES`. A forked child builds its own, since its parent's may be locked.
static NAMES: Link<DashMap<&'static str, Vec<&'static Site>>> = Link::new();

thread_local! {
    /// The index allocates, and the allocator may itself make a probe.
    static IN_INDEX: Cell<bool> = const { Cell::new(false) };
}

/// The site with this name and these bounds, which is made at `place` if there is none.
pub fn site(
    name: &str,
    bounds: impl ExactSizeIterator<Item = Bound> + Clone,
    place: &'static Location<'static>,
) -> &'static Site {
    let same_bounds =
        |site: &&'static Site| site.bounds().eq(bounds.clone().map(|bound| bound.number));
    // Past the limit not even the name is kept.
    let keep_name = || (MADE.load(Relaxed) < PROBE_LIMIT).then(|| memory::leak_text(name));
    let make = |name: &'static str| make(name, bounds.clone(), place);
    if IN_INDEX.replace(true) {
        return SITES
            .iter()
            .filter(|site| site.name() == name)
            .find(same_bounds)
            .or_else(|| make(keep_name()?))
            .unwrap_or(&OVERFLOW);
    }
    let site = thread::unmetered(|| {
        let names = NAMES.get_or_set(index);
        let known = |sites: &[&'static Site]| sites.iter().copied().find(same_bounds);
        names.get(name).and_then(|sites| known(&sites)).or_else(|| {
            let name = keep_name()?;
            let mut sites = names.entry(name).or_default();
            known(&sites).or_else(|| make(name).inspect(|&site| sites.push(site)))
        })
    });
    IN_INDEX.set(false);
    site.unwrap_or(&OVERFLOW)
}

fn index() -> &'static DashMap<&'static str, Vec<&'static Site>> {
    // A fixed number of shards spares reading the processor count from files.
    let names: &DashMap<&str, Vec<&Site>> = memory::leak(DashMap::with_shard_amount(16));
    SITES.iter().for_each(|site| names.entry(site.name()).or_default().push(site));
    names
}

fn make(
    name: &'static str,
    bounds: impl ExactSizeIterator<Item = Bound>,
    place: &'static Location<'static>,
) -> Option<&'static Site> {
    MADE.fetch_update(Relaxed, Relaxed, |made| (made < PROBE_LIMIT).then_some(made + 1)).ok()?;
    let site = SITES.push(Site::new(
        if bounds.len() == 0 { Kind::Value } else { Kind::Histogram },
        Name::Late(name),
        memory::leak(Origin { file: place.file(), module: "", package: None, folder: None }),
        [place.line(), place.column(), 0],
        memory::leak_all(bounds),
    ));
    registry::register(site);
    Some(site)
}

/// In a forked child: drops the index.
pub fn forget_parent() {
    NAMES.set(None);
}
