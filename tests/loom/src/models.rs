//! The models. In each an owner records while another thread reads or intervenes.
//!
//! The owner is the first thread. Loom remembers only the last access to an atomic, so if a reader
//! went first, the owner's load before each store would hide the race and one order would be tried.

use loom::thread;

use crate::atomic::AtomicU64;
use crate::record::pool::Pool;
use crate::record::shard::Words;
use crate::record::shard::figures::{Form, Sum};
use crate::record::shard::float::FloatShard;
use crate::record::shard::int::IntShard;
use crate::record::shard::keyed::{self, KeyedShard};
use crate::record::table::{self, FIRST_OFFSET, Table};
use crate::record::word::{self, Word};
use crate::stats::series::Unit;
use crate::stats::summary::{Summary, Totals};

pub const ALL: [(&str, fn()); 9] = [
    ("a table grows", table_grows),
    ("a tally grows", tally_grows),
    ("a tally closes", tally_closes),
    ("buckets grow", buckets_grow),
    ("a float page is added", float_page_is_added),
    ("keys grow", keys_grow),
    ("a sum carries", sum_carries),
    ("threads end and seats are reused", seats_are_reused),
    ("a restart reaches the owner", restart_reaches_the_owner),
];

static TABLES: Pool<Table> = Pool::new();
static EPOCH: Word = Word(AtomicU64::new(0));

/// The owner's shard, by the slow path.
fn shard(table: &Table, offset: usize, len: usize) -> &[Word] {
    let clear = |block: &[Word], _| word::clear(&block[offset..][..len]);
    &table.open(offset + len, &EPOCH, clear)[offset..][..len]
}

fn first_shard<S: Words>(table: &Table) -> &S {
    S::of(shard(table, FIRST_OFFSET, S::LEN))
}

/// A reader's view of the first shard.
fn seen<S: Words>(table: &Table) -> &S {
    S::of(&table.block()[FIRST_OFFSET..])
}

/// Values below 100 go to the tally while it is open.
fn add(table: &Table, value: u64) {
    let shard: &IntShard = first_shard(table);
    if !shard.try_add(Form::Unsigned, value) && !shard.try_raise(Form::Unsigned, value) {
        shard.add(Form::Unsigned, value, value < 100, &table.arena);
    }
}

/// The count, sum, least and greatest of integers.
fn figures(summary: Summary) -> [i128; 4] {
    let Totals::Int { sum, min, max } = summary.totals else { panic!("{summary:?}") };
    [summary.count.into(), sum, min, max]
}

fn ints(table: &Table) -> [i128; 4] {
    let (summary, distribution) = seen::<IntShard>(table).read(Form::Unsigned);
    assert_eq!(summary.count, distribution.count());
    figures(summary)
}

/// Runs `before`, and then `during` while a new thread calls `read`. Gives that and a last reading.
fn race<T: 'static>(before: fn(&Table), during: fn(&Table), read: fn(&Table) -> T) -> (T, T) {
    let table: &Table = &TABLES.take().data;
    before(table);
    let reader = thread::spawn(move || read(table));
    during(table);
    (reader.join().unwrap(), read(table))
}

fn table_grows() {
    let grow_and_add = |table: &Table| {
        let len = table.block().len();
        shard(table, len, 1);
        assert!(table.block().len() > len);
        add(table, 6);
    };
    let (meanwhile, after) = race(|table| add(table, 5), grow_and_add, ints);
    assert_eq!(after, [2, 11, 5, 6]);
    assert!([[1, 5, 5, 5], after].contains(&meanwhile), "{meanwhile:?}");
}

fn tally_grows() {
    let (meanwhile, after) = race(|table| add(table, 5), |table| add(table, 9), ints);
    assert_eq!(after, [2, 14, 5, 9]);
    assert!([[1, 5, 5, 5], after].contains(&meanwhile), "{meanwhile:?}");
}

fn tally_closes() {
    let (meanwhile, after) = race(|table| add(table, 5), |table| add(table, 200), ints);
    assert_eq!(after, [2, 205, 5, 200]);
    assert!([[1, 5, 5, 5], after].contains(&meanwhile), "{meanwhile:?}");
}

