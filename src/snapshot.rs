//! From shards and call trees to a profile's model.

mod floors;
mod heap;

use std::collections::HashMap;
use std::ptr;

use crate::profile::model::{self, Model, Naming, Run, Source};
use crate::profile::tree::{Callee, Node, Tree};
use crate::record::read::{self, SharedShelf};
use crate::record::site::{Name, Origin, Site, registry};
use crate::record::thread::{self, Capture};
use crate::record::tree::{self, PathSnapshot, Role, SharedTree, TreeSnapshot};
use crate::record::{allocations, run_time, sampler};
use crate::stats::kind::Kind;
use crate::stats::recorded::{Cost, Recorded};
use crate::sys::clock::Clock;
use crate::sys::{process, uptime};
use heap::{CaptureLedger, Holdings};

/// What all threads have recorded.
pub fn everything() -> Model {
    if cfg!(miri) {
        return Model::default();
    }
    thread::unmetered(|| {
        let trees: Vec<TreeSnapshot> = thread::trees().flat_map(SharedTree::snapshots).collect();
        // In this order, the line of each place is among the sites.
        let (holdings, sites) = (Holdings::of_process(), reported_sites());
        let shelves = Vec::from_iter(thread::shelves());
        let mut model = freeze(&sites, &shelves, trees, holdings, allocations::outside());
        add_registers(&mut model, &sites);
        for (frozen, site) in model.sites.iter_mut().zip(&sites) {
            read::add_dropped(site, &mut frozen.recorded);
            frozen.recorded.count += read::quick_calls(site);
        }
        floors::apply(&mut model, &sites);
        let run = &mut model.runs[0];
        run.panic_frames = tree::panic_frames().map(|site| site.name().to_owned()).collect();
        model
    })
}

/// Runs `work`, and gives what this thread recorded meanwhile.
pub fn capture<R>(work: impl FnOnce() -> R) -> (R, Model) {
    if cfg!(miri) {
        return (work(), Model::default());
    }
    let (capture, first_tree, before) = thread::unmetered(|| {
        let (capture, tree) = (Capture::open(), thread::with_tree(|tree| tree.shared()));
        (capture, tree, tree.map(SharedTree::snapshots).unwrap_or_default())
    });
    let ledger = CaptureLedger::open();
    let result = work();
    let read = |shelf: &SharedShelf| {
        let during = match (thread::with_existing_tree(|tree| tree.shared()), first_tree) {
            (Some(tree), Some(first)) if ptr::eq(tree, first) => {
                let [own, sampled] = tree.snapshots();
                [own.since(&before[0]), sampled.since(&before[1])]
            }
            // After a fork the thread has another tree, all of which is new.
            (tree, _) => tree.map(SharedTree::snapshots).unwrap_or_default(),
        };
        let outside = during[0].allocations_outside();
        let holdings = ledger.holdings();
        freeze(&reported_sites(), &[shelf], during.into(), holdings, outside)
    };
    (result, thread::unmetered(|| capture.close(read)))
}

/// The package folder of each source file that has sites, by package and path.
pub fn package_folders() -> HashMap<(&'static str, &'static str), &'static str> {
    let origins = registry::sites().map(|site| site.declared.origin);
    origins.filter_map(|origin| Some(((origin.package?, origin.file), origin.folder?))).collect()
}

/// The sites that are not stopped, oldest first.
fn reported_sites() -> Vec<&'static Site> {
    let is_outside = |site: &Site| ptr::eq(site, &tree::OUTSIDE_BLOCKS);
    let reported = |site: &&Site| site.id() != 0 && !site.is_stopped() && !is_outside(site);
    let mut sites: Vec<&Site> = registry::sites().filter(reported).collect();
    sites.reverse();
    sites
}

