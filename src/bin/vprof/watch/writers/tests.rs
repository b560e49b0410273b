//! Writers under a clock that the tests set.

use std::time::Duration;

use vprof::__cli::{Model, Recorded, Site, Source};
use vprof::Kind;

use super::*;

/// Has the process `pid`, which started at the time `started` and makes 100 calls a second, report
/// to `file` at the time `now`.
fn report(
    writers: &mut Writers,
    file: &str,
    pid: u32,
    started: f64,
    now: f64,
) -> Result<(), &'static str> {
    let micros = |time: f64| ((1e6 + time) * 1e6) as u64;
    let run = Run {
        program: "app".to_owned(),
        pid,
        time_ms: micros(now) / 1000,
        started_micros: micros(started),
        uptime_nanos: ((now - started) * 1e9).round() as u64,
        ..Run::default()
    };
    let recorded =
        Recorded { count: ((now - started) * 100.0).round() as u64, ..Recorded::default() };
    let site = Site { kind: Kind::Calls, name: "work".to_owned(), recorded, ..Site::default() };
    let (runs, sources, sites) = (vec![run], vec![Source::default()], vec![site]);
    let profile = __cli::profile(Model { runs, sources, sites, ..Model::default() });
    writers.advance_to(now);
    writers.add(Report { profile, file: file.into(), age: Duration::ZERO })
}

/// The calls in `window`, and its length in milliseconds.
fn figures(window: Option<Profile>) -> Option<(u64, u64)> {
    let window = window?;
    let length = __cli::model(&window).window_length().unwrap().as_secs_f64();
    Some((window.get("work").unwrap().count(), (length * 1e3).round() as u64))
}

#[test]
fn the_window_of_an_old_process_grows_to_its_length_and_empties_when_it_is_quiet() {
    let mut writers = Writers::new(10.0);
    for second in 0..30 {
        report(&mut writers, "a", 1, -500.0, second as f64).unwrap();
        let length = second.min(10);
        assert_eq!(
            figures(writers.window()),
            (second > 0).then_some((100 * length, 1000 * length))
        );
        assert_eq!(figures(writers.finish_round()), (second > 0).then_some((100, 1000)));
    }
    assert!(writers.notices().is_empty());
    writers.advance_to(35.0);
    assert_eq!(figures(writers.window()), Some((400, 4000)));
    assert_eq!(writers.notices(), ["app (pid 1) has gone quiet"]);
    writers.advance_to(40.0);
    assert_eq!(figures(writers.window()), None);

    report(&mut writers, "a", 1, -500.0, 41.0).unwrap();
    assert_eq!(figures(writers.finish_round()), Some((1200, 12_000)));
    assert!(writers.notices().is_empty());
    let (all, seconds) = writers.all_time();
    assert_eq!((all.get("work").unwrap().count(), seconds), (54_100, 541.0));
}

#[test]
fn a_window_is_never_shorter_than_the_time_between_reports() {
    let mut writers = Writers::new(10.0);
    for minute in 1..4 {
        report(&mut writers, "a", 1, 0.0, 60.0 * minute as f64).unwrap();
        writers.advance_to(60.0 * minute as f64 + 59.0);
        assert_eq!(figures(writers.window()), Some((6000, 60_000)));
        assert!(writers.notices().is_empty());
    }
}

#[test]
fn processes_side_by_side_add_their_rates_even_in_one_file() {
    let mut writers = Writers::new(10.0);
    for second in 1..30 {
        report(&mut writers, "a", 1, -50.0, second as f64).unwrap();
        assert_eq!(figures(writers.finish_round()), None);
        report(&mut writers, "a", 2, -40.0, second as f64 + 0.75).unwrap();
        assert_eq!(figures(writers.finish_round()), (second > 1).then_some((200, 1000)));
    }
    assert_eq!(figures(writers.window()), Some((2000, 10_000)));
    assert!(writers.notices().is_empty());
}

#[test]
fn a_restart_is_told_and_does_not_change_the_rate() {
    for new_file in ["a", "b"] {
        let mut writers = Writers::new(10.0);
        (1..=20).for_each(|now| report(&mut writers, "a", 1, 0.0, now as f64).unwrap());
        (21..=25).for_each(|now| report(&mut writers, new_file, 2, 20.0, now as f64).unwrap());
        assert_eq!(figures(writers.window()), Some((1000, 10_000)));
        assert_eq!(writers.notices(), ["restarted: app (pid 2) has replaced pid 1"]);
        assert_eq!(writers.all_time().0.get("work").unwrap().count(), 2500);
    }
}

#[test]
fn what_is_held_stays_bounded_and_no_hit_is_lost() {
    let (mut writers, mut in_rounds) = (Writers::new(10.0), 0);
    for step in 1..=2000 {
        let now = f64::from(step) / 4.0;
        report(&mut writers, "lasting", 0, 0.0, now).unwrap();
        report(&mut writers, &step.to_string(), step, now - 0.25, now).unwrap();
        in_rounds += figures(writers.finish_round()).map_or(0, |(calls, _)| calls);
        assert!(writers.writers.len() <= IDLE_LIMIT + 50);
        assert!(writers.writers.values().all(|writer| writer.kept() <= 12));
    }
    writers.advance_to(600.0);
    in_rounds += figures(writers.finish_round()).map_or(0, |(calls, _)| calls);
    assert_eq!((in_rounds, writers.all_time().0.get("work").unwrap().count()), (100_000, 100_000));
    assert!(report(&mut writers, "1", 1, 0.0, 601.0).unwrap_err().contains("given up"));
}
