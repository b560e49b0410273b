//! Everything that one site has recorded.

use super::census::CensusRow;
use super::heap::{HeapUse, add_lifetimes};
use super::key_counts::KeyCounts;
use super::noise::Noise;
use super::pairs::Pairs;
use super::series::Series;

/// Paths in one thread's tree, not counting the leaves for those that found no room.
pub const PATH_LIMIT: usize = 16_384;

/// An auxiliary counter: something that is counted beside a probe's own figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuxCounter {
    /// Values beyond 64 bits. They are in the figures too, as the nearest value within 64 bits.
    Clamped,
    /// NaNs, which are in no other figure.
    Nan,
    /// Positive infinities, which are in no other figure.
    Infinity,
    /// Negative infinities, which are in no other figure.
    NegativeInfinity,
    /// Hits made inside a hook, which were counted but ran no hook.
    HooksSkipped,
    /// `ntprof_begin!`s that have had no end.
    Unended,
    /// `ntprof_end!`s that had no begin.
    Unbegun,
    /// Futures created, where the attribute's option asks for them.
    Created,
    /// Futures started. The site's count includes them.
    Started,
    /// Futures that ran to their end.
    Finished,
    /// Nanoseconds that futures spent between polls.
    Waiting,
    /// `tprof!` scopes held across an `.await`.
    Suspended,
    /// The wall time of those scopes, in nanoseconds. Reports add it to the site's total time.
    SuspendedTime,
    /// `ntprof_begin!`s that found a timer of their name open on the thread already.
    Overlapped,
    /// In a profile of format version 2, the calls that were too short to time, and whose time went to
    /// their callers. The site's count includes them.
    Untimed,
    /// Hits in signal handlers that interrupted vprof where it could not record. They are in no figure.
    Dropped,
}

impl AuxCounter {
    /// The counters of the values that are in no figure.
    pub const NOT_FINITE: [AuxCounter; 3] =
        [AuxCounter::Nan, AuxCounter::Infinity, AuxCounter::NegativeInfinity];

    /// The counters that only an `async fn` has.
    pub const OF_FUTURES: [AuxCounter; 4] =
        [AuxCounter::Created, AuxCounter::Started, AuxCounter::Finished, AuxCounter::Waiting];

    /// Every variant, in order.
    pub const ALL: [AuxCounter; 16] = [
        AuxCounter::Clamped,
        AuxCounter::Nan,
        AuxCounter::Infinity,
        AuxCounter::NegativeInfinity,
        AuxCounter::HooksSkipped,
        AuxCounter::Unended,
        AuxCounter::Unbegun,
        AuxCounter::Created,
        AuxCounter::Started,
        AuxCounter::Finished,
        AuxCounter::Waiting,
        AuxCounter::Suspended,
        AuxCounter::SuspendedTime,
        AuxCounter::Overlapped,
        AuxCounter::Untimed,
        AuxCounter::Dropped,
    ];

    /// The word for this count in json.
    pub fn word(self) -> &'static str {
        match self {
            AuxCounter::Clamped => "clamped",
            AuxCounter::Nan => "nan",
            AuxCounter::Infinity => "infinity",
            AuxCounter::NegativeInfinity => "negative_infinity",
            AuxCounter::HooksSkipped => "hooks_skipped",
            AuxCounter::Unended => "unended",
            AuxCounter::Unbegun => "unbegun",
            AuxCounter::Created => "created",
            AuxCounter::Started => "started",
            AuxCounter::Finished => "finished",
            AuxCounter::Waiting => "waiting_ns",
            AuxCounter::Suspended => "suspended",
            AuxCounter::SuspendedTime => "suspended_ns",
            AuxCounter::Overlapped => "overlapped",
            AuxCounter::Untimed => "untimed",
            AuxCounter::Dropped => "dropped",
        }
    }
}

/// A count for each [`AuxCounter`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AuxCounts(pub [u64; AuxCounter::ALL.len()]);

impl AuxCounts {
    /// The count of `counter`.
    pub fn get(&self, counter: AuxCounter) -> u64 {
        self.0[counter as usize]
    }

    /// Adds `other`.
    pub fn merge(&mut self, other: &AuxCounts) {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(ours, theirs)| *ours = ours.saturating_add(theirs));
    }
}

/// What a function or a path of calls used itself, without its timed callees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nanos: u64,
    /// The parts of a sampled time in which the thread's processor clock ran, and in which it stood still.
    pub running: u64,
    pub waiting: u64,
    pub noise: Noise,
    pub allocs: u64,
    pub bytes: u64,
    pub heap: HeapUse,
}

impl Cost {
    /// So many allocations of so many bytes, and no time.
    pub fn allocating(allocs: u64, bytes: u64) -> Cost {
        Cost { allocs, bytes, ..Cost::default() }
    }

    /// The same without the time.
    pub fn allocations(self) -> Cost {
        Cost { heap: self.heap, ..Cost::allocating(self.allocs, self.bytes) }
    }

    /// Whether nothing was used, as far as is known.
    pub fn is_zero(&self) -> bool {
        Cost { noise: Noise::default(), ..*self } == Cost::default()
    }

    /// Adds `other`.
    pub fn merge(&mut self, other: &Cost) {
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.running = self.running.saturating_add(other.running);
        self.waiting = self.waiting.saturating_add(other.waiting);
        self.noise.merge(other.noise);
        self.allocs = self.allocs.saturating_add(other.allocs);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.heap.merge(&other.heap);
    }

