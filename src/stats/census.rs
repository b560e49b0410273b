//! What censuses have found in one type, or in one field of a type.
//!
//! Each type and each field is a **row**, and so is each thing inside a field, such as its items. The
//! first row is the **root**: the value that the census was given.

use super::distinct::Distinct;
use super::number::Number;

/// What a row is, which says what its values stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// A field with no values of its own, such as one that holds a struct.
    #[default]
    Other,
    /// Its values are the numbers.
    Number,
    Bool,
    /// Its values say whether it was `Some`.
    Option,
    /// Its values say whether it was `Ok`.
    Result,
    /// Its values say whether it was owned.
    Cow,
    /// Its values are lengths.
    Collection,
    /// A string or bytes. Its values are lengths.
    Text,
    /// A type. Its values are sizes.
    Struct,
    /// A type. Its values are sizes.
    Enum,
}

impl Shape {
    /// The word for this shape in json.
    pub fn word(self) -> &'static str {
        match self {
            Shape::Other => "other",
            Shape::Number => "number",
            Shape::Bool => "bool",
            Shape::Option => "option",
            Shape::Result => "result",
            Shape::Cow => "cow",
            Shape::Collection => "collection",
            Shape::Text => "text",
            Shape::Struct => "struct",
            Shape::Enum => "enum",
        }
    }

    /// Whether the row is that of a type, and not of a field.
    pub fn is_type(self) -> bool {
        matches!(self, Shape::Struct | Shape::Enum)
    }

    /// Whether its values are lengths.
    pub fn has_length(self) -> bool {
        matches!(self, Shape::Collection | Shape::Text)
    }
}

/// Something that a row adds up, over its values and over all censuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// The blocks on the heap that the field owns itself.
    Blocks,
    HeapBytes,
    /// Those of the heap bytes that are room for more items.
    SpareBytes,
    /// Those of the heap bytes that were worked out, since their container does not tell them.
    EstimatedBytes,
    /// The bytes of the strings that repeat an earlier one of the same field and census.
    DuplicateBytes,
    /// How far those can be off, because they come from a sample.
    DuplicateMargin,
    /// Pointers that can share their block.
    Pointers,
    /// The blocks to which those point, wherever their bytes are counted.
    Pointees,
    /// Locks that were held and cells that were borrowed.
    Skipped,
    /// Values whose type the census cannot see into.
    Opaque,
    /// The bytes of the numbers themselves, without any pointer or lock around them.
    NumberBytes,
    /// Floats that an `f32` cannot hold.
    WideFloats,
    /// For a root: the live bytes of the whole heap, where those were known.
    LiveBytes,
}

impl Amount {
    /// Every variant, in order.
    pub const ALL: [Amount; 13] = [
        Amount::Blocks,
        Amount::HeapBytes,
        Amount::SpareBytes,
        Amount::EstimatedBytes,
        Amount::DuplicateBytes,
        Amount::DuplicateMargin,
        Amount::Pointers,
        Amount::Pointees,
        Amount::Skipped,
        Amount::Opaque,
        Amount::NumberBytes,
        Amount::WideFloats,
        Amount::LiveBytes,
    ];

    /// The word for this amount in json.
    pub fn word(self) -> &'static str {
        match self {
            Amount::Blocks => "blocks",
            Amount::HeapBytes => "heap_bytes",
            Amount::SpareBytes => "spare_bytes",
            Amount::EstimatedBytes => "estimated_bytes",
            Amount::DuplicateBytes => "duplicate_bytes",
            Amount::DuplicateMargin => "duplicate_margin",
            Amount::Pointers => "pointers",
            Amount::Pointees => "pointees",
            Amount::Skipped => "skipped",
            Amount::Opaque => "opaque",
            Amount::NumberBytes => "number_bytes",
            Amount::WideFloats => "wide_floats",
            Amount::LiveBytes => "live_bytes",
        }
    }
}

/// A sum for each [`Amount`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amounts(pub [u64; Amount::ALL.len()]);

impl Amounts {
    /// The sum of `amount`.
    pub fn get(&self, amount: Amount) -> u64 {
        self.0[amount as usize]
    }

    /// Adds `more` to the sum of `amount`.
    #[inline]
    pub fn add(&mut self, amount: Amount, more: u64) {
        self.0[amount as usize] = self.get(amount).saturating_add(more);
    }
}

/// One variant of an enum.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VariantCount {
    pub name: String,
    /// The bytes of its fields.
    pub size: u64,
    /// It is 0 for a variant that was never found.
    pub count: u64,
}

