//! The records of a call tree, and finding the one for a call.

use std::iter::{once, repeat_n, successors};
use std::ptr;

use super::{Place, SharedTree};
use crate::record::memory::{self, AtomicRef, Counter, Stopwatch, SystemVec};
use crate::record::site::{Name, Site, registry};
use crate::stats::key::MIX;
use crate::stats::kind::Kind;
use crate::stats::noise::Noise;
use crate::stats::recorded::{Cost, PATH_LIMIT};

/// Stands for all that is outside timed calls. Its id is 0, like no registered site's.
static ROOT: Site = Site::unplaced(Kind::Time, Name::Expression("(root)"));

/// Calls, and what they used themselves.
#[derive(Debug, Default)]
pub struct Usage {
    pub calls: Counter,
    /// The time that is not in the next two, which only the sampler tells apart.
    pub nanos: Counter,
    pub running: Counter,
    pub waiting: Counter,
    pub variance: Counter,
    allocs: Counter,
    bytes: Counter,
}

impl Usage {
    /// The calls and their cost.
    pub fn get(&self) -> (u64, Cost) {
        let (running, waiting) = (self.running.get(), self.waiting.get());
        let (allocs, bytes) = (self.allocs.get(), self.bytes.get());
        let (nanos, variance) = (self.nanos.get() + running + waiting, self.variance.get());
        let noise = Noise { variance, gap: 0 };
        (
            self.calls.get(),
            Cost { nanos, running, waiting, noise, allocs, bytes, heap: Default::default() },
        )
    }

    /// Counts one allocation.
    #[inline(always)]
    pub fn allocate(&self, bytes: usize) {
        self.allocs.add(1);
        self.bytes.add(bytes as u64);
    }

    /// Forgets all calls.
    pub fn clear(&self) {
        let Usage { calls, nanos, running, waiting, variance, allocs, bytes } = self;
        [calls, nanos, running, waiting, variance, allocs, bytes]
            .into_iter()
            .for_each(Counter::clear);
    }
}

/// What is known of one site besides its paths.
pub struct Function {
    pub site: &'static Site,
    /// Its part of the paths that found no room in the tree.
    pub overflow: Usage,
    /// Its total time. It runs while the function has an open frame.
    pub total: Stopwatch,
    pub total_variance: Counter,
    /// The number of the last sample that found it open.
    pub last_sample: Counter,
    /// 1 while any frame of the probe is open, so that a call would be a recursive one. Scopes of one
    /// name are one probe, and share this.
    pub is_open: &'static Counter,
    /// The number of its frames that are dormant.
    pub dormant: Counter,
    /// The site's running time, as it was when control functions were last applied.
    pub running_time: Stopwatch,
}

/// What a path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Call,
    /// Calls back into an ancestor, which takes their cost.
    Recursion,
    /// All paths below the parent for which there was no room.
    Other,
}

/// One path of calls.
pub struct Path {
    pub parent: Option<&'static Path>,
    /// For [`Role::Other`], whichever function first found no room.
    pub function: &'static Function,
    pub role: Role,
    pub usage: Usage,
    /// The latest of its places in the heap.
    pub places: AtomicRef<Place>,
    /// The number of paths that were made before this one.
    pub number: usize,
    /// For [`Role::Recursion`], the ancestor that takes its cost.
    pub folds_into: Option<&'static Path>,
    /// Its parent's number and its site's id, by which the index knows it.
    key: u64,
    /// The number of different functions from the root to here.
    variety: u32,
}

impl Path {
    /// Where a call of `function` on this path is charged.
    #[inline(always)]
    pub fn usages<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Usage> {
        once(&self.usage).chain((self.role == Role::Other).then_some(&function.overflow))
    }
}

/// Stands for a site's id in the key of a leaf for the paths that found no room.
const NO_ROOM: u32 = u32::MAX;

#[inline(always)]
fn key(parent: &Path, id: u32) -> u64 {
    (parent.number as u64) << 32 | u64::from(id)
}

/// The owner's way to its records.
#[derive(Default)]
pub struct PathIndex {
    /// An open hash table by key, at most a quarter full.
    places: SystemVec<Option<&'static Path>>,
    paths: usize,
    /// By site id.
    functions: SystemVec<Option<&'static Function>>,
}

