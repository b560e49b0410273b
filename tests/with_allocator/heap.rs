//! The figures of the heap.

use std::hint::black_box;
use std::sync::{Barrier, Mutex};

use vprof::Profile;

use crate::support::{cell, isolated};

const HERE: &str = module_path!();
const MB: usize = 1_000_000;
/// More than the harness holds, and than the bound for a thread.
const SLACK: u64 = 200_000;

fn block(size: usize) -> Vec<u8> {
    black_box(Vec::with_capacity(size))
}

#[vprof::time]
fn north(size: usize) -> Vec<u8> {
    block(size)
}

#[vprof::time(__sampled)]
fn south(size: usize) -> Vec<u8> {
    block(size)
}

#[vprof::time(__sampled)]
fn resize(block: &mut Vec<u8>, size: usize) {
    if size > block.capacity() { block.reserve_exact(size) } else { block.shrink_to(size) }
}

fn figures<const N: usize>(profile: &Profile, function: &str, columns: [&str; N]) -> [i64; N] {
    columns.map(|it| cell(profile, &format!("{HERE}::{function}"), it).parse().unwrap())
}

/// Checks that the rows, the lines and the paths each add up to what they must.
#[track_caller]
fn assert_adds_up(profile: &Profile) {
    let of_kind = |kind, read: fn(&vprof::Entry) -> Option<u64>| {
        profile.iter().filter(|it| it.kind() == kind).filter_map(read).sum::<u64>()
    };
    let [peak, live] = ["peak_bytes", "live_bytes"]
        .map(|it| cell(profile, "(outside timed functions)", it).parse::<u64>().unwrap());
    for kind in [vprof::Kind::Time, vprof::Kind::Heap] {
        assert_eq!(Some(peak + of_kind(kind, vprof::Entry::peak_bytes)), profile.peak_bytes());
        assert_eq!(Some(live + of_kind(kind, vprof::Entry::live_bytes)), profile.live_bytes());
    }
    let in_tree = profile.call_tree().iter().map(|node| node.live_bytes().unwrap()).sum::<u64>();
    assert_eq!(Some(live + in_tree), profile.live_bytes());
}

#[test]
fn on_one_thread_every_figure_is_that_of_a_model() {
    isolated(|| {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut blocks: Vec<(usize, Vec<u8>)> = Vec::with_capacity(3000);
            let (mut live, mut peak, mut temporary, mut resizes) = ([0; 3], [0; 3], [0; 3], 0);
            let mut latest = None;
            let ((), profile) = vprof::capture(|| {
                for _ in 0..3000 {
                    let (size, choice) = (1 << random.usize(..17), random.usize(..9));
                    let size = random.usize(size..2 * size);
                    if choice < 4 || blocks.is_empty() {
                        blocks.push((choice % 2, [north, south][choice % 2](size)));
                    } else {
                        let (owner, mut block) = blocks.swap_remove(
                            random.usize(blocks.len().saturating_sub(4)..blocks.len()),
                        );
                        live[owner] -= block.capacity() as i64;
                        if choice < 8 || size == block.capacity() {
                            temporary[owner] += i64::from(latest == Some(block.as_ptr()));
                            continue;
                        }
                        resize(&mut block, size);
                        resizes += 1;
                        blocks.push((2, block));
                    }
                    let (owner, block) = blocks.last().unwrap();
                    (live[*owner], latest) = (live[*owner] + size as i64, Some(block.as_ptr()));
                    peak = if live.iter().sum::<i64>() > peak.iter().sum() { live } else { peak };
                }
            });
            for (at, name) in ["north", "south", "resize"].into_iter().enumerate() {
                let found =
                    figures(&profile, name, ["peak_bytes", "live_bytes", "temporary", "resizes"]);
                assert_eq!(
                    found,
                    [peak[at], live[at], temporary[at], if at == 2 { resizes } else { 0 }],
                    "{name} {seed}"
                );
            }
            assert_adds_up(&profile);
        }
        assert_adds_up(&vprof::snapshot());
    });
}

#[test]
fn a_line_has_the_sizes_of_its_blocks_and_their_lifetimes_in_bytes() {
    isolated(|| {
        for _ in 0..1000 {
            let kept = north(100);
            drop((south(30), south(40)));
            drop(kept);
        }
        let csv = vprof::snapshot().filter(HERE).render(vprof::Format::Csv);
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        let titles = reader.headers().unwrap().clone();
        let wanted = ["count", "sum", "max", "temporary", "lifetime_p50", "lifetime_p99"];
        let cells = |row: csv::StringRecord| {
            wanted
                .map(|it| row[titles.iter().position(|title| title == it).unwrap()].to_owned())
                .join(" ")
        };
        let rows =
            Vec::from_iter(reader.records().flatten().filter(|row| &row[0] == "heap").map(cells));
        assert_eq!(rows, ["1000 100000 100 0 70 70", "2000 70000 40 1000 0 40"]);
    });
}

