//! [`Census`](crate::Census) for the collections and the owned strings of `std`.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::path::PathBuf;

#[cfg(feature = "enabled")]
use super::{Field, block_sizes, hash_buckets};

leaves! {
    [] String => |text, field| field.text(text.as_bytes(), text.capacity());
    [] OsString => |text, field| field.text(text.as_encoded_bytes(), text.capacity());
    [] PathBuf => |path, field| field.text(path.as_os_str().as_encoded_bytes(), path.capacity());
    [] CString => |text, field| {
        field.blocks(1, text.as_bytes_with_nul().len(), 0);
        field.bytes(text.as_bytes());
    };
}

containers! {
    [T] Vec<T>, of T => |items, field, item| {
        field.buffer(items.capacity(), items);
        item.visit_slice(items, field);
    };
    [T] BinaryHeap<T>, of T => |items, field, item| {
        field.buffer(items.capacity(), items.as_slice());
        field.length(items.len());
        field.items_by(items, item);
    };
    [T] VecDeque<T>, of T => |items, field, item| {
        field.block(items.capacity() * size_of::<T>(), items.len() * size_of::<T>());
        field.length(items.len());
        field.items_by(items, item);
    };
    [T] LinkedList<T>, of T => |items, field, item| {
        field.blocks(items.len(), items.len() * block_sizes::list_node_bytes::<T>(), 0);
        field.length(items.len());
        field.items_by(items, item);
    };
    [T, S] HashSet<T, S>, of T => |set, field, item| {
        field.estimated(set.len(), block_sizes::hash_table::<T>(hash_buckets::of_set(set), set.len()));
        field.items_by(set, item);
    };
    [K, V, S] HashMap<K, V, S>, of K, V => |map, field, key, value| {
        let buckets = hash_buckets::of_map(map);
        field.estimated(map.len(), block_sizes::hash_table::<(K, V)>(buckets, map.len()));
        field.entries_by(map, key, value);
    };
    [T] BTreeSet<T>, of T => |set, field, item| {
        field.estimated(set.len(), block_sizes::b_tree::<T, ()>(set.iter()));
        field.items_by(set, item);
    };
    [K, V] BTreeMap<K, V>, of K, V => |map, field, key, value| {
        field.estimated(map.len(), block_sizes::b_tree::<K, V>(map.keys()));
        field.entries_by(map, key, value);
    };
}

#[cfg(feature = "enabled")]
impl Field<'_> {
    fn text(&mut self, text: &[u8], capacity: usize) {
        self.block(capacity, text.len());
        self.bytes(text);
    }

    fn estimated(&mut self, len: usize, (count, bytes, spare): block_sizes::Blocks) {
        self.length(len);
        self.estimated_blocks(count, bytes, spare);
    }
}
