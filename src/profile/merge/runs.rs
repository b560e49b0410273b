//! The list of processes, which must not grow with the number of profiles merged.

use std::collections::BTreeMap;

use crate::profile::model::Run;

/// Processes up to which each is listed. Past it, the latest of each build stands for the others.
const RUN_LIMIT: u64 = 100;

/// What the processes that one run stands for have in common.
type Likeness = (u64, String, Option<String>, bool, Vec<String>);

#[derive(Default)]
pub struct Runs {
    alike: BTreeMap<Likeness, Vec<Run>>,
    processes: u64,
}

impl Runs {
    pub fn add(&mut self, run: Run) {
        self.processes = self.processes.saturating_add(run.processes());
        let clock = run.clock.as_ref().map(|clock| clock.name.clone());
        let likeness =
            (run.built_ms, run.program.clone(), clock, run.allocations, run.panic_frames.clone());
        let alike = self.alike.entry(likeness).or_default();
        alike.push(run);
        if self.processes > RUN_LIMIT {
            keep_latest(alike);
        }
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

fn moment(run: &Run) -> (u64, u32, Option<u64>) {
    (run.time_ms, run.pid, run.clock.as_ref().map(|clock| clock.overhead_nanos))
}

fn keep_latest(alike: &mut Vec<Run>) {
    let processes = alike.iter().map(Run::processes).fold(0, u64::saturating_add);
    if let Some(latest) = alike.drain(..).max_by_key(moment) {
        alike.push(Run { earlier: processes - 1, ..latest });
    }
}
