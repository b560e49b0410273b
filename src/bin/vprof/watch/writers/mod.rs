//! All the processes that are being followed, and the sums of their windows.
//!
//! Times are in seconds from the start of the command.

use std::collections::{BTreeMap, VecDeque};

use vprof::__cli::figure::counted;
use vprof::__cli::{self, Run};
use vprof::Profile;

use super::files::Report;
use super::writer::Writer;

/// The writers that are kept in case they report again, after they have left the window.
const IDLE_LIMIT: usize = 64;
/// The retired writers that are remembered, so that a late report is not counted twice.
const RETIRED_LIMIT: usize = 4096;
/// How long a restart is mentioned, and a quiet writer while others still report.
const NOTICE_TIME: f64 = 60.0;

type Identity = (u32, u64, u64);

#[derive(Default)]
pub struct Writers {
    /// The length of a window.
    last: f64,
    now: f64,
    writers: BTreeMap<Identity, Writer>,
    /// The sum of the writers that were idle past the limit.
    retired: Profile,
    /// The latest of those, oldest first.
    retired_identities: VecDeque<Identity>,
    /// The earliest start and the latest report of any process, in milliseconds since 1970.
    span_ms: Option<(u64, u64)>,
}

impl Writers {
    pub fn new(last: f64) -> Writers {
        Writers { last, ..Writers::default() }
    }

    /// Lets time pass.
    pub fn advance_to(&mut self, now: f64) {
        self.now = now;
        self.writers.values_mut().for_each(|writer| writer.slide(now, self.last));
        self.retire_idle();
    }

    /// Gives `report` to its writer, or says why it has none.
    pub fn add(&mut self, report: Report) -> Result<(), &'static str> {
        let run = match &__cli::model(&report.profile).runs[..] {
            [run] if run.window_nanos.is_some() => return Err("it is a window already"),
            [run] if run.processes() == 1 => run,
            _ => return Err("it is not the profile of one process"),
        };
        let (first, latest) = self.span_ms.unwrap_or((u64::MAX, 0));
        self.span_ms = Some((first.min(started_ms(run)), latest.max(run.time_ms)));

