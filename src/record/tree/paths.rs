//! The records of a thread's tree, and finding the one for a call.

use std::iter::successors;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::Tree;
use super::reading::Role;
use crate::record::pile::Pile;
use crate::record::site::Site;
use crate::record::word::Word;
use crate::stats::key::MIX;
use crate::stats::recorded::Cost;
use crate::stats::recorded::PATH_LIMIT;

/// Calls, and what they used themselves.
#[derive(Debug, Default)]
pub struct Usage {
    pub calls: Word,
    pub nanos: Word,
    pub allocs: Word,
    pub bytes: Word,
}

impl Usage {
    pub fn read(&self) -> (u64, Cost) {
        (
            self.calls.get(),
            Cost { nanos: self.nanos.get(), allocs: self.allocs.get(), bytes: self.bytes.get() },
        )
    }

    pub fn clear(&self) {
        [&self.calls, &self.nanos, &self.allocs, &self.bytes].iter().for_each(|word| word.set(0));
    }
}

/// One site's figures over all its paths.
pub struct Function {
    pub site: &'static Site,
    pub usage: Usage,
    /// Twice the total time. While a frame is open it is odd, and lacks the present time, so that a
    /// reader gets both facts in one load.
    pub total: Word,
    /// The first record of the same probe, if this is not it: scopes of one name are one event.
    namesake: Option<&'static Function>,
    /// In that first record: 1 while any frame of the probe is open.
    open: Word,
}

impl Function {
    /// The flag that says whether a call would be a recursive one.
    #[inline(always)]
    pub fn open_flag(&self) -> &Word {
        &self.namesake.unwrap_or(self).open
    }
}

/// One path of calls.
pub struct Path {
    pub parent: Option<&'static Path>,
    /// For [`Role::Other`], whichever function first found no room.
    pub function: &'static Function,
    pub site: &'static Site,
    pub role: Role,
    pub usage: Usage,
    /// The number of paths that were made before this one.
    pub number: usize,
    /// For [`Role::Recursion`], the ancestor that takes its cost.
    pub folds_into: Option<&'static Path>,
    /// The number of different functions from the root to here.
    variety: u32,
}

/// The owner's way to its records.
#[derive(Default)]
pub struct Index {
    /// An open hash table by parent and site, at most a quarter full. Leaves for paths that found
    /// no room have no site in their key.
    slots: Pile<Option<&'static Path>>,
    paths: usize,
    /// By site id.
    functions: Pile<Option<&'static Function>>,
}

fn key_site(path: &Path) -> *const Site {
    if path.role == Role::Other { ptr::null() } else { path.site }
}

impl Index {
    #[inline(always)]
    fn home(&self, parent: *const Path, site: *const Site) -> usize {
        let hash = (parent.addr() as u64 ^ (site.addr() as u64).rotate_left(20)).wrapping_mul(MIX);
        (hash >> 40) as usize & self.slots.len().wrapping_sub(1)
    }

    /// The path for a call of `site` from `parent`, if there is one.
    #[inline(always)]
    pub fn find(&self, parent: &Path, site: *const Site) -> Option<&'static Path> {
        let mut slot = self.home(parent, site);
        loop {
            let path = (*self.slots.get(slot)?)?;
            if path.parent.is_some_and(|known| ptr::eq(known, parent)) && key_site(path) == site {
                return Some(path);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    /// The record of `site`, which is made if there is none.
    pub fn function(&mut self, site: &'static Site, tree: &Tree) -> &'static Function {
        let id = site.id.load(Relaxed) as usize;
        self.functions
            .extend(std::iter::repeat_n(None, (id + 1).saturating_sub(self.functions.len())));
        self.functions[id].get_or_insert_with(|| {
            let namesake =
                tree.functions.iter().filter(|known| known.site.shares_probe_with(site)).last();
            tree.functions.push(Function {
                site,
                usage: Usage::default(),
                total: Word::default(),
                namesake,
                open: Word::default(),
            })
        })
    }

    /// The root of `tree`, under which `function` takes the time outside any call.
    pub fn add_root(&mut self, function: &'static Function, tree: &Tree) -> &'static Path {
        self.add(Path { variety: 0, ..self.blank(None, function, Role::Call) }, tree)
    }

    /// The path for a call of `function` from `parent`, which [`Index::find`] did not find.
    pub fn extend(
        &mut self,
        parent: &'static Path,
        function: &'static Function,
        tree: &Tree,
    ) -> &'static Path {
        if parent.role == Role::Other {
            return parent;
        }
        if self.paths > PATH_LIMIT {
            let other = self.find(parent, ptr::null());
            return other.unwrap_or_else(|| {
                self.add(self.blank(Some(parent), function, Role::Other), tree)
            });
        }
        // Folding only where no new function lies between keeps each function's time in its subtree.
        let same = successors(Some(parent), |path| path.parent)
            .find(|path| ptr::eq(path.site, function.site));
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
        let (site, usage) = (function.site, Usage::default());
        Path {
            parent,
            function,
            site,
            role,
            usage,
            number: self.paths,
            folds_into: None,
            variety: 0,
        }
    }

    fn add(&mut self, path: Path, tree: &Tree) -> &'static Path {
        let path = tree.paths.push(path);
        self.paths += 1;
        if self.slots.len() < 4 * self.paths {
            let len = (2 * self.slots.len()).max(64);
            self.slots.truncate(0);
            self.slots.extend(std::iter::repeat_n(None, len));
            tree.paths.iter().for_each(|path| self.enter(path));
        } else {
            self.enter(path);
        }
        path
    }

    fn enter(&mut self, path: &'static Path) {
        let Some(parent) = path.parent else { return };
        let mut slot = self.home(parent, key_site(path));
        while self.slots[slot].is_some() {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.slots[slot] = Some(path);
    }
}
