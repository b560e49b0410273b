//! The program whose profile `check-exports.sh` and `check-html.sh` export. It has every kind of
//! probe, recursion, and names that are syntax in one format or another.

use std::hint::black_box;
use std::time::Duration;

use vprof::{hprof, kprof, nkprof, nvprof, tprof, vprof};

#[global_allocator]
static ALLOC: vprof::Alloc = vprof::Alloc::system();

/// Takes some time, and makes one allocation.
fn work(amount: u64) -> u64 {
    black_box((0..amount * 100).collect::<Vec<u64>>()).iter().sum()
}

struct Lexer(u64);
struct Parser(Lexer);

#[vprof::time]
impl Lexer {
    fn new() -> Lexer {
        Lexer(work(30))
    }
}

#[vprof::time]
impl Parser {
    fn new() -> Parser {
        work(50);
        Parser(Lexer::new())
    }
}

trait Weigh {
    fn weigh(&self) -> u64;
}

#[vprof::time]
impl Weigh for ([u8; 4], u8) {
    fn weigh(&self) -> u64 {
        work(self.1.into())
    }
}

#[vprof::time]
fn factorial(n: u64) -> u64 {
    work(5);
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[vprof::time]
fn is_even(n: u64) -> bool {
    work(3);
    n == 0 || is_odd(n - 1)
}

#[vprof::time]
fn is_odd(n: u64) -> bool {
    work(4);
    n != 0 && is_even(n - 1)
}

#[vprof::time]
fn twins() {
    for _ in 0..2 {
        #[vprof::time]
        fn twin() {
            work(10);
        }
        twin();
    }
    for _ in 0..3 {
        #[vprof::time]
        fn twin() {
            work(20);
        }
        twin();
    }
}

#[vprof::time]
fn scopes() {
    tprof!("read, then parse; twice");
    work(10);
    tprof!("two\nlines");
    work(20);
    tprof!("</script><img src=x onerror=alert(1)>");
    work(30);
    tprof!("retry 3");
    work(40);
}

#[vprof::calls]
#[vprof::blocks]
fn classify(n: u64) -> &'static str {
    let parity = if n < 5000 { n % 2 } else { 2 };
    match parity {
        0 => "even",
        1 => "<b>odd</b>",
        _ => "beyond the sample",
    }
}

#[vprof::calls]
fn uncalled() {
    nvprof!("unreached", 1);
}

fn values() {
    for n in 0..1000_u64 {
        vprof!(n % 10);
        vprof!(n % 4 == 0);
        nvprof!("cube", n * n * n);
        nvprof!("sine", (n as f64).sin());
        nvprof!("pause", Duration::from_micros(n));
        nvprof!("widest", u64::MAX);
        nvprof!("just below", u64::MAX - 1);
        nvprof!("hooked", n, |probe| probe.i64var[1] = i64::MAX);
        hprof!(n, [10, 100]);
        nkprof!("class", classify(n));
        kprof!(n % 12, n);
    }
    nvprof!("sine", f64::NAN);
}

#[vprof::time]
fn main() {
    black_box(Parser::new().0.0 + Lexer::new().0 + ([0_u8; 4], 25_u8).weigh());
    black_box((factorial(4), is_even(9), is_odd(4)));
    twins();
    scopes();
    values();
    if black_box(false) {
        uncalled();
    }
}
