//! Writing one report to where the settings say, or saying why not.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{self, Path, PathBuf};

use super::settings::{Destination, Settings};
use super::{sources, watcher};
use crate::profile::Profile;
use crate::profile::grouping::Grouping;
use crate::record::registry;
use crate::render::{self, Format, Options, extension, text};
use crate::sys::stream::{self, Stream};
use crate::sys::{file, fork, process};
use crate::{pattern, snapshot};

/// What a process remembers between its reports.
#[derive(Clone, Copy)]
pub struct Writer {
    /// The fork generation that the rest belongs to.
    generation: u32,
    /// Makes this process's file in a folder its own, even when its id comes round again.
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

        let mut profile = Profile::new(snapshot::everything(), Grouping::ByName);
        if let Some(pattern) = &settings.filter {
            let subjects = Vec::from_iter(registry::sites().map(|site| site.subject()));
            let note = |advice| format!("VPROF_FILTER in {}: {advice}", process::program());
            profile.model.notes.extend(pattern::unmatched(pattern, &subjects).map(note));
        }

        let mut problems: Vec<String> =
            settings.problems.iter().cloned().chain(watcher::problem()).collect();
        let to_stderr = settings.destination == Destination::Stream(Stream::Err);
        let all_stopped = profile.model.sites.is_empty() && profile.model.notes.is_empty();
        let needless = to_stderr && (all_stopped || !problems.is_empty());
        if !settings.silent && !needless {
            problems.extend(self.deliver(&mut profile, settings).err());
        }
        if !problems.is_empty() {
            let line = format!("vprof: {}\n", text::safe(&problems.join("; ")));
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&line);
            let line = if self.complaint.replace(hash) == Some(hash) { "" } else { &line };
            let table = if last {
                rendered(&profile, Format::Table, settings, Some(Stream::Err))
            } else {
                String::new()
            };
            let _ = Stream::Err.write(format!("{line}{table}").as_bytes());
        }
    }

    fn deliver(&self, profile: &mut Profile, settings: &Settings) -> Result<(), String> {
        let mut text = |format: Format, stream: Option<Stream>| {
            if format == Format::Json {
                sources::fingerprint(&mut profile.model);
            }
            rendered(profile, format, settings, stream)
        };
        match &settings.destination {
            Destination::Stream(stream) => {
                let written = stream.write(
                    text(settings.format.unwrap_or(Format::Table), Some(*stream)).as_bytes(),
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
                let (path, format) = self.file_and_format(base, path, settings.format);
                write_file(&path, text(format, None).as_bytes())
                    .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
                // Only the last report warns, so that periodic ones do not repeat it.
                if self.finished
                    && settings.format.is_none()
                    && let Some(advice) = extension::misleading(&path)
                {
                    let _ =
                        Stream::Err.write(format!("vprof: {}\n", text::safe(&advice)).as_bytes());
                }
                Ok(())
            }
        }
    }

    fn file_and_format(
        &self,
        base: &Path,
        asked: &Path,
        format: Option<Format>,
    ) -> (PathBuf, Format) {
        let pid = process::id().to_string();
        let with_pid =
            asked.to_str().filter(|text| text.contains("%p")).map(|text| text.replace("%p", &pid));
        let mut path = base.join(with_pid.as_ref().map_or(asked, Path::new));
        if path.is_dir() || asked.to_string_lossy().ends_with(path::is_separator) {
            let program: String =
                process::program().trim_start_matches('.').chars().take(50).collect();
            return (path.join(format!("{program}-{pid}-{:016x}.json", self.serial)), Format::Json);
        }
        let extension = path.extension().unwrap_or_default().to_owned();
        let implied = [("json", Format::Json), ("csv", Format::Csv)]
            .into_iter()
            .find(|(name, _)| extension.eq_ignore_ascii_case(name));
        // A forked child and its parent would each replace the other's report.
        if self.generation != fork::FIRST_GENERATION
            && with_pid.is_none()
            && matches!(file::replaceable(&path), Ok(Some(_)))
        {
            path.set_extension(Path::new(&pid).with_extension(extension));
        }
        (path, format.or(implied.map(|(_, format)| format)).unwrap_or(Format::Table))
    }
}

fn rendered(
    profile: &Profile,
    format: Format,
    settings: &Settings,
    stream: Option<Stream>,
) -> String {
    let terminal = stream.filter(|stream| stream.is_terminal());
    let (colour, width) = (settings.colour && terminal.is_some(), terminal.and_then(Stream::width));
    render::render(profile, format, &Options { colour, width, ..Options::default() })
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match file::replaceable(path)? {
        Some(regular) => file::replace(&regular, bytes),
        None => stream::write_device(path, bytes),
    }
}
