//! `async fn` under `calls` and `time`, on tokio's multi-threaded runtime and the manual clock.

use crate::support;
use serde_json::Value;
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};
use vprof::__private::manual_clock;
use vprof::Format;

fn work(milliseconds: u64) {
    manual_clock::advance(Duration::from_millis(milliseconds));
}

fn runtime() -> Runtime {
    manual_clock::install();
    Builder::new_multi_thread().worker_threads(4).build().unwrap()
}

/// The saved profile, which has every figure.
struct Saved(Value);

impl Saved {
    fn now() -> Self {
        Self(serde_json::from_str(&vprof::snapshot().render(Format::Json)).unwrap())
    }

    fn name(site: &Value) -> &str {
        let name = site["name"].as_str().unwrap();
        name.strip_prefix(concat!(module_path!(), "::")).unwrap_or(name)
    }

    fn figures<const N: usize>(&self, kind: &str, name: &str, members: [&str; N]) -> [u64; N] {
        let sites = self.0["sites"].as_array().unwrap().iter();
        let sites: Vec<_> = sites.filter(|s| s["kind"] == kind && Self::name(s) == name).collect();
        assert_eq!(sites.len(), 1, "sites of {name}");
        members.map(|member| sites[0][member].as_u64().unwrap_or(0))
    }

    /// Futures created, started and finished. The count must be of those started.
    fn futures(&self, kind: &str, name: &str) -> [u64; 3] {
        let [count, counts @ ..] =
            self.figures(kind, name, ["count", "created", "started", "finished"]);
        assert_eq!(count, counts[1]);
        counts
    }

    /// Self, total and waiting time in milliseconds.
    fn times(&self, name: &str) -> [f64; 3] {
        self.figures("time", name, ["self_ns", "total_ns", "waiting_ns"]).map(|ns| ns as f64 / 1e6)
    }

    /// The paths of the call tree, sorted.
    fn paths(&self) -> Vec<String> {
        let mut paths = Vec::<String>::new();
        for node in self.0["tree"].as_array().unwrap() {
            let name = Self::name(&self.0["sites"][node["site"].as_u64().unwrap() as usize]);
            paths.push(match node["parent"].as_u64() {
                Some(parent) => format!("{} > {name}", paths[parent as usize]),
                None => name.to_owned(),
            });
        }
        paths.sort();
        paths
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
    support::isolated(|| {
        let runtime = runtime();
        let (wake, signal) = oneshot::channel();
        let task = start(&runtime, outer(signal));
        work(500);
        wake.send(()).unwrap();
        runtime.block_on(task).unwrap();

        let saved = Saved::now();
        assert_eq!(saved.times("outer"), [3.0, 33.0, 500.0]);
        assert_eq!(saved.times("inner"), [30.0, 30.0, 500.0]);
        assert_eq!(saved.futures("time", "outer"), [0, 1, 1]);
        assert_eq!(saved.paths(), ["outer", "outer > inner"]);
    });
}

#[test]
fn a_task_aborted_half_way_is_started_and_not_finished() {
    support::isolated(|| {
        let runtime = runtime();
        let (_wake, signal) = oneshot::channel();
        let task = start(&runtime, outer(signal));
        work(500);
        task.abort();
        assert!(runtime.block_on(task).unwrap_err().is_cancelled());
        work(9_000);

        let saved = Saved::now();
        assert_eq!(saved.times("outer"), [1.0, 11.0, 500.0]);
        assert_eq!(saved.futures("time", "inner"), [0, 1, 0]);
    });
}

#[test]
fn a_future_is_followed_from_thread_to_thread() {
    support::isolated(|| {
        manual_clock::install();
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

        let saved = Saved::now();
        assert_eq!(saved.times("outer"), [3.0, 33.0, 100.0]);
        assert_eq!(saved.futures("time", "inner"), [0, 1, 1]);
        assert_eq!(saved.paths(), ["outer", "outer > inner"]);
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
    support::isolated(|| {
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

        let saved = Saved::now();
        let paths = [
            "tasks::consumer",
            "tasks::consumer > tasks::digest",
            "tasks::producer",
            "tasks::producer > tasks::make",
        ];
        assert_eq!(saved.paths(), paths);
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
    support::isolated(|| {
        let runtime = runtime();
        assert!(runtime.block_on(runtime.spawn(failing())).unwrap_err().is_panic());
        work(100);
        let saved = Saved::now();
        assert_eq!(saved.times("failing"), [4.0, 4.0, 0.0]);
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
    support::isolated(|| {
        create_start_finish(created_first);
        create_start_finish(created_second);
        let saved = Saved::now();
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
    support::isolated(|| {
        manual_clock::install();
        let service: &dyn Service = &0u8;
        create_start_finish(|| service.serve("7"));
        let saved = Saved::now();
        assert_eq!(saved.futures("calls", "<u8 as Service>::serve"), [3, 2, 1]);
        assert_eq!(saved.futures("time", "Service::greet"), [0, 2, 1]);
        assert_eq!(saved.times("<u8 as Service>::serve"), [20.0, 24.0, 0.0]);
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
    support::isolated(|| {
        manual_clock::install();
        before_tokio().unwrap();
        after_tokio().unwrap();
        let saved = Saved::now();
        assert_eq!(saved.times("before_tokio"), [5.0, 5.0, 0.0]);
        assert_eq!(saved.futures("time", "before_tokio"), [0, 1, 1]);
        // tokio has made a plain function of this one.
        assert_eq!(saved.times("after_tokio"), [7.0, 8.0, 0.0]);
        assert_eq!(saved.figures("time", "after_tokio", ["count", "started"]), [1, 0]);
    });
}
