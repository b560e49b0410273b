//! The timed calls that were open at the last panic.

use std::time::Duration;

use super::{Tree, stack};
use crate::record::site::Site;
use crate::sys::lock::Lock;

/// Frames of a panic that are kept, from the innermost.
const FRAME_LIMIT: usize = 16;

static LAST_PANIC: Lock<[Option<&'static Site>; FRAME_LIMIT]> = Lock::new([None; FRAME_LIMIT]);

impl Tree {
    /// Keeps the innermost frames of `tree` as those of the last panic. A thread may have no tree.
    pub fn note_panic(tree: Option<&Tree>) {
        let frames = tree.iter().flat_map(|tree| tree.frames[1..].iter().rev());
        let clocked = frames.filter(|frame| !frame.is_sampled).map(|frame| frame.function.site);
        let sampled =
            stack::of_this_thread().filter(|_| tree.is_some()).into_iter().flat_map(|it| {
                let depth = it.depth_of(stack::top().unclocked()).unwrap_or(0);
                (1..=depth).rev().filter_map(|depth| it.site_at(depth))
            });
        let mut open = clocked.chain(sampled).filter(|site| site.is_running());
        *LAST_PANIC.hold() = std::array::from_fn(|_| open.next());
    }
}

/// The timed frames that were open at the last panic, innermost first.
pub fn panic_frames() -> impl Iterator<Item = &'static Site> {
    let sites = LAST_PANIC.hold_within(Duration::from_secs(1)).map(|sites| *sites);
    sites.into_iter().flatten().flatten()
}
