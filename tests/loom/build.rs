//! Tells vprof's files that their atomics are loom's.

fn main() {
    println!("cargo::rustc-cfg=vprof_loom");
}
