//! What the page's scripts are given.

use std::collections::HashSet;

use serde_json::{Value, json};
use vprof::__cli::figure::{Figure, Whole, rough_fraction, rough_share, share};
use vprof::__cli::{self, Focus, builds, order, remarks, text};
use vprof::{Entry, Kind, Profile};

use super::blocks::Blocks;
use super::files::Files;
use super::json::{number, object};
use super::readings::Readings;
use super::tree::Paths;
use super::{census, heap, notes, probe};
use crate::source::SourceRoot;

/// The part of a profile that the page shows, which is all of it unless there is a focus.
pub struct Shown<'a> {
    pub probes: Vec<&'a Entry>,
    profile: &'a Profile,
    focus: Option<(&'a str, Focus)>,
}

impl<'a> Shown<'a> {
    pub fn new(profile: &'a Profile, focus: Option<&'a str>) -> Shown<'a> {
        let focus = focus.map(|pattern| (pattern, Focus::new(__cli::model(profile), pattern)));
        let is_kept =
            |entry: &&_| focus.as_ref().is_none_or(|(_, focus)| focus.keeps(__cli::data(entry)));
        let mut probes: Vec<&Entry> = profile.iter().filter(is_kept).collect();
        order::names_at_one_place(&mut probes, __cli::data);
        Shown { probes, profile, focus }
    }
}

pub fn of(shown: &Shown<'_>, root: &SourceRoot) -> Value {
    let model = __cli::model(shown.profile);
    let (pattern, focus) = shown.focus.as_ref().map(|(pattern, focus)| (*pattern, focus)).unzip();
    let runs = model.runs.iter().map(|run| {
        json!({ "program": text::safe(&run.program), "pid": run.pid, "time_ms": number(run.time_ms) })
    });
    let length = model.window_length();
    let mut readings = Readings::new(length.unwrap_or_default().as_secs_f64());
    let places = shown.probes.iter().flat_map(|entry| &__cli::data(entry).places);
    let files = Files::read(model, places.map(|place| place.site), root);
    let probes = probes(shown, &files, &mut readings);
    let paths = Paths::new(model, &shown.probes, focus);
    let tree = paths.members(&mut readings);
    let clock = remarks::method(model).reduce(|first, second| format!("{first}; {second}"));
    let members = [
        ("runs", runs.collect()),
        ("processes", number(model.processes())),
        ("window", length.and(remarks::window(model)).into()),
        ("warning", builds::unoptimised(model).into()),
        ("notes", notes::of(model, pattern).into()),
        ("outside", notes::outside(model).into()),
        ("partial_allocations", remarks::partial_allocations(model).map(notes::sentence).into()),
        ("cut_tree", remarks::cut_tree(model).map(notes::sentence).into()),
        ("clock", clock.map(|clock| text::safe(&clock).into_owned()).into()),
        ("figures", Figure::ALL.iter().map(|figure| figure.name()).collect()),
        ("quantiles", Figure::QUANTILES.iter().map(|figure| figure.name()).collect()),
        ("legend", readings.legend().into()),
        ("files", files.to_json(model, &Blocks::by(&shown.probes, source))),
        ("blocks", Blocks::by(&shown.probes, |_| ()).remove(&()).map(Blocks::to_json).into()),
        ("probes", probes),
        ("censuses", census::of(shown.profile, &shown.probes)),
        ("heap", heap::of(model)),
        ("edges", paths.edges()),
    ];
    object(members.into_iter().chain(tree))
}

/// Each probe with its figures and its shares. Those are of the whole profile, whatever the focus.
fn probes(shown: &Shown<'_>, files: &Files, readings: &mut Readings) -> Value {
    let model = __cli::model(shown.profile);
    // A function that is both counted and timed has two probes, of which the analysis lists one.
    let analysis = shown.profile.analyse(0);
    let functions = analysis.modules().iter().flat_map(|module| module.functions());
    let in_calls: HashSet<usize> = functions.map(|&function| first_site(function)).collect();
    let all_time = Whole::of(shown.profile).read(Figure::SelfTime).ok();
    let function = |block: &Entry| (source(block), block.name().to_owned());
    let blocks = Blocks::by(&shown.probes, function);
    let probe = |&entry: &&Entry| {
        let (count, mut row) = (entry.count(), readings.all(entry.into(), entry.count()));
        if in_calls.contains(&first_site(entry)) {
            row.add_share("calls share", count, rough_share(count, analysis.total()));
        }
        if let Some((own, all)) = Figure::SelfTime.of(entry).zip(all_time) {
            let fraction = own.value.as_f64() / all.value.as_f64().max(1.0);
            row.add_share("self share", own.value, rough_fraction(fraction));
        }
        if entry.kind() == Kind::Block {
            row.add_share("share", count, share(count, blocks[&function(entry)].executions));
        }
        probe::of(model, files, readings, entry, row)
    };
    shown.probes.iter().map(probe).collect()
}

fn first_site(entry: &Entry) -> usize {
    __cli::data(entry).places[0].site
}

fn source(entry: &Entry) -> usize {
    __cli::data(entry).first_site().source
}
