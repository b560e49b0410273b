//! A profile in a small part of its usual memory, of which buckets take by far the most.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use vprof::__cli::{self, Distribution, Model, Spread};
use vprof::Profile;

/// A profile whose buckets are compressed.
#[derive(Default)]
pub struct Packed {
    /// The profile, in which each distribution has all its hits in one bucket.
    outline: Model,
    /// For each distribution, the number of its buckets and of its tiny values, and then each bucket's
    /// step from the one before and its count.
    buckets: Box<[u8]>,
}

/// A [`Packed`] report of one process whose outline is compressed too, which takes longer to undo.
pub struct Archived {
    outline: Box<[u8]>,
    buckets: Box<[u8]>,
}

impl Packed {
    pub fn new(profile: Profile) -> Packed {
        let (mut outline, mut bytes) = (__cli::into_model(profile), Vec::new());
        for distribution in distributions(&mut outline) {
            let Distribution { buckets, tiny, .. } = distribution;
            [buckets.len() as u64, *tiny].into_iter().for_each(|it| put(&mut bytes, it));
            let mut previous: i32 = 0;
            for &(number, count) in &*buckets {
                put(&mut bytes, u64::from(number.wrapping_sub(previous) as u32));
                put(&mut bytes, count);
                previous = number;
            }
            // The outline must stay a sound profile, and zero's bucket can lie outside the extremes.
            if let Some(&(number, _)) = buckets.iter().find(|&&(number, _)| number != 0) {
                (distribution.buckets, distribution.tiny) =
                    (vec![(number, distribution.count())], 0);
            }
        }
        Packed { outline, buckets: deflated(&bytes) }
    }

    /// All of the profile but its buckets.
    pub fn outline(&self) -> &Model {
        &self.outline
    }

    pub fn unpacked(&self) -> Profile {
        with_buckets(self.outline.clone(), &self.buckets)
    }

    pub fn archived(&self) -> Archived {
        let outline = deflated(__cli::to_json(&self.outline).as_bytes());
        Archived { outline, buckets: self.buckets.clone() }
    }
}

impl Archived {
    pub fn unpacked(&self) -> Profile {
        let json = String::from_utf8(inflated(&self.outline)).expect("JSON is text");
        let outline = Profile::from_json(&json).expect("a report that was loaded loads again");
        with_buckets(__cli::into_model(outline), &self.buckets)
    }
}

fn with_buckets(mut outline: Model, buckets: &[u8]) -> Profile {
    let mut bytes = inflated(buckets).into_iter();
    for distribution in distributions(&mut outline) {
        let (len, mut number) = (take(&mut bytes), 0_i32);
        distribution.tiny = take(&mut bytes);
        let bucket = |_| {
            number = number.wrapping_add(take(&mut bytes) as i32);
            (number, take(&mut bytes))
        };
        distribution.buckets = (0..len).map(bucket).collect();
    }
    __cli::profile(outline)
}

fn distributions(model: &mut Model) -> impl Iterator<Item = &mut Distribution> {
    model.sites.iter_mut().flat_map(|site| {
        let of_values = site.recorded.series.iter_mut().filter_map(|it| match &mut it.spread {
            Spread::Auto(distribution) => Some(distribution),
            Spread::Bounded(_) => None,
        });
        let keys = site.recorded.keys.iter_mut().flat_map(|keys| keys.keys.values_mut());
        of_values.chain(keys.filter_map(|key| key.distribution.as_mut()))
    })
}

/// Writes `number` seven bits at a time. The top bit of a byte says that another follows.
fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut impl Iterator<Item = u8>) -> u64 {
    let mut number = 0;
    for (at, byte) in bytes.enumerate() {
        number |= u64::from(byte & 0x7F) << (7 * at);
        if byte < 0x80 {
            break;
        }
    }
    number
}

fn deflated(bytes: &[u8]) -> Box<[u8]> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
    let packed: io::Result<_> = encoder.write_all(bytes).and_then(|()| encoder.finish());
    packed.expect("a `Vec` takes any bytes").into()
}

fn inflated(packed: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    if !packed.is_empty() {
        DeflateDecoder::new(packed).read_to_end(&mut bytes).expect("`deflated` made these");
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_changes_no_figure() {
        let saved = include_str!("../../../../tests/fixtures/release-0.1/saved.json");
        for json in [saved, include_str!("../../../../tests/fixtures/v2.json")] {
            let profile = Profile::from_json(json).unwrap();
            let packed = Packed::new(profile.clone());
            for unpacked in [packed.unpacked(), packed.archived().unpacked()] {
                assert_eq!(__cli::model(&unpacked).sites, __cli::model(&profile).sites);
            }
        }
    }
}
