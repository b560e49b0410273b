//! The counters of one row, and how they become a row of a profile.

use super::numbers::{Floats, Integers};
use super::texts::Texts;
use super::{RowId, TypeKey};
use crate::record::shard::CensusRows;
use crate::stats::census::{Amount, Amounts, CensusRow, Shape, VariantCount};
use crate::stats::recorded::{AuxCounter, AuxCounts, Recorded};
use crate::stats::sample::{Primitive, Value};
use crate::stats::series::Unit;

/// The way from a field to something inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Item,
    Key,
    Value,
    /// What an `Option` or a `Cow` may have.
    Present,
    Ok,
    Err,
    Start,
    End,
    Member(u8),
}

impl Step {
    /// The name of the row that this step leads to from the row `outer`.
    fn name(self, outer: &str) -> String {
        let suffix = match self {
            Step::Item => "[]",
            Step::Key => "[].key",
            Step::Value => "[].value",
            Step::Present => "?",
            Step::Ok => ".ok",
            Step::Err => ".err",
            Step::Start => ".start",
            Step::End => ".end",
            Step::Member(index) => &format!(".{index}"),
        };
        [outer, suffix].concat()
    }
}

/// What a row stands for. It comes after any row that this names.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Root,
    Type,
    Field { owner: RowId, variant: Option<&'static str>, name: &'static str },
    Inside(RowId, Step),
}

/// The counters of a type, a field or something inside a field.
pub struct Row {
    /// The values that were found.
    pub count: u64,
    pub shape: Shape,
    pub amounts: Amounts,
    pub variants: Vec<VariantCount>,
    pub opaque_type: &'static str,
    pub(super) type_name: &'static str,
    /// The row of the type that was last found in this one.
    pub(super) last_type: Option<(TypeKey, RowId)>,
    pub(super) inner: Vec<(Step, RowId)>,
    /// The bytes in the fields of a struct.
    pub(super) field_bytes: u64,
    origin: Origin,
    /// For a type without a size of its own, that of the first value.
    size: u64,
    bools: [u64; 2],
    integers: Integers,
    texts: Option<Box<Texts>>,
    rare: Option<Box<Rare>>,
}

/// What few rows have.
#[derive(Default)]
struct Rare {
    nanos: Integers,
    floats: Floats,
    auxiliary: AuxCounts,
}

