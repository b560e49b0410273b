//! A report that is kept for later in a small part of its usual memory.

use std::cell::OnceCell;
use std::io::{self, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use vprof::{Format, Profile};

/// A profile as compressed JSON, until it is first needed.
pub struct Packed {
    bytes: Box<[u8]>,
    unpacked: OnceCell<Profile>,
}

impl Packed {
    pub fn new(profile: &Profile) -> Packed {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        let written = encoder.write_all(profile.render(Format::Json).as_bytes());
        let bytes = written.and_then(|()| encoder.finish()).expect("a `Vec` takes any bytes");
        Packed { bytes: bytes.into(), unpacked: OnceCell::new() }
    }

    /// The empty profile.
    pub fn empty() -> Packed {
        Packed { bytes: Box::default(), unpacked: Profile::default().into() }
    }

    pub fn get(&self) -> &Profile {
        self.unpacked.get_or_init(|| {
            let json = io::read_to_string(DeflateDecoder::new(&*self.bytes));
            let profile = json.ok().and_then(|json| Profile::from_json(&json).ok());
            profile.expect("a profile that was loaded can be saved and loaded again")
        })
    }
}