impl PathIndex {
    #[inline(always)]
    fn first_place(&self, key: u64) -> usize {
        (key.wrapping_mul(MIX) >> 44) as usize & self.places.len().wrapping_sub(1)
    }

    /// The path for a call from `parent` of the site with this id, if there is one.
    #[inline(always)]
    pub fn find(&self, parent: &Path, id: u32) -> Option<&'static Path> {
        let key = key(parent, id);
        let mut place = self.first_place(key);
        loop {
            let path = (*self.places.get(place)?)?;
            if path.key == key {
                return Some(path);
            }
            place = (place + 1) & (self.places.len() - 1);
        }
    }

    /// The path for a call of `site` from `parent`, and the site's record. Both are made if need be.
    pub fn find_or_add(
        &mut self,
        parent: &'static Path,
        site: &'static Site,
        tree: &SharedTree,
    ) -> (&'static Path, &'static Function) {
        let function = self.function(site, tree);
        (
            self.find(parent, site.id()).unwrap_or_else(|| self.extend(parent, function, tree)),
            function,
        )
    }

    /// The root of `tree`, which takes all that is outside timed calls.
    pub fn add_root(&mut self, tree: &SharedTree) -> &'static Path {
        let function = self.function(&ROOT, tree);
        let root = self.add(self.blank(None, function, Role::Call), tree);
        tree.root.store(Some(root));
        root
    }

    /// The record of `site`, which is made if need be.
    pub fn function(&mut self, site: &'static Site, tree: &SharedTree) -> &'static Function {
        let id = site.id() as usize;
        if let Some(&Some(known)) = self.functions.get(id) {
            return known;
        }
        let is_open = match registry::first_namesake(site) {
            first if ptr::eq(first, site) => memory::leak(Counter::new()),
            first => self.function(first, tree).is_open,
        };
        let (overflow, total, total_variance, last_sample, dormant) = Default::default();
        let running_time = Stopwatch::default();
        running_time.copy_from(&site.running_time.watch);
        let function = tree.functions.push(Function {
            site,
            overflow,
            total,
            total_variance,
            last_sample,
            is_open,
            dormant,
            running_time,
        });
        self.functions.extend(repeat_n(None, (id + 1).saturating_sub(self.functions.len())));
        self.functions[id] = Some(function);
        function
    }

    fn extend(
        &mut self,
        parent: &'static Path,
        function: &'static Function,
        tree: &SharedTree,
    ) -> &'static Path {
        if parent.role == Role::Other {
            return parent;
        }
        if self.paths > PATH_LIMIT {
            let other = self.find(parent, NO_ROOM);
            return other.unwrap_or_else(|| {
                self.add(self.blank(Some(parent), function, Role::Other), tree)
            });
        }
        // Folding only where no new function lies between keeps each function's time in its subtree.
        let mut ancestors = successors(Some(parent), |path| path.parent);
        let same = ancestors.find(|path| ptr::eq(path.function, function));
        let folds_into = same.filter(|same| same.variety == parent.variety);
        let role = if folds_into.is_some() { Role::Recursion } else { Role::Call };
        let variety = parent.variety + u32::from(same.is_none());
        self.add(Path { folds_into, variety, ..self.blank(Some(parent), function, role) }, tree)
    }

    fn blank(
        &self,
        parent: Option<&'static Path>,
        function: &'static Function,
        role: Role,
    ) -> Path {
        let id = if role == Role::Other { NO_ROOM } else { function.site.id() };
        Path {
            key: parent.map_or(0, |parent| key(parent, id)),
            parent,
            function,
            role,
            usage: Usage::default(),
            places: AtomicRef::new(),
            number: self.paths,
            folds_into: None,
            variety: 0,
        }
    }

    fn add(&mut self, path: Path, tree: &SharedTree) -> &'static Path {
        let path = tree.paths.push(path);
        self.paths += 1;
        if self.places.len() < 4 * self.paths {
            self.places.refill(None, (2 * self.places.len()).max(64));
            tree.paths.iter().for_each(|path| self.insert(path));
        } else {
            self.insert(path);
        }
        path
    }

    fn insert(&mut self, path: &'static Path) {
        if path.parent.is_none() {
            return;
        }
        let mut place = self.first_place(path.key);
        while self.places[place].is_some() {
            place = (place + 1) & (self.places.len() - 1);
        }
        self.places[place] = Some(path);
    }
}
