//! Reading the numbers and words of a saved profile.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::object::{Name, Parsed};
use crate::profile::json::SAFE_INTEGER;
use crate::profile::model::Naming;
use crate::profile::schema::Buckets;
use crate::profile::schema::Read;
use crate::stats::accuracy::Accuracy;
use crate::stats::census::Shape;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::series::Unit;

/// The integer that `number` is, unless it is a float that is not whole or may have been rounded.
#[inline]
pub fn whole(number: Number) -> Option<i128> {
    match number {
        Number::Int(int) => Some(int),
        Number::Float(float) => {
            (float.fract() == 0.0 && float.abs() <= SAFE_INTEGER as f64).then_some(float as i128)
        }
    }
}

/// Any number, as `Json::number` writes it.
impl Read for Number {
    #[inline]
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Number, D::Error> {
        from.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl<'de> Visitor<'de> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_u64<E>(self, int: u64) -> Result<Number, E> {
        Ok(int.into())
    }

    fn visit_i64<E>(self, int: i64) -> Result<Number, E> {
        Ok(int.into())
    }

    fn visit_f64<E>(self, float: f64) -> Result<Number, E> {
        Ok(float.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Number, E> {
        match text {
            "NaN" => Ok(f64::NAN.into()),
            "inf" => Ok(f64::INFINITY.into()),
            "-inf" => Ok(f64::NEG_INFINITY.into()),
            _ => text.parse().map(Number::Int).map_err(|_| {
                E::invalid_value(Unexpected::Str(text), &"an integer of at most 128 bits")
            }),
        }
    }

    /// Once any crate in the build turns on serde_json's feature `arbitrary_precision`, a float
    /// arrives as a map that only serde_json's own number type can read.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Number, A::Error> {
        let number = serde_json::Number::deserialize(MapAccessDeserializer::new(map))?;
        number.as_f64().map(Number::Float).ok_or_else(|| Error::custom("number out of range"))
    }
}

impl Read for f64 {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
        Number::read(from).map(Number::as_f64)
    }
}

macro_rules! integers {
    ($($int:ident)*) => {$(
        impl Read for $int {
            #[inline]
            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<$int, D::Error> {
                let number = Number::read(from)?;
                let int = whole(number).and_then(|int| $int::try_from(int).ok());
                int.ok_or_else(|| does_not_fit(number, stringify!($int)))
            }
        }
    )*};
}
integers!(u32 u64 usize i32 i64 i128);

#[cold]
fn does_not_fit<E: Error>(number: Number, wanted: &str) -> E {
    let found = match number {
        Number::Int(int) => int.to_string(),
        Number::Float(float) => format!("{float:?}"),
    };
    E::custom(format_args!("expected an exact integer that fits {wanted}, found {found}"))
}

/// A hash, which is saved in hexadecimal.
impl Read for u128 {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<u128, D::Error> {
        let Name(digits) = Name::deserialize(from)?;
        u128::from_str_radix(&digits, 16)
            .map_err(|_| Error::invalid_value(Unexpected::Str(&digits), &"128 bits in hex"))
    }
}

impl Read for bool {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        bool::deserialize(from)
    }
}

impl Read for String {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        String::deserialize(from)
    }
}

impl Read for Buckets {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Buckets, D::Error> {
        from.deserialize_seq(Buckets(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Buckets {
    type Value = Buckets;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of bucket numbers, each followed by its count")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Buckets, A::Error> {
        while let Some(Parsed(number)) = list.next_element()? {
            let Some(Parsed(count)) = list.next_element()? else {
                return Err(Error::invalid_length(2 * self.0.len() + 1, &self));
            };
            self.0.push((number, count));
        }
        Ok(self)
    }
}

/// Implements `Read` for enums that are saved as the `word` of a variant.
macro_rules! words {
    ($($type:ident: $($variant:ident)*;)*) => {$(
        impl Read for $type {
            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<$type, D::Error> {
                // The match stops the build when a variant is missing from the list.
                let word = |variant: $type| match variant {
                    $($type::$variant)|* => variant.word(),
                };
                one_of(&[$($type::$variant),*], word, &Name::deserialize(from)?.0)
            }
        }
    )*};
}
words! {
    Kind: Value Histogram Key Calls Time Block Pair Census Heap;
    Shape: Other Number Bool Option Result Cow Collection Text Struct Enum;
    Naming: Code Event RunTime;
    Unit: Plain Bool Nanos;
    KeyType: Int Bool Char Str LongStr Variant Location Tuple;
}

impl Read for Accuracy {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Accuracy, D::Error> {
        let saved = [Accuracy::Exact, Accuracy::BUCKET, Accuracy::Unknown];
        one_of(&saved, Accuracy::word, &Name::deserialize(from)?.0)
    }
}

fn one_of<T: Copy, E: Error>(
    variants: &[T],
    word: impl Fn(T) -> &'static str,
    found: &str,
) -> Result<T, E> {
    variants.iter().copied().find(|&variant| word(variant) == found).ok_or_else(|| {
        let words = Vec::from_iter(variants.iter().copied().map(word)).join(", ");
        E::invalid_value(Unexpected::Str(found), &format!("one of {words}").as_str())
    })
}
