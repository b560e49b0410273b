//! The two wire types of Protocol Buffers that a pprof profile needs.

const VARINT: u64 = 0;
const LENGTH_DELIMITED: u64 = 2;

/// A message in the making.
#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    /// Adds an integer field.
    pub fn number(&mut self, field: u64, number: u64) -> &mut Message {
        self.varint(field << 3 | VARINT);
        self.varint(number);
        self
    }

    /// Adds a string or bytes field.
    pub fn bytes(&mut self, field: u64, bytes: &[u8]) -> &mut Message {
        self.varint(field << 3 | LENGTH_DELIMITED);
        self.varint(bytes.len() as u64);
        self.0.extend(bytes);
        self
    }

    /// Adds a packed list of integers.
    pub fn numbers(&mut self, field: u64, numbers: impl IntoIterator<Item = u64>) -> &mut Message {
        self.nested(field, |list| numbers.into_iter().for_each(|number| list.varint(number)))
    }

    /// Adds a message, whose fields `fill` writes.
    pub fn nested(&mut self, field: u64, fill: impl FnOnce(&mut Message)) -> &mut Message {
        let mut inner = Message::default();
        fill(&mut inner);
        self.bytes(field, &inner.0)
    }

    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }
}
