//! Block counts against explicit counters.
//!
//! Every block below calls `mark()` on its first line, and nothing else calls it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use vprof::{Kind, Profile};

thread_local! {
    static MARKS: RefCell<BTreeMap<u32, u64>> = RefCell::default();
}

/// Counts a visit to the caller's line.
#[track_caller]
fn mark() -> u32 {
    let line = Location::caller().line();
    MARKS.with_borrow_mut(|marks| *marks.entry(line).or_default() += 1);
    0
}

fn blocks(profile: &Profile) -> impl Iterator<Item = (u32, u64)> {
    let blocks = profile.iter().filter(|entry| entry.kind() == Kind::Block);
    blocks.map(|entry| (entry.line(), entry.count()))
}

/// Runs `function` on random numbers. Each of its blocks must run, and as often as its mark.
fn check<R>(name: &str, function: impl Fn(u32) -> R) {
    let mut random = fastrand::Rng::with_seed(5);
    let ((), profile) = vprof::capture(|| (0..300).for_each(|_| drop(function(random.u32(..40)))));
    let mut counted: Vec<_> = blocks(&profile).filter(|&(_, count)| count > 0).collect();
    counted.sort();
    assert_eq!(counted, Vec::from_iter(MARKS.take()));

    let known = vprof::snapshot().filter(&format!("{}::{name}", module_path!()));
    assert_eq!(blocks(&known).count(), counted.len(), "a block that never ran");
}

#[vprof::blocks]
fn branches(n: u32) -> u32 {
    const LEADING_ITEM: u32 = if cfg!(test) { 3 } else { 4 };
    mark();
    if n < LEADING_ITEM {
        mark();
    } else if let Some(0) = n.checked_rem(5) {
        return mark();
    } else if n == 7 {
        mark();
    } else {
        mark();
    }
    let Some(rest) = n.checked_sub(mark() + 9) else {
        return mark();
    };
    mark();
    let sum = 1 + match rest {
        0 => mark(),
        1 | 2 if n > 10 => {
            mark();
            5
        }
        _ if match rest % 2 {
            0 => mark() == 0,
            _ => mark() != 0,
        } =>
        {
            return mark();
        }
        _ => mark(),
    };
    mark() + sum
}

#[test]
fn arms_guards_and_what_follows_them() {
    check("branches", branches);
}

#[vprof::blocks]
fn loops(rounds: u32) -> u32 {
    let mut n = mark() + rounds;
    'outer: for round in 0..rounds {
        mark();
        while n > 20 + round {
            n -= mark() + 1;
            if n == 30 {
                mark();
                continue 'outer;
            }
        }
        mark();
    }
    mark();
    let found = 'search: {
        loop {
            n += mark() + 1;
            if n.is_multiple_of(7) {
                break 'search mark();
            }
        }
    };
    fn item_after_a_loop() {}
    mark();
    item_after_a_loop();
    found
}

#[test]
fn loops_and_labels() {
    check("loops", loops);
}

#[vprof::blocks]
#[rustfmt::skip]
fn closures(n: u32) -> u32 {
    mark();
    let bare = |n|
        mark() + n;
    let braced = |n: u32| -> u32 {
        mark();
        if n > 3 {
            return mark();
        }
        mark()
    };
    // A branch in a closure or a constant does not end the block around it.
    let array = [0; if cfg!(test) { 1 } else { 2 }];
    let constant = const { if cfg!(test) { 0 } else { 1 } };
    (0..n).map(bare).map(braced).sum::<u32>() + array[constant]
}

#[test]
fn closures_are_counted_and_constants_are_not() {
    check("closures", closures);
}

#[vprof::blocks]
#[allow(clippy::non_minimal_cfg)]
fn configured(n: u32) -> u32 {
    mark();
    #[cfg(any())]
    if n > 1 {
        mark();
    }
    let n = n + 1;
    if n > 20 {
        return mark();
    }
    #[cfg(any())]
    mark();
    #[cfg(all())]
    #[cfg(test)]
    mark();
    #[cfg(test)]
    if n > 10 {
        return mark();
    }
    mark()
}

#[test]
fn a_statement_that_cfg_removes_has_no_block() {
    check("configured", configured);
}

#[vprof::time(created)]
#[vprof::blocks]
#[vprof::calls]
async fn stacked(n: u32) -> u32 {
    mark();
    let later = async {
        mark();
        tokio::task::yield_now().await;
    };
    if n > 9 {
        mark();
        later.await;
    }
    mark()
}

#[vprof::calls]
#[vprof::time]
#[vprof::blocks]
fn stacked_plain(_: u32) -> u32 {
    mark()
}

#[async_trait::async_trait]
trait Service {
    async fn serve(n: u32) -> u32;
}

#[vprof::blocks]
#[async_trait::async_trait]
impl Service for u8 {
    async fn serve(n: u32) -> u32 {
        mark();
        if n > 9 {
            return mark();
        }
        mark()
    }
}

#[tokio::main(flavor = "current_thread")]
#[vprof::blocks]
async fn entry_point(n: u32) -> u32 {
    mark();
    if n > 9 {
        return mark();
    }
    mark()
}

#[test]
fn code_that_other_attributes_add_has_no_blocks() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    check("stacked", |n| runtime.block_on(stacked(n)));
    check("stacked_plain", stacked_plain);
    check("<u8 as Service>::serve", |n| runtime.block_on(u8::serve(n)));
    check("entry_point", entry_point);
}

#[test]
fn an_unnamed_probe_keeps_its_label() {
    #[vprof::blocks]
    fn probed(v: &[u8], event: Option<u8>) {
        if !v.is_empty() {
            vprof::vprof!(v.iter().filter(|b| **b > 1).count());
            vprof::kprof!(vprof::variant(&event));
        }
    }

    let ((), profile) = vprof::capture(|| probed(&[1, 2], None));
    for label in ["v.iter().filter(|b| **b > 1).count()", "vprof::variant(&event)"] {
        assert_eq!(profile.get(label).map(vprof::Entry::count), Some(1), "{profile}");
    }
}
