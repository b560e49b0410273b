//! The sites of probes that are made at run time.
//!
//! A list with an index, behind a lock, says which sites there are. A concurrent map in front of it lets
//! threads find known sites without taking turns. That map allocates while it holds its own locks, and the
//! allocator may wait for a hook that makes a probe, so nobody ever waits for the map.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::Location;

use dashmap::DashMap;

use super::memory::{self, AppendList, AtomicRef, ListIndex};
use super::site::{Name, Origin, Site, registry};
use super::thread;
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;
use crate::sys::lock::Lock;

/// Probes that can be made. Later ones all share [`OVERFLOW`].
pub const PROBE_LIMIT: usize = 100_000;

/// The site of all probes past the limit.
pub static OVERFLOW: Site =
    Site::unplaced(Kind::Value, Name::Late("(run-time probes past the limit)"));

static SITES: AppendList<HashedSite> = AppendList::new();
/// The index of `SITES`, and their number.
static INDEX: Lock<(ListIndex<HashedSite>, usize)> = Lock::new((ListIndex::new(), 0));
/// Sites by their hashes. A forked child makes its own, since its parent's may be locked for good.
static KNOWN: AtomicRef<DashMap<u64, &'static Site>> = AtomicRef::new();

thread_local! {
    /// The map allocates, and the allocator may itself make a probe.
    static IS_IN_MAP: Cell<bool> = const { Cell::new(false) };
}

struct HashedSite {
    hash: u64,
    site: Site,
}

/// A site that is wanted. It is a histogram if it has bounds.
struct Description<'a, B> {
    name: &'a str,
    /// If false, `name` is the text of an expression.
    is_event: bool,
    bounds: B,
    place: Maker<'a>,
}

#[derive(Clone, Copy)]
enum Maker<'a> {
    /// Where Rust code asked for the probe first. Asking elsewhere gives the same site.
    Rust(&'static Location<'static>),
    /// A file and line in another language. Each has a site of its own, whose column is 0.
    Foreign(&'a str, u32),
}

/// The site with this name and these bounds, which is made at `place` if there is none.
pub fn site(
    name: &str,
    bounds: impl ExactSizeIterator<Item = Bound> + Clone,
    place: &'static Location<'static>,
) -> &'static Site {
    let site = Description { name, is_event: true, bounds, place: Maker::Rust(place) }.site();
    if !std::ptr::eq(site, &OVERFLOW) {
        registry::register(site);
    }
    site
}

/// The site of a probe in another language, which is not registered yet if it is new. Without a `name`,
/// it is called by its `expression`.
pub fn foreign_site(
    name: Option<&str>,
    expression: &str,
    bounds: impl ExactSizeIterator<Item = Bound> + Clone,
    (file, line): (&str, u32),
) -> &'static Site {
    let (is_event, place) = (name.is_some(), Maker::Foreign(file, line));
    Description { name: name.unwrap_or(expression), is_event, bounds, place }.site()
}

impl<B: ExactSizeIterator<Item = Bound> + Clone> Description<'_, B> {
    fn site(&self) -> &'static Site {
        if cfg!(miri) {
            return &OVERFLOW;
        }
        let hash = self.hash();
        if let Some(Some(site)) = with_map(|map| map.try_get(&hash).try_unwrap().map(|site| *site))
            && self.fits(site)
        {
            return site;
        }
        let Some(site) = self.find_or_make(hash) else { return &OVERFLOW };
        with_map(|map| map.try_entry(hash).map(|entry| drop(entry.or_insert(site))));
        site
    }

    fn find_or_make(&self, hash: u64) -> Option<&'static Site> {
        let (index, made) = &mut *INDEX.hold();
        let mut candidates =
            index.find(&SITES, |known| [known.hash], hash).map(|known| &known.site);
        candidates.find(|site| self.fits(site)).or_else(|| {
            *made += 1;
            (*made <= PROBE_LIMIT).then(|| &SITES.push(HashedSite { hash, site: self.make() }).site)
        })
    }

    fn foreign_place(&self) -> Option<(&str, u32)> {
        if let Maker::Foreign(file, line) = self.place { Some((file, line)) } else { None }
    }

    fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.name, self.foreign_place()).hash(&mut hasher);
        // Bounds that are equal as numbers must have one hash, and adding zero turns -0 into 0.
        let bits = |bound: Bound| (bound.number.as_f64() + 0.0).to_bits();
        self.bounds.clone().for_each(|bound| hasher.write_u64(bits(bound)));
        hasher.finish()
    }

    fn fits(&self, site: &Site) -> bool {
        let declared = &site.declared;
        site.name() == self.name
            && site.event().is_some() == self.is_event
            && site.bounds().eq(self.bounds.clone().map(|bound| bound.number))
            && (declared.column == 0).then_some((declared.origin.file, declared.line))
                == self.foreign_place()
    }

    fn make(&self) -> Site {
        let (file, line, column) = match self.place {
            Maker::Rust(place) => (place.file(), place.line(), place.column().max(1)),
            Maker::Foreign(file, line) => (memory::leak_text(file), line, 0),
        };
        let name = memory::leak_text(self.name);
        Site::new(
            if self.bounds.len() == 0 { Kind::Value } else { Kind::Histogram },
            if self.is_event { Name::Late(name) } else { Name::Expression(name) },
            memory::leak(Origin::in_file(file)),
            [line, column, 0],
            memory::leak_slice(self.bounds.clone()),
        )
    }
}

fn with_map<R>(work: impl FnOnce(&DashMap<u64, &'static Site>) -> R) -> Option<R> {
    (!IS_IN_MAP.replace(true)).then(|| {
        // A fixed number of shards spares reading the processor count from files.
        let new_map = || &*memory::leak(DashMap::with_shard_amount(16));
        let result = thread::unmetered(|| work(KNOWN.get_or_init(new_map)));
        IS_IN_MAP.set(false);
        result
    })
}

/// In a forked child: drops the map.
pub(super) fn forget_parent() {
    KNOWN.store(None);
}