#[test]
fn threads_that_hold_a_megabyte_in_turn_peak_at_one() {
    isolated(|| {
        let (turn, all_alive) = (Mutex::new(()), Barrier::new(100));
        let hold = || {
            let turn = turn.lock().unwrap();
            drop(north(MB));
            drop(turn);
            all_alive.wait();
        };
        std::thread::scope(|scope| (0..100).for_each(|_| drop(scope.spawn(hold))));
        let profile = vprof::snapshot();
        assert_eq!(figures(&profile, "north", ["peak_bytes", "live_bytes"]), [MB as i64, 0]);
        assert!(profile.peak_bytes().unwrap() < MB as u64 + SLACK);
        assert_adds_up(&profile);
    });
}

#[test]
fn a_block_stays_with_its_allocator_whichever_thread_frees_it_and_whenever() {
    thread_local!(static KEPT: std::cell::RefCell<Vec<u8>> = const { std::cell::RefCell::new(Vec::new()) });
    isolated(|| {
        let (sender, receiver) = std::sync::mpsc::sync_channel(100);
        let producer = std::thread::spawn(move || {
            KEPT.set(south(500));
            (0..100_000).for_each(|n| sender.send(north(1 + n % 300)).unwrap());
            south(77)
        });
        for (n, block) in receiver.iter().enumerate() {
            drop(block);
            if n % 20_000 == 0 {
                assert_adds_up(&vprof::snapshot());
            }
        }
        let _held = producer.join().unwrap();
        let profile = vprof::snapshot();
        assert_eq!(["north", "south"].map(|it| figures(&profile, it, ["live_bytes"])), [[0], [77]]);
    });
}

#[test]
fn a_restart_makes_what_is_live_the_peak_and_a_pause_loses_no_free() {
    isolated(|| {
        let (kept, freed_in_pause) = (north(1000), north(20_000));
        drop(south(MB));
        vprof::restart("*");
        vprof::pause("*");
        let unseen = south(MB);
        drop(freed_in_pause);
        vprof::resume("*");
        drop(unseen);
        let profile = vprof::snapshot();
        assert!(profile.peak_bytes().unwrap() < SLACK);
        assert_eq!(
            figures(&profile, "north", ["peak_bytes", "live_bytes", "allocs"]),
            [21_000, 1000, 0]
        );
        drop(kept);
        assert_eq!(figures(&vprof::snapshot(), "north", ["live_bytes"]), [0]);
    });
}

#[test]
fn a_capture_has_the_peak_of_its_own_threads_net_bytes() {
    isolated(|| {
        let (older, other) = (north(300), std::thread::spawn(|| south(MB)).join().unwrap());
        let (inner, outer) = vprof::capture(|| {
            drop(older);
            drop(south(1000));
            let held = south(200);
            (vprof::capture(|| drop(north(50))).1, drop(held)).0
        });
        assert_eq!([&inner, &outer].map(Profile::peak_bytes), [Some(50), Some(700)]);
        assert_adds_up(&outer);
        drop(other);
    });
}

#[test]
fn a_window_ranks_what_has_grown_and_keeps_what_is_live() {
    isolated(|| {
        let (steady, mut leaking) = (north(MB), vec![south(100)]);
        let earlier = vprof::snapshot();
        leaking.push(south(5000));
        let window = vprof::snapshot().since(&earlier).filter(HERE);
        let read = |it| figures(&window, it, ["live_bytes", "grown_bytes"]);
        assert_eq!(["north", "south"].map(read), [[MB as i64, 0], [5100, 5000]]);
        let table = window.to_string();
        let heap = table.split_once("HEAP").unwrap().1;
        assert!(heap.contains("grown") && heap.find("south") < heap.find("north"), "{table}");
        let metrics = vprof::snapshot().render(vprof::Format::Prometheus);
        let gauge =
            |line: &str| line.starts_with("vprof_live_bytes{") && line.ends_with("south\"} 5100");
        assert!(
            metrics.lines().any(gauge) && metrics.contains("# TYPE vprof_heap_peak_bytes gauge"),
            "{metrics}"
        );
        drop(steady);
    });
}

#[test]
#[cfg(feature = "load")]
fn a_sum_has_the_largest_peak_with_that_processs_rows_in_any_order() {
    isolated(|| {
        let process = |pid: u32, work: fn() -> Vec<u8>| {
            let json = vprof::capture(work).1.render(vprof::Format::Json);
            Profile::from_json(
                &json
                    .replace(&format!("\"pid\":{}", std::process::id()), &format!("\"pid\":{pid}")),
            )
            .unwrap()
        };
        let parts =
            [process(1, || north(300)), process(2, || south(500)), process(3, || north(400))];
        for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
            let mut sum = Profile::default();
            order.iter().for_each(|&at| sum.merge(&parts[at]));
            let read = |it| figures(&sum, it, ["peak_bytes", "live_bytes"]);
            assert_eq!(["north", "south"].map(read), [[0, 700], [500, 500]]);
            assert_adds_up(&sum);
        }
    });
}
