//! Places. A *place* is what a block of the heap belongs to: one line of one function, on one path of one
//! thread's tree. The places of a line share a site, which is made at its first allocation.

use std::ptr;

use super::paths::{Function, Path};
use crate::record::memory::sync::AtomicU32;
use crate::record::memory::sync::Ordering::Relaxed;
use crate::record::memory::{
    self, AppendList, Arena, AtomicRef, Critical, GrowingArray, ListIndex,
};
use crate::record::site::{Name, Site, registry};
use crate::stats::key::MIX;
use crate::stats::kind::Kind;
use crate::sys::lock::Lock;

/// The site of the blocks that are allocated outside all timed functions.
pub static OUTSIDE_BLOCKS: Site = Site::unplaced(Kind::Heap, Name::Expression(super::OUTSIDE_NAME));

/// Every place, by its number.
static PLACES: GrowingArray<AtomicRef<Place>> = GrowingArray::new();
static COUNT: AtomicU32 = AtomicU32::new(0);
/// The places below this number are those of a process that this one was forked from.
static FIRST_OWN: AtomicU32 = AtomicU32::new(0);
/// The site of each line, after that of its function.
static LINES: AppendList<(&'static Site, &'static Site)> = AppendList::new();
/// Its holder may add places and lines.
static INDEX: Lock<ListIndex<(&'static Site, &'static Site)>> = Lock::new(ListIndex::new());

/// A line of a function, as `cargo vprof --heap` marks it.
pub struct Line {
    /// It has the function's name and file, and is not registered.
    pub function: &'static Site,
    /// The line's number in that file.
    pub number: u32,
}

/// A place.
pub struct Place {
    pub number: u32,
    /// The site of its line.
    pub site: &'static Site,
    pub path: &'static Path,
    pub function: &'static Function,
    /// The line that was marked last, which may be another function's.
    marked: Option<&'static Line>,
    /// The place that the path had before this one.
    older: Option<&'static Place>,
}

impl Place {
    /// The place with this number, if this process has it.
    #[inline(always)]
    pub fn numbered(number: u32) -> Option<&'static Place> {
        PLACES.get(number.into()).filter(|_| number >= FIRST_OWN.load(Relaxed))?.load()
    }

    /// The places of this process.
    pub fn all() -> impl Iterator<Item = &'static Place> {
        (FIRST_OWN.load(Relaxed)..COUNT.load(Relaxed)).filter_map(Place::numbered)
    }

    /// The place of `function` on `path` while a line is `marked`, if there is one.
    #[inline(always)]
    pub fn find(path: &Path, function: &Function, marked: Option<&Line>) -> Option<&'static Place> {
        let address = |line: Option<&Line>| line.map_or(ptr::null(), ptr::from_ref);
        let mut places = std::iter::successors(path.places.load(), |place| place.older);
        places.find(|it| address(it.marked) == address(marked) && ptr::eq(it.function, function))
    }

    /// Makes that place. Only the owner of the tree may.
    #[cold]
    pub fn add(
        path: &'static Path,
        function: &'static Function,
        marked: Option<&'static Line>,
    ) -> &'static Place {
        let mut index = Critical::hold(&INDEX);
        let site = match path.parent {
            Some(_) => site_of_line(&mut index, function.site, line_in(function.site, marked)),
            None => &OUTSIDE_BLOCKS,
        };
        registry::register(site);
        let (number, older) = (COUNT.load(Relaxed), path.places.load());
        let place = &*memory::leak(Place { number, site, path, function, marked, older });
        PLACES.reserve(number as usize + 1, &mut Arena::default())[number as usize]
            .store(Some(place));
        COUNT.store(number + 1, Relaxed);
        path.places.store(Some(place));
        place
    }
}

/// The `marked` line if it lies in the timed function or scope `timed`, and otherwise that one's first.
fn line_in(timed: &Site, marked: Option<&Line>) -> u32 {
    let is_inside = |line: &&Line| {
        line.function.declared.origin.file == timed.declared.origin.file
            && line.number >= timed.declared.line
            && (timed.event().is_some() || line.function.name() == timed.name())
    };
    marked.filter(is_inside).map_or(timed.declared.line, |line| line.number)
}

fn site_of_line(
    index: &mut ListIndex<(&'static Site, &'static Site)>,
    timed: &'static Site,
    line: u32,
) -> &'static Site {
    let hash =
        |timed: &Site, line: u32| (u64::from(timed.id()) << 32 | u64::from(line)).wrapping_mul(MIX);
    let mut known =
        index.find(&LINES, |(timed, site)| [hash(timed, site.declared.line)], hash(timed, line));
    let known = known.find(|(of, site)| ptr::eq(*of, timed) && site.declared.line == line);
    let new = || {
        let (name, origin) = (Name::Expression(timed.name()), timed.declared.origin);
        LINES.push((timed, memory::leak(Site::new(Kind::Heap, name, origin, [line, 1, 0], &[]))))
    };
    known.unwrap_or_else(new).1
}

/// In a forked child: lets go of the parent's places. A block of one of them is then freed unseen.
pub fn forget_parent() {
    // A thread of the parent may have been about to count one more.
    COUNT.store(COUNT.load(Relaxed) + 1, Relaxed);
    FIRST_OWN.store(COUNT.load(Relaxed), Relaxed);
}
