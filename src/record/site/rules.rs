//! What the control functions have said, kept for the sites that are registered later.
//!
//! A *rule* is what has been said of one choice of sites. Rules that can no longer affect a site are
//! used again. Each joins or leaves a list in one store, so a fork cannot leave a list half changed.

use std::iter::successors;

use super::Site;
use crate::pattern;
use crate::record::memory::{self, AtomicRef, Counter, SystemVec};
use crate::sys::lock::Lock;

/// The lists of the rules whose choice has a hash. There can be such a rule for each site.
const HASHED_LISTS: usize = 4096;
/// Rules that may gather before the needless ones are first looked for.
const FIRST_SWEEP: u64 = 256;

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

    /// Whether every site of `other` is sure to be one of these.
    fn covers(self, other: Choice<'_>) -> bool {
        let Choice::Matching(wide) = self else { return false };
        pattern::covers(wide, if let Choice::Matching(narrow) = other { narrow } else { "*" })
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

/// The two questions that a rule can answer, as indices of its answers. The latest answer holds.
const IS_STOPPED: usize = 0;
const IS_PAUSED: usize = 1;

#[derive(Default)]
struct Rule {
    /// The choice's pattern, and whether it is [`Choice::AllBut`]. It changes only outside the lists.
    choice: Lock<(SystemVec<u8>, bool)>,
    hash: Counter,
    answers: [Answer; 2],
    next: List,
}

impl Rule {
    fn with_choice<R>(&self, work: impl FnOnce(Choice<'_>) -> R) -> R {
        let (bytes, is_all_but) = &*self.choice.hold();
        let pattern = str::from_utf8(bytes).expect("a copy of a `str`");
        work(if *is_all_but { Choice::AllBut(pattern) } else { Choice::Matching(pattern) })
    }
}

type List = AtomicRef<Rule>;

fn rules_in(list: &List) -> impl Iterator<Item = &'static Rule> + use<> {
    successors(list.load(), |rule| rule.next.load())
}

fn push(list: &List, rule: &'static Rule) {
    rule.next.store(list.load());
    list.store(Some(rule));
}

/// All rules.
pub struct Rules {
    hashed: AtomicRef<[List; HASHED_LISTS]>,
    others: List,
    free: List,
    /// The number of rules, and the number at which the needless ones are next looked for.
    len: Counter,
    next_sweep: Counter,
}

impl Rules {
    /// No rules.
    pub const fn new() -> Rules {
        let (len, next_sweep) = (Counter::new(), Counter::new());
        Rules { hashed: AtomicRef::new(), others: List::new(), free: List::new(), len, next_sweep }
    }

    /// Keeps `action`, which was taken in `epoch`.
    pub fn remember(&mut self, action: Action, choice: Choice<'_>, epoch: u64) {
        if self.len.get() >= self.next_sweep.get().max(FIRST_SWEEP) {
            self.sweep();
        }
        if !action.halts() && self.len.get() == 0 {
            // New sites run anyway.
            return;
        }
        let rule = self.rule_of(choice);
        if matches!(action, Action::Start | Action::Stop) {
            rule.answers[IS_STOPPED].set(epoch, action == Action::Stop);
        }
        if action != Action::Stop {
            rule.answers[IS_PAUSED].set(epoch, action == Action::Pause);
        }
    }

    /// Puts a new site in the state that it would be in had it always been there.
    pub fn apply_to_new(&mut self, site: &Site) {
        if self.len.get() == 0 {
            return;
        }
        let hashed = pattern::hashes(site.subject()).flat_map(|hash| self.with_hash(hash));
        let mut latest = [(0, false); 2];
        for rule in rules_in(&self.others).chain(hashed) {
            if rule.with_choice(|choice| choice.has(site)) {
                latest = [0, 1].map(|question| latest[question].max(rule.answers[question].get()));
            }
        }
        let [(_, is_stopped), (_, is_paused)] = latest;
        if is_stopped || is_paused {
            site.set_stopped(is_stopped);
            site.set_running(false, 0);
        }
    }

    fn with_hash(&self, hash: u64) -> impl Iterator<Item = &'static Rule> {
        let list = self.hashed.load().map(|lists| &lists[hash as usize % HASHED_LISTS]);
        list.into_iter().flat_map(rules_in).filter(move |rule| rule.hash.get() == hash)
    }

    /// The rule of `choice`, which is added without answers if there is none.
    fn rule_of(&self, choice: Choice<'_>) -> &'static Rule {
        let new_lists = || {
            let lists = memory::leak_slice((0..HASHED_LISTS).map(|_| List::new()));
            lists.first_chunk().expect("there are that many")
        };
        let hash = choice.hash();
        let list = hash.map_or(&self.others, |hash| {
            &self.hashed.get_or_init(new_lists)[hash as usize % HASHED_LISTS]
        });
        let hash = hash.unwrap_or(0);
        let is_same = |rule: &&Rule| rule.hash.get() == hash && rule.with_choice(|it| it == choice);
        rules_in(list).find(is_same).unwrap_or_else(|| {
            let rule = self.free.load().unwrap_or_else(|| memory::leak(Rule::default()));
            self.free.store(rule.next.load());
            let (Choice::Matching(pattern) | Choice::AllBut(pattern)) = choice;
            *rule.choice.hold() = (pattern.bytes().collect(), matches!(choice, Choice::AllBut(_)));
            rule.hash.set(hash);
            rule.answers.iter().for_each(|answer| answer.set(0, false));
            self.len.add(1);
            push(list, rule);
            rule
        })
    }

    /// Frees the rules without which every site would be in the same state.
    fn sweep(&self) {
        let lists = || self.hashed.load().into_iter().flatten().chain([&self.others]);
        let all = || lists().flat_map(rules_in);
        for question in [IS_STOPPED, IS_PAUSED] {
            let answer = |rule: &Rule| rule.answers[question].get();
            // An answer is overruled by a later one for a wider choice.
            for rule in all().filter(|rule| answer(rule).0 > 0) {
                let mut later = rules_in(&self.others).filter(|it| answer(it).0 > answer(rule).0);
                if rule.with_choice(|own| later.any(|it| it.with_choice(|wide| wide.covers(own)))) {
                    rule.answers[question].set(0, false);
                }
            }
            // A no matters only if it comes after a yes.
            let first_yes = all().map(answer).filter(|&(_, is_yes)| is_yes).min();
            let needless = all().filter(|rule| first_yes.is_none_or(|yes| answer(rule) < yes));
            needless.for_each(|rule| rule.answers[question].set(0, false));
        }
        for mut link in lists() {
            while let Some(rule) = link.load() {
                if rule.answers.iter().any(|answer| answer.get().0 > 0) {
                    link = &rule.next;
                } else {
                    link.store(rule.next.load());
                    push(&self.free, rule);
                }
            }
        }
        self.len.set(all().count() as u64);
        self.next_sweep.set(2 * self.len.get());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::site::Name;
    use crate::stats::kind::Kind;

    /// Whether a new site of this name is stopped, and whether it runs.
    fn state_of_new(rules: &mut Rules, name: &'static str) -> (bool, bool) {
        let site = Site::unplaced(Kind::Value, Name::Late(name));
        rules.apply_to_new(&site);
        (site.is_stopped(), site.is_running())
    }

    #[test]
    fn patterns_that_can_affect_no_site_take_no_memory() {
        use Action::{Pause, Restart, Resume, Start, Stop};
        let undoings = [(Pause, Resume, None), (Stop, Start, None), (Restart, Restart, None)];
        for (first, then, wide) in undoings.into_iter().chain([(Pause, Resume, Some("job *"))]) {
            let mut rules = Rules::new();
            if first != Stop {
                rules.remember(Stop, Choice::Matching("noise"), 1);
            }
            for job in 1..5000 {
                let name = format!("job {job}");
                rules.remember(first, Choice::Matching(&name), 2 * job);
                rules.remember(then, Choice::Matching(wide.unwrap_or(&name)), 2 * job + 1);
            }
            assert!(rules.len.get() + rules_in(&rules.free).count() as u64 <= FIRST_SWEEP + 1);
            assert_eq!(state_of_new(&mut rules, "job 7"), (false, true));
            assert_eq!(state_of_new(&mut rules, "noise").0, first != Stop);
        }
    }

    #[test]
    fn a_sweep_changes_the_state_of_no_site() {
        use Action::{Pause, Restart, Resume, Start, Stop};
        const NAMES: [&str; 4] = ["a", "ab", "b", "c"];
        let patterns = ["a", "ab", "b", "a*", "*b", "*", "-a", "a*, -ab", "b, c", "(vprof)", ""];
        let mut random = fastrand::Rng::with_seed(3);
        let (mut swept, mut whole) = (Rules::new(), Rules::new());
        for epoch in 1..300 {
            let action = random.choice([Pause, Restart, Resume, Start, Stop]).unwrap();
            let pattern = random.choice(patterns).unwrap();
            let choice =
                [Choice::AllBut(pattern), Choice::Matching(pattern)][random.usize(..8).min(1)];
            swept.remember(action, choice, epoch);
            whole.remember(action, choice, epoch);
            swept.sweep();
            for name in NAMES {
                assert_eq!(state_of_new(&mut swept, name), state_of_new(&mut whole, name));
            }
        }
    }
}
