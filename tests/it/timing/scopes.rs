//! `tprof!`, in plain code and across an `.await`.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::thread;

use vprof::tprof;

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

const HERE: &str = module_path!();

#[vprof::time]
fn call(inside: impl FnOnce()) {
    inside();
}

#[vprof::time]
fn leaf() {
    work(1);
}

/// Polls once, and says whether the future has finished.
fn poll(future: Pin<&mut impl Future>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

async fn suspend() {
    let mut polled = false;
    poll_fn(|_| if std::mem::replace(&mut polled, true) { Poll::Ready(()) } else { Poll::Pending })
        .await
}

/// 2 ms of its own and a call, on each side of a suspension.
async fn held() {
    tprof!("held scope");
    work(2);
    leaf();
    suspend().await;
    work(2);
    leaf();
}

/// Calls of the scope, and all its time.
fn wall_time(name: &str) -> (u64, f64) {
    let profile = vprof::snapshot();
    let scope = profile.get(name).unwrap();
    (scope.count(), scope.sum().as_f64() / 1e6)
}

#[test]
fn a_scope_lasts_to_the_end_of_its_block_and_is_part_of_the_tree() {
    on_manual_clock(|| {
        call(|| {
            for round in 0.. {
                tprof!("round");
                work(10);
                if round == 2 {
                    break;
                }
                tprof!("rest of round");
                leaf();
            }
            work(100);
        });
        let tree = [
            "call: 1, 100 ms",
            "call > round: 3, 30 ms",
            "call > round > rest of round: 2, 0 ms",
            "call > round > rest of round > leaf: 2, 2 ms",
        ];
        assert_eq!(Saved::now(HERE).tree(), tree);
    });
}

#[test]
fn a_scope_between_two_awaits_is_an_ordinary_one() {
    on_manual_clock(|| {
        let mut task = Box::pin(async {
            suspend().await;
            {
                tprof!("between");
                leaf();
            }
            suspend().await;
        });
        while !poll(task.as_mut()) {
            work(100);
        }
        assert_eq!(Saved::now(HERE).tree(), ["between: 1, 0 ms", "between > leaf: 1, 1 ms"]);
    });
}

#[test]
fn in_a_spawned_task_a_held_scope_has_wall_time_and_no_children() {
    on_manual_clock(|| {
        let mut task = Box::pin(held());
        call(|| assert!(!poll(task.as_mut())));
        work(100);
        leaf();
        thread::spawn(move || assert!(poll(task.as_mut()))).join().unwrap();

        assert_eq!(wall_time("held scope"), (1, 107.0));
        let tree = ["call: 1, 2 ms", "call > leaf: 1, 1 ms", "leaf: 2, 2 ms"];
        assert_eq!(Saved::now(HERE).tree(), tree);
        assert!(vprof::snapshot().to_string().contains("1 scope held across an .await"));
    });
}

#[test]
fn a_scope_beside_a_large_local_is_on_the_stack() {
    #[inline(never)]
    fn large() {
        let mut before = [0_u8; 2 << 20];
        black_box(&mut before);
        vprof::tprof!("large");
        let mut after = [0_u8; 2 << 20];
        black_box(&mut after);
        leaf();
    }
    on_manual_clock(|| {
        thread::Builder::new().stack_size(16 << 20).spawn(large).unwrap().join().unwrap();
        assert_eq!(Saved::now(HERE).tree(), ["large: 1, 0 ms", "large > leaf: 1, 1 ms"]);
    });
}

#[test]
fn a_scope_held_on_the_stack_ends_with_the_timed_call_that_polled_it() {
    on_manual_clock(|| {
        let mut future = pin!(held());
        call(|| assert!(!poll(future.as_mut())));
        work(100);
        leaf();
        call(|| assert!(poll(future.as_mut())));

        assert_eq!(wall_time("held scope"), (1, 107.0));
        let tree = [
            "call: 2, 2 ms",
            "call > held scope: 1, 2 ms",
            "call > held scope > leaf: 1, 1 ms",
            "call > leaf: 1, 1 ms",
            "leaf: 1, 1 ms",
        ];
        assert_eq!(Saved::now(HERE).tree(), tree);
    });
}

#[test]
fn scopes_held_by_joined_futures_each_get_their_wall_time() {
    on_manual_clock(|| {
        call(|| {
            let (mut first, mut second) = (pin!(held()), pin!(held()));
            assert!(!poll(first.as_mut()) && !poll(second.as_mut()));
            work(100);
            assert!(poll(first.as_mut()) && poll(second.as_mut()));
            leaf();
        });
        assert_eq!(wall_time("held scope"), (2, 2.0 * 109.0));
        let saved = Saved::now(HERE);
        assert_eq!((saved.flat("leaf"), saved.flat("call")[2]), ([5, 5, 5], 113));
        assert_eq!(saved.paths().iter().map(|path| path.self_ms).sum::<u64>(), 113);
        assert!(saved.tree().contains(&"call > leaf: 1, 1 ms".to_owned()));
    });
}

#[test]
fn a_future_dropped_half_way_ends_its_scope() {
    on_manual_clock(|| {
        {
            let (mut boxed, mut pinned) = (Box::pin(held()), pin!(held()));
            assert!(!poll(boxed.as_mut()) && !poll(pinned.as_mut()));
            work(10);
        }
        work(1_000);
        call(|| ());
        assert_eq!(wall_time("held scope"), (2, 16.0 + 13.0));
        assert!(Saved::now(HERE).tree().contains(&"call: 1, 0 ms".to_owned()));
    });
}