impl Row {
    pub(super) fn new(origin: Origin, (type_name, size): (&'static str, usize)) -> Row {
        Row {
            count: 0,
            shape: Shape::Other,
            amounts: Amounts::default(),
            variants: Vec::new(),
            opaque_type: "",
            type_name,
            last_type: None,
            inner: Vec::new(),
            field_bytes: 0,
            origin,
            size: size as u64,
            bools: [0; 2],
            integers: Integers::default(),
            texts: None,
            rare: None,
        }
    }

    pub(super) fn parent(&self) -> Option<RowId> {
        if let Origin::Inside(parent, _) = self.origin { Some(parent) } else { None }
    }

    pub(super) fn step(&self) -> Option<Step> {
        if let Origin::Inside(_, step) = self.origin { Some(step) } else { None }
    }

    /// Counts a value of the type that this row is.
    #[inline]
    pub fn add_instance(&mut self, size: usize) {
        self.count += 1;
        if size as u64 != self.size {
            self.add_integer(size as u64);
        }
    }

    /// Counts the answer to the question that `shape` asks.
    #[inline]
    pub fn add_flag(&mut self, shape: Shape, flag: bool) {
        self.shape = shape;
        self.bools[usize::from(flag)] += 1;
    }

    #[inline]
    pub fn add_length(&mut self, len: usize) {
        self.shape = self.shape.max(Shape::Collection);
        self.add_integer(len as u64);
    }

    pub fn add_text(&mut self, text: &[u8]) {
        self.shape = Shape::Text;
        self.texts.get_or_insert_default().add(text);
    }

    fn add_integer(&mut self, value: u64) {
        self.integers.add(value.into(), 1);
    }

    #[inline]
    pub fn add_number<T: Value>(&mut self, number: T) {
        let sample = number.sample();
        self.shape = Shape::Number;
        self.amounts.add(Amount::NumberBytes, size_of::<T>() as u64);
        if sample.clamped {
            self.count_beside(AuxCounter::Clamped);
        }
        match sample.primitive {
            Primitive::Bool(flag) => self.add_flag(Shape::Bool, flag),
            Primitive::Byte(value) => self.add_integer(value.into()),
            Primitive::Unsigned(value) => self.add_integer(value),
            Primitive::Signed(value) => self.integers.add(value.into(), 1),
            Primitive::Nanos(value) => self.rare.get_or_insert_default().nanos.add(value.into(), 1),
            Primitive::Float(value) => self.add_float(value),
        }
    }

    fn add_float(&mut self, value: f64) {
        match value {
            f64::INFINITY => self.count_beside(AuxCounter::Infinity),
            f64::NEG_INFINITY => self.count_beside(AuxCounter::NegativeInfinity),
            _ if value.is_nan() => self.count_beside(AuxCounter::Nan),
            _ => {
                self.amounts.add(Amount::WideFloats, (f64::from(value as f32) != value).into());
                self.rare.get_or_insert_default().floats.add(value);
            }
        }
    }

    #[cold]
    fn count_beside(&mut self, counter: AuxCounter) {
        self.rare.get_or_insert_default().auxiliary.0[counter as usize] += 1;
    }

    fn into_recorded(mut self, owner: String, position: u32) -> Recorded {
        let mut recorded = Recorded { count: self.count, ..Recorded::default() };
        let mut padding = 0;
        if self.shape.is_type() {
            let of_other_sizes = self.integers.series(Unit::Plain).map_or(0, |it| it.summary.count);
            self.integers.add(self.size.into(), self.count - of_other_sizes);
            let largest = self.variants.iter().map(|variant| variant.size).max();
            padding = self.size.saturating_sub(largest.unwrap_or(self.field_bytes));
        }
        let mut bools = Integers::default();
        (0..)
            .zip(self.bools)
            .filter(|it| it.1 > 0)
            .for_each(|(flag, count)| bools.add(flag, count));
        let mut series = [self.integers.series(Unit::Plain), bools.series(Unit::Bool), None, None];
        if let Some(rare) = self.rare {
            (series[2], series[3]) = (rare.nanos.series(Unit::Nanos), rare.floats.series());
            recorded.auxiliary = rare.auxiliary;
        }
        series.iter().flatten().for_each(|series| recorded.add_series(series));
        if let Some((bytes, margin)) = self.texts.as_deref().map(Texts::duplicate_bytes) {
            self.amounts.add(Amount::DuplicateBytes, bytes);
            self.amounts.add(Amount::DuplicateMargin, margin);
        }
        recorded.census = Some(Box::new(CensusRow {
            shape: self.shape,
            owner,
            type_name: without_lifetimes(self.type_name),
            position,
            size: self.size,
            padding,
            censuses: 1,
            amounts: self.amounts,
            opaque_type: without_lifetimes(self.opaque_type),
            distinct: self.texts.map(|texts| texts.into_distinct()),
            variants: self.variants,
        }));
        recorded
    }
}

/// The rows that have found anything, by their names. `root` is the name of the first.
pub(super) fn finish(rows: Vec<Row>, root: &str) -> CensusRows {
    // For each row: its name, the row of its owner, and its position.
    let mut places: Vec<(String, Option<RowId>, u32)> = Vec::with_capacity(rows.len());
    for (at, row) in rows.iter().enumerate() {
        places.push(match row.origin {
            _ if row.count == 0 => (String::new(), None, 0),
            Origin::Root => (root.to_owned(), None, 0),
            Origin::Type => (without_lifetimes(row.type_name), Some(at), 0),
            Origin::Field { owner, variant, name } => {
                let (path, variant) = variant.map_or(("", ""), |variant| ("::", variant));
                let name = [&places[owner].0, path, variant, ".", name].concat();
                (name, Some(owner), (at - owner) as u32)
            }
            Origin::Inside(parent, step) => {
                let (outer, owner, position) = &places[parent];
                (step.name(outer), *owner, (*position).max(1))
            }
        });
    }
    let mut finished = CensusRows::with_capacity(rows.len());
    for (row, (name, owner, position)) in rows.into_iter().zip(&places) {
        // Such as a `PhantomData`, or the hasher of a map.
        let is_nothing = row.size == 0
            && row.shape == Shape::Other
            && row.amounts == Amounts::default()
            && *position > 0;
        if row.count > 0 && !is_nothing {
            let owner = owner.map(|owner| places[owner].0.clone()).unwrap_or_default();
            let recorded = row.into_recorded(owner, *position);
            match finished.get_mut(name) {
                Some(namesake) => namesake.merge(&recorded),
                None => drop(finished.insert(name.clone(), recorded)),
            }
        }
    }
    finished
}

/// Only some releases of Rust write a type's lifetimes, and a name should not depend on the release.
fn without_lifetimes(type_name: &str) -> String {
    match type_name.contains('\'') {
        true => type_name.replace("'_, ", "").replace("<'_>", ""),
        false => type_name.to_owned(),
    }
}
