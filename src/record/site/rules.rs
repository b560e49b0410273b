//! What the control functions have said, kept for the sites that are registered later.

use super::Site;
use crate::pattern;
use crate::record::memory::{self, AppendList, Counter, ListIndex};

/// What `vprof::start` and its like do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Start,
    Pause,
    Resume,
    Restart,
    Stop,
}

impl Action {
    /// Whether the chosen sites record nothing afterwards.
    pub fn halts(self) -> bool {
        matches!(self, Action::Pause | Action::Stop)
    }

    /// Whether the chosen sites lose their figures.
    pub fn zeroes(self) -> bool {
        matches!(self, Action::Start | Action::Restart | Action::Stop)
    }
}

/// The sites that an action is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice<'a> {
    Matching(&'a str),
    AllBut(&'a str),
}

impl Choice<'_> {
    /// Whether `site` is one of them.
    pub fn has(self, site: &Site) -> bool {
        match self {
            Choice::Matching(pattern) => pattern::matches(pattern, site.subject()),
            Choice::AllBut(pattern) => !pattern::matches(pattern, site.subject()),
        }
    }

    /// A hash that every chosen site has among its `pattern::hashes`, if there is one.
    pub(super) fn hash(self) -> Option<u64> {
        let Choice::Matching(pattern) = self else { return None };
        pattern::literal_hash(pattern)
    }
}

/// A yes or a no, with the epoch in which it was said.
#[derive(Default)]
struct Answer(Counter);

impl Answer {
    fn set(&self, epoch: u64, is_yes: bool) {
        self.0.set(epoch << 1 | u64::from(is_yes));
    }

    fn get(&self) -> (u64, bool) {
        (self.0.get() >> 1, self.0.get() & 1 == 1)
    }
}

/// What actions have said of one choice. Each answers one question or both, and the last answer holds.
/// So repeating a pattern takes no more memory.
struct Rule {
    choice: Choice<'static>,
    is_stopped: Answer,
    is_paused: Answer,
}

impl Rule {
    fn halts(&self) -> bool {
        self.is_stopped.get().1 || self.is_paused.get().1
    }
}

/// All rules. Those whose choice has a hash are indexed, so that there can be one for each site.
pub struct Rules {
    hashed: AppendList<Rule>,
    index: ListIndex<Rule>,
    others: AppendList<Rule>,
    /// The number of rules that halt their sites.
    halting: Counter,
}

impl Rules {
    /// No rules.
    pub const fn new() -> Rules {
        let (hashed, others) = (AppendList::new(), AppendList::new());
        Rules { hashed, index: ListIndex::new(), others, halting: Counter::new() }
    }

    /// Keeps `action`, which was taken in `epoch`.
    pub fn remember(&mut self, action: Action, choice: Choice<'_>, epoch: u64) {
        if !action.halts() && self.halting.get() == 0 {
            // New sites run anyway.
            return;
        }
        let is_same = |rule: &&Rule| rule.choice == choice;
        let known = match choice.hash() {
            Some(hash) => self.with_hash(hash).find(is_same),
            None => self.others.iter().find(is_same),
        };
        let list = if choice.hash().is_some() { &self.hashed } else { &self.others };
        let rule = known.unwrap_or_else(|| {
            let choice = match choice {
                Choice::Matching(pattern) => Choice::Matching(memory::leak_text(pattern)),
                Choice::AllBut(pattern) => Choice::AllBut(memory::leak_text(pattern)),
            };
            list.push(Rule { choice, is_stopped: Answer::default(), is_paused: Answer::default() })
        });
        let others_halting = self.halting.get().saturating_sub(rule.halts().into());
        if matches!(action, Action::Start | Action::Stop) {
            rule.is_stopped.set(epoch, action == Action::Stop);
        }
        if action != Action::Stop {
            rule.is_paused.set(epoch, action == Action::Pause);
        }
        self.halting.set(others_halting + u64::from(rule.halts()));
    }

    /// Puts a new site in the state that it would be in had it always been there.
    pub fn apply_to_new(&mut self, site: &Site) {
        if self.halting.get() == 0 {
            return;
        }
        let (mut is_stopped, mut is_paused) = ((0, false), (0, false));
        let mut heed = |rule: &Rule| {
            if rule.choice.has(site) {
                is_stopped = is_stopped.max(rule.is_stopped.get());
                is_paused = is_paused.max(rule.is_paused.get());
            }
        };
        self.others.iter().for_each(&mut heed);
        pattern::hashes(site.subject()).for_each(|hash| self.with_hash(hash).for_each(&mut heed));
        if is_stopped.1 || is_paused.1 {
            site.set_stopped(is_stopped.1);
            site.slots.set_enabled(false);
        }
    }

    fn with_hash(&mut self, hash: u64) -> impl Iterator<Item = &'static Rule> {
        self.index.find(&self.hashed, |rule| rule.choice.hash(), hash)
    }
}
