//! The bytes of a census, against those that the allocator holds for the value. This test needs an
//! allocator, and so a binary, of its own.

#![cfg(feature = "enabled")]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::any::type_name;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::hash::{BuildHasher, DefaultHasher, RandomState};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use fastrand::Rng;
use vprof::{Alloc, Census, capture, census, tprof};

thread_local!(static LIVE: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.set(LIVE.get().wrapping_add(layout.size()));
        // SAFETY: the caller's promises hold for `System` too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get().wrapping_sub(layout.size()));
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Alloc<Counting> = Alloc::new(Counting);

// The report at exit would bury the results.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn leave_out_the_report() {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("VPROF_FORMAT", "none") };
    }
}

/// The census of `value` must have just the bytes that dropping it frees.
#[track_caller]
fn adds_up<T: Census>(value: T) {
    let ((), profile) = capture(|| census!(value));
    let found: f64 = profile.iter().filter_map(|row| Some(row.heap_bytes()?.as_f64())).sum();
    let before = LIVE.get();
    drop(value);
    assert_eq!(found, before.wrapping_sub(LIVE.get()) as f64, "{}", type_name::<T>());
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(align(64))]
struct Aligned(u32);

impl Census for Aligned {
    fn census<'a>(&'a self, field: &mut vprof::Field<'a>) {
        field.value(&self.0);
    }
}

#[test]
fn strings_pointers_cells_and_locks_add_up() {
    let text = || String::with_capacity(40) + "seven b";
    adds_up((text(), String::new(), Box::<str>::from("abc"), CString::new("abc").unwrap()));
    adds_up((OsString::from(text()), PathBuf::from(text()), Box::<Path>::from(Path::new("a/b"))));
    adds_up((Box::new(text()), Box::pin(text()), Box::new(()), Box::<[u64]>::from([1, 2, 3])));
    adds_up((Rc::<str>::from("abc"), Arc::new(Aligned(1)), Arc::pin(text()), Rc::new(())));
    let shared = Rc::new(RefCell::new(vec![text(); 3]));
    adds_up(vec![shared; 10]);
    adds_up((Mutex::new(text()), RwLock::new(text()), OnceLock::from(text()), Cell::new(4)));
    adds_up([Cow::from(text()), Cow::from("borrowed")]);
    adds_up([Ok(Some(text())), Ok(None), Err(vec![1_u16; 9])]);
    adds_up((vec![(); 1000], [[text(), text()]], text()..text()));
}

#[test]
fn collections_of_every_length_add_up() {
    let mut random = Rng::with_seed(1);
    for len in (0..30).chain([100, 1000, 20_000]) {
        for keys in [Vec::from_iter(0..len), Vec::from_iter((0..len).map(|_| random.u32(..)))] {
            let keys = || keys.iter().copied();
            let entries = || keys().map(|key| (key, key.to_string()));
            adds_up((Vec::from_iter(entries()), VecDeque::from_iter(entries())));
            adds_up((BinaryHeap::from_iter(keys()), LinkedList::from_iter(keys())));
            adds_up(LinkedList::from_iter(keys().map(Aligned)));
            adds_up(HashMap::<_, _>::from_iter(entries()));
            adds_up(HashSet::<_>::from_iter(keys().map(|key| key as u8)));
            adds_up(HashSet::<_>::from_iter(keys().map(Aligned)));
            adds_up(HashSet::<_>::from_iter(keys().map(drop)));
            adds_up(BTreeMap::from_iter(entries()));
            // One at a time, the nodes are left half full.
            let (mut map, mut set) = (BTreeMap::new(), BTreeSet::new());
            map.extend(keys().map(|key| (key.to_string(), Aligned(key))));
            set.extend(keys().map(|key| key as u16));
            adds_up((map, set));
        }
    }
}

#[test]
fn a_map_keeps_its_block_after_removals() {
    /// A hasher that has `T` in it, and so its size and its alignment.
    #[derive(Default)]
    struct Beside<T>(T);
    impl<T> BuildHasher for Beside<T> {
        type Hasher = DefaultHasher;
        fn build_hasher(&self) -> DefaultHasher {
            DefaultHasher::new()
        }
    }
    fn emptied<S: BuildHasher + Default>(kept: u32) {
        let mut map = HashMap::<_, _, S>::from_iter((0..896).map(|key| (key, [key; 5])));
        let mut set = HashSet::<_, S>::from_iter(0..896);
        map.retain(|&key, _| key < kept);
        set.retain(|&key| key < kept);
        assert!(map.capacity() < 896);
        adds_up((map, set));
    }
    for kept in [0, 1, 500] {
        emptied::<RandomState>(kept);
        emptied::<Beside<()>>(kept);
        emptied::<Beside<u8>>(kept);
        emptied::<Beside<(u128, bool)>>(kept);
        emptied::<Beside<[char; 11]>>(kept);
    }
    let mut tree = BTreeMap::from_iter((0..20_000_u32).map(|key| (key, [key; 5])));
    tree.retain(|key, _| key.is_multiple_of(7));
    adds_up(tree);
}

#[test]
fn the_allocations_of_a_census_are_not_counted() {
    let words = Vec::from_iter((0..1000).map(|number| Rc::new(number.to_string())));
    let ((), profile) = capture(|| {
        tprof!("taking a census");
        census!(words);
        drop(std::hint::black_box(Box::new(7_u64)));
    });
    let scope = profile.get("taking a census").unwrap();
    assert_eq!((scope.allocs(), scope.bytes()), (Some(1), Some(8)));
    assert_eq!(profile.get("words[]").unwrap().distinct(), Some(1000));
}
