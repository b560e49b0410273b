//! Finding the path in a call tree for a call word.

use super::SharedTree;
use super::paths::{Function, Path, PathIndex};
use super::stack::Stack;
use crate::record::memory::SystemVec;
use crate::record::site::call_word::Word;
use crate::stats::key::MIX;

/// The most words that are remembered by their hashes.
const RECENT_LIMIT: usize = 8192;

/// Where the costs under one call word are charged.
#[derive(Clone, Copy)]
pub struct Resolved {
    word: Word,
    pub path: &'static Path,
    /// The innermost function that is running, which the path does not tell if it found no room.
    pub function: &'static Function,
}

/// What has been learnt of the words of one stack.
pub struct Resolver {
    /// A table by the hash of the word, in which a newer one takes the place of an older.
    recent: SystemVec<Resolved>,
    /// The calls of the stack that was read last, from the root. A later one mostly starts with them.
    levels: SystemVec<Resolved>,
    /// The words that were not among the recent ones, since that table last grew.
    misses: usize,
}

impl Resolver {
    /// One for the tree with this `root`.
    pub fn new(root: &'static Path) -> Resolver {
        let root = Resolved { word: Word::ROOT, path: root, function: root.function };
        Resolver { recent: SystemVec::new(), levels: SystemVec::from_iter([root]), misses: 0 }
    }

    #[inline(always)]
    fn place(&self, word: Word) -> usize {
        (word.0.wrapping_mul(MIX) >> 48) as usize & self.recent.len().wrapping_sub(1)
    }

    /// What `word` stands for, if that is known without reading the stack.
    #[inline(always)]
    pub fn recent(&self, word: Word) -> Option<Resolved> {
        self.recent.get(self.place(word)).copied().filter(|known| known.word == word)
    }

    /// The calls that [`Resolver::read`] has last found, from the root.
    pub fn levels(&self) -> &[Resolved] {
        &self.levels
    }

    /// The innermost of those.
    pub fn innermost(&self) -> Resolved {
        self.levels[self.levels.len() - 1]
    }

    /// What `word` stands for, by the words below it in `stack`. It is `None` if those have changed.
    pub fn read(
        &mut self,
        word: Word,
        stack: &Stack,
        index: &mut PathIndex,
        tree: &SharedTree,
    ) -> Option<Resolved> {
        let depth = stack.depth_of(word)?;
        let word_at = |level: usize| if level == depth { word } else { stack.word_at(level) };
        let mut shared = (1..self.levels.len().min(depth + 1)).rev();
        let known = shared.find(|&level| self.levels[level].word == word_at(level)).unwrap_or(0);
        self.levels.truncate(known + 1);
        for word in (known + 1..=depth).map(word_at) {
            let caller = self.innermost();
            let site = caller.word.callee(word)?;
            self.levels.push(if site.is_running() {
                let (path, function) = index.find_or_add(caller.path, site, tree);
                Resolved { word, path: path.folds_into.unwrap_or(path), function }
            } else {
                Resolved { word, ..caller }
            });
        }
        self.remember(self.innermost());
        Some(self.innermost())
    }

    fn remember(&mut self, resolved: Resolved) {
        self.misses += 1;
        if self.misses > self.recent.len() / 4 && self.recent.len() < RECENT_LIMIT {
            self.recent.refill(self.levels[0], (4 * self.recent.len()).max(32));
            self.misses = 0;
        }
        let place = self.place(resolved.word);
        self.recent[place] = resolved;
    }

    /// Forgets all that it has learnt, since other sites are running now.
    pub fn forget(&mut self) {
        self.recent.truncate(0);
        self.levels.truncate(1);
    }
}
