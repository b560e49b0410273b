//! One process that is being followed, and the few of its reports that windows start from.
//!
//! Times are in seconds. `now` and `heard` count from the start of the command.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use vprof::__cli::{self, Run};
use vprof::Profile;

use super::packed::{Archived, Packed};

/// About this many reports are kept for the length of a window, however often they come.
const KEPT: f64 = 10.0;

/// A report, or the empty profile that stands for the start of the process.
#[derive(Clone, Default)]
struct Snapshot {
    profile: Arc<Packed>,
    /// When it was taken, by the process's own clock.
    time: f64,
}

/// A report that a window may start from.
struct Kept {
    /// `None` for the start of the process.
    profile: Option<Archived>,
    time: f64,
}

pub struct Writer {
    pub file: PathBuf,
    /// When the latest report came.
    pub heard: f64,
    /// When the first report came.
    pub first_heard: f64,
    /// The time between the last two reports, or a guess after the first.
    pub period: f64,
    latest: Snapshot,
    /// Oldest first.
    earlier: VecDeque<Kept>,
    /// Where the last round ended, if there has been a report since.
    round_start: Option<Snapshot>,
}

impl Snapshot {
    fn new(profile: Profile) -> Snapshot {
        let run = &__cli::model(&profile).runs[0];
        // Version 1 of the format has no uptime.
        let time = match run.started_micros {
            0 => run.time_ms as f64 / 1e3,
            _ => run.uptime_nanos as f64 / 1e9,
        };
        Snapshot { profile: Arc::new(Packed::new(profile)), time }
    }
}

impl Writer {
    /// The writer of `profile`, which has one run. `last` is the length of a window.
    pub fn new(profile: Profile, file: PathBuf, heard: f64, last: f64) -> Writer {
        let latest = Snapshot::new(profile);
        // All that a process has done is recent if it started within the first window, or later.
        let start = (latest.time <= heard + last).then(Snapshot::default);
        Writer {
            file,
            heard,
            first_heard: heard,
            period: if start.is_some() { latest.time } else { latest.time.min(last) },
            latest,
            earlier: start.iter().map(|_| Kept { profile: None, time: 0.0 }).collect(),
            round_start: start,
        }
    }

    /// Takes a later report. One that is not later, such as a copy, changes nothing.
    pub fn add(&mut self, profile: Profile, heard: f64, last: f64) {
        let snapshot = Snapshot::new(profile);
        if snapshot.time <= self.latest.time {
            return;
        }
        (self.period, self.heard) = (heard - self.heard, heard);
        let previous = std::mem::replace(&mut self.latest, snapshot);
        self.round_start.get_or_insert_with(|| previous.clone());
        if self.earlier.back().is_none_or(|kept| previous.time - kept.time >= last / KEPT) {
            self.earlier.push_back(Kept {
                profile: Some(previous.profile.archived()),
                time: previous.time,
            });
        }
    }

    /// The latest report.
    pub fn profile(&self) -> Profile {
        self.latest.profile.unpacked()
    }

    /// The process, as the latest report describes it.
    pub fn run(&self) -> &Run {
        &self.latest.profile.outline().runs[0]
    }

    /// The program and its process id.
    pub fn name(&self) -> String {
        format!("{} (pid {})", self.run().program, self.run().pid)
    }

    /// Whether two reports in a row have failed to come.
    pub fn is_quiet(&self, now: f64) -> bool {
        now - self.heard > 2.0 * self.period + 1.0
    }

    /// Drops the reports before the one that is nearest to the start of the window. The window of a
    /// quiet writer ends now, and that of any other with its latest report.
    pub fn slide(&mut self, now: f64, last: f64) {
        let silence = if self.is_quiet(now) { now - self.heard } else { 0.0 };
        let start = self.latest.time + silence - last;
        while let Some(oldest) = self.earlier.front()
            && let Some(next) = self
                .earlier
                .get(1)
                .map(|next| next.time)
                .or((silence > 0.0).then_some(self.latest.time))
            && start - oldest.time > next - start
        {
            self.earlier.pop_front();
        }
    }

    /// What the process did in the window, unless it has no report there.
    pub fn window(&self) -> Option<Profile> {
        let start = self.earlier.front()?.profile.as_ref().map(Archived::unpacked);
        Some(self.profile().since(&start.unwrap_or_default()))
    }

    /// Whether there has been a report since the last round.
    pub fn has_news(&self) -> bool {
        self.round_start.is_some()
    }

    /// What the process did since the last round, if it has reported.
    pub fn finish_round(&mut self) -> Option<Profile> {
        let start = self.round_start.take()?;
        Some(self.profile().since(&start.profile.unpacked()))
    }

    /// The number of reports that are held for windows.
    pub fn kept(&self) -> usize {
        self.earlier.len()
    }
}
