//! Writing one report to where the settings say, or saying why not.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::Path;

use super::file_name::Owner;
use super::settings::{Destination, Settings};
use super::{file_name, memory, notes, sources};
use crate::profile::Profile;
use crate::profile::grouping::Grouping;
use crate::record::site::registry;
use crate::render::{self, Format, Options, Requester, extension, text};
use crate::sys::stream::{self, Patience, Stream};
use crate::sys::{file, fork, process};
use crate::{pattern, snapshot};

/// What a process remembers between its reports.
#[derive(Clone, Copy)]
pub struct Writer {
    /// The fork generation that the rest belongs to.
    generation: u32,
    /// A random number for the file's name, where the process id is not enough to set it apart.
    serial: u64,
    /// A hash of the last `vprof:` line, so that periodic reports do not repeat it.
    complaint: Option<u64>,
    finished: bool,
}

impl Writer {
    /// The state before any report.
    pub const fn new() -> Writer {
        Writer { generation: 0, serial: 0, complaint: None, finished: false }
    }

    /// Writes a report while the process goes on.
    pub fn write_interim(&mut self, settings: &Settings) {
        self.write(settings, false);
    }

    /// Writes the report after which there is no other.
    pub fn write_last(&mut self, settings: &Settings) {
        self.write(settings, true);
    }

    /// Allows more reports, for a process that has outlived its last.
    pub fn reopen(&mut self, _: &Settings) {
        self.finished = false;
    }

    fn write(&mut self, settings: &Settings, last: bool) {
        if self.generation != fork::generation() {
            *self =
                Writer { generation: fork::generation(), serial: file::random(), ..Writer::new() };
        }
        if self.finished || (settings.silent && settings.problems.is_empty()) {
            return;
        }
        self.finished = last;
        if !memory::is_enough() {
            return self.complain(memory::COMPLAINT);
        }

        let mut profile = Profile::new(snapshot::everything(), Grouping::ByName);
        profile.model_mut().notes.extend(notes::all());
        if let Some(pattern) = &settings.filter {
            let subjects = Vec::from_iter(registry::sites().map(|site| site.subject()));
            let note = |advice| format!("VPROF_FILTER in {}: {advice}", process::program());
            profile.model_mut().notes.extend(pattern::unmatched(pattern, &subjects).map(note));
        }

        let mut problems: Vec<String> =
            settings.problems.iter().cloned().chain(settings.thread_problem()).collect();
        let to_stderr = settings.destination == Destination::Stream(Stream::Err);
        let all_stopped = profile.model.sites.is_empty() && profile.model.notes.is_empty();
        let needless = to_stderr && (all_stopped || !problems.is_empty());
        if !settings.silent && !needless {
            problems.extend(self.deliver(&mut profile, settings).err());
        }
        if !problems.is_empty() {
            self.complain(&format!("vprof: {}\n", text::safe(&problems.join("; "))));
            if last {
                let table = self.rendered(&profile, Format::Table, settings, Some(Stream::Err));
                let _ = Stream::Err.write(table.as_bytes(), self.patience());
            }
        }
    }

    /// The last report waits for a pager. The others must not hold up the exit for long.
    fn patience(&self) -> Patience {
        if self.finished { Patience::Unbounded } else { Patience::Bounded }
    }

    /// Writes `line` to stderr, unless it is the same as the last. It allocates nothing.
    fn complain(&mut self, line: &str) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(line);
        if self.complaint.replace(hash) != Some(hash) {
            let _ = Stream::Err.write(line.as_bytes(), self.patience());
        }
    }

    fn deliver(&self, profile: &mut Profile, settings: &Settings) -> Result<(), String> {
        let mut text = |format: Format, stream: Option<Stream>| {
            if format == Format::Json {
                sources::fingerprint(profile.model_mut());
            }
            self.rendered(profile, format, settings, stream)
        };
        match &settings.destination {
            Destination::Stream(stream) => {
                let written = stream.write(
                    text(settings.format.unwrap_or(Format::Table), Some(*stream)).as_bytes(),
                    self.patience(),
                );
                // There is nowhere to say that stderr has failed.
                written.or_else(|error| {
                    if *stream == Stream::Err {
                        Ok(())
                    } else {
                        Err(format!("cannot write to stdout: {error}"))
                    }
                })
            }
            Destination::Path { base, path } => {
                let (path, format) = file_name::choose(base, path, settings.format, self.serial);
                write_file(&path, text(format, None).as_bytes(), self.patience())
                    .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
                // Only the last report warns, so that periodic ones do not repeat it.
                if self.finished
                    && settings.format.is_none()
                    && let Some(advice) = extension::misleading(&path)
                {
                    let _ = Stream::Err.write(
                        format!("vprof: {}\n", text::safe(&advice)).as_bytes(),
                        self.patience(),
                    );
                }
                Ok(())
            }
        }
    }

    fn rendered(
        &self,
        profile: &Profile,
        format: Format,
        settings: &Settings,
        stream: Option<Stream>,
    ) -> String {
        let terminal = stream.filter(|stream| stream.is_terminal());
        let (colour, width) =
            (settings.colour && terminal.is_some(), terminal.and_then(Stream::width));
        let is_later_copy = matches!(&settings.destination,
            Destination::Path { base, path } if file_name::claim(base, path) == Owner::OtherCopy);
        let (dated, copy) = (settings.every.is_some(), is_later_copy.then_some(self.serial));
        let options = Options {
            colour,
            width,
            dated,
            copy,
            requester: Requester::Program,
            ..Options::default()
        };
        render::render(profile, format, &options)
    }
}

fn write_file(path: &Path, bytes: &[u8], patience: Patience) -> io::Result<()> {
    match file::replaceable(path)? {
        Some(regular) => file::replace(&regular, bytes),
        None => stream::write_device(path, bytes, patience),
    }
}
