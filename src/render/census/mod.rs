//! A census as people read it: its types by their bytes, each with its fields. The table and the html
//! page both show this.

mod facts;
mod savings;

use std::collections::BTreeMap;

pub use facts::{facts, variant_facts};

use crate::figure::{self, Figure, Reading, counted};
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::stats::census::{Amount, CensusRow, Shape, VariantCount};
use crate::stats::sorting::SharedSort;

/// The opaque types that are named in a sentence.
const OPAQUE_TYPES: usize = 8;

/// All that one `census!` has found.
pub struct Census<'a> {
    /// The root and what is inside it come first, unless a filter has left them out. Then come the
    /// types, by the bytes that their values and their fields' blocks take together.
    pub types: Vec<Type<'a>>,
}

/// A type with its fields, or the root with what is inside it.
pub struct Type<'a> {
    pub name: &'a str,
    /// The name without its modules, unless another type would then read the same.
    pub brief: String,
    /// The row of the type itself. The root has none.
    pub own: Option<Row<'a>>,
    /// In the order of their declaration.
    pub fields: Vec<Row<'a>>,
}

/// One row of a census.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub entry: &'a EntryData,
    pub found: &'a CensusRow,
}

impl<'a> Census<'a> {
    /// The censuses in `profile` that were taken, in the order of their places.
    pub fn all(profile: &'a Profile) -> Vec<Census<'a>> {
        let mut places: Vec<(_, BTreeMap<&str, Vec<Row<'a>>>)> = Vec::new();
        for entry in profile.iter().map(|entry| &entry.0) {
            let Some(found) = entry.census().filter(|_| entry.recorded.count > 0) else { continue };
            let place = entry.first_site().census_place();
            let at = places.iter().rposition(|(known, _)| *known == place).unwrap_or_else(|| {
                places.push((place, BTreeMap::new()));
                places.len() - 1
            });
            places[at].1.entry(&found.owner).or_default().push(Row { entry, found });
        }
        let census = |(_, owners): (_, BTreeMap<&'a str, Vec<Row<'a>>>)| {
            let mut types = Vec::from_iter(owners.into_iter().map(Type::new));
            types.shared_sort_by_key(|it| (!it.name.is_empty(), std::cmp::Reverse(it.bytes())));
            let mut namesakes: BTreeMap<String, usize> = BTreeMap::new();
            types.iter().for_each(|it| *namesakes.entry(it.brief.clone()).or_default() += 1);
            for it in types.iter_mut().filter(|it| namesakes[&it.brief] > 1) {
                it.brief = it.name.to_owned();
            }
            Census { types }
        };
        places.into_iter().map(census).collect()
    }

    /// Every row, type by type.
    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        self.types.iter().flat_map(Type::rows)
    }

    /// Every row, after its name with the [brief](Type::brief) one of its type.
    fn labelled_rows(&self) -> impl Iterator<Item = (String, Row<'a>)> {
        self.types.iter().flat_map(|it| it.rows().map(|row| (it.brief.clone() + row.suffix(), row)))
    }

    /// The row of the value that the census was given, or else any row. Each has the census's place.
    pub fn first(&self) -> Row<'a> {
        self.rows().next().expect("a census is made of rows")
    }

    /// The text of the value that the census was given, unless a filter has left out its row.
    pub fn name(&self) -> &'a str {
        Some(self.first()).filter(|row| row.found.is_root()).map_or("", |row| &row.entry.name)
    }

    /// The sum of `figure` over all rows.
    pub fn total(&self, figure: Figure) -> Reading {
        sum(self.rows(), figure)
    }

    /// Short phrases on the whole of the census.
    pub fn summary(&self) -> Vec<String> {
        let (first, heap) = (self.first().found, self.total(Figure::HeapBytes));
        let blocks = self.rows().map(|row| row.found.amounts.get(Amount::Blocks));
        let blocks = first.mean(blocks.fold(0, u64::saturating_add)).as_f64().round() as u64;
        let mut phrases = Vec::new();
        if first.censuses > 1 {
            let censuses = figure::count(first.censuses);
            phrases.push(format!("{censuses} censuses, with the bytes of their mean"));
        }
        phrases.push(format!("{} on the heap in {}", heap.size(), counted(blocks, "block")));
        let spare = self.total(Figure::SpareBytes);
        phrases.extend((spare.value != 0).then(|| format!("{} spare", spare.size())));
        let live = first.mean(first.amounts.get(Amount::LiveBytes)).as_f64();
        if live > 0.0 {
            let share = figure::rough_fraction((heap.value.as_f64() / live).min(1.0));
            phrases.push(format!("{share} of the live heap"));
        }
        phrases
    }

    /// Sentences on what the census has not seen. `all` asks for every opaque type, however many.
    pub fn unseen(&self, all: bool) -> Vec<String> {
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        let mut skipped = Vec::new();
        for (label, row) in self.labelled_rows() {
            let [opaque, held] =
                [Amount::Opaque, Amount::Skipped].map(|it| row.found.amounts.get(it));
            if opaque > 0 {
                let count = counts.entry(&row.found.opaque_type).or_default();
                *count = count.saturating_add(opaque);
            }
            skipped.extend((held > 0).then(|| format!("{label} ({})", figure::count(held))));
        }
        let mut counts = Vec::from_iter(counts);
        counts.shared_sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let more =
            counts.split_off(if all { counts.len() } else { counts.len().min(OPAQUE_TYPES) });
        let opaque =
            counts.iter().map(|(name, count)| format!("{name} ({})", figure::count(*count)));
        let more = (!more.is_empty()).then(|| format!("and {}", counted(more.len(), "more type")));
        let lists = [
            ("Opaque, so that what they own is missing", Vec::from_iter(opaque.chain(more))),
            ("Skipped, because they were locked or borrowed", skipped),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        lists.map(|(title, list)| format!("{title}: {}.", list.join(", "))).collect()
    }
}

