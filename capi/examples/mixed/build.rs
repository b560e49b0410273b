//! Compiles the C part with its probes on.

fn main() {
    let include = std::env::var("DEP_VPROF_INCLUDE").expect("vprof-c sets it");
    cc::Build::new().file("src/hash.c").include(include).define("DOPROF", None).compile("hash");
    println!("cargo::rerun-if-changed=src/hash.c");
}
