//! Prints what each library computes, which is the same with probes on and off.

#![deny(warnings)]

fn main() {
    println!("{:?}", [edition2018::run(), edition2021::run(), edition2024::run()]);
    #[cfg(feature = "vprof")]
    vprof::nvprof!("everywhere", 1000);
}
