//! A small JSON writer.
//!
//! The default build must not depend on serde_json: its `PartialEq<Value>` impls on the primitives
//! break type inference in the crate being probed.

use std::fmt::Write;

use crate::stats::number::Number;

/// The greatest magnitude that survives a tool, such as a pretty-printer, whose numbers are floats.
pub const SAFE_INTEGER: u64 = (1 << 53) - 1;

/// JSON text in the making.
#[derive(Debug, Default)]
pub struct Json {
    text: String,
    /// Whether the next member needs a comma before it.
    after_member: bool,
    depth: usize,
}

impl Json {
    /// The text.
    pub fn finish(self) -> String {
        self.text
    }

    /// The number of objects and arrays that are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Writes an object, whose members `members` writes, each as a `key` and a value.
    pub fn object(&mut self, members: impl FnOnce(&mut Json)) {
        self.enclosed('{', members, '}');
    }

    /// Writes an array with a value, or several, for each of `items`.
    pub fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Json, T),
    ) {
        self.enclosed('[', |json| items.into_iter().for_each(|item| write(json, item)), ']');
    }

    /// Starts a new line for the next member.
    pub fn line(&mut self) -> &mut Json {
        self.member().push('\n');
        self.after_member = false;
        self
    }

    /// Writes the key of an object's member.
    pub fn key(&mut self, key: &str) -> &mut Json {
        self.string(key);
        self.text.push(':');
        self.after_member = false;
        self
    }

    /// Writes a string. Control characters are escaped, so the text is safe on a terminal.
    pub fn string(&mut self, string: &str) {
        let text = self.member();
        text.push('"');
        for letter in string.chars() {
            match letter {
                '"' | '\\' => text.extend(['\\', letter]),
                '\n' => text.push_str("\\n"),
                _ if letter.is_control() => _ = write!(text, "\\u{:04x}", u32::from(letter)),
                _ => text.push(letter),
            }
        }
        text.push('"');
    }

    /// Writes a number. A float always has a point or an exponent, and one that is not finite is
    /// the string `"NaN"`, `"inf"` or `"-inf"`. An integer beyond [`SAFE_INTEGER`] is a string too.
    pub fn number(&mut self, number: impl Into<Number>) {
        let text = self.member();
        let _ = match number.into() {
            Number::Int(int) if (0..=SAFE_INTEGER.into()).contains(&int) => {
                return push_digits(text, int as u64);
            }
            Number::Int(int) if int.unsigned_abs() <= SAFE_INTEGER.into() => write!(text, "{int}"),
            Number::Int(int) => write!(text, "\"{int}\""),
            Number::Float(float) if float.is_finite() => write!(text, "{float:?}"),
            Number::Float(float) => write!(text, "\"{float}\""),
        };
    }

    /// Writes `true` or `false`.
    pub fn bool(&mut self, value: bool) {
        self.member().push_str(if value { "true" } else { "false" });
    }

    /// Writes `null`.
    pub fn null(&mut self) {
        self.member().push_str("null");
    }

    fn enclosed(&mut self, open: char, members: impl FnOnce(&mut Json), close: char) {
        self.member().push(open);
        self.after_member = false;
        self.depth += 1;
        members(self);
        self.depth -= 1;
        self.text.push(close);
        self.after_member = true;
    }

    fn member(&mut self) -> &mut String {
        if std::mem::replace(&mut self.after_member, true) {
            self.text.push(',');
        }
        &mut self.text
    }
}

/// A profile is mostly bucket numbers and counts, and `write!` takes several times as long for each.
fn push_digits(text: &mut String, number: u64) {
    let (high, low) = (number / 10_000, (number % 10_000) as u32);
    let mut len = 4;
    if high > 0 {
        push_digits(text, high);
    } else {
        len = 1 + usize::from(low >= 10) + usize::from(low >= 100) + usize::from(low >= 1000);
    }
    // Writing four digits and cutting some off has no branch that depends on the length.
    let (end, padded) = (text.len() + len, low * [1000, 100, 10, 1][len - 1]);
    text.extend([1000, 100, 10, 1].map(|unit| char::from(b'0' + (padded / unit % 10) as u8)));
    text.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serde_json_reads_back_every_string_and_number() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let top = random.choice(['\u{7f}', '\u{100}', char::MAX]).unwrap();
            let string: String = (0..random.usize(0..12)).map(|_| random.char(..=top)).collect();
            let int = random.i128(..) >> random.u32(0..128);
            let float = Some(f64::from_bits(random.u64(..)))
                .filter(|float| float.is_finite())
                .unwrap_or(-0.0);
            let mut json = Json::default();
            json.array([()], |json, ()| {
                json.string(&string);
                json.line().number(int);
                json.number(float);
            });
            let read: (String, serde_json::Value, f64) =
                serde_json::from_str(&json.finish()).unwrap();
            let whole = match &read.1 {
                serde_json::Value::String(digits) => digits.parse().unwrap(),
                number => number.as_f64().unwrap() as i128,
            };
            assert_eq!((read.0, whole, read.2.to_bits()), (string, int, float.to_bits()));
        }
    }
}