/// What a row has beside its count and its values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CensusRow {
    pub shape: Shape,
    /// The type that this row is, or is a field of. It is empty for the root and what is inside it.
    pub owner: String,
    /// The type of the field.
    pub type_name: String,
    /// The row's number among the fields of its owner, from 1. What is inside a field has the field's
    /// number, and the root has 0.
    pub position: u32,
    /// The bytes of the field or of the type itself.
    pub size: u64,
    /// The bytes of a type that are in no field. For an enum, those beside its largest variant.
    pub padding: u64,
    /// The number of censuses at this place, with those that did not come to this row.
    pub censuses: u64,
    pub amounts: Amounts,
    /// The type of the [opaque](Amount::Opaque) values.
    pub opaque_type: String,
    /// The contents of a string or of bytes, over all censuses. A window does not know them.
    pub distinct: Option<Distinct>,
    /// In the order of their declaration.
    pub variants: Vec<VariantCount>,
}

impl CensusRow {
    /// Adds `other`, which has the same name.
    pub fn merge(&mut self, other: &CensusRow) {
        match (&mut self.distinct, &other.distinct) {
            (Some(ours), Some(theirs)) => ours.merge(theirs),
            (None, theirs) if self.shape != Shape::Text => self.distinct.clone_from(theirs),
            (ours, None) if other.shape == Shape::Text => *ours = None,
            _ => {}
        }
        // These differ only between builds, or types of one name. Any rule will do that ignores order.
        for (ours, theirs) in [
            (&mut self.owner, &other.owner),
            (&mut self.type_name, &other.type_name),
            (&mut self.opaque_type, &other.opaque_type),
        ] {
            if *ours < *theirs {
                ours.clone_from(theirs);
            }
        }
        self.shape = self.shape.max(other.shape);
        self.position = self.position.max(other.position);
        (self.size, self.padding) = (self.size, self.padding).max((other.size, other.padding));
        self.censuses = self.censuses.saturating_add(other.censuses);
        Amount::ALL.into_iter().for_each(|it| self.amounts.add(it, other.amounts.get(it)));
        for (at, theirs) in other.variants.iter().enumerate() {
            match self.variant(&theirs.name, at).map(|at| &mut self.variants[at]) {
                Some(ours) => {
                    ours.size = ours.size.max(theirs.size);
                    ours.count = ours.count.saturating_add(theirs.count);
                }
                None => self.variants.push(theirs.clone()),
            }
        }
    }

    /// What was found after `earlier`, a reading of the same row.
    pub fn since(&self, earlier: &CensusRow) -> CensusRow {
        let mut window = CensusRow { distinct: None, ..self.clone() };
        window.censuses = self.censuses.saturating_sub(earlier.censuses);
        for (sum, earlier) in window.amounts.0.iter_mut().zip(earlier.amounts.0) {
            *sum = sum.saturating_sub(earlier);
        }
        for (at, ours) in window.variants.iter_mut().enumerate() {
            let earlier =
                earlier.variant(&ours.name, at).map_or(0, |at| earlier.variants[at].count);
            ours.count = ours.count.saturating_sub(earlier);
        }
        window
    }

    /// The index of the variant `name`, which is most likely `usual`.
    fn variant(&self, name: &str, usual: usize) -> Option<usize> {
        let is_named = |at: &usize| self.variants.get(*at).is_some_and(|it| it.name == name);
        [usual].into_iter().chain(0..self.variants.len()).find(is_named)
    }

    /// What the mean census has of `total`, which is over all censuses.
    pub fn mean(&self, total: u64) -> Number {
        match self.censuses.max(1) {
            censuses if total.is_multiple_of(censuses) => (total / censuses).into(),
            censuses => (total as f64 / censuses as f64).into(),
        }
    }

    /// What the mean census has of `amount`, unless this is the row of a type.
    pub fn of_field(&self, amount: Amount) -> Option<Number> {
        (!self.shape.is_type()).then(|| self.mean(self.amounts.get(amount)))
    }

    /// The variant that sets the size of an enum. Of several, it is the most frequent.
    pub fn largest_variant(&self) -> Option<&VariantCount> {
        self.variants.iter().max_by_key(|variant| (variant.size, variant.count))
    }

    /// The bytes that the smaller variants of an enum leave unused, beside its largest.
    pub fn unused_bytes(&self) -> u64 {
        let largest = self.largest_variant().map_or(0, |variant| variant.size);
        let unused = self.variants.iter().map(|it| (largest - it.size).saturating_mul(it.count));
        unused.fold(0, u64::saturating_add)
    }

    /// Whether this is the row of the value that the census was given.
    pub fn is_root(&self) -> bool {
        self.owner.is_empty() && self.position == 0
    }
}
