//! Block counts against explicit counters.
//!
//! Every block below calls `mark()` on its first line, and nothing else calls it.

use super::marks::{check, mark};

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

/// Makes `wide`, a function with an arm for each pair of numbers.
macro_rules! wide {
    ($($high:literal)* ; $lows:tt) => { wide!(@ $($high $lows)*); };
    (@ $($high:literal [$($low:literal)*])*) => {
        #[vprof::blocks]
        fn wide(pair: (u8, u8)) -> u8 {
            match pair {
                $($(($high, $low) => $high + $low,)*)*
                _ => 0,
            }
        }
    };
}
wide!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]);

#[test]
fn blocks_past_those_whose_counters_are_inlined_are_counted_alike() {
    let (_, profile) = vprof::capture(|| [(0, 1), (15, 15), (15, 15)].map(wide));
    let profile = profile.filter(concat!(module_path!(), "::wide"));
    let mut expected = [0; 258];
    (expected[0], expected[2], expected[256]) = (3, 1, 2);
    assert_eq!(Vec::from_iter(profile.iter().map(vprof::Entry::count)), expected);
}
