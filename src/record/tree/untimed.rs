//! Calls that are too short to time, in a program that counts its allocations.
//!
//! Such a call reads no clock and has no frame, so its time and its timed callees go to its caller. But
//! it keeps its own allocations, in a leaf under that caller.

use super::Tree;
use crate::record::site::Site;

/// A call that is open and not timed.
#[derive(Clone, Copy)]
pub struct UntimedCall {
    site: &'static Site,
    /// The number of frames around it.
    depth: usize,
}

impl Tree {
    /// Enters a call of `site`, which is registered.
    pub fn enter_untimed(&mut self, site: &'static Site) {
        self.charge_allocations();
        self.untimed.push(UntimedCall { site, depth: self.frames.len() });
    }

    /// Leaves the innermost call that is not timed.
    pub fn leave_untimed(&mut self) {
        self.charge_allocations();
        self.untimed.truncate(self.untimed.len().saturating_sub(1));
    }

    #[inline]
    fn charge_allocations(&mut self) {
        if !self.shared.meter.is_empty() {
            self.apply_control();
            let (top, allocations) = (self.top(), self.shared.meter.take());
            top.path.usages(top.function).for_each(|usage| usage.add(allocations));
        }
    }

    /// Empties the meter, if the innermost call is one that is not timed.
    pub(super) fn charge_untimed(&mut self) {
        let Some(&UntimedCall { site, depth }) = self.untimed.last() else { return };
        if depth == self.frames.len() && site.is_running() && !self.shared.meter.is_empty() {
            let (path, function) = self.index.find_or_add(self.top().path, site, self.shared);
            let allocations = self.shared.meter.take();
            path.folds_into
                .unwrap_or(path)
                .usages(function)
                .for_each(|usage| usage.add(allocations));
        }
    }
}
