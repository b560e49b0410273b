//! A small LZ77 matcher, probed to answer the questions that come up when tuning one.
//!
//! `cargo run --release --example lz77 [FILE]`

use std::process::ExitCode;
use std::{env, fs};

use vprof::{nhprof, nvprof, vprof};

const WINDOW: usize = 32 * 1024;
const MIN_MATCH: usize = 3;
const MAX_MATCH: usize = 258;
const MAX_CHAIN: usize = 64;

/// For each hash of three bytes, the places where it has occurred, latest first.
struct Chains {
    head: Vec<Option<usize>>,
    previous: Vec<Option<usize>>,
}

impl Chains {
    fn insert(&mut self, input: &[u8], at: usize) {
        if let Some(&[a, b, c]) = input[at..].first_chunk() {
            let hash = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9E37_79B1) >> 17;
            self.previous[at] = self.head[hash as usize].replace(at);
        }
    }

    /// The length and distance of the longest match for `at`, which has been inserted.
    fn longest_match(&self, input: &[u8], at: usize) -> (usize, usize) {
        let earlier = std::iter::successors(self.previous[at], |&from| self.previous[from]);
        let (mut best, mut steps) = ((0, 0), 0);
        for from in earlier.take_while(|from| at - from <= WINDOW).take(MAX_CHAIN) {
            let pairs = input[from..].iter().zip(&input[at..]).take(MAX_MATCH);
            let len = pairs.take_while(|(old, new)| old == new).count();
            if nvprof!("better step", len > best.0) {
                best = (len, at - from);
            }
            steps += 1;
        }
        vprof!(steps);
        best
    }
}

/// The number of literals and matches that cover `input`.
fn count_tokens(input: &[u8]) -> usize {
    let mut chains = Chains { head: vec![None; 1 << 15], previous: vec![None; input.len()] };
    let (mut at, mut tokens) = (0, 0);
    while at < input.len() {
        chains.insert(input, at);
        let (len, distance) = chains.longest_match(input, at);
        if len >= MIN_MATCH {
            vprof!(len);
            nhprof!("distance", distance, [256, 4096]);
            (at + 1..at + len).for_each(|inside| chains.insert(input, inside));
            at += len;
        } else {
            at += 1;
        }
        tokens += 1;
    }
    tokens
}

fn main() -> ExitCode {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/LICENSE-APACHE");
    let path = env::args_os().nth(1).unwrap_or(default.into());
    match fs::read(&path) {
        Ok(input) => {
            println!("{} bytes in {} tokens", input.len(), count_tokens(&input));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("cannot read {}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}
