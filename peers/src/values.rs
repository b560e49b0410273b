//! Ways to record a value.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader, LineWriter, Seek, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, OnceLock};

use hdrhistogram::Histogram;

use crate::race::Peer;
use crate::{racy, recorders};

/// The 1,000 sites that are hit in turn, then one for each other kind of work.
const SITES: usize = 1005;

/// A peer's entries, from its macro `$hit!(name, index, value)`: five of one site, then one of 1,000.
macro_rules! entries {
    ($hit:ident) => {
        entries!($hit, [0 1 2 3 4], [0 1 2 3 4 5 6 7 8 9])
    };
    ($hit:ident, [$($one:literal)*], $digits:tt) => {
        vec![
            $(|values| values.iter().for_each(|&value| {
                $hit!(concat!("one_", $one), 1000 + $one, value);
            }),)*
            |values| values.as_chunks::<1000>().0.iter().for_each(|values| entries!(@all $hit values $digits $digits)),
        ]
    };
    (@all $hit:ident $values:ident [$($a:literal)*] $digits:tt) => {{
        $({
            #[inline(never)]
            fn hundred(values: &[u64; 1000]) {
                entries!(@hundred $hit values $a $digits $digits);
            }
            hundred($values);
        })*
    }};
    (@hundred $hit:ident $values:ident $a:literal [$($b:literal)*] $digits:tt) => {
        $(entries!(@ten $hit $values $a $b $digits);)*
    };
    (@ten $hit:ident $values:ident $a:literal $b:literal [$($c:literal)*]) => {$({
        const AT: usize = 100 * $a + 10 * $b + $c;
        $hit!(concat!("site_", $a, $b, $c), AT, $values[AT]);
    })*};
}

pub fn peers() -> Vec<Peer> {
    let others =
        [racy, hdrhistogram, mutex, atomics, metrics_handle, metrics_macro, hotpath, printing];
    std::iter::once(vprof()).chain(others.map(|peer| peer())).collect()
}

fn vprof() -> Peer {
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            vprof::nvprof!($name, $value)
        };
    }
    let recorded = || recorders::in_vprof("one_*, site_*");
    Peer { name: "vprof", entries: entries!(hit), hits: 64_000, settle: || (), recorded }
}

fn racy() -> Peer {
    static RECORDS: [racy::Record; SITES] = [const { racy::Record::new() }; SITES];
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            RECORDS[$at].value($value as i64)
        };
    }
    let recorded = || RECORDS.iter().map(racy::Record::count).sum();
    Peer { name: "racy baseline", entries: entries!(hit), hits: 64_000, settle: || (), recorded }
}

/// Two significant digits, as vprof has. Each thread adds its counts to a total after a round.
fn hdrhistogram() -> Peer {
    static TOTAL: AtomicU64 = AtomicU64::new(0);
    thread_local! {
        static OWN: RefCell<[Option<Histogram<u64>>; SITES]> = const { RefCell::new([const { None }; SITES]) };
    }
    #[inline]
    fn record(at: usize, value: u64) {
        OWN.with_borrow_mut(|own| {
            let histogram = own[at].get_or_insert_with(|| Histogram::new(2).expect("two digits"));
            histogram.record(value).expect("it resizes itself");
        });
    }
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            record($at, $value)
        };
    }
    let settle = || {
        OWN.with_borrow_mut(|own| {
            for histogram in own.iter_mut().flatten().filter(|histogram| !histogram.is_empty()) {
                TOTAL.fetch_add(histogram.len(), Relaxed);
                histogram.clear();
            }
        });
    };
    let recorded = || TOTAL.load(Relaxed);
    Peer {
        name: "thread-local hdrhistogram",
        entries: entries!(hit),
        hits: 64_000,
        settle,
        recorded,
    }
}

/// Count, sum, min and max, without a distribution.
fn mutex() -> Peer {
    static FIGURES: [Mutex<[u64; 4]>; SITES] = [const { Mutex::new([0, 0, u64::MAX, 0]) }; SITES];
    #[inline]
    fn record(at: usize, value: u64) {
        let mut figures = FIGURES[at].lock().expect("no panic");
        let [count, sum, min, max] = *figures;
        *figures = [count + 1, sum + value, min.min(value), max.max(value)];
    }
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            record($at, $value)
        };
    }
    let recorded = || FIGURES.iter().map(|figures| figures.lock().expect("no panic")[0]).sum();
    Peer { name: "mutex", entries: entries!(hit), hits: 32_000, settle: || (), recorded }
}

/// Count, sum, min and max, without a distribution.
fn atomics() -> Peer {
    static FIGURES: [[AtomicU64; 4]; SITES] = [const {
        [AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(u64::MAX), AtomicU64::new(0)]
    }; SITES];
    #[inline]
    fn record(at: usize, value: u64) {
        let [count, sum, min, max] = &FIGURES[at];
        count.fetch_add(1, Relaxed);
        sum.fetch_add(value, Relaxed);
        min.fetch_min(value, Relaxed);
        max.fetch_max(value, Relaxed);
    }
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            record($at, $value)
        };
    }
    let recorded = || FIGURES.iter().map(|[count, ..]| count.load(Relaxed)).sum();
    Peer { name: "shared atomics", entries: entries!(hit), hits: 32_000, settle: || (), recorded }
}

fn metrics_handle() -> Peer {
    static HANDLES: [OnceLock<metrics::Histogram>; SITES] = [const { OnceLock::new() }; SITES];
    #[inline]
    fn record(at: usize, value: u64) {
        HANDLES[at].get_or_init(|| metrics::histogram!(format!("kept_{at}"))).record(value as f64);
    }
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            record($at, $value)
        };
    }
    let (settle, recorded) =
        (recorders::settle_metrics, || recorders::in_metrics("kept_", "_count"));
    Peer { name: "metrics, handle kept", entries: entries!(hit), hits: 32_000, settle, recorded }
}

fn metrics_macro() -> Peer {
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            metrics::histogram!($name).record($value as f64)
        };
    }
    let recorded =
        || ["one_", "site_"].map(|start| recorders::in_metrics(start, "_count")).iter().sum();
    let settle = recorders::settle_metrics;
    Peer {
        name: "metrics, macro at each hit",
        entries: entries!(hit),
        hits: 32_000,
        settle,
        recorded,
    }
}

/// A gauge, which keeps the count, min, max and latest values.
fn hotpath() -> Peer {
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            hotpath::gauge!($name).set($value as f64)
        };
    }
    let recorded = || {
        let rows = recorders::in_hotpath("/debug/entries").iter();
        rows.filter_map(|row| row["log_count"].as_u64()).sum()
    };
    let settle = recorders::settle_hotpath;
    Peer { name: "hotpath gauge", entries: entries!(hit), hits: 4000, settle, recorded }
}

/// A line for each hit, buffered as `println!` buffers it, into a file.
fn printing() -> Peer {
    static FILE: LazyLock<Mutex<LineWriter<File>>> = LazyLock::new(|| {
        Mutex::new(LineWriter::new(tempfile::tempfile().expect("a temporary file")))
    });
    fn print(name: &str, value: u64) {
        writeln!(FILE.lock().expect("no panic"), "{name} {value}").expect("room for the file");
    }
    macro_rules! hit {
        ($name:expr, $at:expr, $value:expr) => {
            print($name, $value)
        };
    }
    let recorded = || {
        let mut file = FILE.lock().expect("no panic");
        file.get_mut().rewind().expect("a file");
        BufReader::new(file.get_mut()).lines().count() as u64
    };
    Peer { name: "printing to a file", entries: entries!(hit), hits: 4000, settle: || (), recorded }
}
