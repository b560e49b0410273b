//! A WASI command. It records 1 to 100, and exits with status 3 if it is given an argument.

fn main() {
    vprof::tprof!("main");
    (1..=100).for_each(|n| _ = vprof::nvprof!("value", n));
    if std::env::args().len() > 1 {
        std::process::exit(3);
    }
}
