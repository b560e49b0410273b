//! `census!` and its derive. `tests/census_bytes.rs` holds the bytes to an allocator.

#[cfg(feature = "load")]
mod adding;
mod derive;
mod report;
mod walk;

use vprof::{Census, Entry, Kind, Profile};

#[derive(Census)]
struct Node {
    name: String,
    children: Vec<Node>,
    depth: u64,
    is_leaf: bool,
    note: Option<Box<str>>,
    kind: Content,
}

#[derive(Census)]
enum Content {
    Empty,
    Text(String),
    #[expect(dead_code, reason = "it is the variant that is never found")]
    Table {
        cells: [u64; 12],
    },
}

/// A root with so many leaves, in a vector with room for twice as many. Every fourth has a text.
fn tree(leaves: usize) -> Node {
    let leaf = |at: usize| Node {
        name: format!("leaf {}", at % 10),
        children: Vec::new(),
        depth: 300,
        is_leaf: true,
        note: (at == 0).then(|| "first".into()),
        kind: if at.is_multiple_of(4) {
            Content::Text("secret".to_owned())
        } else {
            Content::Empty
        },
    };
    let mut children = Vec::with_capacity(2 * leaves);
    children.extend((0..leaves).map(leaf));
    Node {
        name: String::new(),
        children,
        depth: 0,
        is_leaf: false,
        note: None,
        kind: Content::Empty,
    }
}

/// The one row whose name is `name` after the modules of its type.
#[track_caller]
fn row<'a>(profile: &'a Profile, name: &str) -> &'a Entry {
    let is_named = |row: &&Entry| row.name() == name || row.name().ends_with(&format!("::{name}"));
    match Vec::from_iter(taken(profile).filter(is_named))[..] {
        [row] => row,
        _ => panic!("no one {name} in {:#?}", Vec::from_iter(taken(profile).map(Entry::name))),
    }
}

fn taken(profile: &Profile) -> impl Iterator<Item = &Entry> {
    profile.iter().filter(|row| row.kind() == Kind::Census && row.count() > 0)
}

/// The count, the sum and the heap bytes of a row.
#[track_caller]
fn figures(profile: &Profile, name: &str) -> [usize; 3] {
    let row = row(profile, name);
    [row.count().into(), row.sum(), row.heap_bytes().unwrap_or(0.into())]
        .map(|it| it.as_f64() as usize)
}

/// The part of the table that has the censuses, with single spaces between its words.
fn table(profile: &Profile) -> String {
    let text = profile.to_string();
    let census = text.split("\n\nnever").next().unwrap();
    Vec::from_iter(census.split_whitespace()).join(" ")
}

macro_rules! census_of {
    ($($value:tt)*) => {
        vprof::capture(|| vprof::census!($($value)*)).1.filter("*/census/*")
    };
}
use census_of;
