//! What all the probes of a profile add up to.

use vprof::__cli::{self, Cost};
use vprof::{Entry, Kind, Profile};

/// The totals of one profile. Each is `None` if nothing in the profile measures it.
pub struct Whole {
    /// Calls of counted and timed functions, each once.
    pub calls: Option<i128>,
    /// Executions of blocks.
    pub blocks: Option<i128>,
    /// Hits of all the other probes.
    pub hits: Option<i128>,
    /// Allocations, with those outside all timed functions if that side and the other both know them.
    pub allocs: Option<i128>,
    pub bytes: Option<i128>,
    /// The allocations outside all timed functions.
    pub outside: Option<Cost>,
    /// Self time, in nanoseconds.
    pub time: Option<i128>,
}

impl Whole {
    /// The totals of `profile`, in a form that can be compared with those of `other`.
    pub fn of(profile: &Profile, other: Option<&Profile>) -> Whole {
        let analysis = profile.analyse(0);
        let is_counter = |kind| matches!(kind, Kind::Calls | Kind::Time | Kind::Block);
        let outside = __cli::model(profile).outside();
        let included = outside.filter(|_| !other.is_some_and(lacks_outside));
        let with_outside = |timed: Option<i128>, part: fn(Cost) -> u64| {
            timed.into_iter().chain(included.map(|cost| part(cost).into())).reduce(|a, b| a + b)
        };
        Whole {
            calls: (!analysis.modules().is_empty()).then(|| analysis.total().into()),
            blocks: sum(profile, |entry| (entry.kind() == Kind::Block).then(|| entry.count())),
            hits: sum(profile, |entry| (!is_counter(entry.kind())).then(|| entry.count())),
            allocs: with_outside(sum(profile, Entry::allocs), |cost| cost.allocs),
            bytes: with_outside(sum(profile, Entry::bytes), |cost| cost.bytes),
            outside,
            time: sum(profile, |entry| entry.self_time()?.as_nanos().try_into().ok()),
        }
    }
}

/// Whether `profile` has the allocations of timed functions only, as those of release 0.1 have.
pub fn lacks_outside(profile: &Profile) -> bool {
    let model = __cli::model(profile);
    model.has_allocations() && model.outside().is_none()
}

/// The sum of `figure` over the probes that have it, if any does.
pub fn sum(profile: &Profile, figure: impl Fn(&Entry) -> Option<u64>) -> Option<i128> {
    profile.iter().filter_map(figure).map(i128::from).reduce(|sum, term| sum + term)
}
