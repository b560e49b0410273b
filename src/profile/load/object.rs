//! Reading the objects and lists of a saved profile, by the [schema](crate::profile::schema).
//!
//! Unknown members are refused, so that nothing is lost in a merge and nothing can nest deeper
//! than the format does.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::ControlFlow::{self, Break, Continue};

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{check, figures};
use crate::profile::schema::{MemberReader, Members, Read};
use crate::profile::tree::Tree;
use crate::stats::distinct::Distinct;
use crate::stats::key_counts::KeyCounts;
use crate::stats::pairs::Pairs;
use crate::stats::series::Series;

/// Lets serde read a `T`.
pub struct Parsed<T>(pub T);

impl<'de, T: Read> Deserialize<'de> for Parsed<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        T::read(from).map(Parsed)
    }
}

/// Implements `Read` for types that are saved as another, which the given function checks.
macro_rules! converted {
    ($($type:ty => $convert:path,)*) => {$(
        impl Read for $type {
            fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $convert(Read::read(from)?).map_err(Error::custom)
            }
        }
    )*};
}

converted! {
    Series => figures::series,
    KeyCounts => figures::keys,
    Distinct => figures::distinct,
    Pairs => figures::pairs,
    Tree => check::tree,
}

impl<T: Read> Read for Option<T> {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(from)?.map(|Parsed(value)| value))
    }
}

impl<T: Read> Read for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(ListVisitor(PhantomData))
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::read(from)?.try_into().map_err(|items: Vec<T>| {
            Error::custom(format_args!("expected a list of {N}, found one of {}", items.len()))
        })
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Read> Visitor<'de> for ListVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(Parsed(item)) = list.next_element()? {
            // Most lists have one item, and a `Vec` would start with room for four.
            items.reserve_exact(usize::from(items.is_empty()));
            items.push(item);
        }
        Ok(items)
    }
}

impl<T: Members + Default> Read for T {
    fn read<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(ObjectVisitor(PhantomData))
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Members + Default> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut object = T::default();
        // A bit for each member that has been read, in the order of the schema's list.
        let mut seen: u128 = 0;
        while let Some(Name(name)) = map.next_key()? {
            let mut member = OneMember { name: &name, map: &mut map, bit: 1, input: PhantomData };
            let Break(outcome) = object.read_members(&mut member) else {
                return Err(Error::custom(format_args!("unknown member `{name}`")));
            };
            outcome?;
            if seen & member.bit != 0 {
                return Err(Error::custom(format_args!("the member `{name}` is given twice")));
            }
            seen |= member.bit;
        }
        match object.read_members(&mut FirstMissing { seen }) {
            Break(name) => Err(Error::custom(format_args!("the member `{name}` is missing"))),
            Continue(()) => Ok(object),
        }
    }
}

/// Finds the member called `name`, and reads its value from `map`.
struct OneMember<'a, 'de, A> {
    name: &'a str,
    map: &'a mut A,
    /// The bit of the member that is on offer, and at the end of the one that was read.
    bit: u128,
    input: PhantomData<&'de ()>,
}

impl<'de, A: MapAccess<'de>> MemberReader for OneMember<'_, 'de, A> {
    type Outcome = Result<(), A::Error>;

    #[inline]
    fn required(&mut self, name: &str, value: &mut impl Read) -> ControlFlow<Self::Outcome> {
        if name == self.name {
            return Break(self.map.next_value().map(|Parsed(read)| *value = read));
        }
        self.bit <<= 1;
        Continue(())
    }

    #[inline]
    fn optional(
        &mut self,
        name: &'static str,
        value: &mut impl Read,
    ) -> ControlFlow<Self::Outcome> {
        self.required(name, value)
    }
}

/// Finds the first required member that has not been seen.
struct FirstMissing {
    /// The lowest bit is that of the member on offer.
    seen: u128,
}

impl MemberReader for FirstMissing {
    type Outcome = &'static str;

    fn required(&mut self, name: &'static str, value: &mut impl Read) -> ControlFlow<&'static str> {
        if self.seen & 1 == 0 { Break(name) } else { self.optional(name, value) }
    }

    fn optional(&mut self, _: &'static str, _: &mut impl Read) -> ControlFlow<&'static str> {
        self.seen >>= 1;
        Continue(())
    }
}

/// A member's name, or a word. It is borrowed from the text unless it has escapes.
pub struct Name<'de>(pub Cow<'de, str>);

impl<'de> Deserialize<'de> for Name<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_str(NameVisitor).map(Name)
    }
}

struct NameVisitor;

impl<'de> Visitor<'de> for NameVisitor {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(text.to_owned()))
    }
}
