//! A list that any thread can add to and follow without a lock.

use super::{AtomicRef, leak};

/// A list that only grows. Its items are permanent.
pub struct AppendList<T: 'static>(AtomicRef<Node<T>>);

struct Node<T: 'static> {
    item: T,
    older: AtomicRef<Node<T>>,
}

impl<T> AppendList<T> {
    /// An empty list.
    pub const fn new() -> AppendList<T> {
        AppendList(AtomicRef::new())
    }

    /// Adds `item` for the rest of the process.
    pub fn push(&self, item: T) -> &'static T {
        let node: &'static Node<T> = leak(Node { item, older: AtomicRef::new() });
        loop {
            let newest = self.0.load();
            node.older.store(newest);
            if self.0.compare_and_set(newest, Some(node)) {
                return &node.item;
            }
        }
    }

    /// The items, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        std::iter::successors(self.0.load(), |node| node.older.load()).map(|node| &node.item)
    }

    /// Empties the list. Its items stay in memory, and replace those of `heir` if there is one.
    pub fn forget(&self, heir: Option<&AppendList<T>>) {
        heir.inspect(|heir| heir.0.store(self.0.load()));
        self.0.store(None);
    }
}

impl<T> Default for AppendList<T> {
    fn default() -> AppendList<T> {
        AppendList::new()
    }
}
