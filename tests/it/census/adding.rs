//! Censuses that add up: at one line, on several threads and in several runs.

use std::thread;

use vprof::{Format, Profile, capture, census, snapshot};

use super::{figures, row, table, taken};
use crate::support::isolated;

fn take(words: &[&str]) {
    let words = Box::<[String]>::from_iter(words.iter().map(|&word| word.to_owned()));
    census!(words);
}

fn taking(lists: &[&[&str]]) -> Profile {
    capture(|| lists.iter().for_each(|words| take(words))).1.filter("*/census/*")
}

const LISTS: [&[&str]; 4] = [&["aaaa", "aaaa", "bb"], &["aaaa", "cccccc"], &[], &[]];

/// What the censuses of [`LISTS`] add up to.
#[track_caller]
fn is_of_all_lists(profile: &Profile) {
    assert_eq!(figures(profile, "words"), [4, 5, 5 * size_of::<String>() / 4]);
    assert_eq!(figures(profile, "words[]"), [5, 20, 20 / 4]);
    let text = table(&profile.filter("words*"));
    // Only the first list has a duplicate of its own.
    assert!(text.contains("4 censuses, with") && text.contains("1 B in duplicates"), "{text}");
}

#[test]
fn bytes_are_those_of_the_mean_census() {
    let profile = taking(&LISTS);
    is_of_all_lists(&profile);
    assert_eq!(row(&profile, "words[]").distinct(), Some(3));
    assert_eq!(figures(&profile.filter("words[]"), "words[]")[2], 5);
}

#[test]
fn saved_runs_add_up_in_any_order() {
    let saved =
        LISTS.map(|words| Profile::from_json(&taking(&[words]).render(Format::Json)).unwrap());
    for order in [[0, 1, 2, 3], [2, 0, 3, 1]] {
        let mut sum = Profile::default();
        order.into_iter().for_each(|at| sum.merge(&saved[at]));
        is_of_all_lists(&sum);
        assert_eq!(sum.render(Format::Csv), taking(&LISTS).render(Format::Csv));
    }
}

#[test]
fn threads_add_up_and_the_control_functions_apply() {
    isolated(|| {
        take(&["before the restart"]);
        vprof::restart("words");
        assert_eq!(taken(&snapshot()).count(), 0);
        thread::scope(|scope| {
            LISTS.into_iter().for_each(|words| drop(scope.spawn(move || take(words))))
        });
        vprof::pause("words");
        take(&["while paused"]);
        is_of_all_lists(&snapshot());
        assert_eq!(row(&snapshot(), "words[]").distinct(), Some(3));
    });
}

#[test]
fn a_window_has_the_mean_of_its_own_censuses() {
    isolated(|| {
        for before in [&[][..], &["an earlier word"]] {
            take(before);
            let earlier = snapshot();
            LISTS.into_iter().for_each(take);
            let window = snapshot().since(&earlier);
            is_of_all_lists(&window);
            is_of_all_lists(&Profile::from_json(&window.render(Format::Json)).unwrap());
        }
    });
}

#[test]
fn two_lines_stay_two_censuses() {
    macro_rules! both {
        ($($value:expr),*) => { $(census!($value);)* };
    }
    #[derive(vprof::Census)]
    struct Text(String);
    let (short, long) = (Text("a".to_owned()), Text("abc".to_owned()));
    let ((), profile) = capture(|| {
        both!(short, long);
        census!(long);
    });
    let fields = taken(&profile).filter(|row| row.name().ends_with("Text.0"));
    let mut bytes = Vec::from_iter(fields.map(|row| row.heap_bytes().unwrap().as_f64() as u32));
    bytes.sort_unstable();
    assert_eq!((bytes, table(&profile).matches("CENSUS").count()), (vec![1, 3, 3], 3));
}
