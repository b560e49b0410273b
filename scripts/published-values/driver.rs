//! Runs the `probed` or the `printed` copies of two crates on a file, or a `race` of compressors.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

const WORDS: &str = r"(fn|let mut|struct) +[a-zA-Z_]+";
const LEVEL: u8 = 6;
const ROUNDS: usize = 101;

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let text = fs::read_to_string(&arguments[2]).expect("the input");
    macro_rules! run {
        ($deflate:ident, $regex:ident) => {{
            black_box($deflate::deflate::compress_to_vec(text.as_bytes(), LEVEL));
            black_box($regex::Regex::new(WORDS).expect("a regex").find_iter(&text).count());
        }};
    }
    match arguments[1].as_str() {
        "probed" => run!(probed_deflate, probed_regex),
        "printed" => run!(printed_deflate, printed_regex),
        _ => race(text.as_bytes()),
    }
}

fn race(input: &[u8]) {
    let seconds = |compress: fn(&[u8], u8) -> Vec<u8>| {
        let start = Instant::now();
        black_box(compress(input, LEVEL));
        start.elapsed().as_secs_f64()
    };
    let ratio = |_| {
        seconds(probed_deflate::deflate::compress_to_vec)
            / seconds(plain_deflate::deflate::compress_to_vec)
    };
    let mut ratios: Vec<f64> = (0..ROUNDS).map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    let (bytes, median) = (input.len(), ratios[ROUNDS / 2]);
    println!("deflate of {bytes} bytes at level {LEVEL}: {median:.3} x the time without probes");
}
