//! Every site in the process, and the offsets of their shards.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::control;
use super::layout::{Lane, Layout};
use super::list::List;
use super::memory::LINE;
use super::site::{NO_OFFSET, Site};
use super::table::FIRST_OFFSET;

static SITES: List<&'static Site> = List::new();
static NEXT_OFFSET: AtomicUsize = AtomicUsize::new(FIRST_OFFSET);

/// The registered sites, newest first.
pub fn sites() -> impl Iterator<Item = &'static Site> {
    SITES.iter().copied()
}

/// Adds `site`, in the state that the verbs so far give it, unless it is there already.
///
/// A site's constructor calls this before `main`, and so does its first hit, which may come sooner.
#[inline]
pub fn register(site: &'static Site) {
    #[cold]
    fn add(site: &'static Site) {
        let rules = control::hold_rules();
        if site.id.load(Relaxed) == 0 {
            rules.apply_to_new(site);
            let id = sites().next().map_or(1, |newest| newest.id.load(Relaxed) + 1);
            // A fork may have cut an earlier try short, between the two steps below.
            if !sites().next().is_some_and(|newest| std::ptr::eq(newest, site)) {
                SITES.push(site);
            }
            site.id.store(id, Release);
        }
    }
    if site.id.load(Acquire) == 0 {
        add(site);
    }
}

/// The offset of `site`'s shard for `lane`, which is chosen now if this is its first use.
pub fn offset(site: &Site, lane: Lane) -> usize {
    loop {
        if let Some(offset) = site.offset(lane) {
            return offset;
        }
        let len = Layout::of(site, lane).len();
        let start = |free: usize| free.next_multiple_of(len.next_power_of_two().min(LINE));
        let (Ok(free) | Err(free)) =
            NEXT_OFFSET.fetch_update(Relaxed, Relaxed, |free| Some(start(free) + len));
        assert!(start(free) + len < NO_OFFSET as usize, "the shards of all sites fit in 16 GiB");
        site.offer_offset(lane, start(free) as u32);
    }
}
