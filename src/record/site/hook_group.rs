//! What the hooked sites of one name share: a lock, registers and state.
//!
//! Hooks work on registers that lie behind the lock, and copy each change to counters beside it. Readers
//! use the counters, and so never wait for a hook that is stuck.

use std::any::Any;

use super::{Site, registry};
use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{self, AppendList, Arena, Counter, GrowingArray};
use crate::stats::recorded::Registers;
use crate::sys::fork;
use crate::sys::lock::{Held, Lock};

/// The hooked sites of one name, or one hooked site without a name.
pub struct HookGroup {
    state: Lock<HookState>,
    /// The copies of `HookState::registers`.
    registers: GrowingArray<[Counter; 3]>,
    /// The times that a control function has zeroed one of the sites.
    zeroings: Counter,
    /// The [`HookGroup::version`] to which the registers and states belong.
    kept_version: AtomicU64,
    /// All sites of the name, hooked or not, up to the one whose id is `last_seen`.
    members: AppendList<&'static Site>,
    last_seen: Counter,
}

/// What a hook may change.
#[derive(Default)]
pub struct HookState {
    registers: &'static mut [Register],
    /// `_GENPTR` of hooks in C, as an address so that it can go from thread to thread.
    pointer: usize,
    copies: &'static [[Counter; 3]],
    states: Option<&'static mut TypedState>,
    arena: Arena,
}

/// One register of each type. Hooks in C know this as `struct vprof_register`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Register {
    /// An `ivar`.
    pub int: i32,
    /// An `i64var`.
    pub long: i64,
    /// A `dvar`.
    pub float: f64,
}

impl Register {
    /// The words of its copy.
    #[inline(always)]
    fn bits(self) -> [u64; 3] {
        [u64::from(self.int as u32), self.long as u64, self.float.to_bits()]
    }
}

/// The state of one type, for `with_state`.
struct TypedState {
    /// An `Option` of that type.
    value: &'static mut (dyn Any + Send),
    reset: fn(&mut (dyn Any + Send)),
    next: Option<&'static mut TypedState>,
}

