//! `vprof watch`: what running programs are doing now.
//!
//! A **writer** is a process that saves its profile again and again, and each of those profiles is a
//! **report**. A **round** is over when every writer that has not gone quiet has a new report.
//!
//! ```text
//! files -> writers -> windows -> a table for each round               (stdout is no terminal)
//!                            \-> view -> state and keys -> screen    (it is one)
//! ```

mod details;
mod files;
mod packed;
mod screen;
mod state;
mod terminal;
mod view;
mod writer;
mod writers;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use vprof::__cli::{self, Options};
use vprof::{Format, Profile};

use crate::filter::Filter;
use crate::output::{Output, warn};
use files::Files;
use view::{Histories, View};
use writers::Writers;

pub const EXAMPLES: &str = "\
Examples:
  VPROF_EVERY=1s VPROF_OUT=live/ ./server &
  vprof watch live/
  vprof watch app.json --last 1m --filter 'db::*'
  vprof watch live/ >> tables.log

Keys: Up and Down choose a probe, Enter opens it, s sorts, r reverses, / filters, a shows all time,
p pauses, and q quits. Where stdout is no terminal, it prints a table for each interval instead.";

const USUAL_LAST: Duration = Duration::from_secs(10);
/// The least time between two looks at the files.
const POLL: Duration = Duration::from_millis(100);
/// The longest time between two views, which age even while no report comes.
const REFRESH: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// The file or folder that VPROF_OUT names. It need not be there yet
    path: PathBuf,
    /// The length of the window, such as 30s or 5m [default: 10s, or one interval where stdout is
    /// no terminal]
    #[arg(long, value_name = "TIME", value_parser = length, allow_hyphen_values = true)]
    last: Option<Duration>,
    #[command(flatten)]
    filter: Filter,
}

fn length(text: &str) -> Result<Duration, &'static str> {
    __cli::period::parse(text).ok_or("give a time of at least 1ms with its unit, such as 30s or 5m")
}

pub fn watch(arguments: Arguments) -> Result<(), String> {
    let Arguments { path, last, filter } = arguments;
    let follower = Follower {
        files: Files::new(path)?,
        writers: Writers::new(last.unwrap_or(USUAL_LAST).as_secs_f64()),
        filter,
        unmatched: None,
        started: Instant::now(),
    };
    if !Output::Stdout.is_terminal() {
        return match print_tables(follower, last.is_some()) {
            error if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            error => Err(format!("cannot write the output: {error}")),
        };
    }
    // Reading many files takes a while, and the keys must not wait for it.
    let (sender, views) = mpsc::sync_channel(1);
    thread::spawn(move || send_views(follower, &sender));
    terminal::run(&views).map_err(|error| format!("cannot use the terminal: {error}"))
}

/// Takes reports from the files to the writers.
struct Follower {
    files: Files,
    writers: Writers,
    filter: Filter,
    /// What to say if the filter has matched nothing in any report so far. `None` before the first.
    unmatched: Option<Option<String>>,
    started: Instant,
}

impl Follower {
    /// Reads what is new, and gives the window of the round if that is now over.
    fn poll(&mut self) -> Option<Profile> {
        self.writers.advance_to(self.started.elapsed().as_secs_f64());
        self.files.read_changed(|mut report| {
            if self.unmatched != Some(None) {
                self.unmatched = Some(self.filter.unmatched(&[&report.profile]));
            }
            report.profile = self.filter.apply(report.profile);
            self.writers.add(report)
        });
        self.writers.finish_round()
    }

    /// What the user should know besides the figures. A sentence stays the same while it holds.
    fn notices(&self) -> Vec<String> {
        let of_filter = self.unmatched.clone().flatten();
        self.files.notices().into_iter().chain(self.writers.notices()).chain(of_filter).collect()
    }
}

/// Leaves the machine at least as much time as the work since `start` has taken.
fn rest(start: Instant) {
    thread::sleep(start.elapsed().max(POLL));
}

/// Prints a table for each round until that fails. The tables overlap only if they are `sliding`.
fn print_tables(mut follower: Follower, sliding: bool) -> io::Error {
    let options = Options { width: Output::Stdout.width(), ..Options::default() };
    let mut said = Vec::new();
    loop {
        let start = Instant::now();
        let round = follower.poll();
        let notices = follower.notices();
        notices.iter().filter(|notice| !said.contains(*notice)).for_each(|notice| warn(notice));
        said = notices;
        if let Some(round) = round {
            let window = sliding.then(|| follower.writers.window()).flatten().unwrap_or(round);
            let table = __cli::render(&window, Format::Table, &options);
            if let Err(error) = writeln!(io::stdout(), "{table}") {
                return error;
            }
        }
        rest(start);
    }
}

/// Sends a view whenever there is something new to show, until nobody receives it.
fn send_views(mut follower: Follower, views: &SyncSender<View>) {
    let (mut histories, mut said, mut due) = (Histories::default(), Vec::new(), Instant::now());
    loop {
        let start = Instant::now();
        let round = follower.poll().map(|round| histories.add(&round));
        let notices = follower.notices();
        if round.is_some() || notices != said || start >= due {
            (said, due) = (notices.clone(), start + REFRESH);
            if views.send(View::new(&follower.writers, &histories, notices)).is_err() {
                return;
            }
        }
        rest(start);
    }
}
