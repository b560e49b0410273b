//! A host that ends, or hits its probes, in the way that its argument names.

mod endings;
#[cfg(unix)]
mod forks;
#[cfg(unix)]
mod libraries;
mod outputs;
mod places;
#[cfg(unix)]
mod signals;

use std::sync::mpsc;
use std::{env, io, thread};

fn main() {
    let name = env::args().nth(1).expect("the name of a scenario");
    let known = endings::find(&name).or(places::find(&name)).or(outputs::find(&name));
    #[cfg(unix)]
    let known = known.or(forks::find(&name)).or(signals::find(&name)).or(libraries::find(&name));
    known.expect("a known scenario")();
    // No line end, so that it is still in std's buffer when the exit begins.
    print!("done");
}

/// Records 1 to 100 as "work".
fn work() {
    (1..=100).for_each(|value| _ = vprof::nvprof!("work", value));
}

/// Says "ready", and waits until the test closes stdin.
fn wait_for_test() {
    println!("ready");
    io::read_to_string(io::stdin()).unwrap();
}

/// Runs `body` on a new thread, and returns once it has called the function that it is given.
fn leave_running(body: impl FnOnce(&dyn Fn()) + Send + 'static) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || body(&|| sender.send(()).unwrap()));
    receiver.recv().unwrap();
}

fn park_for_good(parked: &dyn Fn()) {
    parked();
    loop {
        thread::park();
    }
}
