//! The number of distinct things, in bounded memory.
//!
//! A thing is known by its [hash](hash_of_words). Up to [`EXACT_LIMIT`] things, the hashes are kept.
//! Past it they give way to the registers of a HyperLogLog, whose standard error is 0.41%. Both forms
//! merge as sets do, so what two threads or two runs have in common is counted once.

use super::accuracy::Accuracy;
use super::key::MIX;

/// Distinct things up to which the count is exact.
pub const EXACT_LIMIT: usize = 4096;
/// The part of its size by which a larger count can be off. It is five standard errors.
const ERROR: f32 = 0.02;
/// The bits of a hash that are kept. They are its highest.
pub const KEPT_BITS: u32 = 48;
/// The number of registers.
pub const REGISTERS: usize = 1 << INDEX_BITS;
/// The highest value of a register.
pub const HIGHEST_RANK: u8 = (KEPT_BITS - INDEX_BITS + 1) as u8;

const INDEX_BITS: u32 = 16;

/// A set that can only be counted and merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Distinct {
    /// The kept bits of each hash, strictly rising. There are at most [`EXACT_LIMIT`].
    Hashes(Vec<u64>),
    /// For each of [`REGISTERS`] parts of the hashes, the highest [rank](register_of) among them.
    Registers(Vec<u8>),
}

impl Default for Distinct {
    fn default() -> Distinct {
        Distinct::Hashes(Vec::new())
    }
}

impl Distinct {
    /// The set of `hashes`, which may repeat.
    pub fn of(hashes: impl Iterator<Item = u64>) -> Distinct {
        let mut all = Distinct::default();
        all.add_kept(&Vec::from_iter(hashes.map(|hash| hash >> (u64::BITS - KEPT_BITS))));
        all
    }

    /// Adds `other`.
    pub fn merge(&mut self, other: &Distinct) {
        match (&mut *self, other) {
            (_, Distinct::Hashes(theirs)) => self.add_kept(theirs),
            (Distinct::Hashes(ours), Distinct::Registers(_)) => {
                let ours = std::mem::take(ours);
                self.clone_from(other);
                self.add_kept(&ours);
            }
            (Distinct::Registers(ours), Distinct::Registers(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
            }
        }
    }

    fn add_kept(&mut self, kept: &[u64]) {
        match self {
            Distinct::Registers(registers) => {
                kept.iter().for_each(|kept| raise(registers, kept << (u64::BITS - KEPT_BITS)));
            }
            Distinct::Hashes(hashes) => {
                hashes.extend(kept);
                hashes.sort();
                hashes.dedup();
                if hashes.len() > EXACT_LIMIT {
                    let hashes = std::mem::take(hashes);
                    *self = Distinct::Registers(vec![0; REGISTERS]);
                    self.add_kept(&hashes);
                }
            }
        }
    }

    /// The number of distinct things, and how well it is known. `all` counts them with their repeats.
    pub fn count_among(&self, all: u64) -> (u64, Accuracy) {
        match self {
            Distinct::Hashes(hashes) => (hashes.len() as u64, Accuracy::Exact),
            Distinct::Registers(registers) => {
                let count = (estimate(registers).round() as u64).max(EXACT_LIMIT as u64 + 1);
                (count.min(all), Accuracy::Estimate { error: ERROR })
            }
        }
    }
}

/// The register that `hash` belongs to, and its *rank*: one more than the zeros that lead its other bits.
#[inline]
pub fn register_of(hash: u64) -> (usize, u8) {
    let rank = ((hash << INDEX_BITS).leading_zeros() + 1) as u8;
    ((hash >> (u64::BITS - INDEX_BITS)) as usize, rank.min(HIGHEST_RANK))
}

/// Adds `hash` to `registers`.
#[inline]
pub fn raise(registers: &mut [u8], hash: u64) {
    let (index, rank) = register_of(hash);
    registers[index] = registers[index].max(rank);
}

/// Ertl's estimator, which needs no second method for small counts. Its correction for full registers
/// is left out, since that matters only near 2^48 things.
fn estimate(registers: &[u8]) -> f64 {
    let mut with_rank = [0_u32; 256];
    registers.iter().for_each(|&rank| with_rank[usize::from(rank)] += 1);
    let all = registers.len() as f64;
    let ranked = with_rank[1..=usize::from(HIGHEST_RANK)].iter().rev();
    let ranked = ranked.fold(0.0, |sum, &count| (sum + f64::from(count)) / 2.0);

    let mut power = f64::from(with_rank[0]) / all;
    let mut empty = power;
    for step in 0..32 {
        power *= power;
        empty += power * f64::from(1_u32 << step);
    }
    all * all / (2.0 * std::f64::consts::LN_2 * (ranked + all * empty))
}

/// Both halves of a product, so that each bit of the result depends on all the bits of `left`.
#[inline]
pub fn folded_product(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

/// A hash that is the same in every process, on every platform and in every release, since saved
/// profiles hold it.
#[inline]
pub fn hash_of_words(words: impl Iterator<Item = u64>) -> u64 {
    /// The first bits of the fractions of π and of e.
    const SEEDS: [u64; 2] = [0x243F_6A88_85A3_08D3, 0xB7E1_5162_8AED_2A6B];
    let hash = words.fold(SEEDS[0], |hash, word| folded_product(hash ^ word, MIX));
    folded_product(folded_product(hash, SEEDS[1]), MIX)
}

/// [`hash_of_words`] for the length of `bytes`, and then their contents.
#[inline]
pub fn hash_of_bytes(bytes: &[u8]) -> u64 {
    let (whole, tail) = bytes.as_chunks::<8>();
    let tail = tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let whole = whole.iter().map(|word| u64::from_le_bytes(*word));
    hash_of_words([bytes.len() as u64].into_iter().chain(whole).chain([tail]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(range: std::ops::Range<u64>) -> Distinct {
        Distinct::of(range.map(|number| hash_of_words([1, number].into_iter())))
    }

    #[test]
    fn the_hashes_are_those_that_saved_profiles_hold() {
        assert_eq!(hash_of_words([1, 7].into_iter()), 15_793_951_797_494_379_512);
        assert_eq!(hash_of_bytes(b"a census of data"), 3_783_288_549_366_018_226);
    }

    #[test]
    fn a_count_is_exact_up_to_the_limit_and_then_within_its_error() {
        assert_eq!(numbers(0..4096).count_among(5000), (4096, Accuracy::Exact));
        let mut registers = [(); 3].map(|()| vec![0; REGISTERS]);
        for count in 1..=1_000_000_u64 {
            raise(&mut registers[0], hash_of_words([1, count].into_iter()));
            raise(&mut registers[1], hash_of_words([1, count << 40].into_iter()));
            raise(&mut registers[2], hash_of_bytes(format!("user-{count}").as_bytes()));
            if [4097, 20_000, 65_536, 170_000, 330_000, 1_000_000].contains(&count) {
                for ratio in registers.iter().map(|it| estimate(it) / count as f64) {
                    assert!((ratio - 1.0).abs() < ERROR.into(), "{count}: {ratio}");
                }
            }
        }
    }

    #[test]
    fn a_merge_is_the_union_in_any_order() {
        for [first, second] in [[0..30, 20..50], [0..3000, 2000..5000], [0..9000, 8990..9100]] {
            let union = numbers(first.start..second.end);
            let [first, second] = [first, second].map(numbers);
            for (mut ours, theirs) in [(first.clone(), &second), (second.clone(), &first)] {
                ours.merge(theirs);
                assert!(ours == union);
            }
        }
    }
}
