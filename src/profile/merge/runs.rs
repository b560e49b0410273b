//! The list of processes, which must not grow with the number of profiles merged.

use std::collections::BTreeMap;

use crate::profile::model::{Run, sum_outside};
use crate::stats::recorded::Cost;

/// Processes up to which each is listed. Past it, the latest of each build stands for the others.
const RUN_LIMIT: u64 = 100;

/// What the processes that one run stands for have in common.
type Likeness = (u64, String, Option<String>, [bool; 2], Vec<String>);

#[derive(Default)]
pub struct Runs {
    alike: BTreeMap<Likeness, Vec<Run>>,
    processes: u64,
}

impl Runs {
    pub fn add(&mut self, run: Run) {
        let clock = run.clock.as_ref().map(|clock| clock.name.clone());
        let likeness = (
            run.built_ms,
            run.program.clone(),
            clock,
            [run.allocations, run.window_nanos.is_some()],
            run.panic_frames.clone(),
        );
        let alike = self.alike.entry(likeness).or_default();
        let is_one_window = |run: &Run| run.window_nanos.is_some() && run.earlier == 0;
        let same = |known: &&mut Run| is_one_window(known) && known.identity() == run.identity();
        if let Some(known) = alike.iter_mut().find(same).filter(|_| is_one_window(&run)) {
            return join_windows(known, run);
        }
        self.processes = self.processes.saturating_add(run.processes());
        alike.push(run);
        if self.processes > RUN_LIMIT {
            keep_latest(alike);
        }
    }

    /// What each run has allocated outside timed functions.
    pub fn outside_mut(&mut self) -> impl Iterator<Item = &mut Cost> {
        self.alike.values_mut().flatten().flat_map(|run| &mut run.outside)
    }

    /// The runs, earliest first.
    pub fn finish(mut self) -> Vec<Run> {
        if self.processes > RUN_LIMIT {
            self.alike.values_mut().for_each(keep_latest);
        }
        let mut runs: Vec<Run> = self.alike.into_values().flatten().collect();
        runs.sort_by_key(|run| (moment(run), run.earlier));
        runs
    }
}

fn moment(run: &Run) -> (u64, u32, u64, Option<u64>) {
    (run.time_ms, run.pid, run.uptime_nanos, run.clock.as_ref().map(|clock| clock.overhead_nanos))
}

/// Two windows of one process are one run, which is as long as both and ends with the later.
fn join_windows(known: &mut Run, run: Run) {
    let window_nanos = known.window_nanos.zip(run.window_nanos).map(|(a, b)| a.saturating_add(b));
    let outside = sum_outside([&*known, &run]);
    if moment(&run) > moment(known) {
        *known = run;
    }
    (known.window_nanos, known.outside) = (window_nanos, outside);
}

fn keep_latest(alike: &mut Vec<Run>) {
    let window_nanos = alike.iter().filter_map(|run| run.window_nanos).max();
    let processes = alike.iter().map(Run::processes).fold(0, u64::saturating_add);
    let outside = sum_outside(&*alike);
    if let Some(latest) = alike.drain(..).max_by_key(moment) {
        alike.push(Run { earlier: processes - 1, window_nanos, outside, ..latest });
    }
}
