//! `async fn` under `calls` and `time`, on tokio's multi-threaded runtime and the manual clock.

use std::pin::pin;
use std::task::{Context, Waker};

use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

use crate::manual::{on_manual_clock, work};
use crate::saved::Saved;

const HERE: &str = module_path!();

fn runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(4).build().unwrap()
}

impl Saved {
    /// Futures created, started and finished. The count must be of those started.
    fn futures(&self, kind: &str, name: &str) -> [u64; 3] {
        let [count, counts @ ..] =
            self.figures(kind, name, ["count", "created", "started", "finished"]);
        assert_eq!(count, counts[1]);
        counts
    }

    /// Self, total and waiting time in milliseconds.
    fn times(&self, name: &str) -> [u64; 3] {
        self.milliseconds(name, ["self_ns", "total_ns", "waiting_ns"])
    }
}

#[vprof::time]
async fn outer(signal: oneshot::Receiver<()>) {
    work(1);
    inner(signal).await;
    work(2);
}

#[vprof::time]
async fn inner(signal: oneshot::Receiver<()>) {
    work(10);
    signal.await.unwrap();
    work(20);
}

/// Spawns `future`, and returns once its first poll has ended.
fn start(runtime: &Runtime, future: impl Future + Send + 'static) -> tokio::task::JoinHandle<()> {
    let (polled, first_poll) = std::sync::mpsc::channel();
    let task = runtime.spawn(async move {
        let mut future = pin!(future);
        std::future::poll_fn(|context| {
            let result = future.as_mut().poll(context).map(drop);
            let _ = polled.send(());
            result
        })
        .await
    });
    first_poll.recv().unwrap();
    task
}

#[test]
fn time_is_spent_in_poll_and_waiting_is_apart() {
    on_manual_clock(|| {
        let runtime = runtime();
        let (wake, signal) = oneshot::channel();
        let task = start(&runtime, outer(signal));
        work(500);
        wake.send(()).unwrap();
        runtime.block_on(task).unwrap();

        let saved = Saved::now(HERE);
        assert_eq!(saved.times("outer"), [3, 33, 500]);
        assert_eq!(saved.times("inner"), [30, 30, 500]);
        assert_eq!(saved.futures("time", "outer"), [0, 1, 1]);
        assert_eq!(saved.tree(), ["outer: 1, 3 ms", "outer > inner: 1, 30 ms"]);
    });
}

#[test]
fn a_task_aborted_half_way_is_started_and_not_finished() {
    on_manual_clock(|| {
        let runtime = runtime();
        let (_wake, signal) = oneshot::channel();
        let task = start(&runtime, outer(signal));
        work(500);
        task.abort();
        assert!(runtime.block_on(task).unwrap_err().is_cancelled());
        work(9_000);

        let saved = Saved::now(HERE);
        assert_eq!(saved.times("outer"), [1, 11, 500]);
        assert_eq!(saved.futures("time", "inner"), [0, 1, 0]);
    });
}

#[test]
fn a_future_is_followed_from_thread_to_thread() {
    on_manual_clock(|| {
        let (wake, signal) = oneshot::channel();
        let mut future = Box::pin(outer(signal));
        let mut poll_elsewhere = || {
            let poll = || future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            std::thread::scope(|scope| scope.spawn(poll).join().unwrap())
        };
        assert!(poll_elsewhere().is_pending());
        work(100);
        assert!(poll_elsewhere().is_pending());
        wake.send(()).unwrap();
        assert!(poll_elsewhere().is_ready());

        let saved = Saved::now(HERE);
        assert_eq!(saved.times("outer"), [3, 33, 100]);
        assert_eq!(saved.futures("time", "inner"), [0, 1, 1]);
        assert_eq!(saved.tree(), ["outer: 1, 3 ms", "outer > inner: 1, 30 ms"]);
    });
}

#[vprof::time]
mod tasks {
    use super::mpsc::{Receiver, Sender};

    pub async fn producer(queue: Sender<u32>) {
        for n in 0..50 {
            queue.send(make(n)).await.unwrap();
        }
    }

    pub async fn consumer(mut queue: Receiver<u32>) {
        while let Some(n) = queue.recv().await {
            digest(n).await;
        }
    }

    fn make(n: u32) -> u32 {
        n
    }

    async fn digest(_: u32) {
        tokio::task::yield_now().await;
    }
}

#[test]
fn interleaved_tasks_are_not_each_others_children() {
    on_manual_clock(|| {
        let runtime = runtime();
        let mut handles = Vec::new();
        for _ in 0..8 {
            let (sender, receiver) = mpsc::channel(1);
            handles.push(runtime.spawn(tasks::producer(sender)));
            handles.push(runtime.spawn(tasks::consumer(receiver)));
        }
        let (sender, receiver) = mpsc::channel(1);
        runtime
            .block_on(async { tokio::join!(tasks::producer(sender), tasks::consumer(receiver)) });
        handles.into_iter().for_each(|handle| runtime.block_on(handle).unwrap());

        let saved = Saved::now(HERE);
        let paths = [
            "tasks::consumer: 9, 0 ms",
            "tasks::consumer > tasks::digest: 450, 0 ms",
            "tasks::producer: 9, 0 ms",
            "tasks::producer > tasks::make: 450, 0 ms",
        ];
        assert_eq!(saved.tree(), paths);
        assert_eq!(saved.futures("time", "tasks::producer"), [0, 9, 9]);
        assert_eq!(saved.futures("time", "tasks::digest"), [0, 450, 450]);
    });
}

