//! The timing that `cargo vprof --time` uses. Times are held only against the margins that they state, and
//! against what the clock says of the same run.

use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use vprof::Profile;

use crate::support::{cell, isolated};

const HERE: &str = module_path!();
const STEP: Duration = Duration::from_millis(10);

fn spin(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}

#[vprof::time(__sampled)]
fn outer<R>(inside: impl FnOnce() -> R) -> R {
    inside()
}

#[vprof::time(__sampled)]
fn inner<R>(inside: impl FnOnce() -> R) -> R {
    inside()
}

#[vprof::time(__sampled)]
fn leaf() {}

#[vprof::time]
fn clocked<R>(inside: impl FnOnce() -> R) -> R {
    inside()
}

#[vprof::time(__sampled)]
fn recurse(depth: u32, at_bottom: &dyn Fn()) {
    if depth > 0 { recurse(black_box(depth - 1), at_bottom) } else { at_bottom() }
}

fn nanos(profile: &Profile, function: &str, column: &str) -> f64 {
    cell(profile, &format!("{HERE}::{function}"), column).parse().unwrap()
}

fn count(profile: &Profile, function: &str) -> u64 {
    profile.get(&format!("{HERE}::{function}")).unwrap().count()
}

/// Checks a self time against the `true_time`. A busy machine can delay the sampler by some steps.
#[track_caller]
fn assert_self(profile: &Profile, function: &str, true_time: Duration) {
    let [found, margin] = ["self", "self_margin"].map(|it| nanos(profile, function, it));
    let allowed = margin + (true_time / 4 + 3 * STEP).as_nanos() as f64;
    assert!((found - true_time.as_nanos() as f64).abs() <= allowed, "{true_time:?}\n{profile}");
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Each path, with its allocations.
fn paths(profile: &Profile) -> Vec<String> {
    let (nodes, mut paths) = (profile.call_tree(), Vec::<String>::new());
    for node in &nodes {
        let name = node.entry().unwrap().name().rsplit("::").next().unwrap();
        let name = format!("{name}{}", if node.is_recursion() { "'" } else { "" });
        paths.push(node.parent().map_or(name.clone(), |at| format!("{} > {name}", paths[at])));
    }
    let with_allocs =
        |(path, node): (&String, &vprof::CallNode)| format!("{path}: {}", node.allocs().unwrap());
    let mut paths = Vec::from_iter(paths.iter().zip(&nodes).map(with_allocs));
    paths.sort();
    paths
}

#[test]
fn rare_long_calls_keep_their_time_and_every_call_is_counted() {
    isolated(|| {
        let mut slow = Duration::ZERO;
        outer(|| {
            for call in 1..=100_000 {
                inner(|| {
                    slow += if call % 5000 == 0 { timed(|| spin(STEP)) } else { Duration::ZERO }
                });
            }
        });
        let profile = vprof::snapshot();
        assert_eq!(count(&profile, "inner"), 100_000);
        assert_self(&profile, "inner", slow);
        assert!(nanos(&profile, "outer", "sum") >= nanos(&profile, "inner", "sum"));
        assert!(
            profile.call_tree().iter().all(|node| !node.calls_are_known() && node.calls() == 0)
        );
        let table = profile.filter(HERE).to_string();
        assert!(table.contains("from samples") && !table.contains("timing itself"), "{table}");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_sleep_is_waiting_and_the_work_after_it_is_not() {
    isolated(|| {
        let slept = timed(|| outer(|| std::thread::sleep(30 * STEP)));
        let worked = timed(|| inner(|| spin(20 * STEP)));
        let profile = vprof::snapshot();
        assert_self(&profile, "outer", slept);
        assert_self(&profile, "inner", worked);
        assert!(
            nanos(&profile, "outer", "self_running")
                < nanos(&profile, "outer", "self_waiting") / 10.0
        );
        assert!(
            nanos(&profile, "inner", "self_running") > nanos(&profile, "outer", "self_running")
        );
        assert!(profile.filter(HERE).to_string().contains("waiting"));
    });
}

#[test]
fn a_clocked_call_has_an_exact_total_and_exact_calls_among_sampled_ones() {
    isolated(|| {
        let mut inside = Duration::ZERO;
        let around = timed(|| outer(|| clocked(|| inside = timed(|| inner(|| spin(15 * STEP))))));
        let profile = vprof::snapshot().filter(HERE);
        let total = Duration::from_nanos(nanos(&profile, "clocked", "sum") as u64);
        assert!(total >= inside.mul_f64(0.99) && total <= around.mul_f64(1.01), "{profile}");
        assert_eq!(cell(&profile, &format!("{HERE}::clocked"), "sum_margin"), "");
        assert_self(&profile, "inner", inside);
        assert_self(&profile, "clocked", Duration::ZERO);
        assert_eq!(
            paths(&profile),
            ["outer > clocked > inner: 0", "outer > clocked: 0", "outer: 0"]
        );
        assert_eq!(Vec::from_iter(profile.call_tree().iter().map(|node| node.calls())), [0, 1, 0]);
    });
}

#[test]
fn a_clocked_call_without_sampled_callees_keeps_its_exact_self_time() {
    isolated(|| {
        let around = timed(|| outer(|| clocked(|| spin(15 * STEP))));
        let profile = vprof::snapshot();
        assert_eq!(nanos(&profile, "clocked", "self"), nanos(&profile, "clocked", "sum"));
        assert_eq!(cell(&profile, &format!("{HERE}::clocked"), "self_margin"), "");
        assert_self(&profile, "outer", Duration::ZERO);
        assert!(nanos(&profile, "outer", "sum") > around.as_nanos() as f64 / 2.0, "{profile}");
    });
}

#[test]
fn a_stack_that_changes_under_the_sampler_gives_only_paths_that_happened() {
    isolated(|| {
        let start = Instant::now();
        while start.elapsed() < 30 * STEP {
            for _ in 0..1000 {
                outer(|| inner(leaf));
                inner(|| outer(|| recurse(0, &|| ())));
            }
        }
        let real = ["outer > inner > leaf", "inner > outer > recurse"];
        for path in paths(&vprof::snapshot().filter(HERE)) {
            assert!(real.iter().any(|it| it.starts_with(path.trim_end_matches(": 0"))), "{path}");
        }
    });
}

#[test]
fn recursion_beyond_the_depth_of_a_word_is_counted_and_folded() {
    isolated(|| {
        let at_bottom = || inner(|| drop(black_box(Box::new(timed(|| spin(10 * STEP))))));
        let deep = move || outer(|| (0..2).for_each(|_| recurse(39_999, &at_bottom)));
        std::thread::Builder::new().stack_size(64 << 20).spawn(deep).unwrap().join().unwrap();
        let profile = vprof::snapshot().filter(HERE);
        assert_eq!(count(&profile, "recurse"), 80_000);
        let expected = [
            "outer > recurse > inner: 2",
            "outer > recurse > recurse': 0",
            "outer > recurse: 0",
            "outer: 0",
        ];
        assert_eq!(paths(&profile), expected);
        assert!(nanos(&profile, "inner", "self") > 10.0 * STEP.as_nanos() as f64, "{profile}");
    });
}

#[test]
fn a_panic_leaves_the_calls_that_it_unwinds_and_names_them() {
    isolated(|| {
        outer(|| {
            assert!(std::panic::catch_unwind(|| inner(|| clocked(|| panic!()))).is_err());
            vprof::restart("*");
            drop(black_box(Box::new(1)));
        });
        let profile = vprof::snapshot().filter(HERE);
        // Printing a backtrace leaves live blocks, which keep their paths after the restart.
        let allocating = paths(&profile).into_iter().filter(|path| !path.ends_with(": 0"));
        assert_eq!(Vec::from_iter(allocating), ["outer: 1"]);
        let json: serde_json::Value = profile.render(vprof::Format::Json).parse().unwrap();
        let frames = ["clocked", "inner", "outer"].map(|name| format!("{HERE}::{name}"));
        assert_eq!(json["runs"][0]["panic_frames"], serde_json::json!(frames));
    });
}

#[test]
fn threads_that_come_and_go_and_captures_lose_no_call() {
    isolated(|| {
        let calls = || (0..1000).for_each(|_| leaf());
        for _ in 0..5 {
            std::thread::scope(|scope| (0..40).for_each(|_| drop(scope.spawn(calls))));
        }
        calls();
        let ((), captured) = vprof::capture(calls);
        calls();
        assert_eq!([&captured, &vprof::snapshot()].map(|it| count(it, "leaf")), [1000, 203_000]);
        vprof::restart(HERE);
        calls();
        assert_eq!(count(&vprof::snapshot(), "leaf"), 1000);
    });
}

#[vprof::time(__sampled)]
async fn task() {
    for _ in 0..3 {
        drop(black_box(Box::new(1)));
        let mut is_ready = false;
        let once = |_: &mut Context| match std::mem::replace(&mut is_ready, true) {
            true => std::task::Poll::Ready(()),
            false => std::task::Poll::Pending,
        };
        std::future::poll_fn(once).await;
    }
}

#[test]
fn a_future_is_one_call_and_is_open_only_while_it_is_polled() {
    isolated(|| {
        outer(|| {
            let mut future = pin!(task());
            while future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                drop(black_box((Box::new(1), Box::new(2))));
            }
        });
        let profile = vprof::snapshot().filter(HERE);
        assert_eq!(count(&profile, "task"), 1);
        assert_eq!(paths(&profile), ["outer > task: 3", "outer: 6"]);
    });
}

#[test]
fn a_refused_allocation_counts_for_nothing() {
    isolated(|| {
        outer(|| {
            let mut bytes = black_box(Vec::<u8>::with_capacity(100));
            assert!(bytes.try_reserve(isize::MAX as usize / 2).is_err() || size_of::<usize>() < 8);
        });
        assert!(nanos(&vprof::snapshot(), "outer", "bytes") == 100.0 || size_of::<usize>() < 8);
    });
}
