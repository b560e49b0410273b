//! The verbs, for the sites that exist and for those that come later.
//!
//! No verb writes a shard. Halting sets a bit in the site. Zeroing marks the site with a new epoch
//! and shuts every table's gate, and each owner then clears its own shards.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, fence};

use super::layout::{Lane, shard_in};
use super::list::List;
use super::pile::Pile;
use super::site::{Mark, Site};
use super::table::Table;
use super::word::Word;
use super::{memory, registry, thread, tree};
use crate::pattern;
use crate::sys::clock::Clock;
use crate::sys::lock::{Held, Lock};

/// Rises with each verb that zeroes or halts a site.
pub static EPOCH: Word = Word(AtomicU64::new(0));

/// The number of the latest verb. Its lock also orders new sites with verbs.
static VERBS: Lock<u64> = Lock::new(0);
static RULES: List<Rule> = List::new();

/// What `vprof::start` and its like do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Start,
    Pause,
    Resume,
    Restart,
    Stop,
}

/// The sites that a verb is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice<'a> {
    Matching(&'a str),
    AllBut(&'a str),
}

impl Choice<'_> {
    fn has(self, site: &Site) -> bool {
        match self {
            Choice::Matching(pattern) => pattern::matches(pattern, site.subject()),
            Choice::AllBut(pattern) => !pattern::matches(pattern, site.subject()),
        }
    }
}

/// What verbs have said of one choice. Each sets "stopped" or "paused" or both, and the last word
/// on each wins, so repeating a pattern takes no more memory.
struct Rule {
    choice: Choice<'static>,
    /// Twice the verb's number, plus 1 for yes.
    stopped: Word,
    paused: Word,
}

/// The rules, which no verb changes while this is held.
pub struct Rules {
    _held: Held<'static, u64>,
}

/// Waits for any verb in progress.
pub fn hold_rules() -> Rules {
    Rules { _held: VERBS.hold() }
}

impl Rules {
    /// Puts a new site in the state that it would be in had it always been there.
    pub fn apply_to_new(&self, site: &Site) {
        let (mut stopped, mut paused) = (0, 0);
        for rule in RULES.iter().filter(|rule| rule.choice.has(site)) {
            (stopped, paused) = (rule.stopped.get().max(stopped), rule.paused.get().max(paused));
        }
        if (stopped | paused) & 1 == 1 {
            site.stopped.store(stopped & 1 == 1, Relaxed);
            site.set_running(false);
        }
    }
}

/// Does `verb` to `choice`, and gives the number of sites in it.
pub fn apply(verb: Verb, choice: Choice<'_>) -> usize {
    let mut verbs = VERBS.hold();
    *verbs += 1;
    remember(verb, choice, *verbs);

    let (epoch, time) = (EPOCH.get() + 1, Clock::started().map_or(0, Clock::now));
    let mut marked = false;
    let mut mark = |mark: &Mark| {
        mark.time.set(time as u64);
        mark.epoch.publish(epoch);
        marked = true;
    };
    let (mut chosen, mut to_run) = (0, Pile::<&Site>::new());
    for site in registry::sites().filter(|site| choice.has(site)) {
        chosen += 1;
        if site.stopped.load(Relaxed) && verb != Verb::Start {
            continue;
        }
        if !matches!(verb, Verb::Pause | Verb::Stop) {
            to_run.push(site);
        } else if site.is_running() {
            site.set_running(false);
            mark(&site.halted);
        }
        if matches!(verb, Verb::Start | Verb::Restart | Verb::Stop) {
            site.stopped.store(verb == Verb::Stop, Relaxed);
            mark(&site.zeroed);
            site.group.get().inspect(|group| group.zero());
        }
    }
    if marked {
        EPOCH.announce(epoch);
        // Either a table that is being made is in the list, or its owner sees the epoch.
        fence(SeqCst);
        thread::tables().for_each(Table::shut);
        tree::take_in_own_verb();
    }
    // Only now, or a hit could land in a shard that is about to be cleared.
    to_run.iter().for_each(|site| site.set_running(true));
    chosen
}

fn remember(verb: Verb, choice: Choice<'_>, number: u64) {
    let halts = |rule: &Rule| (rule.stopped.get() | rule.paused.get()) & 1 == 1;
    if !matches!(verb, Verb::Pause | Verb::Stop) && !RULES.iter().any(halts) {
        // New sites run anyway.
        return;
    }
    let rule = RULES.iter().find(|rule| rule.choice == choice).unwrap_or_else(|| {
        let choice = match choice {
            Choice::Matching(pattern) => Choice::Matching(memory::leak_text(pattern)),
            Choice::AllBut(pattern) => Choice::AllBut(memory::leak_text(pattern)),
        };
        RULES.push(Rule { choice, stopped: Word::default(), paused: Word::default() })
    });
    if matches!(verb, Verb::Start | Verb::Stop) {
        rule.stopped.set(2 * number + u64::from(verb == Verb::Stop));
    }
    if verb != Verb::Stop {
        rule.paused.set(2 * number + u64::from(verb == Verb::Pause));
    }
}

/// For the owner of `table`: its block, with room up to `end` and with zeroed sites cleared.
pub fn open(table: &Table, end: usize) -> &[Word] {
    table.open(end, &EPOCH, |block, cleared| {
        for site in registry::sites().filter(|site| site.zeroed.epoch.observe() > cleared) {
            let shards = Lane::ALL.into_iter().filter_map(|lane| shard_in(block, site, lane));
            shards.for_each(|(layout, words)| layout.clear(words, table));
        }
    })
}

/// In a forked child: ends the epoch, with which a verb on another thread may have marked sites.
pub fn forget_parent() {
    EPOCH.announce(EPOCH.get() + 1);
}
