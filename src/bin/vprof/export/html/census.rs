//! Each census as a tree, from the whole to its types and from those to their fields.

use std::collections::HashMap;
use std::ptr;

use serde_json::{Value, json};
use vprof::__cli::census::{self, Census, Row, Type};
use vprof::__cli::figure::{self, Figure, Reading};
use vprof::__cli::{self, EntryData, text};
use vprof::{Entry, Profile};

use super::json::{list, number, object};
use super::readings;

/// The censuses of `profile`, with those rows that are among the `shown` probes.
pub fn of(profile: &Profile, shown: &[&Entry]) -> Value {
    let probes = shown.iter().zip(0..).map(|(entry, at)| (ptr::from_ref(__cli::data(entry)), at));
    let probes = HashMap::from_iter(probes);
    let tree = |census: Census<'_>| {
        let all = census.total(Figure::HeapBytes).value.as_f64();
        Tree { probes: &probes, all }.of(&census)
    };
    list(Census::all(profile).into_iter().filter_map(tree))
}

struct Tree<'a> {
    /// The index of each probe on the page.
    probes: &'a HashMap<*const EntryData, usize>,
    /// The heap bytes of the whole census.
    all: f64,
}

impl Tree<'_> {
    fn of(&self, census: &Census<'_>) -> Option<Value> {
        let name = text::joined(census.name());
        let types = Vec::from_iter(census.types.iter().filter_map(|it| self.of_type(it, &name)));
        let savings = census.savings().into_iter().map(|it| {
            object([("text", text::safe(&it.fact).into()), ("probe", self.probe(it.row).into())])
        });
        let safe = |texts: Vec<String>| list(texts.iter().map(|it| text::safe(it)));
        let probe = census.rows().find_map(|row| self.probe(row))?;
        Some(object([
            ("name", text::safe(&name).into()),
            ("probe", probe.into()),
            ("figures", self.figures(None, |figure| Some(census.total(figure)))),
            ("facts", safe(census.summary())),
            ("savings", list(savings)),
            ("gaps", safe(census.unseen(true))),
            ("children", types.into()),
        ]))
    }

    fn of_type(&self, it: &Type<'_>, root: &str) -> Option<Value> {
        let field = |&row: &Row<'_>| {
            let figures = self.figures(Some(row), |figure| figure.of(row.entry));
            self.probe(row).map(|_| {
                node(row.suffix(), &row.entry.name, self.probe(row), figures, Some(row), Vec::new())
            })
        };
        let probe = it.own.and_then(|own| self.probe(own));
        let variants = it.own.filter(|_| probe.is_some()).into_iter().flat_map(|own| {
            own.found.variants.iter().map(move |variant| {
                let count = readings::json(Reading::plain(variant.count));
                object([
                    ("brief", text::safe(&format!("::{}", variant.name)).into()),
                    ("name", text::safe(&format!("{}::{}", it.name, variant.name)).into()),
                    ("probe", probe.into()),
                    ("figures", json!({ "count": count })),
                    ("facts", census::variant_facts(own, variant).into()),
                ])
            })
        });
        let fields = Vec::from_iter(it.listed_fields().iter().filter_map(field).chain(variants));
        let name = if it.name.is_empty() { root } else { it.name };
        let brief = if it.name.is_empty() { root } else { &it.brief };
        let figures = self.figures(it.own, |figure| Some(it.total(figure)));
        (probe.is_some() || !fields.is_empty())
            .then(|| node(brief, name, probe, figures, it.own, fields))
    }

    fn probe(&self, row: Row<'_>) -> Option<usize> {
        self.probes.get(&ptr::from_ref(row.entry)).copied()
    }

    /// The count and the sizes of a node, whose bytes on the heap `read` gives.
    fn figures(&self, row: Option<Row<'_>>, read: impl Fn(Figure) -> Option<Reading>) -> Value {
        let size = |bytes: Option<Reading>| {
            let bytes = bytes.filter(|bytes| bytes.value != 0);
            bytes.map(|bytes| json!([number(bytes.value), bytes.size(), "B"])).into()
        };
        let heap = read(Figure::HeapBytes).map(|bytes| bytes.value).filter(|&bytes| bytes != 0);
        let share = heap
            .map(|bytes| json!([number(bytes), figure::rough_fraction(bytes.as_f64() / self.all)]));
        let count = row.and_then(|row| Figure::Count.of(row.entry)).map(readings::json);
        object([
            ("count", count.into()),
            ("inline", size(row.map(|row| row.inline_bytes()))),
            ("heap", size(read(Figure::HeapBytes))),
            ("heap share", share.into()),
            ("spare", size(read(Figure::SpareBytes))),
        ])
    }
}

fn node(
    brief: &str,
    name: &str,
    probe: Option<usize>,
    figures: Value,
    row: Option<Row<'_>>,
    children: Vec<Value>,
) -> Value {
    let facts =
        row.into_iter().flat_map(|row| row.held_type().into_iter().chain(census::facts(row)));
    object([
        ("brief", text::safe(brief).into()),
        ("name", text::safe(name).into()),
        ("probe", probe.into()),
        ("figures", figures),
        ("facts", list(facts.map(|fact| text::safe(&fact).into_owned()))),
        ("children", list(children)),
    ])
}
