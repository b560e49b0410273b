//! Tells the build scripts of dependents where `vprof.h` is.

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::metadata=include={package}/include");
    // So that a dependent compiles its C again when the header changes.
    println!("cargo::rerun-if-changed=include/vprof.h");
}
