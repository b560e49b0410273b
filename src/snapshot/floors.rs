//! Keeping a function's times from falling between two snapshots.
//!
//! A snapshot counts an open call up to the present moment. Its thread may already have read the clock at
//! the call's end, and will then record a little less. So each snapshot has at least the figures of the last.

use crate::profile::model::Model;
use crate::record::site::Site;
use crate::stats::kind::Kind;
use crate::sys::fork;
use crate::sys::lock::Lock;

/// The fork generation that they are of, and the floors by the ids of their sites.
static FLOORS: Lock<(u32, Vec<Floor>)> = Lock::new((0, Vec::new()));

#[derive(Clone, Copy, Default)]
struct Floor {
    zeroings: u64,
    /// The calls, the self time and the total time.
    figures: [u64; 3],
}

/// Raises the timed functions of `model`, whose sites are `sites`, to their floors.
pub fn apply(model: &mut Model, sites: &[&Site]) {
    // A signal handler's snapshot may have interrupted another.
    let Some(mut held) = FLOORS.hold_within(std::time::Duration::from_secs(1)) else { return };
    let (generation, floors) = &mut *held;
    if std::mem::replace(generation, fork::generation()) != fork::generation() {
        // A thread of the parent may have been changing them.
        std::mem::forget(std::mem::take(floors));
    }
    for (frozen, site) in model.sites.iter_mut().zip(sites).filter(|(it, _)| it.kind == Kind::Time)
    {
        let (recorded, id) = (&mut frozen.recorded, site.id() as usize);
        floors.resize(floors.len().max(id + 1), Floor::default());
        if recorded.zeroings > floors[id].zeroings {
            floors[id] = Floor { zeroings: recorded.zeroings, ..Floor::default() };
        }
        let figures = [&mut recorded.count, &mut recorded.own.nanos, &mut recorded.total_nanos];
        if recorded.zeroings == floors[id].zeroings {
            for (figure, floor) in figures.into_iter().zip(&mut floors[id].figures) {
                *floor = (*floor).max(*figure);
                *figure = *floor;
            }
        }
    }
}
