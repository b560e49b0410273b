//! A host program that ends, or hits its probes, in the way that its argument names.

fn main() {
    for value in 1..=100 {
        vprof::nvprof!("work", value);
    }
    println!("done");
}