impl<'a> Type<'a> {
    fn new((name, mut fields): (&'a str, Vec<Row<'a>>)) -> Type<'a> {
        fields.shared_sort_by_key(|row| (row.found.position, &row.entry.name));
        let own = fields.iter().position(|row| row.found.shape.is_type());
        Type { name, brief: without_modules(name), own: own.map(|at| fields.remove(at)), fields }
    }

    /// Its own row, and then those of its fields.
    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        self.own.iter().chain(&self.fields).copied()
    }

    /// The fields that are worth a line. Those of a struct tell where its size goes, even if nothing else.
    pub fn listed_fields(&self) -> Vec<Row<'a>> {
        let is_struct = self.own.is_some_and(|own| own.found.shape == Shape::Struct);
        let mut position = 0;
        let is_listed = |row: &Row<'_>| {
            // A field sorts before what is inside it.
            let is_outermost = std::mem::replace(&mut position, row.found.position) != position;
            row.is_telling() || row.found.is_root() || (is_struct && is_outermost)
        };
        self.fields.iter().copied().filter(is_listed).collect()
    }

    /// Whether it is a struct around one value of another type, of which there is nothing to say.
    pub fn is_mere_wrapper(&self) -> bool {
        let is_struct = self.own.is_some_and(|own| own.found.shape == Shape::Struct);
        is_struct
            && matches!(&self.fields[..], [field] if !field.is_telling() && Some(field.found.size) == self.own.map(|own| own.found.size))
    }

    /// The sum of `figure` over the fields.
    pub fn total(&self, figure: Figure) -> Reading {
        sum(self.fields.iter().copied(), figure)
    }

    fn bytes(&self) -> u64 {
        let own = self.own.map_or(0.0, |own| own.inline_bytes().value.as_f64());
        (own + self.total(Figure::HeapBytes).value.as_f64()) as u64
    }
}

impl Row<'_> {
    /// The bytes that the values take themselves, wherever they lie.
    pub fn inline_bytes(&self) -> Reading {
        let sizes = self.entry.summary.sum().filter(|_| self.found.shape.is_type());
        let bytes = sizes.and_then(|sum| u64::try_from(sum.as_i128()?).ok());
        self.mean(bytes.unwrap_or(self.found.size.saturating_mul(self.entry.recorded.count)))
    }

    /// What the mean census has of `total`.
    fn mean(&self, total: u64) -> Reading {
        Reading::plain(self.found.mean(total))
    }

    /// What the name has after that of its type, such as `.children[]`.
    pub fn suffix(&self) -> &str {
        self.entry.name.strip_prefix(&self.found.owner).unwrap_or(&self.entry.name)
    }

    /// What the name has after that of `variant`, if the row is of a field of that variant.
    pub fn suffix_in(&self, variant: &VariantCount) -> Option<&str> {
        let rest = self.suffix().strip_prefix("::")?.strip_prefix(&variant.name);
        rest.filter(|rest| rest.starts_with('.'))
    }

    /// The type of a field that has no lengths or numbers to show, without its modules.
    pub fn held_type(&self) -> Option<String> {
        self.entry.series().is_none().then(|| without_modules(&self.found.type_name))
    }

    /// Whether the row says more than that a value of some type is there.
    fn is_telling(&self) -> bool {
        self.entry.series().is_some() || self.found.amounts != Default::default()
    }
}

fn sum<'a>(rows: impl Iterator<Item = Row<'a>>, figure: Figure) -> Reading {
    rows.filter_map(|row| figure.of(row.entry)).fold(Reading::plain(0), Reading::plus)
}

/// `type_name` with only the last part of each path.
fn without_modules(type_name: &str) -> String {
    let is_in_path =
        |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':' | '{' | '}');
    let paths = type_name.split_inclusive(|letter| !is_in_path(letter));
    paths.map(|path| path.rsplit("::").next().unwrap_or(path)).collect()
}
