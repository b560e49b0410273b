//! Finding the files that `VPROF_OUT=PATH` leads to, and reading those that have changed.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use vprof::__cli::figure::counted;
use vprof::Profile;

/// The files whose problems are told one by one.
const PROBLEMS: usize = 3;

/// A profile that has just been read.
pub struct Report {
    pub profile: Profile,
    pub file: PathBuf,
    /// How long ago it was written.
    pub age: Duration,
}

/// The files that are being followed.
pub struct Files {
    path: PathBuf,
    started: SystemTime,
    known: BTreeMap<PathBuf, File>,
    /// Why the path cannot be listed or read.
    problem: Option<String>,
    has_looked: bool,
}

struct File {
    /// When it was modified, and its length.
    stamp: (SystemTime, u64),
    problem: Option<String>,
}

impl Files {
    /// Follows `path`, which need not exist.
    pub fn new(path: PathBuf) -> Result<Files, String> {
        if path.parent().is_some_and(|folder| folder.to_string_lossy().contains("%p")) {
            return Err("%p can be followed in the name of a file, but not of a folder".to_owned());
        }
        // A file system's times can lag behind the clock.
        let started = SystemTime::now() - Duration::from_secs(2);
        Ok(Files { path, started, known: BTreeMap::new(), problem: None, has_looked: false })
    }

    /// Gives `take` each new report, oldest first. It may answer with the reason to pass one over.
    pub fn read_changed(&mut self, mut take: impl FnMut(Report) -> Result<(), &'static str>) {
        let listed = self.list();
        let error = listed.as_ref().err().filter(|error| error.kind() != ErrorKind::NotFound);
        self.problem = error.map(|error| format!("{}: {error}", self.path.display()));
        let mut listed = listed.unwrap_or_default();
        listed.sort_by_key(|&(_, stamp)| stamp);

        let mut known = std::mem::take(&mut self.known);
        for (path, stamp) in listed {
            let file =
                known.remove(&path).filter(|file| file.stamp == stamp).unwrap_or_else(|| {
                    // Once it is followed, a file is new when it changes, whatever its writer's clock says.
                    let age =
                        stamp.0.elapsed().ok().filter(|_| !self.has_looked).unwrap_or_default();
                    let taken = Profile::load(&path).map_err(|error| error.to_string()).and_then(
                        |profile| {
                            take(Report { profile, file: path.clone(), age })
                                .map_err(|why| format!("skipped {}: {why}", path.display()))
                        },
                    );
                    File { stamp, problem: taken.err() }
                });
            self.known.insert(path, file);
        }
        self.has_looked = true;
    }

    /// That there is no file yet, or why some cannot be used.
    pub fn notices(&self) -> Vec<String> {
        if self.known.is_empty() {
            let path = self.path.display();
            let waiting = || {
                format!("waiting for {path}; run the program with VPROF_EVERY=1s VPROF_OUT={path}")
            };
            return vec![self.problem.clone().unwrap_or_else(waiting)];
        }
        let mut problems = self.known.values().filter_map(|file| file.problem.clone());
        let mut notices: Vec<String> = problems.by_ref().take(PROBLEMS).collect();
        let more = Some(problems.count()).filter(|&more| more > 0);
        notices.extend(more.map(|more| format!("skipped {}", counted(more, "more file"))));
        notices
    }

    fn list(&self) -> io::Result<Vec<(PathBuf, (SystemTime, u64))>> {
        let stamped = |path: PathBuf| {
            let found = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            Some((path, (found.modified().ok()?, found.len())))
        };
        if self.path.is_dir() {
            let is_profile =
                |name: &str| !name.starts_with('.') && name.to_ascii_lowercase().ends_with(".json");
            return Ok(named_in(&self.path, is_profile)?.filter_map(stamped).collect());
        }

        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.path.parent().unwrap_or(&self.path);
        if name.contains("%p") {
            let files = named_in(folder, |found| is_with_pid(&name, found))?;
            return Ok(files.filter_map(stamped).collect());
        }
        let own = match fs::metadata(&self.path) {
            Ok(found) if !found.is_file() => Err(io::Error::other("it is not a regular file")),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(stamped(self.path.clone())),
        };
        // A forked child puts its process id before the extension. An old file of such a name may
        // as well be a copy that the user has numbered.
        let of_child = Path::new(&*name).with_extension(
            Path::new("%p").with_extension(self.path.extension().unwrap_or_default()),
        );
        let children = named_in(folder, |found| is_with_pid(&of_child.to_string_lossy(), found));
        let children = children.into_iter().flatten().filter_map(stamped);
        Ok(children.filter(|(_, stamp)| stamp.0 >= self.started).chain(own?).collect())
    }
}

/// The paths in `folder` whose names are `wanted`.
fn named_in(
    folder: &Path,
    wanted: impl Fn(&str) -> bool,
) -> io::Result<impl Iterator<Item = PathBuf>> {
    let entries = fs::read_dir(Path::new(".").join(folder))?;
    let names = entries.flatten().map(|entry| entry.file_name());
    Ok(names.filter(move |name| wanted(&name.to_string_lossy())).map(|name| folder.join(name)))
}

/// Whether `name` is `template` with a process id in place of each `%p`.
fn is_with_pid(template: &str, name: &str) -> bool {
    let rest = template.split("%p").next().and_then(|start| name.strip_prefix(start)).unwrap_or("");
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    (1..=digits).any(|length| template.replace("%p", &rest[..length]) == name)
}
