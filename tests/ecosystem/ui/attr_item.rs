#[vprof::calls]
pub struct Plain;

#[vprof::time]
pub const LIMIT: fn() = main;

#[vprof::blocks]
pub const fn early() {}

pub trait Shape {
    #[vprof::calls]
    fn area(&self) -> f64;
}

fn main() {
    // The items are still there, so nothing else is reported.
    let _ = (Plain, LIMIT, early());
}
