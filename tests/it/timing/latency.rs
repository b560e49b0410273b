//! `timer!` and `#[vprof::time(quantiles)]`.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use vprof::{Entry, Kind, Number, snapshot, timer};

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

fn milliseconds(nanos: Number) -> i128 {
    nanos.as_i128().unwrap() / 1_000_000
}

/// The count, and the least, greatest and total time in milliseconds.
fn times(name: &str) -> (u64, [i128; 3]) {
    let profile = snapshot();
    let is_wanted = |entry: &&Entry| entry.kind() == Kind::Value && entry.name().ends_with(name);
    let probe = profile.iter().find(is_wanted).unwrap();
    (probe.count(), [probe.min().unwrap(), probe.max().unwrap(), probe.sum()].map(milliseconds))
}

fn poll(future: Pin<&mut impl Future>) -> bool {
    future.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}

async fn wait_once() {
    let mut waited = false;
    poll_fn(|_| if std::mem::replace(&mut waited, true) { Poll::Ready(()) } else { Poll::Pending })
        .await
}

#[test]
fn timers_of_tasks_that_overlap_keep_their_own_times_from_thread_to_thread() {
    async fn request() {
        let _timer = timer!("overlapping request");
        wait_once().await;
    }
    on_manual_clock(|| {
        let (mut first, mut second) = (Box::pin(request()), Box::pin(request()));
        poll(first.as_mut());
        work(90);
        poll(second.as_mut());
        work(10);
        poll(first.as_mut());
        work(90);
        std::thread::spawn(move || poll(second.as_mut())).join().unwrap();
        assert_eq!(times("overlapping request"), (2, [100, 100, 200]));
    });
}

#[test]
fn begins_and_ends_of_tasks_that_overlap_are_pointed_to_timer() {
    async fn request() {
        vprof::ntprof_begin!("paired by name");
        wait_once().await;
        vprof::ntprof_end!("paired by name");
    }
    let table = |order: [usize; 4]| {
        let mut tasks = [Box::pin(request()), Box::pin(request())];
        let (_, profile) = vprof::capture(|| order.map(|task| poll(tasks[task].as_mut())));
        profile.filter("paired by name").to_string()
    };
    let (in_turn, overlapping) = (table([0, 0, 1, 1]), table([0, 1, 0, 1]));
    assert!(in_turn.contains("paired by name") && !in_turn.contains("timer!"), "{in_turn}");
    assert!(
        overlapping.contains("1 begin found") && overlapping.contains("timer!"),
        "{overlapping}"
    );
}

#[test]
fn a_timer_can_be_conditional_and_records_in_a_panic() {
    on_manual_clock(|| {
        for on in [true, false] {
            let _ = std::panic::catch_unwind(|| {
                let _timer = on.then(|| timer!("sometimes"));
                work(3);
                std::panic::resume_unwind(Box::new(()))
            });
        }
        assert_eq!(times("sometimes"), (1, [3, 3, 3]));
    });
}

#[test]
fn a_key_is_evaluated_once_before_the_time_starts() {
    on_manual_clock(|| {
        let borrowed = String::from("/users");
        for time in [5, 7] {
            let slow_key = || {
                work(1000);
                String::from("/orders")
            };
            let _moved = timer!("by endpoint", slow_key());
            work(time);
            let _borrowing = timer!("by endpoint", &borrowed);
            work(1);
        }
        let profile = snapshot();
        let keys = profile.get("by endpoint").unwrap().keys().iter();
        let mut keys: Vec<_> =
            keys.map(|key| (key.text(), key.count(), milliseconds(key.sum()))).collect();
        keys.sort();
        assert_eq!(keys, [("/orders", 2, 14), ("/users", 2, 2)]);
    });
}

#[vprof::time(quantiles)]
mod service {
    use super::{wait_once, work};

    pub fn parse(time: u64) {
        work(time);
    }

    pub async fn serve() {
        work(1);
        wait_once().await;
        work(2);
    }
}

#[test]
fn quantiles_are_those_of_each_calls_wall_time_beside_the_usual_figures() {
    on_manual_clock(|| {
        (1..=100).for_each(service::parse);
        assert_eq!(times("service::parse"), (100, [1, 100, 5050]));
        assert_eq!(Saved::now(module_path!()).flat("service::parse"), [100, 5050, 5050]);

        let profile = snapshot();
        let name = concat!(module_path!(), "::service::parse");
        let probe =
            profile.get_all(name).into_iter().find(|entry| entry.kind() == Kind::Value).unwrap();
        for (fraction, time) in [(0.5, 50), (0.9, 90), (0.99, 99)] {
            let exact = Duration::from_millis(time).as_nanos() as f64;
            assert!((probe.quantile(fraction).unwrap().as_f64() / exact - 1.0).abs() <= 0.01);
        }
    });
}

#[test]
fn the_time_of_an_async_call_runs_from_its_first_poll_to_its_finish() {
    on_manual_clock(|| {
        {
            let (mut future, _never_polled) = (pin!(service::serve()), service::serve());
            work(1000);
            assert!(!poll(future.as_mut()));
            work(40);
            assert!(poll(future.as_mut()));
            work(1000);
        }
        assert_eq!(times("service::serve"), (1, [43, 43, 43]));
        assert_eq!(Saved::now(module_path!()).flat("service::serve"), [1, 3, 3]);
    });
}

#[test]
fn bounds_may_be_durations() {
    const LIMITS: [Duration; 2] = [Duration::from_micros(500), Duration::from_secs(1)];
    let ((), profile) = vprof::capture(|| {
        for time in [499, 500, 999_999, 1_000_000].map(Duration::from_micros) {
            vprof::nhprof!("wait", time, LIMITS);
            vprof::nhprof!("wait", time, [Duration::from_micros(500), Duration::from_secs(1)]);
        }
    });
    assert_eq!(profile.get("wait").unwrap().buckets().unwrap(), [2, 4, 2]);
    assert!(profile.to_string().contains("500 µs .. 1 s"), "{profile}");
}
