//! Ways to count and to time the calls of a function that is not inlined.

use std::hint::black_box;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::race::Peer;
use crate::recorders;

/// One entry, which calls a function with these attributes and this body for each value.
macro_rules! entry {
    ($(#[$attribute:meta])* $name:ident $body:block) => {{
        $(#[$attribute])*
        #[inline(never)]
        fn $name(value: u64) -> u64 {
            $body;
            black_box(value)
        }
        vec![|values| values.iter().for_each(|&value| _ = $name(value))]
    }};
}

pub fn counting() -> Vec<Peer> {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    static HANDLE: LazyLock<metrics::Counter> = LazyLock::new(|| metrics::counter!("calls"));
    let peer =
        |name, entries, recorded| Peer { name, entries, hits: 64_000, settle: || (), recorded };
    vec![
        peer(
            "vprof",
            entry!(
                #[vprof::calls]
                counted {}
            ),
            || recorders::in_vprof("*::counted"),
        ),
        peer("shared atomic", entry!(atomic { CALLS.fetch_add(1, Relaxed) }), || {
            CALLS.load(Relaxed)
        }),
        peer("metrics, handle kept", entry!(kept { HANDLE.increment(1) }), || {
            recorders::in_metrics("calls", "")
        }),
    ]
}

pub fn timing() -> Vec<Peer> {
    let in_hotpath = || {
        let rows = recorders::in_hotpath("/functions_timing/data").iter();
        let ours =
            rows.filter(|row| row["name"].as_str().is_some_and(|name| name.ends_with("measured")));
        ours.filter_map(|row| row["calls"].as_u64()).sum()
    };
    let peer =
        |name, entries, settle, recorded| Peer { name, entries, hits: 16_000, settle, recorded };
    vec![
        peer(
            "vprof",
            entry!(
                #[vprof::time]
                timed {}
            ),
            (|| ()) as fn(),
            || recorders::in_vprof("*::timed"),
        ),
        peer(
            "hotpath",
            entry!(
                #[hotpath::measure]
                measured {}
            ),
            recorders::settle_hotpath,
            in_hotpath,
        ),
    ]
}
