//! A thread's name and id, as a key.

use core::fmt;

/// Bytes of a name that are kept. The id tells apart threads whose names begin alike.
const ROOM: usize = 63;

/// A key made by [`thread`](crate::thread()).
#[derive(Clone, Copy)]
pub struct ThreadKey {
    id: u64,
    name: [u8; ROOM],
    len: u8,
}

impl ThreadKey {
    /// Stands for a thread that is not known. No thread has its id, 0.
    pub(crate) const UNKNOWN: ThreadKey = ThreadKey { id: 0, name: [0; ROOM], len: 0 };

    pub(crate) fn new(id: u64, name: &str) -> ThreadKey {
        let len = (0..=ROOM).rfind(|&end| name.is_char_boundary(end)).unwrap_or(0);
        let mut key = ThreadKey { id, len: len as u8, ..ThreadKey::UNKNOWN };
        key.name[..len].copy_from_slice(&name.as_bytes()[..len]);
        key
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    #[inline(always)]
    pub(crate) fn name(&self) -> &[u8] {
        &self.name[..usize::from(self.len).min(ROOM)]
    }
}

/// What reports call the thread with this id and name.
#[cfg(feature = "std")]
pub fn text(id: u64, name: &str) -> String {
    format!("{} #{id}", if name.is_empty() { "unnamed" } else { name })
}

impl fmt::Debug for ThreadKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = str::from_utf8(self.name()).unwrap_or_default();
        f.debug_struct("ThreadKey").field("name", &name).field("id", &self.id).finish()
    }
}