        let (identity, heard) = (run.identity(), self.now - report.age.as_secs_f64());
        let writer = match self.writers.remove(&identity) {
            Some(mut writer) => {
                writer.add(report.profile, heard, self.last);
                writer
            }
            None if self.retired_identities.contains(&identity) => {
                return Err("its process had been given up as ended; start vprof watch again");
            }
            None => Writer::new(report.profile, report.file, heard, self.last),
        };
        self.writers.entry(identity).or_insert(writer).slide(self.now, self.last);
        self.retire_idle();
        Ok(())
    }

    /// Keeps memory flat where processes come and go.
    fn retire_idle(&mut self) {
        let is_idle =
            |writer: &Writer| writer.is_quiet(self.now) && writer.kept() == 0 && !writer.has_news();
        let mut idle: Vec<&Writer> =
            self.writers.values().filter(|writer| is_idle(writer)).collect();
        idle.sort_by(|a, b| b.heard.total_cmp(&a.heard));
        let excess = idle.iter().skip(IDLE_LIMIT).map(|writer| writer.run().identity());
        for identity in Vec::from_iter(excess) {
            self.retired.merge(&self.writers[&identity].profile());
            self.writers.remove(&identity);
            if self.retired_identities.len() == RETIRED_LIMIT {
                self.retired_identities.pop_front();
            }
            self.retired_identities.push_back(identity);
        }
    }

    /// The window since the last round, if this one is over.
    pub fn finish_round(&mut self) -> Option<Profile> {
        if !self.live().all(Writer::has_news) {
            return None;
        }
        let writers = self.writers.values_mut();
        sum(writers.filter_map(|writer| Some((writer.finish_round()?, &*writer))))
    }

    /// The window of the last seconds, unless no writer has a report there.
    pub fn window(&self) -> Option<Profile> {
        sum(self.writers.values().filter_map(|writer| Some((writer.window()?, writer))))
    }

    /// All that every writer has done, and the seconds from the first start to the latest report.
    pub fn all_time(&self) -> (Profile, f64) {
        let mut all = self.retired.clone();
        self.writers.values().for_each(|writer| all.merge(&writer.profile()));
        (all, self.span_ms.map_or(0.0, |(first, latest)| (latest - first) as f64 / 1e3))
    }

    /// The writers that have not gone quiet.
    pub fn live(&self) -> impl Iterator<Item = &Writer> {
        self.writers.values().filter(|writer| !writer.is_quiet(self.now))
    }

    /// The seconds since the latest report, if there has been one.
    pub fn silence(&self) -> Option<f64> {
        self.writers.values().map(|writer| self.now - writer.heard).reduce(f64::min)
    }

    /// Which writers have restarted, and which have gone quiet.
    pub fn notices(&self) -> Vec<String> {
        let mut writers: Vec<&Writer> = self.writers.values().collect();
        writers.sort_by(|a, b| b.heard.total_cmp(&a.heard));
        let mut restarted = Vec::new();
        let mut ended = writers.clone();
        for new in writers.iter().filter(|writer| writer.first_heard > 0.0) {
            if let Some(at) = ended.iter().position(|old| self.replaces(new, old)) {
                let old = ended.remove(at);
                restarted.extend((self.now - new.first_heard < NOTICE_TIME).then_some((*new, old)));
            }
        }
        restarted.sort_by(|(a, _), (b, _)| b.first_heard.total_cmp(&a.first_heard));
        let is_all_quiet = self.live().next().is_none();
        let is_news = |writer: &Writer| is_all_quiet || self.now - writer.heard < NOTICE_TIME;
        ended.retain(|writer| writer.is_quiet(self.now) && is_news(writer));

        let others = |all: usize| match all - 1 {
            0 => String::new(),
            more => format!(", like {} before it", counted(more, "other")),
        };
        let restarted = restarted.first().map(|(new, old)| {
            format!("restarted: {} has replaced pid {}", new.name(), old.run().pid)
        });
        let quiet = (ended.first())
            .map(|writer| format!("{} has gone quiet{}", writer.name(), others(ended.len())));
        restarted.into_iter().chain(quiet).collect()
    }

    /// Whether `new` started after the last report of `old`, and does its work.
    fn replaces(&self, new: &Writer, old: &Writer) -> bool {
        let is_alike = old.run().program == new.run().program && old.is_quiet(self.now);
        old.first_heard < new.first_heard
            && old.run().time_ms <= started_ms(new.run())
            && (old.file == new.file || is_alike)
    }
}

fn started_ms(run: &Run) -> u64 {
    run.time_ms.saturating_sub(run.uptime_nanos / 1_000_000)
}

/// The sum of windows, each of which ends with the latest report of its writer.
///
/// Such a sum is as long as its longest window. That is right for processes that run side by side
/// and only report at different moments. If they follow one another, it must span them all.
fn sum<'a>(windows: impl Iterator<Item = (Profile, &'a Writer)>) -> Option<Profile> {
    let mut sum: Option<Profile> = None;
    let (mut start, mut end, mut longest, mut period) = (f64::MAX, f64::MIN, 0.0_f64, 0.0_f64);
    for (window, writer) in windows {
        let length = __cli::model(&window).window_length().unwrap_or_default().as_secs_f64();
        (start, end) = (start.min(writer.heard - length), end.max(writer.heard));
        (longest, period) = (longest.max(length), period.max(writer.period));
        match &mut sum {
            Some(sum) => sum.merge(&window),
            None => sum = Some(window),
        }
    }
    let sum = sum?;
    if end - start <= longest + period {
        return Some(sum);
    }
    let mut model = __cli::model(&sum).clone();
    model.runs[0].window_nanos = Some(((end - start) * 1e9) as u64);
    Some(__cli::profile(model))
}

#[cfg(test)]
mod tests;
