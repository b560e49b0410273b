//! The rows of a census, and sets of distinct things, as they are saved.

use super::{MemberWriter, Members, members};
use crate::stats::census::{Amount, Amounts, CensusRow, VariantCount};
use crate::stats::distinct::{Distinct, KEPT_BITS};

/// The digits of base 64, in which hashes and registers are saved.
pub const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// The bits of a digit.
pub const DIGIT_BITS: u32 = DIGITS.len().ilog2();
/// The digits of a hash.
pub const HASH_DIGITS: u32 = KEPT_BITS / DIGIT_BITS;

members!(CensusRow {
    required "shape" => shape,
    optional "owner" => owner,
    required "type" => type_name,
    optional "position" => position,
    required "size" => size,
    optional "padding" => padding,
    required "censuses" => censuses,
    flatten => amounts,
    optional "opaque_type" => opaque_type,
    optional "distinct" => distinct,
    optional "variants" => variants,
});

members!(VariantCount {
    required "name" => name,
    required "size" => size,
    required "count" => count,
});

impl Members for Box<CensusRow> {
    fn write_members(&self, writer: &mut impl MemberWriter) {
        CensusRow::write_members(self, writer);
    }

    #[cfg(feature = "load")]
    fn read_members<R: super::MemberReader>(
        &mut self,
        reader: &mut R,
    ) -> std::ops::ControlFlow<R::Outcome> {
        CensusRow::read_members(self, reader)
    }
}

/// Each amount is an optional member, under its own word.
impl Members for Amounts {
    fn write_members(&self, writer: &mut impl MemberWriter) {
        Amount::ALL
            .into_iter()
            .for_each(|amount| writer.optional(amount.word(), &self.get(amount)));
    }

    #[cfg(feature = "load")]
    fn read_members<R: super::MemberReader>(
        &mut self,
        reader: &mut R,
    ) -> std::ops::ControlFlow<R::Outcome> {
        Amount::ALL
            .into_iter()
            .try_for_each(|it| reader.optional(it.word(), &mut self.0[it as usize]))
    }
}

/// A [`Distinct`]. It has `hashes`, each as [`HASH_DIGITS`] digits, or `registers`, each as one.
#[derive(Default)]
pub struct SavedDistinct {
    pub hashes: String,
    pub registers: String,
}

members!(SavedDistinct {
    optional "hashes" => hashes,
    optional "registers" => registers,
});

impl From<&Distinct> for SavedDistinct {
    fn from(distinct: &Distinct) -> SavedDistinct {
        let digit = |bits: u64| char::from(DIGITS[bits as usize % DIGITS.len()]);
        let mut saved = SavedDistinct::default();
        match distinct {
            Distinct::Hashes(hashes) => saved.hashes.extend(hashes.iter().flat_map(|&hash| {
                (0..HASH_DIGITS).rev().map(move |place| digit(hash >> (place * DIGIT_BITS)))
            })),
            Distinct::Registers(ranks) => {
                saved.registers.extend(ranks.iter().map(|&rank| digit(rank.into())));
            }
        }
        saved
    }
}
