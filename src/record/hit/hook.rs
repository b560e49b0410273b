//! Hits that run a hook.
//!
//! Such a hit is counted while its group's lock is held, so successive hooks see the count rise by one.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use super::counts::{auxiliary, hooked_value, is_finite};
use crate::record::shard::ValueType;
use crate::record::site::{HookGroup, HookState, Site};
use crate::record::{read, thread};
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::Sample;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;
use crate::sys::lock::Held;

/// The right to run a hook, which one thread of a group has at a time.
pub struct HookGuard {
    site: &'static Site,
    unit: Unit,
    group: &'static HookGroup,
    /// What the hook may change.
    pub state: Held<'static, HookState>,
    /// It is dropped after `state`, or a signal handler's hook could wait for its own thread.
    _in_hook: InHook,
}

/// The mark on a thread that is inside a hook.
struct InHook;

// As a `Hook` is in a build without probes.
impl UnwindSafe for HookGuard {}
impl RefUnwindSafe for HookGuard {}

impl HookGuard {
    /// Counts a hit by calling `record`. If its hook is to run, this waits for the right to run it.
    #[inline(always)]
    pub fn take(
        site: &'static Site,
        sample: Sample,
        registers: usize,
        record: impl FnOnce(),
    ) -> Option<HookGuard> {
        // Joining the group registers the site, which may pause it.
        let group = (!cfg!(miri) && !thread::is_dropped(site)).then(|| HookGroup::of(site))?;
        if !site.is_running() || thread::is_muted() {
            return None;
        }
        let unit = ValueType::split(sample.primitive).0.unit();
        let mut guard = if thread::set_in_hook(true) {
            auxiliary(site, AuxCounter::HooksSkipped, 1);
            None
        } else {
            compiler_fence(SeqCst);
            Some(HookGuard { site, unit, group, state: group.hold(), _in_hook: InHook })
        };
        record();
        if is_finite(sample.primitive) {
            hooked_value(site, unit);
        }
        if let Some(guard) = &mut guard {
            group.prepare(&mut guard.state, registers);
        }
        guard
    }

    /// The number of values in this hit's row of the report, over all threads.
    pub fn count(&self) -> u64 {
        self.sites_of_row().map(|site| read::count(site, self.unit)).sum()
    }

    /// Their totals. The count is not filled in.
    pub fn totals(&self) -> Summary {
        let mut all = Summary::default();
        self.sites_of_row().for_each(|site| all.merge(&read::totals(site, self.unit)));
        all
    }

    /// The sites of the name that have the kind and the bounds of this one.
    fn sites_of_row(&self) -> impl Iterator<Item = &'static Site> {
        let ours = self.site;
        self.group.members(ours).filter(move |site| {
            site.declared.kind == ours.declared.kind && site.bounds().eq(ours.bounds())
        })
    }
}

impl Drop for InHook {
    #[inline(always)]
    fn drop(&mut self) {
        compiler_fence(SeqCst);
        thread::set_in_hook(false);
    }
}
