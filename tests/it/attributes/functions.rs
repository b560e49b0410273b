//! Names, lines and counts of plain functions.

use super::rows::rows;
use crate::support;
use std::fmt;
use std::panic::catch_unwind;
use std::time::Duration;
use vprof::__private::manual_clock;
use vprof::Kind;

const HERE: &str = module_path!();

struct Stack<T>(T);

trait Peek {
    #[vprof::calls]
    fn peek(&self) {}
}

impl<T> Peek for Stack<T> {}

impl<T> Stack<T> {
    #[vprof::calls]
    fn new(top: T) -> Self {
        Self(top)
    }
}

impl<T> fmt::Display for Stack<T> {
    #[vprof::calls]
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl<T> fmt::Debug for Stack<T> {
    #[vprof::calls]
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

const FREE_LINE: u32 = line!() + 4;
/// The line is that of the name, not of the attribute or the docs.
#[vprof::calls]
#[inline]
fn free() {}

#[test]
fn functions_are_named_by_module_type_and_trait() {
    let ((), profile) = vprof::capture(|| {
        free();
        // One generic function is one row, whatever its instances.
        let (stack, _) = (Stack::new(1), Stack::new("a"));
        stack.peek();
        let _ = format!("{stack} {stack:?} {stack:?} {stack:?}");
    });
    let expected = [
        ("<Stack as Debug>::fmt", 3),
        ("<Stack as Display>::fmt", 1),
        ("Peek::peek", 1),
        ("Stack::new", 2),
        ("free", 1),
    ];
    assert_eq!(rows(&profile, Kind::Calls, HERE), expected);
    let entry = profile.get(&format!("{HERE}::free")).unwrap();
    assert_eq!((entry.file(), entry.line()), (file!(), FREE_LINE));
}

#[test]
fn distinct_functions_of_one_name_and_place_stay_apart() {
    macro_rules! twins {
        ($($times:literal)*) => {$({
            #[vprof::calls]
            fn twin() {}
            (0..$times).for_each(|_| twin());
        })*};
    }
    let ((), profile) = vprof::capture(|| {
        twins!(2 5);
    });
    let twins = rows(&profile, Kind::Calls, HERE);
    assert_eq!(twins[0].0, twins[1].0);
    assert_eq!(twins.iter().map(|(_, count)| *count).collect::<Vec<_>>(), [2, 5]);
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    End,
    Return,
    Question,
    Break,
    Panic,
}

#[vprof::calls]
#[vprof::time]
fn leave(way: Way) -> Option<()> {
    'body: {
        manual_clock::advance(Duration::from_millis(1));
        match way {
            Way::End => {}
            Way::Return => return None,
            Way::Question => "x".parse().ok().map(|_: u8| ())?,
            Way::Break => break 'body,
            Way::Panic => std::panic::resume_unwind(Box::new(())),
        }
        manual_clock::advance(Duration::from_millis(10));
    }
    Some(())
}

#[vprof::time]
fn leave_every_way() {
    for way in [Way::End, Way::Return, Way::Question, Way::Break, Way::Panic] {
        assert_eq!(catch_unwind(|| leave(way)).is_err(), way == Way::Panic);
        manual_clock::advance(Duration::from_millis(100));
    }
}

#[test]
fn every_way_out_ends_the_call() {
    support::isolated(|| {
        manual_clock::install();
        leave_every_way();
        let profile = vprof::snapshot();
        assert_eq!(rows(&profile, Kind::Calls, HERE), [("leave", 5)]);
        assert_eq!(rows(&profile, Kind::Time, HERE), [("leave", 5), ("leave_every_way", 1)]);
        let self_time = |name: &str| {
            profile.get_all(&format!("{HERE}::{name}")).iter().find_map(|entry| entry.self_time())
        };
        assert_eq!(self_time("leave"), Some(Duration::from_millis(15)));
        assert_eq!(self_time("leave_every_way"), Some(Duration::from_millis(500)));
    });
}