/// `outside` is the allocations outside all timed functions.
fn freeze(
    sites: &[&'static Site],
    shelves: &[&SharedShelf],
    trees: Vec<TreeSnapshot>,
    holdings: Option<Holdings>,
    mut outside: Cost,
) -> Model {
    let mut model = Model::default();
    describe_sites(&mut model, sites);
    for (frozen, site) in model.sites.iter_mut().zip(sites) {
        frozen.recorded = read::recorded(site, shelves);
    }

    let places: HashMap<*const Site, usize> =
        sites.iter().zip(0..).map(|(&site, at)| (ptr::from_ref(site), at)).collect();
    let place = |site: &Site| places.get(&ptr::from_ref(site)).copied();
    let gap = sampler::typical_gap();
    let blocks = holdings.as_ref().map(Holdings::by_path).unwrap_or_default();
    for mut tree in trees {
        tree.forget_zeroed(|site| place(site).map_or(0, |at| model.sites[at].recorded.zeroings));
        for function in &tree.functions {
            if let Some(at) = place(function.site) {
                let (count, total_nanos, own) =
                    (function.calls, function.total_nanos, function.own);
                model.sites[at].recorded.merge(&Recorded {
                    count,
                    total_nanos,
                    total_noise: function.total_noise,
                    own,
                    ..Recorded::default()
                });
            }
        }
        for path in &mut tree.paths {
            path.own.heap = blocks.get(&ptr::from_ref(path.path)).copied().unwrap_or_default();
        }
        add_paths(&mut model.tree, &tree.paths, place, gap);
    }
    for (frozen, site) in model.sites.iter_mut().zip(sites) {
        let key = site.call_key.get();
        frozen.recorded.own.noise.gap = if key.is_given() { gap } else { 0 };
        frozen.recorded.total_noise.gap = if key.is_sampled() { gap } else { 0 };
    }

    add_census_rows(&mut model, sites, shelves);
    if place(&run_time::OVERFLOW).is_some() {
        let (limit, row) = (run_time::PROBE_LIMIT, run_time::OVERFLOW.name());
        model.notes.push(format!("Only {limit} probes can be made at run time. The hits of later ones are in the row {row}."));
    }
    let clock = Clock::started().zip(tree::overhead_nanos());
    let (started_micros, uptime_nanos) = uptime::read();
    model.runs.push(Run {
        program: process::program(),
        pid: process::id(),
        time_ms: process::now_ms(),
        built_ms: process::built_ms().unwrap_or(0),
        clock: clock.map(|(clock, overhead_nanos)| model::Clock {
            name: clock.name().to_owned(),
            overhead_nanos,
        }),
        build: Some(build(sites)),
        allocations: allocations::are_counted(),
        started_micros,
        uptime_nanos,
        ..Run::default()
    });
    outside.heap = holdings.map(|it| it.add_to(&mut model, shelves, place)).unwrap_or_default();
    model.runs[0].outside = allocations::is_outside_reported().then_some(outside);
    model
}

/// How the crates that have `sites` were built. One slow crate is enough to skew the times.
fn build(sites: &[&'static Site]) -> model::Build {
    let origins = || sites.iter().map(|site| site.declared.origin);
    model::Build {
        target: format!("{} {}", std::env::consts::ARCH, std::env::consts::OS),
        optimised: origins().filter_map(|origin| origin.optimised).min(),
        debug_assertions: origins().filter_map(|origin| origin.debug_assertions).max(),
    }
}

/// Adds the sites, without figures, and their source files.
fn describe_sites(model: &mut Model, sites: &[&'static Site]) {
    // A probe made at run time knows its file but not its package.
    let origins = sites.iter().map(|site| site.declared.origin);
    let packages: HashMap<&str, &str> =
        origins.filter_map(|origin| Some((origin.file, origin.package?))).collect();
    let mut sources: HashMap<(&str, &str), usize> = HashMap::new();
    let mut twins: HashMap<_, u32> = HashMap::with_capacity(sites.len());
    for site in sites {
        let declared = &site.declared;
        let &Origin { file, module, package, .. } = declared.origin;
        let package = package.or_else(|| packages.get(file).copied()).unwrap_or_default();
        let source = *sources.entry((package, file)).or_insert_with(|| {
            model.sources.push(Source {
                package: package.to_owned(),
                path: file.to_owned(),
                ..Source::default()
            });
            model.sources.len() - 1
        });
        let naming = match declared.name {
            Name::Expression(_) | Name::Function(_) | Name::InFunction(..) => Naming::Code,
            Name::Event(_) => Naming::Event,
            Name::Late(_) => Naming::RunTime,
        };
        let identity = (
            declared.kind,
            // Two censuses at one place may have rows of one name.
            if declared.kind == Kind::Census { "" } else { site.name() },
            naming,
            module,
            source,
            declared.line,
            declared.column,
            declared.block,
        );
        // Run-time probes of one name differ in their bounds, and may be made in any order.
        let ordinal = if naming == Naming::RunTime && module.is_empty() {
            0
        } else {
            *twins.entry(identity).and_modify(|last| *last += 1).or_default()
        };
        model.sites.push(model::Site {
            kind: declared.kind,
            name: site.name().to_owned(),
            naming,
            function: site.function().unwrap_or_default().to_owned(),
            module: module.to_owned(),
            source,
            line: declared.line,
            column: declared.column,
            block: declared.block,
            ordinal,
            bounds: site.bounds().collect(),
            recorded: Recorded::default(),
        });
    }
}

/// Gives each census the figures of its root, and a site at the same place for each other row.
fn add_census_rows(model: &mut Model, sites: &[&'static Site], shelves: &[&SharedShelf]) {
    for (at, site) in sites.iter().enumerate().filter(|(_, it)| it.declared.kind == Kind::Census) {
        let (mut rows, root) = (read::census_rows(site, shelves), model.sites[at].clone());
        if let Some(recorded) = rows.remove(site.name()) {
            model.sites[at].recorded = recorded;
        }
        let row = |(name, recorded)| model::Site { name, recorded, ..root.clone() };
        model.sites.extend(rows.into_iter().map(row));
    }
    model::spread_census_counts(&mut model.sites);
}

/// Adds the paths that have anything in or below them. A stopped site's children move up. `gap` is
/// the time between samples.
fn add_paths(
    tree: &mut Tree,
    paths: &[PathSnapshot],
    place: impl Fn(&Site) -> Option<usize>,
    gap: u64,
) {
    let mut used: Vec<bool> =
        paths.iter().map(|path| path.calls > 0 || !path.own.is_zero()).collect();
    for (at, path) in paths.iter().enumerate().rev() {
        if let Some(parent) = path.parent {
            used[parent] |= used[at];
        }
    }
    let mut nodes: Vec<Option<usize>> = Vec::with_capacity(paths.len());
    for (at, path) in paths.iter().enumerate() {
        let (key, mut own) = (path.site.call_key.get(), path.own);
        let is_recursion = path.role == Role::Recursion;
        own.noise.gap = if key.is_given() && !is_recursion { gap } else { 0 };
        // Sampled recursion has neither calls nor a cost of its own, but it has been seen.
        let used =
            used[at] || is_recursion && key.is_sampled() && path.parent.is_some_and(|it| used[it]);
        let parent = path.parent.and_then(|parent| nodes[parent]);
        let callee = place(path.site).filter(|_| used).map(|site| match path.role {
            Role::Call => Callee::Function(site),
            Role::Recursion => Callee::Recursion(site),
            Role::Other => Callee::Other,
        });
        nodes.push(
            callee
                .map(|callee| tree.add(Node { parent, callee, calls: path.calls, own }))
                .or(parent),
        );
    }
}

/// Puts each hook group's registers at the first of its sites.
fn add_registers(model: &mut Model, sites: &[&'static Site]) {
    let mut done = std::collections::HashSet::new();
    for (frozen, site) in model.sites.iter_mut().zip(sites) {
        let group = site.hook_group.load();
        if let Some(group) = group.filter(|&group| done.insert(ptr::from_ref(group))) {
            frozen.recorded.registers = group.registers();
        }
    }
}
