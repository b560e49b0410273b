//! How a type lists the members of its JSON object, once, for both the writer and the loader.

#[cfg(feature = "load")]
use std::ops::ControlFlow;

use crate::profile::json::Json;

/// A type that can be saved as the value of a member. `save` implements it.
pub trait Write {
    /// Writes this as one JSON value.
    fn write(&self, json: &mut Json);
}

/// A type that can be loaded as the value of a member. `load` implements it.
///
/// It is not `Deserialize` itself, because this format has its own way of saving numbers.
#[cfg(feature = "load")]
pub trait Read: Sized {
    /// Reads one JSON value.
    fn read<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error>;
}

/// A type that is saved as a JSON object. [`members!`] implements it.
pub trait Members {
    /// Shows each member to `writer`, in the order in which they are saved.
    fn write_members(&self, writer: &mut impl MemberWriter);

    /// Offers each member to `reader`, in the same order, until it breaks off.
    #[cfg(feature = "load")]
    fn read_members<R: MemberReader>(&mut self, reader: &mut R) -> ControlFlow<R::Outcome>;
}

/// What is shown the members of an object that is being saved.
pub trait MemberWriter: Sized {
    /// A member that every saved object has.
    fn required(&mut self, name: &'static str, value: &impl Write);

    /// A member that is left out when it has its default value.
    fn optional<T: Write + Default + PartialEq>(&mut self, name: &'static str, value: &T) {
        if *value != T::default() {
            self.required(name, value);
        }
    }

    /// The members of `part`, as members of this object.
    fn flatten(&mut self, part: &impl Members) {
        part.write_members(self);
    }
}

/// What is offered the members of an object that is being loaded.
#[cfg(feature = "load")]
pub trait MemberReader: Sized {
    /// What the reader gives when it breaks off.
    type Outcome;

    /// A member that every saved object must have.
    fn required(&mut self, name: &'static str, value: &mut impl Read)
    -> ControlFlow<Self::Outcome>;

    /// A member that keeps its default value if the object lacks it.
    fn optional(&mut self, name: &'static str, value: &mut impl Read)
    -> ControlFlow<Self::Outcome>;

    /// The members of `part`, as members of this object.
    fn flatten(&mut self, part: &mut impl Members) -> ControlFlow<Self::Outcome> {
        part.read_members(self)
    }
}

/// Implements [`Members`]. Each line is `required "name" => field`, `optional "name" => field` or
/// `flatten => field`, and calls the method of that name.
macro_rules! members {
    ($type:ty { $($rule:ident $($name:literal)? => $field:ident,)* }) => {
        impl $crate::profile::schema::Members for $type {
            fn write_members(&self, writer: &mut impl $crate::profile::schema::MemberWriter) {
                $(writer.$rule($($name,)? &self.$field);)*
            }

            #[cfg(feature = "load")]
            fn read_members<R: $crate::profile::schema::MemberReader>(
                &mut self,
                reader: &mut R,
            ) -> ::std::ops::ControlFlow<R::Outcome> {
                // The pattern has no `..`, so a field that is not in the list stops the build.
                let Self { $($field),* } = self;
                $(reader.$rule($($name,)? $field)?;)*
                ::std::ops::ControlFlow::Continue(())
            }
        }
    };
}
pub(super) use members;
