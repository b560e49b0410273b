//! The call graph and call tree of a merge sort that sorts the words of a text and counts them.
//!
//! `cargo run --release --example call_tree`

#[global_allocator]
static ALLOC: vprof::Alloc = vprof::Alloc::system();

const TEXT: &str = include_str!("../LICENSE-APACHE");

#[vprof::time]
fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[vprof::time]
fn sort<T: Ord + Copy>(items: &[T]) -> Vec<T> {
    if items.len() < 2 {
        return items.to_vec();
    }
    let (left, right) = items.split_at(items.len() / 2);
    merge(&sort(left), &sort(right))
}

#[vprof::time]
fn merge<'a, T: Ord + Copy>(mut left: &'a [T], mut right: &'a [T]) -> Vec<T> {
    let mut merged = Vec::with_capacity(left.len() + right.len());
    while let (Some(a), Some(b)) = (left.first(), right.first()) {
        let side = if a <= b { &mut left } else { &mut right };
        merged.extend(side.split_off_first());
    }
    merged.extend(left.iter().chain(right));
    merged
}

#[vprof::time]
fn rank<'a>(sorted: &[&'a str]) -> Vec<(usize, &'a str)> {
    let counts: Vec<_> = sorted.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0])).collect();
    sort(&counts)
}

#[vprof::time]
fn main() {
    let words = words(TEXT);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let ranked = rank(&sort(&words));

    vprof::tprof!("print");
    for (count, word) in ranked.iter().rev().take(3) {
        println!("{count} {word}");
    }
}
