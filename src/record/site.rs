//! A site: the static that a macro declares, or its like for a probe made at run time.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use super::hook::Group;
use super::layout::Lane;
use super::list::Link;
use super::word::Word;
use super::{function_name, memory};
use crate::pattern::Subject;
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;
use crate::stats::number::Number;

/// Set in each slot of a site that is paused or stopped, which puts it beyond any gate.
const HALTED: u32 = 1 << 31;
/// The offset of a lane that has had no hit, which is beyond any gate too.
pub const NO_OFFSET: u32 = HALTED - 1;

/// What a site is called.
#[derive(Clone, Copy, Debug)]
pub enum Name {
    /// The text of the probed expression.
    Expression(&'static str),
    /// A name that sites can share.
    Event(&'static str),
    /// An event at a site that is unknown until it is reached.
    Late(&'static str),
    /// Gives the `type_name` of an item inside the function.
    Function(fn() -> &'static str),
    /// A function as above, and the text that follows its path, such as `(len)` or ` loop`.
    InFunction(fn() -> &'static str, &'static str),
}

/// What all the sites of a module and file have in common.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// From `file!()`.
    pub file: &'static str,
    /// From `module_path!()`.
    pub module: &'static str,
    /// The cargo package.
    pub package: Option<&'static str>,
    /// The package's folder when it was built.
    pub folder: Option<&'static str>,
}

/// What the source says of a site.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub kind: Kind,
    pub name: Name,
    pub origin: &'static Origin,
    pub line: u32,
    pub column: u32,
    /// A block's number within its function.
    pub block: u32,
    pub bounds: &'static [Bound],
}

/// When a verb last did something to a site.
#[derive(Debug)]
pub struct Mark {
    pub epoch: Word,
    /// By the clock, if it had been started.
    pub time: Word,
}

impl Mark {
    const fn never() -> Mark {
        Mark { epoch: Word(AtomicU64::new(0)), time: Word(AtomicU64::new(0)) }
    }
}

/// A place in the source. Its figures are in the threads' tables.
#[repr(C)]
pub struct Site {
    /// For each lane, its shard's offset and [`HALTED`]. The hot path reads nothing else here.
    slots: [AtomicU32; Lane::ALL.len()],
    pub(crate) group: Link<Group>,
    pub(crate) declared: Declared,
    /// The site's place in the registry, from 1, or 0 before it is registered.
    pub(crate) id: AtomicU32,
    /// Stopped sites are halted too.
    pub(crate) stopped: AtomicBool,
    pub(crate) zeroed: Mark,
    pub(crate) halted: Mark,
    function_name: Link<&'static str>,
}

// A panic leaves no site half-changed. Without this, futures that hold one would lose a trait that
// they have in a build without probes.
impl std::panic::RefUnwindSafe for Site {}

impl Site {
    /// A site that is running and has had no hit.
    pub const fn new(
        kind: Kind,
        name: Name,
        origin: &'static Origin,
        [line, column, block]: [u32; 3],
        bounds: &'static [Bound],
    ) -> Site {
        Site {
            slots: [const { AtomicU32::new(NO_OFFSET) }; Lane::ALL.len()],
            group: Link::new(),
            declared: Declared { kind, name, origin, line, column, block, bounds },
            id: AtomicU32::new(0),
            stopped: AtomicBool::new(false),
            zeroed: Mark::never(),
            halted: Mark::never(),
            function_name: Link::new(),
        }
    }

    /// A site in no source file.
    pub(crate) const fn unplaced(kind: Kind, name: Name) -> Site {
        let origin = &Origin { file: "(vprof)", module: "", package: None, folder: None };
        Site::new(kind, name, origin, [0; 3], &[])
    }

    /// The offset to try against a gate, and whether the site is running.
    #[inline(always)]
    pub(crate) fn slot(&self, lane: Lane) -> (u32, bool) {
        let slot = self.slots[lane as usize].load(Relaxed);
        (slot, slot & HALTED == 0)
    }

    /// Whether the site is neither paused nor stopped.
    #[inline(always)]
    pub(crate) fn is_running(&self) -> bool {
        self.slot(Lane::Count).1
    }

    /// The offset of `lane`'s shard, if it has one.
    pub(crate) fn offset(&self, lane: Lane) -> Option<usize> {
        Some(self.slots[lane as usize].load(Acquire) & !HALTED)
            .filter(|&offset| offset != NO_OFFSET)
            .map(|offset| offset as usize)
    }

    /// Gives `lane` this offset, unless another thread has just given it one.
    pub(crate) fn offer_offset(&self, lane: Lane, offset: u32) {
        let offer = |slot: u32| (slot & !HALTED == NO_OFFSET).then_some(slot & HALTED | offset);
        let _ = self.slots[lane as usize].fetch_update(Release, Relaxed, offer);
    }

    /// Lets hits through, or keeps them out.
    pub(crate) fn set_running(&self, running: bool) {
        for slot in &self.slots {
            if running {
                slot.fetch_and(!HALTED, Release)
            } else {
                slot.fetch_or(HALTED, Release)
            };
        }
    }

    /// The event's name, the expression or the function's path.
    pub(crate) fn name(&self) -> &'static str {
        match self.declared.name {
            Name::Expression(name) | Name::Event(name) | Name::Late(name) => name,
            Name::Function(marker) => self.name_in_function(marker, ""),
            Name::InFunction(marker, suffix) => self.name_in_function(marker, suffix),
        }
    }

    fn name_in_function(&self, marker: fn() -> &'static str, suffix: &str) -> &'static str {
        self.function_name.get_or_set(|| {
            memory::leak(function_name::of(marker(), self.declared.origin.module, suffix))
        })
    }

    /// A histogram's bounds, as the numbers by which they are compared and reported.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = Number> {
        self.declared.bounds.iter().map(|bound| bound.number)
    }

    /// Whether both sites are one probe.
    pub(crate) fn shares_probe_with(&self, other: &Site) -> bool {
        match (self.declared.name, other.declared.name) {
            (Name::Event(ours) | Name::Late(ours), Name::Event(theirs) | Name::Late(theirs)) => {
                ours == theirs
            }
            _ => std::ptr::eq(self, other),
        }
    }

    /// What patterns see of the site.
    pub(crate) fn subject(&self) -> Subject<'static> {
        Subject {
            name: self.name(),
            module: self.declared.origin.module,
            file: self.declared.origin.file,
        }
    }
}
