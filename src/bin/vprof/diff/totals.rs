//! What all the probes of a profile add up to.

use vprof::__cli;
use vprof::__cli::grid::{Column, Grid};
use vprof::{Entry, Kind, Number, Profile};

use super::listing::{figures, percent_text};

const NAMES: [&str; 6] = ["calls", "blocks", "hits", "allocs", "bytes", TIME];
const TIME: &str = "time";

/// The total for each of [`NAMES`], or `None` if nothing in `profile` measures it.
fn totals(profile: &Profile) -> [Option<i128>; 6] {
    let sum = |figure: fn(&Entry) -> Option<u64>| {
        profile.iter().filter_map(figure).map(i128::from).reduce(|sum, term| sum + term)
    };
    let analysis = profile.analyse(0);
    [
        (!analysis.modules().is_empty()).then(|| analysis.total().into()),
        sum(|entry| (entry.kind() == Kind::Block).then(|| entry.count())),
        sum(|entry| {
            matches!(entry.kind(), Kind::Value | Kind::Histogram | Kind::Key).then(|| entry.count())
        }),
        sum(Entry::allocs),
        sum(Entry::bytes),
        sum(|entry| (entry.kind() == Kind::Time).then(|| __cli::data(entry).recorded.own.nanos)),
    ]
}

/// A row for each total that either profile has.
pub fn grid(old: &Profile, new: &Profile) -> Grid {
    let mut grid = Grid::new(&[
        ("TOTALS", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
    ]);
    for ((name, old), new) in NAMES.into_iter().zip(totals(old)).zip(totals(new)) {
        if old.or(new).is_none() {
            continue;
        }
        let numbers = [old, new].map(|total| Number::from(total.unwrap_or(0)));
        let [was, is] = figures(numbers, name == TIME);
        let known = |total: Option<i128>, text| total.map_or("-".to_owned(), |_| text);
        let change = old.and(new).map(|_| percent_text(numbers)).unwrap_or_default();
        grid.row([name.to_owned(), known(old, was), known(new, is), change]);
    }
    grid
}
