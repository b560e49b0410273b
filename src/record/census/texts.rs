//! The strings of one row: how many are distinct, and how many bytes repeat an earlier string.
//!
//! Each distinct string is kept as its hash and its length. When there are [`SAMPLE_LIMIT`], they become
//! a sample, in which a string stays with a chance of its length over a *threshold*. Whether it stays
//! follows from its hash, so all its copies share one fate. A string in the sample then stands for the
//! threshold's bytes, or for its own if it is longer.

use std::collections::HashMap;

use super::Mixing;
use crate::stats::distinct::{self, Distinct, EXACT_LIMIT, REGISTERS};

/// The most strings that are kept. It is the capacity of a hash table of 65,536 places.
const SAMPLE_LIMIT: usize = 57_344;
/// The standard errors in the margin of an estimate.
const ERRORS_IN_MARGIN: f64 = 4.0;

#[derive(Default)]
pub struct Texts {
    bytes: u64,
    /// From a hash to a length.
    sample: HashMap<u64, u64, Mixing>,
    /// The logarithm of the threshold. At 0, the sample has all strings.
    level: u32,
    /// Those of a [`Distinct`], once there is a threshold.
    registers: Vec<u8>,
}

impl Texts {
    #[inline]
    pub fn add(&mut self, text: &[u8]) {
        let (hash, len) = (distinct::hash_of_bytes(text), text.len() as u64);
        self.bytes += len;
        if self.level > 0 {
            distinct::raise(&mut self.registers, hash);
            if !stays(hash, len, self.level) {
                return;
            }
        }
        self.sample.insert(hash, len);
        if self.sample.len() == SAMPLE_LIMIT {
            self.thin();
        }
    }

    #[cold]
    fn thin(&mut self) {
        self.fill_registers();
        // Removing entries would leave marks in the table, for which it would grow.
        let mut kept = Vec::from_iter(self.sample.drain());
        while kept.len() > SAMPLE_LIMIT * 3 / 4 {
            self.level += 1;
            kept.retain(|&(hash, len)| stays(hash, len, self.level));
        }
        self.sample.extend(kept);
    }

    fn fill_registers(&mut self) {
        if self.registers.is_empty() {
            self.registers = vec![0; REGISTERS];
            self.sample.keys().for_each(|&hash| distinct::raise(&mut self.registers, hash));
        }
    }

    /// The bytes in duplicates, and how far that can be off.
    pub fn duplicate_bytes(&self) -> (u64, u64) {
        let threshold = if self.level == 0 { 0 } else { 1 << self.level };
        let (mut distinct_bytes, mut variance) = (0, 0_u128);
        for &len in self.sample.values() {
            distinct_bytes += len.max(threshold);
            variance += u128::from(threshold) * u128::from(threshold.saturating_sub(len));
        }
        let margin = ERRORS_IN_MARGIN * (variance as f64).sqrt();
        (self.bytes.saturating_sub(distinct_bytes), margin.ceil() as u64)
    }

    pub fn into_distinct(mut self) -> Distinct {
        if self.level == 0 && self.sample.len() <= EXACT_LIMIT {
            return Distinct::of(self.sample.into_keys());
        }
        self.fill_registers();
        Distinct::Registers(self.registers)
    }
}

fn stays(hash: u64, len: u64, level: u32) -> bool {
    (u128::from(hash) << level) >> u64::BITS < u128::from(len)
}
