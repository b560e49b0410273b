//! Probed tests, one of which fails.

fn work() {
    (1..=100).for_each(|value| _ = vprof::nvprof!("work", value));
}

#[test]
fn passes() {
    work();
}

#[test]
fn passes_too() {
    work();
}

#[test]
fn fails() {
    work();
    panic!("on purpose");
}
