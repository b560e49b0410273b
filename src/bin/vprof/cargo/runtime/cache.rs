//! A folder of finished builds, which several commands may use at once.
//!
//! An entry is a folder that is named by its key. It gets that name by a rename once it is complete,
//! and loses it by a rename before it is removed, so one that can be found is whole. Only making and
//! removing entries takes the cache's lock.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;

/// The file in an entry whose time is that of the last use.
const USED: &str = "used";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The entries that were used last stay for this many days, and all others for one.
const DAYS_KEPT: u32 = 30;
const ENTRIES_KEPT: usize = 8;

pub struct Cache {
    folder: PathBuf,
}

/// What makes a command take long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Waiting,
    Building,
}

/// The entry `key` of the first of `caches` that has it. If none has, `make` fills a new entry in the
/// first that can be written. It is given a folder for its own use, and the entry's.
pub fn entry(
    caches: &[Cache],
    key: &str,
    say: impl Fn(Progress),
    make: impl FnOnce(&Path, &Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    if let Some((cache, entry)) = caches.iter().find_map(|cache| Some((cache, cache.find(key)?))) {
        if let Ok(lock) = cache.lock_file()
            && lock.try_lock().is_ok()
        {
            cache.remove_old();
            lock.unlock()?;
        }
        return Ok(entry);
    }
    let mut opened = Err(io::ErrorKind::NotFound.into());
    for cache in caches {
        opened = opened.or_else(|_| io::Result::Ok((cache, cache.lock_file()?, cache.scratch()?)));
    }
    let (cache, lock, scratch) = opened?;
    if lock.try_lock().is_err() {
        say(Progress::Waiting);
        lock.lock()?;
    }
    if let Some(entry) = cache.find(key) {
        return Ok(entry);
    }
    say(Progress::Building);
    let (unfinished, entry) = (scratch.path().join("entry"), cache.folder.join(key));
    fs::create_dir(&unfinished)?;
    make(scratch.path(), &unfinished)?;
    File::create(unfinished.join(USED))?;
    // What is left of an entry that someone has begun to delete by hand.
    let _ = fs::remove_dir_all(&entry);
    fs::rename(unfinished, &entry)?;
    cache.remove_old();
    Ok(entry)
}

impl Cache {
    pub fn of_user() -> Option<Cache> {
        Some(Cache::at(&etcetera::choose_base_strategy().ok()?.cache_dir().join("vprof")))
    }

    pub fn at(folder: &Path) -> Cache {
        Cache { folder: folder.to_owned() }
    }

    fn find(&self, key: &str) -> Option<PathBuf> {
        let used = self.folder.join(key).join(USED);
        // An entry serves as well if it cannot be written.
        let file = File::options().write(true).open(&used);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        used.exists().then(|| self.folder.join(key))
    }

    fn lock_file(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        File::create(self.folder.join("lock"))
    }

    fn scratch(&self) -> io::Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix("unfinished-").tempdir_in(&self.folder)
    }

    /// Removes old entries, and what interrupted builds have left. The caller holds the lock.
    fn remove_old(&self) {
        let idle_for = |folder: PathBuf| {
            let used = fs::metadata(folder.join(USED));
            let is_entry = used.is_ok();
            let time = used.or_else(|_| fs::metadata(&folder)).ok()?.modified().ok()?;
            Some((!is_entry, time.elapsed().unwrap_or_default(), folder))
        };
        let folders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let folders = folders.map(|entry| entry.path()).filter(|path| path.is_dir());
        let mut folders = Vec::from_iter(folders.filter_map(idle_for));
        folders.sort();
        for (rank, (is_unfinished, idle, folder)) in folders.into_iter().enumerate() {
            let days = if is_unfinished || rank >= ENTRIES_KEPT { 1 } else { DAYS_KEPT };
            if idle > DAY * days
                && let Ok(bin) = self.scratch()
            {
                let _ = fs::rename(folder, bin.path().join("old"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    fn made(caches: &[Cache], key: &str, text: &str) -> String {
        let folder = entry(caches, key, |_| {}, |_, entry| fs::write(entry.join("file"), text));
        fs::read_to_string(folder.unwrap().join("file")).unwrap()
    }

    #[test]
    fn a_second_command_waits_for_the_first_and_takes_its_entry() {
        let folder = tempfile::tempdir().unwrap();
        let caches = [Cache::at(folder.path())];
        let (said, heard) = channel();
        std::thread::scope(|scope| {
            let mut second = None;
            let first = entry(
                &caches,
                "key",
                |_| {},
                |_, unfinished| {
                    let wait =
                        || entry(&caches, "key", |it| said.send(it).unwrap(), |_, _| panic!());
                    second = Some(scope.spawn(wait));
                    assert_eq!(heard.recv(), Ok(Progress::Waiting));
                    fs::write(unfinished.join("file"), "")
                },
            );
            let second = second.unwrap().join().unwrap();
            assert_eq!(first.unwrap(), second.unwrap());
        });
    }

    #[test]
    fn a_build_that_fails_leaves_no_entry() {
        let folder = tempfile::tempdir().unwrap();
        let caches = [Cache::at(folder.path())];
        let half = |_: &Path, entry: &Path| {
            fs::write(entry.join("file"), "half").and(Err(io::Error::other("")))
        };
        assert!(entry(&caches, "key", |_| {}, half).is_err());
        assert_eq!([made(&caches, "key", "whole"), made(&caches, "key", "again")], ["whole"; 2]);
    }

    #[test]
    fn a_cache_that_cannot_be_written_gives_way_to_the_next() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("home"), "not a folder").unwrap();
        let caches = ["home/cache", "target"].map(|name| Cache::at(&folder.path().join(name)));
        assert_eq!([made(&caches, "key", "first"), made(&caches, "key", "again")], ["first"; 2]);
        assert!(folder.path().join("target/key/file").exists());
    }

    #[test]
    fn entries_go_when_they_are_old_or_too_many() {
        let folder = tempfile::tempdir().unwrap();
        let caches = [Cache::at(folder.path())];
        let kept = |ages: &[u32]| {
            ages.iter().for_each(|age| drop(made(&caches, &age.to_string(), "")));
            for age in ages {
                let used = File::create(folder.path().join(age.to_string()).join(USED)).unwrap();
                used.set_modified(SystemTime::now() - DAY * *age).unwrap();
            }
            made(&caches, "0", "");
            Vec::from_iter((0..40).filter(|age| folder.path().join(age.to_string()).exists()))
        };
        assert_eq!(kept(&[29, 31]), [0, 29]);
        assert_eq!(kept(&[2, 3, 4, 5, 6, 7, 8, 9]), [0, 2, 3, 4, 5, 6, 7, 8]);
    }
}