    /// What was used after `earlier`.
    pub fn since(&self, earlier: &Cost) -> Cost {
        Cost {
            nanos: self.nanos.saturating_sub(earlier.nanos),
            running: self.running.saturating_sub(earlier.running),
            waiting: self.waiting.saturating_sub(earlier.waiting),
            noise: self.noise.since(earlier.noise),
            allocs: self.allocs.saturating_sub(earlier.allocs),
            bytes: self.bytes.saturating_sub(earlier.bytes),
            heap: self.heap.since(&earlier.heap),
        }
    }
}

/// A hook's registers. The lists are empty where there is no hook.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registers {
    pub ivar: Vec<i32>,
    pub i64var: Vec<i64>,
    pub dvar: Vec<f64>,
}

impl Registers {
    /// Adds `other`, register by register. Integers wrap, so that the order does not matter.
    pub fn merge(&mut self, other: &Registers) {
        fn add<T: Copy + Default>(ours: &mut Vec<T>, theirs: &[T], sum: fn(T, T) -> T) {
            ours.resize(ours.len().max(theirs.len()), T::default());
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = sum(*ours, *theirs));
        }
        add(&mut self.ivar, &other.ivar, i32::wrapping_add);
        add(&mut self.i64var, &other.i64var, i64::wrapping_add);
        add(&mut self.dvar, &other.dvar, |ours, theirs| ours + theirs);
    }
}

/// Everything that one site has recorded. A kind of site leaves the parts of other kinds empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    /// Calls of a function, executions of a block, or the values that a census found in a row.
    pub count: u64,
    /// Nanoseconds with a timed function anywhere on the stack.
    pub total_nanos: u64,
    pub total_noise: Noise,
    /// What a timed function used itself.
    pub own: Cost,
    /// After a merge, those of a timed function's calls that were made in runs which counted no
    /// allocations. It is 0 if no run counted them.
    pub calls_without_allocs: u64,
    /// Values, by rising unit. Only a site in generic code can have more than one.
    pub series: Vec<Series>,
    /// For a line that allocates, the one series of its freed blocks' lifetimes, if it has any.
    pub lifetimes: Vec<Series>,
    /// Keys, by rising unit.
    pub keys: Vec<KeyCounts>,
    /// Pairs, by the rising units of their sides.
    pub pairs: Vec<Pairs>,
    /// For a row of a census that has been taken.
    pub census: Option<Box<CensusRow>>,
    pub auxiliary: AuxCounts,
    /// The registers of all hooked sites of one name stand at one of them.
    pub registers: Registers,
    /// It rises whenever a control function zeroes the site, by which a window knows not to subtract.
    pub zeroings: u64,
}

impl Recorded {
    /// Whether each of a timed function's calls was counted on its path.
    pub fn counts_paths(&self) -> bool {
        !self.total_noise.is_sampled() && self.auxiliary.get(AuxCounter::Untimed) == 0
    }

    /// A timed function's total nanoseconds, with those of its scopes held across an `.await`.
    pub fn total_time(&self) -> u64 {
        // A thread that is running can have added to its self time since its total was read.
        let running = self.total_nanos.max(self.own.nanos);
        running.saturating_add(self.auxiliary.get(AuxCounter::SuspendedTime))
    }

    /// The calls of a timed function that read the clock. Only `cargo vprof --time` leaves others.
    pub fn timed_calls(&self) -> u64 {
        self.count.saturating_sub(self.auxiliary.get(AuxCounter::Untimed))
    }

    /// Adds `series` to the one of its unit.
    pub fn add_series(&mut self, series: &Series) {
        match self.series.binary_search_by_key(&series.unit, |known| known.unit) {
            Ok(at) => self.series[at].merge(series),
            Err(at) => insert(&mut self.series, at, series.clone()),
        }
    }

    /// Adds `keys` to those of their unit.
    pub fn add_keys(&mut self, keys: &KeyCounts) {
        match self.keys.binary_search_by_key(&keys.unit, |known| known.unit) {
            Ok(at) => self.keys[at].merge(keys),
            Err(at) => insert(&mut self.keys, at, keys.clone()),
        }
    }

    /// Adds `pairs` to those of their units.
    pub fn add_pairs(&mut self, pairs: &Pairs) {
        match self.pairs.binary_search_by_key(&pairs.units(), Pairs::units) {
            Ok(at) => self.pairs[at].merge(pairs),
            Err(at) => insert(&mut self.pairs, at, *pairs),
        }
    }

    /// Adds `other`, which is from a site of the same kind and bounds.
    pub fn merge(&mut self, other: &Recorded) {
        other.series.iter().for_each(|series| self.add_series(series));
        other.keys.iter().for_each(|keys| self.add_keys(keys));
        other.pairs.iter().for_each(|pairs| self.add_pairs(pairs));
        self.merge_unitless(other);
    }

    /// Adds all of `other` but its series, keys and pairs.
    pub fn merge_unitless(&mut self, other: &Recorded) {
        self.count = self.count.saturating_add(other.count);
        self.total_nanos = self.total_nanos.saturating_add(other.total_nanos);
        self.total_noise.merge(other.total_noise);
        self.own.merge(&other.own);
        add_lifetimes(&mut self.lifetimes, &other.lifetimes);
        self.calls_without_allocs =
            self.calls_without_allocs.saturating_add(other.calls_without_allocs);
        match (&mut self.census, &other.census) {
            (Some(ours), Some(theirs)) => ours.merge(theirs),
            (None, theirs) => self.census.clone_from(theirs),
            (Some(_), None) => {}
        }
        self.auxiliary.merge(&other.auxiliary);
        self.registers.merge(&other.registers);
        self.zeroings = self.zeroings.saturating_add(other.zeroings);
    }
}

/// Nearly every site has one unit, and a `Vec` would start with room for four.
fn insert<T>(by_unit: &mut Vec<T>, at: usize, item: T) {
    by_unit.reserve_exact(1);
    by_unit.insert(at, item);
}
