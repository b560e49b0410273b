//! The allocations and frees that `Heap` sees.

use super::{hit_slowly, try_hit};
use crate::record::heap::{self, trailer::Trailer};
use crate::record::memory::Counter;
use crate::record::shard::{BlockShard, BlockValue};
use crate::record::site::Site;
use crate::record::tree::{Place, Role, Tree, stack};
use crate::record::{allocations, thread};

/// Counts the block of `size` bytes at `address`, and gives what its trailer must say.
#[inline(always)]
pub fn allocated(address: usize, size: usize, is_resize: bool) -> Trailer {
    let try_quickly = |tree: &mut Tree| {
        let (path, function) = tree.try_innermost().filter(|(path, _)| path.role != Role::Other)?;
        let place = Place::find(path, function, stack::line()).filter(|it| it.site.is_running())?;
        path.usage.allocate(size);
        Some((place.site, tree.books.allocate(place.number, address, size)))
    };
    let quickly = thread::is_metered().then(|| thread::with_existing_tree(try_quickly)?).flatten();
    let Some((site, trailer)) = quickly.or_else(|| allocate_slowly(address, size)) else {
        return Trailer::UNTRACKED;
    };
    record(site, BlockValue::Size, size as u64, |shard| is_resize.then_some(&shard.resizes));
    trailer
}

#[cold]
#[inline(never)]
fn allocate_slowly(address: usize, size: usize) -> Option<(&'static Site, Trailer)> {
    heap::mark_installed();
    let track = |tree: &mut Tree| {
        let ((path, function), line) = (tree.innermost(), stack::line());
        let place =
            Place::find(path, function, line).unwrap_or_else(|| Place::add(path, function, line));
        // A filter stops a site, and must not make the peak smaller.
        let is_paused = !place.site.is_running() && !place.site.is_stopped();
        (!is_paused).then(|| (place.site, tree.books.allocate(place.number, address, size)))
    };
    let tracked = thread::is_metered().then(|| thread::with_tree(track)?).flatten();
    allocations::count_slowly(size);
    tracked
}

/// Counts the end of the block at `address`. One that `is_resized` lives on as another.
#[inline(always)]
pub fn freed(address: usize, size: usize, trailer: Trailer, is_resized: bool) {
    #[cold]
    #[inline(never)]
    fn slowly(address: usize, size: usize, trailer: Trailer) -> Option<(u64, bool)> {
        thread::with_tree(|tree| tree.books.free(trailer, address, size))
    }
    let Some(place) = Place::numbered(trailer.place) else { return };
    let quickly = thread::with_existing_tree(
        #[inline(always)]
        |tree| tree.books.free(trailer, address, size),
    );
    if let Some((lifetime, was_latest)) = quickly.or_else(|| slowly(address, size, trailer)) {
        let is_temporary = was_latest && !is_resized;
        record(place.site, BlockValue::Lifetime, lifetime, |it| {
            is_temporary.then_some(&it.temporary)
        });
    }
}

/// Adds `value` to one distribution of a line, and 1 to a `counter` beside it.
#[inline(always)]
fn record(
    site: &'static Site,
    of: BlockValue,
    value: u64,
    counter: impl Fn(&BlockShard) -> Option<&Counter> + Copy,
) {
    let count = move |shard: &BlockShard| counter(shard).into_iter().for_each(|it| it.add(1));
    let is_done = try_hit(
        &site.slots.blocks,
        #[inline(always)]
        |shard, cache| shard.try_add(cache, of, value).then(|| count(shard)).is_some(),
    );
    if !is_done {
        hit_slowly(site, &site.slots.blocks, move |shard, cache, memory| {
            shard.add(cache, of, value, memory);
            count(shard);
        });
    }
}
