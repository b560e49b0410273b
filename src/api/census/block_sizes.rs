//! The blocks of those types of `std` that do not tell their sizes.
//!
//! These rest on how `std` is written today, so tests hold each of them to an allocator.

use std::alloc::Layout;
use std::ptr;

/// The control bytes that a hash table reads at once.
const GROUP: usize = match cfg!(any(target_feature = "sse2", target_feature = "lsx")) {
    true => 16,
    false if cfg!(any(target_pointer_width = "64", target_arch = "wasm32")) => 8,
    false => 4,
};
/// The entries in a full node of a B-tree.
const NODE_CAPACITY: usize = 11;
const WORD: usize = size_of::<usize>();

/// The blocks of a container, their bytes, and those of the bytes that are spare.
pub type Blocks = (usize, usize, usize);

/// The bytes of the block of an `Rc` or an `Arc`, which starts with two counts.
pub fn counted_bytes<T: ?Sized>(value: &T) -> usize {
    let whole = Layout::new::<[usize; 2]>().extend(Layout::for_value(value));
    whole.map_or(0, |(layout, _)| layout.pad_to_align().size())
}

/// The bytes of one node of a `LinkedList`.
pub fn list_node_bytes<T>() -> usize {
    size_of::<(T, [usize; 2])>()
}

/// The bytes of a hash table that has so many `buckets`, each for a `T`.
pub fn hash_table_bytes<T>(buckets: usize) -> usize {
    match buckets {
        0 | 1 => 0,
        _ => {
            (buckets * size_of::<T>()).next_multiple_of(GROUP.max(align_of::<T>()))
                + buckets
                + GROUP
        }
    }
}

/// The block of a hash table that has so many `buckets`, and `len` items of the type `T`.
pub fn hash_table<T>(buckets: usize, len: usize) -> Blocks {
    let (bytes, room) = (hash_table_bytes::<T>(buckets), buckets - buckets.div_ceil(8));
    (usize::from(bytes > 0), bytes, room.saturating_sub(len) * size_of::<T>())
}

/// The nodes of a B-tree that has these `keys`, each with a `V`.
///
/// The keys of one node lie side by side in memory. In order, the keys of a leaf are followed by one of
/// an inner node, and then by those of the next leaf. So their addresses tell how many nodes there are.
pub fn b_tree<'a, K: 'a, V>(keys: impl ExactSizeIterator<Item = &'a K>) -> Blocks {
    let len = keys.len();
    let (mut leaves, mut inner_nodes) = (0, 0);
    // Where the next key of the present leaf would be, and of each inner node above it.
    let (mut next_in_leaf, mut next_above) = (None, Vec::new());
    for at in keys.map(|key| ptr::from_ref(key).addr()) {
        let next = at + size_of::<K>();
        if next_in_leaf.is_none_or(|expected| expected == at) {
            leaves += usize::from(next_in_leaf.replace(next).is_none());
        } else {
            match next_above.iter().rposition(|&expected| expected == at) {
                Some(level) => next_above.truncate(level),
                None => inner_nodes += 1,
            }
            next_above.push(next);
            next_in_leaf = None;
        }
    }
    let (entry, align) = (size_of::<K>() + size_of::<V>(), align_of::<(K, V, usize)>());
    // A node also has its parent, its place in that, and its length.
    let leaf = (WORD + 4 + NODE_CAPACITY * entry).next_multiple_of(align);
    let inner = (leaf + (NODE_CAPACITY + 1) * WORD).next_multiple_of(align);
    let nodes = leaves + inner_nodes;
    (
        nodes,
        leaves * leaf + inner_nodes * inner,
        (nodes * NODE_CAPACITY).saturating_sub(len) * entry,
    )
}
