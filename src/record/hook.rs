//! What the hooked sites of one name share: a lock, registers and state.
//!
//! A hooked hit is counted with the lock held, so successive hooks see the count rise by one. A
//! hook works on a copy of the registers, which is stored when it ends; readers of the stored ones
//! need no lock, and so never wait for a hook that is stuck.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

use super::layout::{Lane, hooked_hits};
use super::list::List;
use super::memory::{self, Arena};
use super::run::Run;
use super::site::Site;
use super::word::{self, Word};
use super::{control, hit, read, registry, thread};
use crate::stats::recorded::{AuxCounter, Registers};
use crate::stats::sample::Sample;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;
use crate::sys::fork;
use crate::sys::lock::{Held, Lock};

static GROUPS: List<Group> = List::new();

/// The hooked sites of one name, or one hooked site without a name.
pub struct Group {
    /// The site that stands for the group.
    founder: &'static Site,
    states: Lock<Option<&'static mut State>>,
    /// `ivar`, `i64var` and `dvar` for the first register, then for the second, and so on.
    registers: Run,
    arena: Arena,
    /// Times that a verb has zeroed one of the sites.
    zeroings: Word,
    /// The [`Group::life`] to which the registers and states belong.
    kept_life: Word,
    /// All sites of the name, hooked or not, up to the one whose id is `last_seen`.
    members: List<&'static Site>,
    last_seen: Word,
}

/// The slot of one type for `with_state`.
struct State {
    /// An `Option` of that type.
    slot: &'static mut (dyn Any + Send),
    empty: fn(&mut (dyn Any + Send)),
    next: Option<&'static mut State>,
}

impl Group {
    /// For a verb: has the next hook start afresh.
    pub fn zero(&self) {
        self.zeroings.add(1);
    }

    /// Changes when the registers and states are to start afresh: by a verb, or in a forked child.
    #[inline(always)]
    fn life(&self) -> u64 {
        self.zeroings.get() << 32 | u64::from(fork::generation())
    }

    /// The registers as the last hook to end left them.
    pub fn registers(&self) -> Registers {
        let (words, _) = self.registers.read().1.as_chunks::<3>();
        let words = if self.kept_life.observe() == self.life() { words } else { &[] };
        let column = |column: usize| words.iter().map(move |register| register[column].get());
        Registers {
            ivar: column(0).map(|bits| bits as i32).collect(),
            i64var: column(1).map(|bits| bits as i64).collect(),
            dvar: column(2).map(f64::from_bits).collect(),
        }
    }

    #[cold]
    fn renew(&self, states: &mut Option<&'static mut State>, registers: usize) {
        let words = 3 * registers as i64;
        self.registers.cover(0..=words - 1, 0..=words - 1, &self.arena);
        let life = self.life();
        if life == self.kept_life.get() {
            return;
        }
        if life as u32 != self.kept_life.get() as u32 {
            // A thread of the parent may have been half-way through changing one.
            *states = None;
        }
        let mut next = states.as_deref_mut();
        while let Some(state) = next {
            (state.empty)(state.slot);
            next = state.next.as_deref_mut();
        }
        word::clear(self.registers.words());
        self.kept_life.publish(life);
    }
}

#[cold]
fn join_group(site: &'static Site) -> &'static Group {
    registry::register(site);
    let _one_at_a_time = control::hold_rules();
    let group =
        GROUPS.iter().find(|group| group.founder.shares_probe_with(site)).unwrap_or_else(|| {
            GROUPS.push(Group {
                founder: site,
                states: Lock::new(None),
                registers: Run::default(),
                arena: Arena::default(),
                zeroings: Word::default(),
                kept_life: Word::default(),
                members: List::new(),
                last_seen: Word::default(),
            })
        });
    site.group.set(Some(group));
    group
}

/// The right to run a hook.
pub struct Turn {
    site: &'static Site,
    unit: Unit,
    group: &'static Group,
    states: Held<'static, Option<&'static mut State>>,
}

// As a `Hook` is in a build without probes.
impl UnwindSafe for Turn {}
impl RefUnwindSafe for Turn {}

impl Turn {
    /// Counts a hit by calling `record`, and waits for the turn to run its hook, if it is to run.
    #[inline(always)]
    pub fn take(
        site: &'static Site,
        sample: Sample,
        registers: usize,
        record: impl FnOnce(),
    ) -> Option<Turn> {
        let group = site.group.get().unwrap_or_else(|| join_group(site));
        if !site.is_running() || thread::is_muted() {
            return None;
        }
        let unit = Lane::of(sample.primitive).0.unit()?;
        let mut turn = if thread::set_in_hook(true) {
            hit::auxiliary(site, AuxCounter::HooksSkipped, 1);
            None
        } else {
            Some(Turn { site, unit, group, states: group.states.hold() })
        };
        record();
        hit::beside(site, hooked_hits(unit), hit::is_finite(sample).into());
        if let Some(turn) = &mut turn
            && (group.kept_life.own() != group.life()
                || group.registers.words().len() < 3 * registers)
        {
            group.renew(&mut turn.states, registers);
        }
        turn
    }

    /// The stored `ivar`, `i64var` and `dvar` of each of the first `N` registers.
    #[inline(always)]
    pub fn registers<const N: usize>(&self) -> &'static [[Word; 3]; N] {
        self.group.registers.words().as_chunks().0.first_chunk().expect("`take` made room")
    }

    /// The state of type `S`.
    pub fn state<S: Default + Send + 'static>(&mut self) -> &mut S {
        let mut link = &mut *self.states;
        while link.as_ref().is_some_and(|state| !state.slot.is::<Option<S>>()) {
            link = &mut link.as_mut().expect("checked by the loop").next;
        }
        let state = link.get_or_insert_with(|| {
            let empty = |slot: &mut (dyn Any + Send)| {
                drop(slot.downcast_mut::<Option<S>>().and_then(Option::take))
            };
            memory::leak(State { slot: memory::leak(None::<S>), empty, next: None })
        });
        state
            .slot
            .downcast_mut::<Option<S>>()
            .expect("found by its type")
            .get_or_insert_with(S::default)
    }

    /// The number of values in this hit's row of the report, over all threads.
    pub fn count(&self) -> u64 {
        self.members().map(|site| read::count(site, self.unit)).sum()
    }

    /// Their totals. The count is not filled in.
    pub fn totals(&self) -> Summary {
        let mut all = Summary::default();
        self.members().for_each(|site| all.merge(&Summary::new(0, read::totals(site, self.unit))));
        all
    }

    /// The sites of the name that have the kind and the bounds of this one.
    fn members(&self) -> impl Iterator<Item = &'static Site> {
        let Group { founder, members, last_seen, .. } = self.group;
        let seen = last_seen.get();
        // A site whose id is still 0 is being registered, and has had no hit.
        let sites = registry::sites().map(|site| (site, u64::from(site.id.load(Relaxed))));
        for (site, id) in sites.skip_while(|&(_, id)| id == 0).take_while(|&(_, id)| id > seen) {
            last_seen.set(last_seen.get().max(id));
            if founder.shares_probe_with(site) {
                members.push(site);
            }
        }
        let ours = self.site;
        let is_alike = move |site: &&Site| {
            site.declared.kind == ours.declared.kind && site.bounds().eq(ours.bounds())
        };
        members.iter().copied().filter(is_alike)
    }
}

impl Drop for Turn {
    #[inline(always)]
    fn drop(&mut self) {
        thread::set_in_hook(false);
    }
}
