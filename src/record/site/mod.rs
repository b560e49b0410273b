//! Sites. A *site* is the static that a macro declares, or its like for a probe made at run time.

pub mod call_word;
pub mod epoch;
pub mod registry;

mod dropped;
mod function_name;
mod hook_group;
mod rules;
mod slots;

pub use hook_group::{HookGroup, HookState, Register};
pub use rules::{Action, Choice};
pub use slots::SlotsByType;
pub(super) use slots::with_slot;

use super::memory::AtomicRef;
use super::memory::sync::Ordering::{Acquire, Relaxed};
use super::memory::sync::{AtomicBool, AtomicU32};
use crate::pattern::Subject;
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use call_word::CallKey;
use dropped::DroppedHits;
use epoch::{Mark, RunningTime};
use slots::Slots;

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
    /// Whether the crate has debug assertions. Only an expansion knows.
    pub debug_assertions: Option<bool>,
    /// Whether the crate is optimised. Only `cargo vprof` knows.
    pub optimised: Option<bool>,
}

impl Origin {
    /// That of a site of which only the file is known.
    pub const fn in_file(file: &'static str) -> Origin {
        let (package, folder, debug_assertions, optimised) = (None, None, None, None);
        Origin { file, module: "", package, folder, debug_assertions, optimised }
    }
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

/// A place in the source. Its figures are in the threads' shelves.
#[repr(C)]
pub struct Site {
    /// A hit reads nothing but one of these two.
    pub(crate) slots: Slots,
    pub(crate) call_key: CallKey,
    /// Set at the first hit with a hook.
    pub(crate) hook_group: AtomicRef<HookGroup>,
    pub(crate) declared: Declared,
    /// The site's place in the registry, from 1, or 0 before it is registered.
    id: AtomicU32,
    /// A site that is stopped does not run either.
    is_stopped: AtomicBool,
    /// The last time that a control function zeroed the site.
    pub(crate) zeroed: Mark,
    pub(crate) running_time: RunningTime,
    pub(crate) dropped: DroppedHits,
    function_name: AtomicRef<&'static str>,
    first_namesake: AtomicRef<Site>,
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
            slots: Slots::NEW,
            call_key: CallKey::new(),
            hook_group: AtomicRef::new(),
            declared: Declared { kind, name, origin, line, column, block, bounds },
            id: AtomicU32::new(0),
            is_stopped: AtomicBool::new(false),
            zeroed: Mark::NEVER,
            running_time: RunningTime::new(),
            dropped: DroppedHits::new(),
            function_name: AtomicRef::new(),
            first_namesake: AtomicRef::new(),
        }
    }

    /// A site in no source file.
    pub(crate) const fn unplaced(kind: Kind, name: Name) -> Site {
        let origin = &const { Origin::in_file("(vprof)") };
        Site::new(kind, name, origin, [0; 3], &[])
    }

    /// A number that no other registered site has, or 0 before this one is registered.
    #[inline(always)]
    pub(crate) fn id(&self) -> u32 {
        self.id.load(Acquire)
    }

    /// Whether the site is neither paused nor stopped.
    #[inline(always)]
    pub(crate) fn is_running(&self) -> bool {
        self.slots.count.is_enabled()
    }

    /// Runs or halts the site at the time `now`. The registry must be held.
    pub(crate) fn set_running(&self, is_running: bool, now: i64) {
        self.running_time.set_running(is_running, now);
        self.slots.set_enabled(is_running);
        self.call_key.set_running(is_running);
    }

    /// Whether the site is left out of reports.
    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// Takes the site out of reports, or puts it back.
    pub(crate) fn set_stopped(&self, is_stopped: bool) {
        self.is_stopped.store(is_stopped, Relaxed);
    }

    /// The event's name, the expression or the function's path.
    pub(crate) fn name(&self) -> &'static str {
        match self.declared.name {
            Name::Expression(name) | Name::Event(name) | Name::Late(name) => name,
            Name::Function(marker) => self.name_in_function(marker, ""),
            Name::InFunction(marker, suffix) => self.name_in_function(marker, suffix),
        }
    }

    /// For a site of `#[vprof::values]`, the path of its function.
    pub(crate) fn function(&self) -> Option<&'static str> {
        let Name::InFunction(_, suffix) = self.declared.name else { return None };
        self.name().strip_suffix(suffix)
    }

    fn name_in_function(&self, marker: fn() -> &'static str, suffix: &str) -> &'static str {
        self.function_name.get_or_init(|| {
            super::memory::leak(function_name::of(marker(), self.declared.origin.module, suffix))
        })
    }

    /// The name that the site may share with others, if it has one.
    pub(crate) fn event(&self) -> Option<&'static str> {
        match self.declared.name {
            Name::Event(name) | Name::Late(name) => Some(name),
            _ => None,
        }
    }

    /// A histogram's bounds, as the numbers by which they are compared and reported.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = Number> {
        self.declared.bounds.iter().map(|bound| bound.number)
    }

    /// What patterns see of the site.
    pub(crate) fn subject(&self) -> Subject<'static> {
        Subject {
            name: self.name(),
            function: self.function(),
            module: self.declared.origin.module,
            file: self.declared.origin.file,
        }
    }
}
