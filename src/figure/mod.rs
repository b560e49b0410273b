//! The figures of a profile. Every output takes them from here, so no two can disagree.
//!
//! A [`Figure`], such as the mean, is read from an [`Item`], such as a probe or a key, or from the
//! [`Whole`] profile. That gives a [`Reading`], which prints itself, or the [`Absence`] of one.

mod census;
mod definition;
mod heap;
mod item;
mod legend;
mod numbers;
mod omission;
mod reading;
mod typical;
mod whole;

pub use crate::stats::accuracy::Accuracy;
pub use definition::{Figure, Quantity};
pub use item::{Absence, Item};
pub use legend::Legend;
pub use numbers::*;
pub use omission::Omission;
pub use reading::{Measure, Reading};
pub use whole::Whole;