impl HookGroup {
    /// The group of `site`, which joins it now if it has not yet.
    #[inline(always)]
    pub fn of(site: &'static Site) -> &'static HookGroup {
        #[cold]
        fn join(site: &'static Site) -> &'static HookGroup {
            registry::register(site);
            let mut registry = registry::hold();
            let known = registry.namesakes(site).find_map(|other| other.hook_group.load());
            site.hook_group.get_or_init(|| known.unwrap_or_else(HookGroup::new))
        }
        site.hook_group.load().unwrap_or_else(|| join(site))
    }

    fn new() -> &'static HookGroup {
        memory::leak(HookGroup {
            state: Lock::default(),
            registers: GrowingArray::new(),
            zeroings: Counter::new(),
            kept_version: AtomicU64::new(0),
            members: AppendList::new(),
            last_seen: Counter::new(),
        })
    }

    /// Waits until no other hook of the group is running.
    #[inline(always)]
    pub fn hold(&'static self) -> Held<'static, HookState> {
        self.state.hold()
    }

    /// Makes `state`, which is this group's, ready for a hook with this many registers.
    #[inline(always)]
    pub fn prepare(&self, state: &mut HookState, registers: usize) {
        if self.kept_version.load(Relaxed) != self.version() || state.registers.len() < registers {
            self.renew(state, registers);
        }
    }

    /// Has the next hook start afresh. The registry must be held.
    pub fn zero(&self) {
        self.zeroings.add(1);
    }

    /// Changes when the registers and states are to start afresh: by zeroing, or in a forked child.
    #[inline(always)]
    fn version(&self) -> u64 {
        self.zeroings.get() << 32 | u64::from(fork::generation())
    }

    #[cold]
    fn renew(&self, state: &mut HookState, registers: usize) {
        let (version, kept) = (self.version(), self.kept_version.load(Relaxed));
        if version as u32 != kept as u32 {
            // A thread of the parent process may have been half-way through changing it.
            *state = HookState::default();
        }
        if version != kept {
            let mut next = state.states.as_deref_mut();
            while let Some(typed) = next {
                (typed.reset)(typed.value);
                next = typed.next.as_deref_mut();
            }
            state.registers.fill(Register::default());
            state.pointer = 0;
            self.registers.items().as_flattened().iter().for_each(Counter::clear);
            self.kept_version.store(version, Release);
        }
        if state.registers.len() < registers {
            let kept = |at: usize| state.registers.get(at).copied().unwrap_or_default();
            state.registers = memory::leak_slice((0..registers).map(kept));
            let indices = 0..=registers as i64 - 1;
            state.copies = self.registers.cover(indices.clone(), indices, &mut state.arena).items;
        }
    }

    /// The registers as the last hook to end left them.
    pub fn registers(&self) -> Registers {
        let is_current = self.kept_version.load(Acquire) == self.version();
        let registers = if is_current { self.registers.items() } else { &[] };
        let column = |column: usize| registers.iter().map(move |register| register[column].get());
        Registers {
            ivar: column(0).map(|bits| bits as i32).collect(),
            i64var: column(1).map(|bits| bits as i64).collect(),
            dvar: column(2).map(f64::from_bits).collect(),
        }
    }

    /// The sites that share a name with `site`, which is in this group. The group must be held.
    pub fn members(&self, site: &'static Site) -> impl Iterator<Item = &'static Site> {
        let newest_id = || registry::sites().map(Site::id).find(|&id| id != 0).map_or(0, u64::from);
        let seen = self.last_seen.get();
        if site.event().is_some() && seen != newest_id() {
            let mut registry = registry::hold();
            let is_new = |other: &&Site| u64::from(other.id()) > seen;
            registry.namesakes(site).filter(is_new).for_each(|new| _ = self.members.push(new));
            self.last_seen.set(newest_id());
        }
        self.members.iter().copied().chain(site.event().is_none().then_some(site))
    }
}

impl HookState {
    /// The first `N` registers.
    #[inline(always)]
    pub fn registers<const N: usize>(&self) -> [Register; N] {
        *self.registers.first_chunk().expect("the state has been prepared")
    }

    /// Stores those parts of register `at` in which `now` differs from `before`.
    #[inline(always)]
    pub fn update_register(&mut self, at: usize, before: Register, now: Register) {
        // PERF: for a part that a hook in Rust never names, this folds to nothing.
        let (old, new) = (before.bits(), now.bits());
        if old[0] != new[0] {
            self.registers[at].int = now.int;
            self.copies[at][0].set(new[0]);
        }
        if old[1] != new[1] {
            self.registers[at].long = now.long;
            self.copies[at][1].set(new[1]);
        }
        if old[2] != new[2] {
            self.registers[at].float = now.float;
            self.copies[at][2].set(new[2]);
        }
    }

    /// For a hook in C: its first `N` registers and its pointer, to change in place. Call
    /// [`HookState::copy_registers`] afterwards.
    #[inline(always)]
    pub fn in_place<const N: usize>(&mut self) -> (*mut [Register; N], *mut usize) {
        let registers = self.registers.first_chunk_mut().expect("the state has been prepared");
        (registers, &mut self.pointer)
    }

    /// Lets readers see the first `N` registers as they are now.
    #[inline(always)]
    pub fn copy_registers<const N: usize>(&self) {
        for (register, copy) in self.registers[..N].iter().zip(&self.copies[..N]) {
            copy.iter().zip(register.bits()).for_each(|(word, bits)| word.set(bits));
        }
    }

    /// The state of type `S`.
    pub fn typed<S: Default + Send + 'static>(&mut self) -> &mut S {
        let mut link = &mut self.states;
        while link.as_ref().is_some_and(|typed| !typed.value.is::<Option<S>>()) {
            link = &mut link.as_mut().expect("checked by the loop").next;
        }
        let typed = link.get_or_insert_with(|| {
            let reset = |value: &mut (dyn Any + Send)| {
                drop(value.downcast_mut::<Option<S>>().and_then(Option::take))
            };
            memory::leak(TypedState { value: memory::leak(None::<S>), reset, next: None })
        });
        let value = typed.value.downcast_mut::<Option<S>>().expect("found by its type");
        value.get_or_insert_with(S::default)
    }
}
