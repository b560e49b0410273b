//! Where the walk goes, and where it does not.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, RwLock};
use std::thread;
use std::time::Duration;

use vprof::{Census, Field, Unit};

use super::{Node, census_of, figures, row, table, taken, tree};
use crate::support::cell;

#[test]
fn each_field_has_its_lengths_or_numbers_and_its_own_blocks() {
    let profile = census_of!(&tree(100));
    let size = size_of::<Node>();
    assert_eq!(figures(&profile, "Node"), [101, 101 * size, 0]);
    assert_eq!(figures(&profile, "Node.children"), [101, 100, 200 * size]);
    assert_eq!(row(&profile, "Node.children").spare_bytes().unwrap(), 100 * size);
    assert_eq!(figures(&profile, "Node.children[]"), [100, 0, 0]);
    assert_eq!(figures(&profile, "Node.depth"), [101, 30_000, 0]);
    assert_eq!(figures(&profile, "Node.is_leaf"), [101, 100, 0]);
    assert_eq!(figures(&profile, "Node.note"), [101, 1, 0]);
    assert_eq!(figures(&profile, "Node.note?"), [1, 5, 5]);
    assert_eq!(figures(&profile, "Content::Text.0"), [25, 150, 150]);
    let name = row(&profile, "Node.name");
    assert_eq!((name.distinct(), name.quantile(0.5).unwrap()), (Some(11), 6.into()));
    let variants = row(&profile, "Content").keys().iter().map(|it| (it.text(), it.count()));
    assert_eq!(Vec::from_iter(variants), [("Empty", 76), ("Text", 25), ("Table", 0)]);
}

#[test]
fn what_is_inside_a_field_has_a_row_of_its_own() {
    let map = HashMap::from([("a".to_owned(), vec![(-3_i8, 1.5_f32, Duration::from_micros(2))])]);
    let profile = census_of!(map);
    let names = Vec::from_iter(taken(&profile).map(|row| row.name()));
    let inner = ["map[].value[]", "map[].value[].0", "map[].value[].1", "map[].value[].2"];
    assert_eq!(names, [&["map", "map[].key", "map[].value"][..], &inner].concat());
    let sums = [1, 2, 3].map(|at| row(&profile, inner[at]).sum().as_f64());
    assert_eq!(sums, [-3.0, 1.5, 2000.0]);
    assert_eq!(row(&profile, inner[3]).unit(), Some(Unit::Nanos));
    assert_eq!(cell(&profile, "map", "note"), "heap_bytes is an estimate");

    let odd = (u128::MAX, [f64::NAN, 2.0], Cell::new(7), AtomicU32::new(9), vec![(); usize::MAX]);
    let profile = census_of!(odd);
    assert_eq!([cell(&profile, "odd.0", "clamped"), cell(&profile, "odd.1[]", "nan")], ["1", "1"]);
    let found = ["odd.2", "odd.3"].map(|name| figures(&profile, name));
    assert_eq!(found, [[1, 7, 0], [1, 9, 0]]);
    assert_eq!(row(&profile, "odd.4").sum(), usize::MAX);
}

#[test]
fn a_reference_is_followed_only_at_the_root() {
    let mut words = vec!["abc".to_owned()];
    let unique = &mut words;
    for profile in
        [census_of!(unique), census_of!(&unique), census_of!(&mut *unique), census_of!(&&unique)]
    {
        assert_eq!(taken(&profile).filter_map(|row| row.heap_bytes()).last().unwrap(), 3);
    }
    let (slice, borrowers) = (&words[..], vec![&words]);
    assert_eq!(figures(&census_of!(slice), "slice"), [1, 1, 0]);
    assert_eq!(figures(&census_of!(borrowers), "borrowers[]"), [1, 0, 0]);
}

#[derive(Census)]
struct Ring {
    data: Vec<u8>,
    next: Option<Rc<RefCell<Ring>>>,
}

#[test]
fn a_shared_block_counts_once_even_in_a_cycle() {
    let [first, second] =
        [10, 100].map(|len| Rc::new(RefCell::new(Ring { data: vec![0; len], next: None })));
    first.borrow_mut().next = Some(Rc::clone(&second));
    second.borrow_mut().next = Some(Rc::clone(&first));
    let pointers = vec![Rc::clone(&first); 5];
    for profile in
        [census_of!(first), census_of!(*first), census_of!(*first.borrow()), census_of!(pointers)]
    {
        assert_eq!(figures(&profile, "Ring.data"), [2, 110, 110]);
    }
    let text = table(&census_of!(pointers));
    assert!(
        text.contains("5 pointers to 1 block") && text.contains("2 pointers to 2 blocks"),
        "{text}"
    );
    second.borrow_mut().next = None;
}

