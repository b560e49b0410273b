//! `#[vprof::values]`: which rows a function gets, and their figures.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use vprof::{Kind, Profile, Sample, Value};

/// Each value row that was hit as `name: count, sum`, in the order of the source.
fn rows_of(profile: &Profile) -> Vec<String> {
    let hit = profile.iter().filter(|entry| entry.kind() == Kind::Value && entry.count() > 0);
    let row = |entry: &vprof::Entry| {
        let name = entry.name().strip_prefix(concat!(module_path!(), "::")).unwrap();
        format!("{name}: {}, {}", entry.count(), entry.sum())
    };
    hit.map(row).collect()
}

fn rows<R>(work: impl FnOnce() -> R) -> Vec<String> {
    rows_of(&vprof::capture(work).1)
}

struct Bytes(u32);

impl Value for Bytes {
    fn sample(&self) -> Sample {
        self.0.sample()
    }
}

/// Looks like a collection, but its code is the user's.
struct Lookalike;

impl std::ops::Deref for Lookalike {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        unreachable!("a probe ran the user's code")
    }
}

type Names = Vec<String>;

#[vprof::values]
fn numbers(_a: u8, _b: &f64, _c: Duration, _d: Bytes, (_e, _): (char, u8), &_f: &bool) {}

#[vprof::values]
fn lengths(_a: &str, _b: &mut Names, _c: Cow<'_, [u8]>, _d: Box<[u8]>, _e: VecDeque<u8>) {}

#[vprof::values]
fn others<T, V: Value>(_a: T, _b: Lookalike, _c: &dyn Fn(), _d: V, _e: &HashMap<T, T>) -> T {
    _a
}

#[vprof::values]
fn rates<T>(_a: Option<T>, _b: &std::fmt::Result, #[cfg(false)] _c: u8) {}

#[test]
fn an_argument_is_recorded_as_its_type_allows() {
    assert_eq!(
        rows(|| numbers(1, &2.5, Duration::from_nanos(3), Bytes(4), ('a', 0), &true)),
        ["_a): 1, 1", "_b): 1, 2.5", "_c): 1, 3", "_d): 1, 4", "_e): 1, 97", "_f): 1, 1"]
            .map(|row| format!("numbers({row}"))
    );
    assert_eq!(
        rows(|| lengths("é", &mut vec![], Cow::Borrowed(&[1]), [0; 3].into(), [0; 4].into())),
        [("_a", 2), ("_b", 0), ("_c", 1), ("_d", 3), ("_e", 4)]
            .map(|(name, len)| format!("lengths({name}.len()): 1, {len}"))
    );
    assert_eq!(
        rows(|| others(1_u8, Lookalike, &|| (), 7, &HashMap::new())),
        ["others(_d): 1, 7", "others(_e.len()): 1, 0"]
    );
    assert_eq!(rows(|| rates(None::<()>, &Ok(()))), ["rates(_a): 1, 0", "rates(_b): 1, 1"]);
}

#[test]
fn what_is_passed_over_has_no_row_at_all() {
    others((), Lookalike, &|| (), 0, &HashMap::new());
    let profile = vprof::snapshot().filter(concat!(module_path!(), "::others*"));
    assert_eq!(profile.iter().count(), 2, "{profile}");
}

macro_rules! ensure {
    ($condition:expr) => {
        if !$condition {
            return Err(());
        }
    };
}

#[vprof::values]
mod results {
    pub fn in_sight(n: &(u8,)) -> Vec<u8> {
        let closure = || {
            let Some(less) = n.0.checked_sub(1) else { return n.0.checked_div(0) };
            less.checked_add(1)?.into()
        };
        let Some(len) = closure() else { return Vec::new() };
        vec![0; len.into()]
    }

    pub fn hidden(n: &(u8,)) -> Result<u8, ()> {
        let less = n.0.checked_sub(1).ok_or(())?;
        ensure!(less > 1);
        Ok(less)
    }

    pub async fn later(n: &(u8,)) -> Result<u8, ()> {
        ensure!(std::future::ready(n.0 > 0).await);
        Ok(n.0.checked_sub(4).ok_or(())? + 1)
    }

    #[track_caller]
    pub fn tracked_in_sight(n: &(u8,)) -> bool {
        assert!(n.0 < 9);
        n.0 > 0
    }

    #[track_caller]
    pub fn tracked_hidden(n: &(u8,)) -> Option<u8> {
        n.0.checked_sub(1)?.checked_sub(1)
    }

    pub fn opaque(n: &(u8,)) -> impl std::fmt::Debug {
        n.0
    }
}

fn finish<F: Future>(future: F) -> F::Output {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => unreachable!(),
    }
}

#[test]
fn a_result_counts_however_it_leaves_or_is_passed_over_whole() {
    let found = rows(|| {
        for n in (0..5).map(|n| (n,)) {
            let _ = (results::in_sight(&n), results::hidden(&n), finish(results::later(&n)));
            let _ = (results::tracked_in_sight(&n), results::tracked_hidden(&n));
            results::opaque(&n);
        }
    });
    let expected = [("in_sight", 10), ("hidden", 2), ("later", 1), ("tracked_in_sight", 4)];
    assert_eq!(found, expected.map(|(name, sum)| format!("results::{name} -> result: 5, {sum}")));
}

#[vprof::values]
#[rustfmt::skip]
fn spelled(words: &[&'static str]) {
    if let [first, ..] = words && first.len()>1 {
    } else if words
        .iter()
        .any(|word: &&'static str| matches!(*word, "a" | "b")) // a comment
    {
    }
}

#[test]
fn a_condition_is_named_as_it_was_written_and_placed_at_its_own_line() {
    let ((), profile) = vprof::capture(|| [["ab"], ["a"], ["c"]].iter().for_each(|w| spelled(w)));
    let expected = [
        "spelled(words.len()): 3, 3",
        "spelled if let [first, ..] = words && first.len()>1: 3, 1",
        r#"spelled if words.iter().any(|word: &&'static str| matches!(*word, "a" | "b")): 2, 1"#,
    ];
    assert_eq!(rows_of(&profile), expected);
    let source: Vec<&str> = include_str!("values.rs").lines().collect();
    let hit = profile.iter().filter(|entry| entry.count() > 0);
    for (entry, start) in hit.zip(["fn spelled", "if let", "} else if"]) {
        assert!(source[entry.line() as usize - 1].trim().starts_with(start), "{entry:?}");
    }
}

#[vprof::values]
fn never_begun(items: (Option<&[u8]>,)) -> Option<()> {
    for _ in items.0? {}
    None
}

#[test]
fn a_loop_whose_header_is_left_has_not_run() {
    let found = rows(|| [None, Some(&[1, 2][..])].map(|items| never_begun((items,))));
    assert_eq!(found, ["never_begun -> result: 2, 0", "never_begun loop: 1, 2"]);
}

/// For each row, the values that it should have.
type Model = BTreeMap<&'static str, Vec<u64>>;

#[vprof::values]
#[vprof::blocks]
#[vprof::time]
fn collatz(mut n: u64, limit: u64, note: &mut dyn FnMut(&'static str, u64)) -> Option<u64> {
    let mut steps = 0;
    while n > 1 {
        steps += 1;
        note(" if n.is_multiple_of(2)", n.is_multiple_of(2).into());
        n = if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 };
        limit.checked_sub(n).or_else(|| {
            note(" loop", steps);
            None
        })?;
    }
    note(" loop", steps);
    Some(steps)
}

#[test]
fn every_figure_agrees_with_a_model_on_many_threads() {
    let run = |seed| {
        let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::new());
        let mut note = |row, value| model.entry(row).or_default().push(value);
        for _ in 0..200 {
            let (n, limit) = (random.u64(..200), random.u64(..2000));
            let result = collatz(n, limit, &mut note);
            note("(n)", n);
            note("(limit)", limit);
            note(" -> result", result.is_some().into());
        }
        model
    };
    let mut model = Model::new();
    for thread in [1, 2, 3, 4].map(|seed| std::thread::spawn(move || run(seed))) {
        for (row, values) in thread.join().unwrap() {
            model.entry(row).or_default().extend(values);
        }
    }

    let profile = vprof::snapshot().filter(concat!(module_path!(), "::collatz*"));
    assert_eq!(rows_of(&profile).len(), model.len(), "{profile}");
    for (row, values) in model {
        let entry = profile.get(&format!("{}::collatz{row}", module_path!())).unwrap();
        let figures = [Some(entry.sum()), entry.min(), entry.max()].map(|n| n.unwrap().as_i128());
        let (min, max) = (values.iter().min().unwrap(), values.iter().max().unwrap());
        let expected = [values.iter().sum(), *min, *max].map(|n: u64| Some(n.into()));
        assert_eq!((entry.count(), figures), (values.len() as u64, expected), "{row}");
    }
    // The entry, the loop, two arms, the closure, and what follows the `if` and the loop.
    assert_eq!(profile.iter().filter(|entry| entry.kind() == Kind::Block).count(), 7);
}

trait Halve {
    fn halve(self) -> Self;
}

#[vprof::values]
impl Halve for u32 {
    fn halve(self) -> Self {
        self / 2
    }
}

#[test]
fn self_is_an_argument() {
    let expected = ["<u32 as Halve>::halve(self): 1, 9", "<u32 as Halve>::halve -> result: 1, 4"];
    assert_eq!(rows(|| 9.halve()), expected);
}
