//! Hashes short words in Rust and long ones in C. The probes of both come in one report, where the
//! event "bytes hashed" has the hits of both.

// Without this line, rustc would not link the library that the C probes call.
use vprof_c as _;

unsafe extern "C" {
    fn hash_bytes(bytes: *const u8, length: usize) -> u32;
}

fn hash(word: &str) -> u32 {
    if vprof::nvprof!("in C", word.len() > 4) {
        // SAFETY: the pointer is to as many bytes as the length says.
        return unsafe { hash_bytes(word.as_ptr(), word.len()) };
    }
    vprof::nvprof!("bytes hashed", word.len());
    word.bytes().fold(0, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

fn main() {
    let text = "Probes in C and in Rust share one report";
    println!("{:08x}", text.split(' ').map(hash).fold(0, u32::wrapping_add));
}
