//! A value profiler. Put one line in hot code, run the program, and read at exit how often the line
//! ran and what the value was. It is exact on any number of threads and needs no set-up call.
//!
//! ```
//! for word in ["a", "tale", "of", "two", "cities"] {
//!     vprof::vprof!(word.len());
//! }
//! ```
//!
//! ```text
//! VALUES      count  avg  [min : max]  total    sd  p50  p90  p99  shape   where
//! word.len()      5  3.2  [1 : 6]         16  1.72    3    6    6  ████·█  src/main.rs:3
//! ```
//!
//! | To learn | Use |
//! |---|---|
//! | How large a [`Value`] gets, or how often a condition holds | [`vprof!`], [`nvprof!`], [`Probe`] |
//! | How many values fall between your own bounds | [`hprof!`], [`nhprof!`] |
//! | Which keys are frequent | [`kprof!`], [`nkprof!`], [`variant`], [`thread()`] |
//! | Whether two values rise and fall together | [`xyprof!`], [`nxyprof!`] |
//! | How often something happens in one scope | [`counter!`] |
//! | How long each request or call takes | [`timer!`], [`time`] with `quantiles` |
//! | Every argument, result, loop and condition of a function | [`values`] |
//! | Anything that depends on earlier values | a [`Hook`] |
//! | How often functions or branches run | [`calls`], [`blocks`] |
//! | Where time and allocations go | [`time`], [`tprof!`], [`ntprof_begin!`], [`Alloc`] |
//! | What holds the memory | [`Heap`] |
//! | What is in each field of a data structure | [`census!`], [`Census`](trait@Census) |
//! | The figures, inside the program or a test | [`snapshot()`], [`capture`] |
//! | Only a part of the run | [`restart`], [`pause`], [`resume`], [`stop`], [`start`] |
//!
//! # The exit report
//!
//! It goes to stderr, and leaves stdout and the exit status alone.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `VPROF_FORMAT` | `table` (the default), `classic`, `csv`, `json`, `prometheus` or `none` |
//! | `VPROF_OUT` | A file, in which `%p` is the process id; `-` for stdout; or a folder |
//! | `VPROF_FILTER` | A pattern. Only matching probes start. |
//! | `VPROF_SIGNALS=1` | Also report on SIGINT and SIGTERM |
//! | `VPROF_EVERY=5s` | Also report so often |
//!
//! # Patterns
//!
//! A pattern is a comma-separated list of globs, such as `app::parser::*, */lexer.rs, -*::peek`.
//! Each is matched against the whole of a probe's name, function path, module path and file path.
//! `*` matches any text, a leading `-` excludes, and `\` escapes `,`, `*` and `-`.
//!
//! # Features
//!
//! `enabled` records, `macros` gives the attributes, and `std` gives [`Profile`] and [`Alloc`].
//! With `default-features = false` the crate needs only `core` and probes compile to nothing, until
//! any crate in the build depends on `vprof` with its defaults. `load` reads saved profiles, and
//! `cli` builds the `vprof` command.
//!
//! The manual is in the package's `docs` folder.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
// Without the engine, nothing makes most of the data that profiles can hold.
#![cfg_attr(not(feature = "enabled"), allow(dead_code))]
// `__cli` exposes internal types. Builds without it check the docs of what is really public.
#![cfg_attr(feature = "cli", allow(missing_docs))]

mod api;
mod macros;
mod stats;

#[cfg(feature = "macros")]
mod attributes;
#[cfg(feature = "std")]
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the command uses the rest")
)]
mod figure;
#[cfg(feature = "std")]
mod pattern;
#[cfg(feature = "std")]
mod profile;
#[cfg(feature = "std")]
mod render;
#[cfg(any(feature = "enabled", feature = "cli"))]
mod sys;

#[cfg(feature = "enabled")]
mod record;
#[cfg(feature = "enabled")]
mod report;
#[cfg(feature = "enabled")]
mod snapshot;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "cli")]
#[doc(hidden)]
#[path = "cli_support.rs"]
pub mod __cli;

#[cfg(feature = "std")]
pub use api::{
    alloc::Alloc,
    heap::Heap,
    snapshot::{capture, snapshot},
};
pub use api::{
    census::{Census, Field},
    control::{pause, restart, resume, start, stop},
    counter::Counter,
    hook::Hook,
    probe::{BoundsError, Probe},
    thread::thread,
    timer::Timer,
};
#[cfg(feature = "macros")]
pub use attributes::{Census, blocks, calls, time, values};
#[cfg(feature = "load")]
pub use profile::load::LoadError;
#[cfg(feature = "std")]
pub use profile::{
    Profile,
    analysis::{Analysis, ModuleCalls},
    call_node::CallNode,
    correlation::Correlation,
    entry::Entry,
    key_entry::KeyEntry,
    site_entry::SiteEntry,
};
#[cfg(feature = "std")]
pub use render::Format;
pub use stats::{
    kind::Kind,
    number::Number,
    sample::{Sample, Value},
    thread_key::ThreadKey,
    variant::{Variant, variant},
};
#[cfg(feature = "std")]
pub use stats::{series::Unit, value_range::Bucket};

/// Whether probes record in this build, which the feature `enabled` decides.
pub const ENABLED: bool = cfg!(feature = "enabled");

#[cfg(all(doctest, feature = "enabled"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/guide.md")]
#[doc = include_str!("../docs/cookbook.md")]
#[doc = include_str!("../docs/reference.md")]
#[doc = include_str!("../docs/services.md")]
#[doc = include_str!("../docs/exports.md")]
#[doc = include_str!("../docs/compiler-errors.md")]
mod manual {}

/// The process that runs the doctests holds all their probes, and would list them as never hit.
///
/// ```
/// ctor::declarative::ctor! {
///     #[ctor(unsafe)]
///     fn leave_out_the_report() {
///         // SAFETY: there is no other thread yet.
///         unsafe { std::env::set_var("VPROF_FORMAT", "none") };
///     }
/// }
/// assert_eq!(std::env::var("VPROF_FORMAT").unwrap(), "none");
/// ```
#[cfg(all(doctest, feature = "enabled"))]
mod quiet_doctests {}