#[derive(Census)]
enum Chain {
    End,
    Boxed(Box<Chain>),
    Listed(Vec<Chain>),
    Mapped(BTreeMap<u8, Chain>),
    Locked(Arc<Mutex<Chain>>),
    Borrowed(Box<RefCell<Chain>>),
}

/// A container that holds itself, and has no row of its own.
struct Nest(Vec<Nest>);

impl Census for Nest {
    fn census<'a>(&'a self, field: &mut Field<'a>) {
        field.value(&self.0);
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let walk = || {
        let boxes = (0..1_000_000).fold(Chain::End, |rest, _| Chain::Boxed(Box::new(rest)));
        let chain = (0..40_000).fold(boxes, |rest, at| match at % 4 {
            0 => Chain::Listed(vec![rest, Chain::End]),
            1 => Chain::Mapped(BTreeMap::from([(0, rest)])),
            2 => Chain::Locked(Arc::new(Mutex::new(rest))),
            _ => Chain::Borrowed(Box::new(RefCell::new(rest))),
        });
        let nest = (0..50_000).fold(Nest(Vec::new()), |rest, _| Nest(vec![rest]));
        for _ in 0..2 {
            assert_eq!(row(&census_of!(chain), "Chain").count(), 1_050_001);
        }
        assert_eq!(figures(&census_of!(nest), "nest[]")[0], 50_000);
        // Dropping them would overflow the stack.
        std::mem::forget((chain, nest));
    };
    thread::Builder::new().stack_size(256 << 10).spawn(walk).unwrap().join().unwrap();
}

#[test]
fn a_held_lock_and_a_borrowed_cell_are_skipped() {
    let text = || "abc".to_owned();
    let all = (Mutex::new(text()), RwLock::new(text()), RefCell::new(text()), RwLock::new(text()));
    let held = (all.0.lock(), all.1.write(), all.2.borrow_mut(), all.3.read());
    let profile = census_of!(all);
    drop(held);
    let bytes =
        |profile| ["all.0", "all.1", "all.2", "all.3"].map(|name| figures(profile, name)[2]);
    assert_eq!(bytes(&profile), [0, 0, 0, 3]);
    assert!(table(&profile).contains("locked or borrowed: all.0 (1), all.1 (1), all.2 (1)."));

    let poison = || {
        let _held = all.0.lock();
        std::panic::resume_unwind(Box::new(()));
    };
    catch_unwind(AssertUnwindSafe(poison)).unwrap_err();
    assert!(all.0.is_poisoned());
    assert_eq!(bytes(&census_of!(all)), [3; 4]);
}

#[test]
fn a_panic_in_an_implementation_leaves_locks_and_probes_as_they_were() {
    struct Panics;
    impl Census for Panics {
        fn census<'a>(&'a self, _: &mut Field<'a>) {
            std::panic::resume_unwind(Box::new(()));
        }
    }
    let lock = Mutex::new(Panics);
    let ((), profile) = vprof::capture(|| {
        catch_unwind(AssertUnwindSafe(|| vprof::census!(lock))).unwrap_err();
        vprof::nvprof!("after a census", 1);
    });
    assert!(lock.try_lock().is_ok());
    assert_eq!(profile.get("after a census").unwrap().count(), 1);
}

#[test]
fn a_container_of_ones_own_can_share_its_block() {
    #[derive(Clone)]
    struct Table(Rc<[(u8, String)]>);
    impl Census for Table {
        fn census<'a>(&'a self, field: &mut Field<'a>) {
            field.length(self.0.len());
            if field.is_first_pointer_to(Rc::as_ptr(&self.0)) {
                field.block(1000, 600);
                field.entries(self.0.iter().map(|(key, value)| (key, value)));
            }
        }
    }
    let tables = vec![Table(Rc::from([(7, "abc".to_owned())])); 3];
    let profile = census_of!(tables);
    let found = ["tables[]", "tables[][].key", "tables[][].value"].map(|it| figures(&profile, it));
    assert_eq!(found, [[3, 3, 1000], [1, 7, 0], [1, 3, 3]]);
    assert_eq!(row(&profile, "tables[]").spare_bytes().unwrap(), 400);
}