#[vprof::time]
async fn failing() {
    work(4);
    std::panic::resume_unwind(Box::new(()));
}

#[test]
fn a_panic_ends_the_poll_and_finishes_nothing() {
    on_manual_clock(|| {
        let runtime = runtime();
        assert!(runtime.block_on(runtime.spawn(failing())).unwrap_err().is_panic());
        work(100);
        let saved = Saved::now(HERE);
        assert_eq!(saved.times("failing"), [4, 4, 0]);
        assert_eq!(saved.futures("time", "failing"), [0, 1, 0]);
    });
}

/// Creates three futures, starts two and finishes one.
fn create_start_finish<F: Future>(make: impl Fn() -> F) {
    for polls in 0..3 {
        let mut future = pin!(make());
        for _ in 0..polls {
            let _ = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        }
    }
}

#[vprof::calls]
#[vprof::time(created)]
async fn created_second() {
    tokio::task::yield_now().await
}

#[vprof::calls(created)]
#[vprof::time]
async fn created_first() {
    tokio::task::yield_now().await
}

#[test]
fn created_counts_the_futures_that_never_started() {
    on_manual_clock(|| {
        create_start_finish(created_first);
        create_start_finish(created_second);
        let saved = Saved::now(HERE);
        assert_eq!(saved.futures("calls", "created_first"), [3, 2, 1]);
        assert_eq!(saved.futures("time", "created_first"), [0, 2, 1]);
        assert_eq!(saved.futures("calls", "created_second"), [0, 2, 1]);
        assert_eq!(saved.futures("time", "created_second"), [3, 2, 1]);
    });
}

#[async_trait::async_trait]
#[vprof::time]
trait Service: Sync {
    async fn serve(&self, request: &str) -> Result<usize, Box<dyn std::error::Error>>;

    async fn greet(&self) {
        work(1);
        tokio::task::yield_now().await;
        work(2);
    }
}

#[vprof::calls(created)]
#[vprof::time]
#[async_trait::async_trait]
impl Service for u8 {
    async fn serve(&self, request: &str) -> Result<usize, Box<dyn std::error::Error>> {
        work(10);
        self.greet().await;
        Ok(request.parse()?)
    }
}

#[test]
fn async_trait_methods_are_futures_in_either_order() {
    on_manual_clock(|| {
        let service: &dyn Service = &0u8;
        create_start_finish(|| service.serve("7"));
        let saved = Saved::now(HERE);
        assert_eq!(saved.futures("calls", "<u8 as Service>::serve"), [3, 2, 1]);
        assert_eq!(saved.futures("time", "Service::greet"), [0, 2, 1]);
        assert_eq!(saved.times("<u8 as Service>::serve"), [20, 24, 0]);
    });
}

#[vprof::time]
#[tokio::main]
async fn before_tokio() -> Result<(), std::num::ParseIntError> {
    work("5".parse()?);
    tokio::task::yield_now().await;
    Ok(())
}

#[tokio::main]
#[vprof::time]
async fn after_tokio() -> Result<(), std::num::ParseIntError> {
    work(7);
    before_an_await();
    tokio::task::yield_now().await;
    Ok(())
}

#[vprof::time]
fn before_an_await() {
    work(1);
}

#[test]
fn tokio_main_takes_the_attribute_on_either_side() {
    on_manual_clock(|| {
        before_tokio().unwrap();
        after_tokio().unwrap();
        let saved = Saved::now(HERE);
        assert_eq!(saved.times("before_tokio"), [5, 5, 0]);
        assert_eq!(saved.futures("time", "before_tokio"), [0, 1, 1]);
        // tokio has made a plain function of this one.
        assert_eq!(saved.times("after_tokio"), [7, 8, 0]);
        assert_eq!(saved.figures("time", "after_tokio", ["count", "started"]), [1, 0]);
    });
}

#[test]
fn waiting_that_adds_up_past_63_bits_is_kept() {
    #[vprof::time]
    async fn forgotten() {
        std::future::pending().await
    }
    on_manual_clock(|| {
        let mut futures = [(); 3].map(|()| Box::pin(forgotten()));
        for future in &mut futures {
            assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        }
        work(4_000_000_000_000);
        drop(futures);
        assert_eq!(
            Saved::now(HERE).times("waiting_that_adds_up_past_63_bits_is_kept::forgotten"),
            [0, 0, 12_000_000_000_000]
        );
    });
}
