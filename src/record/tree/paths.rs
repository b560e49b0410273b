//! The records of a thread's tree, and finding the one for a call.

use std::iter::{once, successors};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::Tree;
use super::reading::Role;
use crate::record::memory;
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

    pub fn add(&self, cost: Cost) {
        self.nanos.add(cost.nanos);
        self.allocs.add(cost.allocs);
        self.bytes.add(cost.bytes);
    }

    pub fn clear(&self) {
        [&self.calls, &self.nanos, &self.allocs, &self.bytes].iter().for_each(|word| word.set(0));
    }
}

/// What is known of one site besides its paths.
pub struct Function {
    pub site: &'static Site,
    /// Its part of the paths that found no room.
    pub homeless: Usage,
    /// Twice the total time. While a frame is open it is odd, and lacks the present time, so that a
    /// reader gets both facts in one load.
    pub total: Word,
    /// 1 while any frame of the probe is open, so that a call would be a recursive one. Scopes of
    /// one name are one probe, and share it.
    pub open: &'static Word,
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
    /// Its parent's number and its site's id, by which the index knows it.
    key: u64,
    /// The number of different functions from the root to here.
    variety: u32,
}

impl Path {
    /// Where a call of `function` on this path is charged.
    pub fn usages<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Usage> {
        once(&self.usage).chain((self.role == Role::Other).then_some(&function.homeless))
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
pub struct Index {
    /// An open hash table by key, at most a quarter full.
    slots: Pile<Option<&'static Path>>,
    paths: usize,
    /// By site id.
    functions: Pile<Option<&'static Function>>,
}

impl Index {
    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(MIX) >> 44) as usize & self.slots.len().wrapping_sub(1)
    }

    /// The path for a call from `parent` of the site with this id, if there is one.
    #[inline(always)]
    pub fn find(&self, parent: &Path, id: u32) -> Option<&'static Path> {
        let key = key(parent, id);
        let mut slot = self.home(key);
        loop {
            let path = (*self.slots.get(slot)?)?;
            if path.key == key {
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
            let namesake = tree.functions.iter().find(|known| known.site.shares_probe_with(site));
            tree.functions.push(Function {
                site,
                homeless: Usage::default(),
                total: Word::default(),
                open: namesake.map_or_else(|| &*memory::leak(Word::default()), |known| known.open),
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
            let other = self.find(parent, NO_ROOM);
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
        let id = if role == Role::Other { NO_ROOM } else { site.id.load(Relaxed) };
        Path {
            key: parent.map_or(0, |parent| key(parent, id)),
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
        if path.parent.is_none() {
            return;
        }
        let mut slot = self.home(path.key);
        while self.slots[slot].is_some() {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.slots[slot] = Some(path);
    }
}
