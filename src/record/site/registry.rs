//! Every site in the process.

use super::Site;
use super::rules::{Choice, Rules};
use crate::pattern;
use crate::record::memory::sync::Ordering::Release;
use crate::record::memory::{AppendList, Critical, HeldCritically, ListIndex, SystemVec};
use crate::sys::lock::Lock;

static SITES: AppendList<&'static Site> = AppendList::new();
static REGISTRY: Lock<Registry> =
    Lock::new(Registry { rules: Rules::new(), index: ListIndex::new() });

/// The right to add sites and to run a control function. Its holder never calls the host's code.
pub struct Registry {
    pub rules: Rules,
    /// The sites by the hashes of their names, modules and files.
    index: ListIndex<&'static Site>,
}

/// Waits for any registration or control function that is in progress.
pub fn hold() -> HeldCritically<'static, Registry> {
    Critical::hold(&REGISTRY)
}

/// The registered sites, newest first. The newest may not have its id yet.
pub fn sites() -> impl Iterator<Item = &'static Site> {
    SITES.iter().copied()
}

/// Adds `site`, in the state that the control functions so far give it, unless it is there already.
///
/// A site's constructor calls this before `main`, and so does its first hit, which may come sooner.
#[inline]
pub fn register(site: &'static Site) {
    #[cold]
    fn add(site: &'static Site) {
        let mut registry = hold();
        if site.id() == 0 {
            registry.rules.apply_to_new(site);
            let id = sites().map(Site::id).find(|&id| id != 0).unwrap_or(0) + 1;
            // A fork may have cut an earlier try short, between the two steps below.
            if !sites().next().is_some_and(|newest| std::ptr::eq(newest, site)) {
                SITES.push(site);
            }
            site.id.store(id, Release);
        }
    }
    if site.id() == 0 && !cfg!(miri) {
        add(site);
    }
}

/// Gives `site`, which no report is to show, an id that keeps it from being registered.
pub fn exempt(site: &Site) {
    site.id.store(1, Release);
}

/// The one site that stands for all which share the name of `site`, which is registered.
pub fn first_namesake(site: &'static Site) -> &'static Site {
    if site.event().is_none() {
        return site;
    }
    site.first_namesake.get_or_init(|| {
        let mut registry = hold();
        let first = registry.namesakes(site).find_map(|other| other.first_namesake.load());
        // Setting it while the registry is held makes threads agree.
        site.first_namesake.get_or_init(|| first.unwrap_or(site))
    })
}

impl Registry {
    /// The sites of `choice`.
    pub fn chosen(&mut self, choice: Choice<'_>) -> SystemVec<&'static Site> {
        match choice.hash() {
            Some(hash) => self.with_hash(hash).filter(|site| choice.has(site)).collect(),
            None => sites().filter(|site| choice.has(site)).collect(),
        }
    }

    /// The sites whose event is that of `site`, if it has one.
    pub fn namesakes(&mut self, site: &Site) -> impl Iterator<Item = &'static Site> {
        let event = site.event();
        let candidates = self.with_hash(pattern::text_hash(event.unwrap_or_default()));
        candidates.filter(move |other| event.is_some() && other.event() == event)
    }

    fn with_hash(&mut self, hash: u64) -> impl Iterator<Item = &'static Site> {
        self.index.find(&SITES, |site| pattern::hashes(site.subject()), hash).copied()
    }
}
