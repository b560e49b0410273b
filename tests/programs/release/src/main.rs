//! Uses every public item and macro form of vprof 0.1. Do not edit it: it stands for code that users
//! have already written, and `tests/fixtures/release-0.1` holds what that release made of it.

#![deny(warnings)]

mod functions;
mod probes;
mod reading;

use std::alloc::System;

#[global_allocator]
static ALLOC: vprof::Alloc<System> = vprof::Alloc::new(System);

fn main() {
    let argument = std::env::args().nth(1).unwrap_or_default();
    let computed = [probes::run(), functions::run()];
    println!("{} {computed:?}", vprof::ENABLED);
    match &*argument {
        "read" => reading::run(),
        "wait" => _ = std::io::stdin().read_line(&mut String::new()),
        _ => {}
    }
}
