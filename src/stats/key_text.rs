//! A key as a profile holds it: its type and its text.

use std::cmp::Ordering;

use super::key::tag;
use super::thread_key;

/// The type of a key. Keys of different types differ even where their text is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyType {
    Int,
    Bool,
    Char,
    /// A string, a byte slice with its escapes, or a thread.
    Str,
    /// A string that was cut: its text ends with the length and fingerprint of the whole.
    LongStr,
    /// The name of a variant, or an `Option` with the key that it holds.
    Variant,
    Location,
    Tuple,
}

impl KeyType {
    /// The word for this type in json.
    pub fn word(self) -> &'static str {
        match self {
            KeyType::Int => "int",
            KeyType::Bool => "bool",
            KeyType::Char => "char",
            KeyType::Str => "str",
            KeyType::LongStr => "long_str",
            KeyType::Variant => "variant",
            KeyType::Location => "location",
            KeyType::Tuple => "tuple",
        }
    }
}

/// A key. Integers sort by value, and the others by text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyText {
    pub key_type: KeyType,
    /// Strings and characters are bare, except inside a tuple.
    pub text: String,
}

impl KeyText {
    /// Reads one key from the words that `Key::words` gave. `None` if they are not a key.
    pub fn decode(words: &mut impl Iterator<Item = u64>) -> Option<KeyText> {
        Self::after(words.next()?, words)
    }

    /// Reads the key that starts with `header`.
    fn after(header: u64, words: &mut impl Iterator<Item = u64>) -> Option<KeyText> {
        let detail = header >> 8;
        let (key_type, text) = match header & 0xFF {
            tag::INT if detail == 0 => (KeyType::Int, words.next()?.to_string()),
            tag::INT => (KeyType::Int, (words.next()? as i64).to_string()),
            tag::WIDE_INT if detail == 0 => (KeyType::Int, wide(words)?.to_string()),
            tag::WIDE_INT => (KeyType::Int, (wide(words)? as i128).to_string()),
            tag::BOOL => (KeyType::Bool, (detail != 0).to_string()),
            tag::CHAR => (KeyType::Char, char::from_u32(detail as u32)?.to_string()),
            tag::STR => (KeyType::Str, String::from_utf8(bytes(header, words)).ok()?),
            tag::LONG_STR => {
                let (print, start) = (wide(words)?, Self::decode(words)?.text);
                (KeyType::LongStr, format!("{start:?}… ({detail} bytes, {print:032x})"))
            }
            tag::VARIANT => match (words.next()?, Self::decode(words)?.text) {
                (0, name) if name.is_empty() => (KeyType::Variant, "(no name)".to_owned()),
                (0, name) => (KeyType::Variant, name),
                (rest, start) => (KeyType::Variant, format!("{start}… ({rest:016x})")),
            },
            tag::LOCATION => {
                let (column, file) = (words.next()?, Self::decode(words)?.text);
                (KeyType::Location, format!("{file}:{detail}:{column}"))
            }
            tag::TUPLE => {
                let members = (0..detail).map(|_| member(words.next()?, words));
                let members: Vec<String> = members.collect::<Option<_>>()?;
                let comma = if detail == 1 { "," } else { "" };
                (KeyType::Tuple, format!("({}{comma})", members.join(", ")))
            }
            tag::OPTION if detail == 0 => (KeyType::Variant, "None".to_owned()),
            tag::OPTION => (KeyType::Variant, format!("Some({})", member(words.next()?, words)?)),
            tag::BYTES => match words.next()? {
                inner if inner & 0xFF == tag::STR => {
                    (KeyType::Str, bytes(inner, words).escape_ascii().to_string())
                }
                inner => {
                    let (print, len) = (wide(words)?, inner >> 8);
                    let start = bytes(words.next()?, words).escape_ascii().to_string();
                    (KeyType::LongStr, format!("b\"{start}\"… ({len} bytes, {print:032x})"))
                }
            },
            tag::THREAD => (KeyType::Str, thread_key::text(detail, &Self::decode(words)?.text)),
            _ => return None,
        };
        Some(KeyText { key_type, text })
    }

