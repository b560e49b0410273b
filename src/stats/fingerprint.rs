//! A 128-bit hash that is the same in every process, on every platform and in every release.

use core::hash::Hasher;

/// SipHash-2-4 of `bytes` under the keys (0, 0) and (0, 1). Saved profiles hold these values.
#[expect(deprecated, reason = "`DefaultHasher` may change between Rust releases")]
pub fn fingerprint(bytes: &[u8]) -> u128 {
    let half = |key: u64| {
        let mut hasher = core::hash::SipHasher::new_with_keys(0, key);
        hasher.write(bytes);
        u128::from(hasher.finish())
    };
    half(0) << 64 | half(1)
}
