//! What marks the present line of a function, for `cargo vprof --heap`.
//!
//! A closure may run inside another probed function, whose blocks are that one's own. So its marks, which
//! are `DEFERRED`, count only while the present line is one of the function that it is written in.
#![cfg(feature = "enabled")]

use std::ptr;

pub use crate::record::tree::Line;
use crate::record::tree::stack;

/// Makes `line` the present one.
#[inline(always)]
pub fn mark_line<const DEFERRED: bool>(line: &'static Line) {
    if !DEFERRED || stack::line().is_some_and(|present| ptr::eq(present.function, line.function)) {
        stack::set_line(Some(line));
    }
}

/// Makes the line before it the present one again, when it is dropped.
pub struct EnteredLine<const DEFERRED: bool>(Option<&'static Line>);

/// Makes `line` the present one for a while.
#[inline(always)]
pub fn enter_line<const DEFERRED: bool>(line: &'static Line) -> EnteredLine<DEFERRED> {
    let entered = EnteredLine(stack::line());
    mark_line::<DEFERRED>(line);
    entered
}

impl<const DEFERRED: bool> Drop for EnteredLine<DEFERRED> {
    #[inline(always)]
    fn drop(&mut self) {
        match self.0 {
            Some(line) if DEFERRED => mark_line::<true>(line),
            None if DEFERRED => {}
            before => stack::set_line(before),
        }
    }
}

/// Gives back `value`, which was worked out on the line that was entered. As a call, it keeps the
/// temporaries of that expression alive for as long as they were.
#[inline(always)]
pub fn on_line<const DEFERRED: bool, T>(_: EnteredLine<DEFERRED>, value: T) -> T {
    value
}