    /// The text as Rust would write it, which no key of another type shares.
    pub fn quoted(&self) -> String {
        match (self.key_type, self.text.chars().next()) {
            (KeyType::Str, _) => format!("{:?}", self.text),
            (KeyType::Char, Some(letter)) => format!("{letter:?}"),
            _ => self.text.clone(),
        }
    }

    /// The value of an integer key.
    pub fn as_int(&self) -> Option<i128> {
        (self.key_type == KeyType::Int).then(|| self.text.parse().ok())?
    }
}

/// The text of a key that stands inside a tuple or an `Option`.
fn member(header: u64, words: &mut impl Iterator<Item = u64>) -> Option<String> {
    let key = KeyText::after(header, words)?;
    Some(match (header & 0xFF, key.key_type) {
        (tag::BYTES, KeyType::Str) => format!("b\"{}\"", key.text),
        _ => key.quoted(),
    })
}

/// The payload of the `STR` that starts with `header`.
fn bytes(header: u64, words: &mut impl Iterator<Item = u64>) -> Vec<u8> {
    let len = (header >> 8) as usize;
    words.take(len.div_ceil(8)).flat_map(u64::to_le_bytes).take(len).collect()
}

fn wide(words: &mut impl Iterator<Item = u64>) -> Option<u128> {
    Some(u128::from(words.next()?) | u128::from(words.next()?) << 64)
}

impl Ord for KeyText {
    fn cmp(&self, other: &KeyText) -> Ordering {
        let (left, right) = (&self.text, &other.text);
        let magnitude = || left.len().cmp(&right.len()).then_with(|| left.cmp(right));
        self.key_type.cmp(&other.key_type).then_with(|| {
            match (self.key_type, left.starts_with('-'), right.starts_with('-')) {
                (KeyType::Int, false, false) => magnitude(),
                (KeyType::Int, true, true) => magnitude().reverse(),
                (KeyType::Int, left_negative, right_negative) => right_negative.cmp(&left_negative),
                _ => left.cmp(right),
            }
        })
    }
}

impl PartialOrd for KeyText {
    fn partial_cmp(&self, other: &KeyText) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::key::Key;

    fn round_trip(key: impl Key) -> KeyText {
        let mut words = Vec::new();
        key.words(&mut |word| words.push(word));
        let mut words = words.into_iter();
        let text = KeyText::decode(&mut words).unwrap();
        assert_eq!(words.next(), None);
        text
    }

    #[test]
    fn strings_of_every_short_length_come_back() {
        let letters = "abcdefghijklmnopqrstuvwxyz";
        for len in 0..letters.len() {
            assert_eq!(round_trip(&letters[..len]).text, letters[..len]);
        }
    }

    #[test]
    fn tuples_quote_their_members() {
        let key = (-1_i8, u128::MAX, i128::MIN, ("a, b", 'c'), (true,));
        let expected = format!(r#"(-1, {}, {}, ("a, b", 'c'), (true,))"#, u128::MAX, i128::MIN);
        assert_eq!(round_trip(key).text, expected);
    }

    #[test]
    fn options_and_bytes_read_as_rust_writes_them() {
        assert_eq!(round_trip(None::<u8>).text, "None");
        assert_eq!(round_trip(Some(Some("a"))).text, r#"Some(Some("a"))"#);
        assert_eq!(round_trip(b"GET \xff\\\n").text, r"GET \xff\\\n");
        assert_eq!(round_trip((vec![0_u8], Some(&b""[..]))).text, r#"(b"\x00", Some(b""))"#);

        let (mut long, start) = (vec![0xff_u8; 300], r"\xff".repeat(256));
        let first = round_trip(&long);
        assert!(first.text.starts_with(&format!("b\"{start}\"… (300 bytes, ")), "{first:?}");
        long[299] = 0;
        assert_ne!(round_trip(&long), first);
    }

    #[test]
    fn integers_sort_by_value() {
        let keys = [-100, -9, -1, 0, 9, 10, 100].map(round_trip);
        assert!(keys.is_sorted());
    }
}
