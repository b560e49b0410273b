//! The attributes, scopes and timers.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use vprof as profiler;
use vprof::{ntprof_begin, ntprof_end, tprof};

#[vprof::calls]
fn counted() {}

#[vprof::calls]
#[allow(dead_code)]
fn uncalled() {}

#[vprof::blocks]
fn parity(n: u64) -> u64 {
    if n > 100 {
        2
    } else if n.is_multiple_of(2) {
        0
    } else {
        1
    }
}

#[vprof::time]
fn descend(depth: u32) {
    if depth > 0 {
        descend(depth - 1);
    } else {
        tprof!("leaf");
        std::hint::black_box(vec![0_u8; 1000]);
    }
}

#[profiler::calls(crate = crate::functions::profiler)]
#[profiler::time(crate = crate::functions::profiler,)]
#[profiler::blocks(crate = crate::functions::profiler)]
fn renamed() {}

#[vprof::calls]
#[vprof::time]
#[vprof::blocks]
mod group {
    pub fn member() {}

    #[vprof::calls(skip)]
    #[vprof::time(skip)]
    #[vprof::blocks(skip)]
    pub fn skipped() {}
}

struct Lexer;

#[vprof::calls]
impl Lexer {
    fn next(&self) {}
}

#[vprof::calls]
trait Visitor {
    fn walk(&self) {}
    fn leave(&self);
}

#[vprof::calls]
impl Visitor for Lexer {
    fn leave(&self) {}
}

#[vprof::calls(created)]
async fn counted_future() -> u64 {
    1
}

#[vprof::time(created)]
async fn timed_future() -> u64 {
    counted_future().await + plain_future().await
}

#[vprof::calls]
async fn plain_future() -> u64 {
    2
}

pub fn run() -> u64 {
    ntprof_begin!("timer");
    descend(3);
    ntprof_end!("timer",);
    ntprof_begin!("unended",);
    ntprof_end!("unbegun");
    counted();
    renamed();
    group::member();
    group::skipped();
    Lexer.next();
    Lexer.walk();
    Lexer.leave();
    drop(counted_future());
    let Poll::Ready(three) = pin!(timed_future()).poll(&mut Context::from_waker(Waker::noop()))
    else {
        unreachable!()
    };
    three + (1..=5).map(parity).sum::<u64>()
}
