//! A profile's record, site by site.

use std::collections::HashMap;
use std::time::Duration;

use super::tree::{Callee, Node, Tree};
use crate::pattern::Subject;
use crate::stats::heap::ProcessHeap;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::{Cost, Recorded};

/// All that a profile holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The processes that it came from.
    pub runs: Vec<Run>,
    pub sources: Vec<Source>,
    pub sites: Vec<Site>,
    pub tree: Tree,
    /// `None` unless `vprof::Heap` was the allocator.
    pub heap: Option<ProcessHeap>,
    /// Sentences for the reader that concern no one probe.
    pub notes: Vec<String>,
}

/// One process.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The file name of the executable.
    pub program: String,
    pub pid: u32,
    /// When the profile was taken, in milliseconds since 1970 UTC.
    pub time_ms: u64,
    /// When the executable was last modified, in milliseconds since 1970 UTC, or 0 if unknown.
    pub built_ms: u64,
    /// `None` before version 3 of the format.
    pub build: Option<Build>,
    /// `None` if no function or scope was timed.
    pub clock: Option<Clock>,
    /// Whether `vprof::Alloc` was the allocator. If not, allocation counts are unknown, not zero.
    pub allocations: bool,
    /// The allocations made outside all timed functions, where they were counted. It has no time.
    pub outside: Option<Cost>,
    /// The timed frames that were open at the last panic, innermost first.
    pub panic_frames: Vec<String>,
    /// Earlier processes of this executable, which a large merge no longer lists.
    pub earlier: u64,
    /// When the process started, in microseconds since 1970 UTC, or 0 if unknown.
    pub started_micros: u64,
    /// The time from the start to the profile, by a clock that is never set. 0 if unknown.
    pub uptime_nanos: u64,
    /// For a window, its length. The figures then cover only that time before the profile.
    pub window_nanos: Option<u64>,
}

impl Run {
    /// The number of processes that this run stands for.
    pub fn processes(&self) -> u64 {
        self.earlier.saturating_add(1)
    }

    /// What is the same in every snapshot of one process, and differs between processes.
    pub fn identity(&self) -> (u32, u64, u64) {
        (self.pid, self.started_micros, self.built_ms)
    }
}

/// The sum of each [`Run::outside`], if any of `runs` has one.
pub fn sum_outside<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Option<Cost> {
    runs.into_iter().filter_map(|run| run.outside).reduce(|mut sum, cost| {
        sum.merge(&cost);
        sum
    })
}

/// The times of a run, which order builds from old to new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    pub built_ms: u64,
    pub time_ms: u64,
}

/// How the probed crates were compiled. What could not be known is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// Such as "x86_64 linux".
    pub target: String,
    /// Whether all of them were optimised.
    pub optimised: Option<bool>,
    /// Whether any of them has debug assertions.
    pub debug_assertions: Option<bool>,
}

/// How time was measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clock {
    /// Such as "cycle counter".
    pub name: String,
    /// The profiler's own cost that was subtracted for each timed call.
    pub overhead_nanos: u64,
}

/// A source file, as one build saw it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The cargo package, or nothing if it was built without cargo.
    pub package: String,
    /// As `file!()` gave it.
    pub path: String,
    /// The [`source_fingerprint`] of the text that was compiled, where it could be known.
    pub fingerprint: Option<u128>,
    /// The newest run that had this build of the file. `None` stands for [`Model::age`].
    pub age: Option<Age>,
}

/// The fingerprint of a source file's bytes, whatever its line ends.
pub fn source_fingerprint(bytes: &[u8]) -> u128 {
    let without_returns: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
    crate::stats::fingerprint::fingerprint(&without_returns)
}

/// Where a site's name comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Naming {
    /// The probed expression, or the function's path. The site is a probe by itself.
    Code,
    /// The name of an event, which all sites of that name share.
    Event,
    /// The name of an event, given to `Probe::new`. Another run of the build may lack the site.
    RunTime,
}

impl Naming {
    /// The word for this naming in json.
    pub fn word(self) -> &'static str {
        match self {
            Naming::Code => "code",
            Naming::Event => "event",
            Naming::RunTime => "run_time",
        }
    }
}

/// A place in the source, and what was recorded there.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub kind: Kind,
    pub name: String,
    pub naming: Naming,
    /// For a site of `#[vprof::values]`, the function's path, with which its name starts. Else empty.
    pub function: String,
    pub module: String,
    /// An index into `Model::sources`.
    pub source: usize,
    pub line: u32,
    pub column: u32,
    /// A block's number within its function, where 0 is the entry. For other kinds, 0.
    pub block: u32,
    /// Tells apart sites that are alike in all the above, as a macro can make them. Counts from 0.
    pub ordinal: u32,
    /// A histogram's bounds, strictly rising.
    pub bounds: Vec<Number>,
    pub recorded: Recorded,
}

