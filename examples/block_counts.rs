//! Which branches of a word wrapper run, and how often each of its functions is called.
//!
//! `cargo run --release --example block_counts`

const TEXT: &str = include_str!("../LICENSE-APACHE");

#[vprof::calls]
mod layout {
    pub fn width(word: &str) -> usize {
        word.chars().count()
    }

    pub fn break_line(text: &mut String) {
        text.push('\n');
    }

    pub fn shorten(word: &str, columns: usize) -> String {
        word.chars().take(columns).collect()
    }
}

#[vprof::blocks]
fn wrap(text: &str, columns: usize) -> String {
    let (mut wrapped, mut used) = (String::new(), 0);
    for word in text.split_whitespace() {
        let width = layout::width(word);
        if used > 0 && used + 1 + width > columns {
            layout::break_line(&mut wrapped);
            used = 0;
        } else if used > 0 {
            wrapped.push(' ');
            used += 1;
        }
        if width > columns {
            wrapped += &layout::shorten(word, columns);
        } else {
            wrapped += word;
        }
        used += width;
    }
    wrapped
}

fn main() {
    println!("{} lines", wrap(TEXT, 60).lines().count());
}