fn buckets_grow() {
    let (meanwhile, after) = race(|table| add(table, 200), |table| add(table, 220), ints);
    assert_eq!(after, [2, 420, 200, 220]);
    assert!([[1, 200, 200, 200], after].contains(&meanwhile), "{meanwhile:?}");
}

fn float_page_is_added() {
    let read = |table: &Table| {
        let (summary, distribution) = seen::<FloatShard>(table).read();
        assert_eq!(summary.count, distribution.count());
        let figure = |number: Option<_>| number.map(crate::stats::number::Number::as_f64).unwrap();
        (summary.count, [summary.min(), summary.sum(), summary.max()].map(figure))
    };
    let ((count, [min, sum, max]), after) = race(
        |table| first_shard::<FloatShard>(table).add(1.5, &table.arena),
        |table| first_shard::<FloatShard>(table).add(24.0, &table.arena),
        read,
    );
    assert_eq!(after, (2, [1.5, 25.5, 24.0]));
    assert!((1..=2).contains(&count) && min == 1.5 && (min..=max).contains(&(sum / count as f64)));
}

fn keys_grow() {
    fn add_key<const KEY: u64>(table: &Table) {
        first_shard::<KeyedShard>(table).add(&KEY, Some((Form::Unsigned, KEY)), table);
    }
    let read = |table: &Table| {
        let mut copy = Vec::with_capacity(64);
        let floor = seen::<KeyedShard>(table).copy_into(&mut copy, Some(Form::Unsigned)).unwrap();
        let counts = keyed::decode(&copy, floor, Some((Form::Unsigned, Unit::Plain)));
        assert_eq!(counts.other.count, 0);
        Vec::from_iter(counts.keys.values().map(|key| figures(key.summary)))
    };
    let (meanwhile, after) = race(add_key::<3>, add_key::<4>, read);
    assert_eq!(after, [[1, 3, 3, 3], [1, 4, 4, 4]]);
    assert!(meanwhile == after || meanwhile == after[..1], "{meanwhile:?}");
}

fn sum_carries() {
    const HUGE: u64 = 0xC000_0000_0000_0001;
    let sum: &Sum = Box::leak(Box::default());
    let reader = thread::spawn(|| sum.int());
    sum.add(Form::Unsigned, HUGE);
    assert!(sum.try_add(1));
    let meanwhile = reader.join().unwrap();
    assert!([0, HUGE, HUGE + 1].map(i128::from).contains(&meanwhile), "{meanwhile}");
    assert_eq!(sum.int(), i128::from(HUGE + 1));
}

/// A finished thread has left a seat. Two more want one, and may come one after the other.
fn seats_are_reused() {
    fn live() {
        let seat = TABLES.take();
        shard(&seat.data, FIRST_OFFSET, 1)[0].add(1);
        seat.give_back();
    }
    let count = || -> u64 {
        TABLES.iter().filter_map(|table| table.block().get(FIRST_OFFSET)).map(Word::get).sum()
    };
    live();
    let (other, reader) = (thread::spawn(live), thread::spawn(count));
    live();
    other.join().unwrap();
    assert!((1..=3).contains(&reader.join().unwrap()));
    assert_eq!(count(), 3);
    assert!(TABLES.iter().count() <= 2);
}

/// However the verb and the growth of the table overlap, the next hit finds its shard cleared.
fn restart_reaches_the_owner() {
    let table: &Table = &TABLES.take().data;
    shard(table, FIRST_OFFSET, 1)[0].add(100);
    let verb = thread::spawn(move || {
        EPOCH.announce(1);
        table.shut();
    });
    let clear = |block: &[Word], _| block[FIRST_OFFSET].set(0);
    let block = table.open(table.block().len() + 1, &EPOCH, clear);
    verb.join().unwrap();
    // SAFETY: `open` gave the block, its table is never freed, and the shard has one word.
    let through = unsafe { table::through_gate(block.as_ptr(), FIRST_OFFSET as u32, 1) };
    assert_eq!(through.unwrap_or_else(|| shard(table, FIRST_OFFSET, 1))[0].get(), 0);
    assert!(table.has_cleared(1));
}
