//! Recursion, and the limits of the call tree.

use std::sync::{Barrier, Mutex};
use std::thread;

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

const HERE: &str = module_path!();

#[vprof::time]
fn nest(depth: u32) {
    work(4);
    if depth > 1 {
        nest(depth - 1);
    }
    work(6);
}

#[test]
fn five_nested_calls_of_10_ms_are_5_calls_and_50_ms() {
    on_manual_clock(|| {
        nest(5);
        let saved = Saved::now(HERE);
        assert_eq!(saved.flat("nest"), [5, 50, 50]);
        assert_eq!(saved.tree(), ["nest: 1, 50 ms", "nest > nest': 4, 0 ms"]);
    });
}

#[vprof::time]
fn even(n: u32) -> bool {
    work(1);
    n == 0 || odd(n - 1)
}

#[vprof::time]
fn odd(n: u32) -> bool {
    work(10);
    n != 0 && even(n - 1)
}

#[test]
fn mutual_recursion_counts_each_total_once() {
    on_manual_clock(|| {
        assert!(even(6));
        let saved = Saved::now(HERE);
        assert_eq!([saved.flat("even"), saved.flat("odd")], [[4, 4, 34], [3, 30, 33]]);
    });
}

#[test]
fn deep_recursion_makes_no_more_paths_than_shallow() {
    on_manual_clock(|| {
        let recurse = |depth| {
            let thread = thread::Builder::new().stack_size(64 << 20);
            thread.spawn(move || (nest(depth), even(depth))).unwrap().join().unwrap();
            Saved::now(HERE)
        };
        let (shallow, deep) = (recurse(10), recurse(100_000));
        assert_eq!(deep.paths().len(), shallow.paths().len());
        assert_eq!(deep.flat("nest"), [100_010, 1_000_100, 1_000_100]);
        assert_eq!(deep.flat("odd"), [50_005, 500_050, 550_055]);
    });
}

const LETTERS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];
/// The orders of one to six of eight letters.
const ORDERS: u64 = 8 + 56 + 336 + 1_680 + 6_720 + 20_160;

macro_rules! letters {
    ($($letter:ident)*) => {
        $(#[vprof::time]
        fn $letter(used: u8) {
            work(1);
            every_order(used);
        })*
        const FUNCTIONS: [fn(u8); 8] = [$($letter),*];
    };
}
letters!(a b c d e f g h);

/// Calls the letters that are not in `used`, in every order, six deep.
fn every_order(used: u8) {
    for (bit, function) in FUNCTIONS.iter().enumerate() {
        if used.count_ones() < 6 && used & 1 << bit == 0 {
            function(used | 1 << bit);
        }
    }
}

#[test]
fn past_a_threads_limit_totals_stay_right_and_the_table_says_so() {
    on_manual_clock(|| {
        every_order(0);
        let profile = vprof::snapshot();
        let saved = Saved::of(&profile, HERE);
        // A letter is open during each order that has it, and there are eight letters.
        let total = (8 + 2 * 56 + 3 * 336 + 4 * 1_680 + 5 * 6_720 + 6 * 20_160) / 8;
        for letter in LETTERS {
            assert_eq!(saved.flat(letter), [ORDERS / 8, ORDERS / 8, total], "{letter}");
        }
        let paths = saved.paths();
        let named = paths.iter().filter(|path| path.names.last().unwrap() != "(other)");
        assert_eq!(named.count(), 16_384);
        assert_eq!(paths.iter().map(|path| path.calls).sum::<u64>(), ORDERS);
        assert_eq!(paths.iter().map(|path| path.self_ms).sum::<u64>(), ORDERS);
        assert!(profile.to_string().contains("the tree reached its limit of 16,384 paths"));
    });
}

#[vprof::time]
fn late() {
    work(3);
    assert_eq!(Saved::of(&vprof::snapshot().filter("*::late"), HERE).flat("late"), [1, 3, 3]);
    vprof::restart("*::late");
    nest(2);
    work(100);
    vprof::pause("*::late");
    work(1_000);
}

#[test]
fn a_call_that_found_no_room_is_right_while_open_and_across_controls() {
    on_manual_clock(|| {
        every_order(0);
        late();
        let saved = Saved::now(HERE);
        assert_eq!([saved.flat("late"), saved.flat("nest")], [[0, 100, 120], [2, 20, 20]]);
    });
}

#[test]
fn a_full_tree_is_zeroed_like_any_other_and_stays_full() {
    on_manual_clock(|| {
        every_order(0);
        vprof::start("*");
        assert_eq!(Saved::now(HERE).tree(), [""; 0]);
        nest(1);
        assert_eq!(Saved::now(HERE).tree(), ["(other): 1, 10 ms"]);
    });
}

#[test]
fn past_a_profiles_limit_the_roots_still_add_up() {
    on_manual_clock(|| {
        // All threads keep their trees to the end, and take turns with the clock.
        let (turn, all_done) = (Mutex::new(()), Barrier::new(5));
        thread::scope(|scope| {
            macro_rules! spawn {
                ($($root:literal)*) => {$(scope.spawn(|| {
                    {
                        let _turn = turn.lock().unwrap();
                        vprof::tprof!($root);
                        every_order(0);
                    }
                    all_done.wait();
                });)*};
            }
            spawn!("one" "two" "three" "four" "five");
        });
        let paths = Saved::now(HERE).paths();
        let named = paths.iter().filter(|path| path.names.last().unwrap() != "(other)");
        assert_eq!(named.count(), 65_536);
        assert_eq!(paths.iter().map(|path| path.calls).sum::<u64>(), 5 * (ORDERS + 1));
        assert_eq!(paths.iter().map(|path| path.self_ms).sum::<u64>(), 5 * ORDERS);
    });
}
