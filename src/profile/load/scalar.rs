//! The numbers and words of a saved profile.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Unexpected, Visitor};

use crate::profile::json::SAFE_INTEGER;
use crate::profile::model::Naming;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::series::Unit;

/// Any number, as `Json::number` writes it.
#[derive(Clone, Copy)]
pub struct Figure(pub Number);

impl Figure {
    /// The integer, unless this is a float that is not whole or may have been rounded.
    #[inline]
    pub fn whole(self) -> Option<i128> {
        match self.0 {
            Number::Int(int) => Some(int),
            Number::Float(float) => (float.fract() == 0.0 && float.abs() <= SAFE_INTEGER as f64)
                .then_some(float as i128),
        }
    }
}

impl<'de> Deserialize<'de> for Figure {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Figure, D::Error> {
        from.deserialize_any(FigureVisitor).map(Figure)
    }
}

struct FigureVisitor;

impl Visitor<'_> for FigureVisitor {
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
}

/// An integer in the range of `T`.
#[derive(Clone, Copy, Default)]
pub struct Whole<T>(pub T);

impl<'de, T: TryFrom<i128>> Deserialize<'de> for Whole<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Whole<T>, D::Error> {
        let figure = Figure::deserialize(from)?;
        figure.whole().and_then(|int| T::try_from(int).ok()).map(Whole).ok_or_else(|| {
            let wanted = std::any::type_name::<T>();
            let found = match figure.0 {
                Number::Int(int) => int.to_string(),
                Number::Float(float) => format!("{float:?}"),
            };
            Error::custom(format_args!(
                "expected an exact integer that fits {wanted}, found {found}"
            ))
        })
    }
}

/// A list in which bucket numbers and their counts alternate.
pub struct Buckets(pub Vec<(i32, u64)>);

impl<'de> Deserialize<'de> for Buckets {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Buckets, D::Error> {
        from.deserialize_seq(Buckets(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Buckets {
    type Value = Buckets;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of bucket numbers, each followed by its count")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Buckets, A::Error> {
        while let Some(Whole(number)) = list.next_element()? {
            let Some(Whole(count)) = list.next_element()? else {
                return Err(Error::invalid_length(2 * self.0.len() + 1, &self));
            };
            self.0.push((number, count));
        }
        Ok(self)
    }
}

/// A type that is saved as one of a few words.
pub trait Worded: Copy + 'static {
    const ALL: &[Self];
    const WORD: fn(Self) -> &'static str;
}

macro_rules! worded {
    ($($type:ident: $($variant:ident)*;)*) => {$(
        impl Worded for $type {
            const ALL: &[$type] = &[$($type::$variant),*];
            // The match stops the build when a variant is missing from the list.
            const WORD: fn($type) -> &'static str = |value| match value {
                $($type::$variant)|* => value.word(),
            };
        }
    )*};
}
worded! {
    Kind: Value Histogram Key Calls Time Block;
    Naming: Code Event RunTime;
    Unit: Plain Bool Nanos;
    KeyType: Int Bool Char Str LongStr Variant Location Tuple;
}

/// The value that a word stands for.
pub struct Word<T>(pub T);

impl<'de, T: Worded> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Word<T>, D::Error> {
        from.deserialize_str(WordVisitor(T::ALL)).map(Word)
    }
}

struct WordVisitor<T: 'static>(&'static [T]);

impl<T: Worded> Visitor<'_> for WordVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<&str> = self.0.iter().copied().map(T::WORD).collect();
        write!(f, "one of {}", words.join(", "))
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<T, E> {
        let found = self.0.iter().copied().find(|&value| T::WORD(value) == word);
        found.ok_or_else(|| E::invalid_value(Unexpected::Str(word), &self))
    }
}
