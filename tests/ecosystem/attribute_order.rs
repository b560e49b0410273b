//! Each attribute on either side of `#[tracing::instrument]`, alone and under `#[async_trait]`.

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use vprof::Kind;

thread_local! {
    static OPEN_SPANS: Cell<u32> = const { Cell::new(0) };
}

/// Keeps count of the spans that are entered.
struct Spans;

impl Subscriber for Spans {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event<'_>) {}

    fn enter(&self, _: &Id) {
        OPEN_SPANS.set(OPEN_SPANS.get() + 1);
    }

    fn exit(&self, _: &Id) {
        OPEN_SPANS.set(OPEN_SPANS.get() - 1);
    }
}

/// The number of spans that are open, or an error.
type Answer = Result<u32, String>;

fn answer(n: u8) -> Answer {
    if n > 0 { Ok(OPEN_SPANS.get()) } else { Err("zero".to_owned()) }
}

#[async_trait::async_trait]
trait Store {
    async fn boxed(&self, n: u8) -> Answer;
}

fn finish(future: impl Future<Output = Answer>) -> Answer {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(answer) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return answer;
        }
    }
}

/// Checks the rows of three functions that were each called with 0, 1 and 2.
fn check(profile: &vprof::Profile) {
    for name in ["::plain", "::later", "::boxed"] {
        let figures = |kind: Kind, suffix: &str| -> Vec<(u64, Option<i128>)> {
            let name = format!("{name}{suffix}");
            let rows =
                profile.iter().filter(|row| row.kind() == kind && row.name().ends_with(&name));
            let hit = rows.filter(|row| row.count() > 0);
            hit.map(|row| (row.count(), row.sum().as_i128().filter(|_| !suffix.is_empty())))
                .collect()
        };
        for kind in [Kind::Calls, Kind::Time, Kind::Value] {
            assert_eq!(figures(kind, ""), [(3, None)], "{kind:?} of {name}\n{profile}");
        }
        let blocks = [(3, None), (1, None), (3, None)];
        assert_eq!(figures(Kind::Block, ""), blocks, "{name}\n{profile}");
        let rows = profile.iter().filter(|row| row.kind() == Kind::Value && row.count() > 0);
        assert_eq!(rows.filter(|row| row.name().contains(name)).count(), 4, "{profile}");
        for (suffix, sum) in [("(n)", 3), (" -> result", 2), (" if n == 2", 1)] {
            assert_eq!(figures(Kind::Value, suffix), [(3, Some(sum))], "{name}{suffix}\n{profile}");
        }
    }
    // A function that is taken for a plain one finishes no futures.
    let csv = profile.render(vprof::Format::Csv);
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_deserialize();
    let rows: Vec<std::collections::HashMap<String, String>> = rows.map(Result::unwrap).collect();
    assert_eq!(rows.iter().filter(|row| row["finished"] == "3").count(), 4, "{csv}");
}

/// Puts the attributes, in this order, on a plain function, an `async fn` and a method under
/// `#[async_trait]`. The `created` in an attribute's braces is for the last two.
macro_rules! in_order {
    ($name:ident: $($library:ident::$attribute:ident($($option:tt)*) $({ $($created:tt)* })?),*) => {
        mod $name {
            use super::*;

            $(#[$library::$attribute($($option)*)])*
            fn plain(n: u8) -> Answer {
                if n == 2 {
                    std::hint::spin_loop();
                }
                Ok(answer(n)? + 1)
            }

            $(#[$library::$attribute($($option)* $($($created)*)?)])*
            async fn later(n: u8) -> Answer {
                if n == 2 {
                    tokio::task::yield_now().await;
                }
                Ok(answer(n)? + 1)
            }

            struct Shelf;

            #[async_trait::async_trait]
            impl Store for Shelf {
                $(#[$library::$attribute($($option)* $($($created)*)?)])*
                async fn boxed(&self, n: u8) -> Answer {
                    if n == 2 {
                        tokio::task::yield_now().await;
                    }
                    Ok(answer(n)? + 1)
                }
            }

            #[test]
            fn each_body_runs_in_its_span_and_is_recorded_once() {
                let _spans = tracing::subscriber::set_default(Spans);
                let run = |n| [plain(n), finish(later(n)), finish(Shelf.boxed(n))].map(Result::ok);
                let (answers, profile) = vprof::capture(|| [0, 1, 2].map(run));
                assert_eq!(answers, [[None; 3], [Some(2); 3], [Some(2); 3]]);
                check(&profile);
            }
        }
    };
}

in_order!(above: vprof::values(), vprof::calls(), vprof::time(quantiles), vprof::blocks(), tracing::instrument(skip_all, err));
in_order!(below: tracing::instrument(skip_all, err), vprof::blocks(), vprof::time(quantiles), vprof::calls(), vprof::values());
in_order!(around: vprof::time(quantiles), vprof::values(), tracing::instrument(skip_all), vprof::calls(), vprof::blocks());
in_order!(created: vprof::calls() { created }, vprof::time(quantiles), tracing::instrument(skip_all, err), vprof::values(), vprof::blocks());
