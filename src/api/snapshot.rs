//! Reading the probes while the program runs.

use crate::profile::Profile;
use crate::profile::grouping::Grouping;
use crate::profile::model::Model;

/// What all threads have recorded so far. It prints nothing and stops no thread.
///
/// It is exact for threads that have been joined or are at rest. A thread that is recording
/// meanwhile gives figures from a short span of time, which agree with each other. In a build
/// without probes the profile is empty.
///
/// ```
/// vprof::nvprof!("queue length", 3);
/// assert_eq!(vprof::snapshot().get("queue length").unwrap().count(), 1);
/// ```
pub fn snapshot() -> Profile {
    profile_of(when_enabled!({ crate::snapshot::everything() } else () { Model::default() }))
}

/// Runs `work`, and gives what this thread recorded inside it, whatever other threads record.
///
/// Captures nest, and their hits still reach the exit report. A hook's registers are shared by all
/// threads, so a capture has none. Control functions act on captures too, from any thread. Hits
/// inside a capture take about ten times as long, and its end visits every site.
///
/// ```
/// let mut words = ["pear", "fig", "apple"];
/// let ((), profile) = vprof::capture(|| {
///     words.sort_by(|a, b| {
///         vprof::nvprof!("comparisons", a < b);
///         a.cmp(b)
///     });
/// });
/// assert!(profile.get("comparisons").unwrap().count() <= 3);
/// ```
pub fn capture<R>(work: impl FnOnce() -> R) -> (R, Profile) {
    let (result, model) =
        when_enabled!({ crate::snapshot::capture(work) } else () { (work(), Model::default()) });
    (result, profile_of(model))
}

fn profile_of(model: Model) -> Profile {
    let make = || Profile::new(model, Grouping::ByName);
    when_enabled!({ crate::record::thread::unmetered(make) } else () { make() })
}