impl Default for Site {
    fn default() -> Site {
        Site {
            kind: Kind::Value,
            name: String::new(),
            naming: Naming::Code,
            function: String::new(),
            module: String::new(),
            source: 0,
            line: 0,
            column: 0,
            block: 0,
            ordinal: 0,
            bounds: Vec::new(),
            recorded: Recorded::default(),
        }
    }
}

impl Site {
    /// Whether every run of the build has this site, even if it is never hit. One that is made at run
    /// time is known only from its first hit. So is a site of `#[vprof::values]`, a row of a census or the heap,
    /// and a probe in C, which has no module.
    #[cfg(feature = "load")]
    pub fn is_in_every_run(&self) -> bool {
        let is_late =
            self.naming == Naming::RunTime || matches!(self.kind, Kind::Census | Kind::Heap);
        !is_late && self.function.is_empty() && !self.module.is_empty()
    }

    /// What all rows of one `census!` have in common, and those of no other.
    pub fn census_place(&self) -> (usize, u32, u32, &str, u32) {
        (self.source, self.line, self.column, &self.module, self.ordinal)
    }
}

/// Gives each row of a census the number of censuses that its root has. Adding up or subtracting the
/// row's own would miss those that never came to it.
pub fn spread_census_counts(sites: &mut [Site]) {
    let mut of_roots = HashMap::new();
    for site in sites.iter() {
        if let Some(root) = site.recorded.census.as_ref().filter(|row| row.is_root()) {
            of_roots.insert(site.census_place(), root.censuses);
        }
    }
    let of_root = |site: &Site| of_roots.get(&site.census_place()).copied();
    let counts =
        Vec::from_iter(sites.iter().map(|site| site.recorded.census.as_ref().and(of_root(site))));
    for (site, count) in sites.iter_mut().zip(counts) {
        if let Some((row, count)) = site.recorded.census.as_mut().zip(count) {
            row.censuses = count;
        }
    }
}

impl Model {
    /// The calls on the path of `node`, which is in this model's tree, if they were all counted there.
    pub fn path_calls(&self, node: &Node) -> Option<u64> {
        let is_known = match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => {
                self.sites[site].recorded.counts_paths()
            }
            Callee::Other => !node.own.noise.is_sampled(),
        };
        is_known.then_some(node.calls)
    }

    /// What patterns see of `site`.
    pub fn subject<'a>(&'a self, site: &'a Site) -> Subject<'a> {
        Subject {
            name: &site.name,
            function: Some(&*site.function).filter(|path| !path.is_empty()),
            module: &site.module,
            file: &self.sources[site.source].path,
        }
    }

    /// The age of the newest run.
    #[cfg(feature = "load")]
    pub fn age(&self) -> Age {
        let age = |run: &Run| Age { built_ms: run.built_ms, time_ms: run.time_ms };
        self.runs.iter().map(age).max().unwrap_or_default()
    }

    /// The number of processes that it came from.
    pub fn processes(&self) -> u64 {
        self.runs.iter().map(Run::processes).fold(0, u64::saturating_add)
    }

    /// The time that the figures cover, if they are all from windows. The windows of one process
    /// follow one another, and those of several are taken to lie side by side.
    pub fn window_length(&self) -> Option<Duration> {
        let mut lengths: HashMap<_, u64> = HashMap::new();
        for run in &self.runs {
            let length = lengths.entry(run.identity()).or_default();
            *length = length.saturating_add(run.window_nanos?);
        }
        lengths.into_values().max().map(Duration::from_nanos)
    }

    /// Whether allocations were counted in any run.
    pub fn has_allocations(&self) -> bool {
        self.runs.iter().any(|run| run.allocations)
    }

    /// The allocations outside all timed functions, over the runs that counted them.
    pub fn outside(&self) -> Option<Cost> {
        sum_outside(&self.runs)
    }

    /// A copy with only the sites that `keep` accepts. If it loses a timed function, it also loses
    /// the allocations outside them, since the rest would no longer add up to the process's.
    pub fn retaining(&self, mut keep: impl FnMut(&Site) -> bool) -> Model {
        let mut sites: Vec<Site> = Vec::new();
        let mut place = |site: &Site| {
            keep(site).then(|| {
                sites.push(site.clone());
                sites.len() - 1
            })
        };
        let places: Vec<Option<usize>> = self.sites.iter().map(&mut place).collect();
        let mut tree = Tree::default();
        tree.merge(&self.tree, |site| places[site]);
        let mut runs = self.runs.clone();
        if self.sites.iter().zip(&places).any(|(site, at)| site.kind == Kind::Time && at.is_none())
        {
            runs.iter_mut().for_each(|run| run.outside = None);
        }
        let (heap, notes) = (self.heap.clone(), self.notes.clone());
        Model { runs, sources: self.sources.clone(), sites, tree, heap, notes }
    }
}
