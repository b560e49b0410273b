//! Shortening places such as `src/syntax/parser.rs:12` by leaving out their first folders.

use std::borrow::Cow;
use std::collections::HashMap;

use super::text;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// `file` as a report for people shows it. A dependency's starts at its package, as in
/// `hashbrown-0.14.5/src/raw/mod.rs`, and not at the folder in which cargo keeps that. Cargo gives
/// an absolute path to every file outside the workspace, and a package's folder is the one with `src`.
pub fn shown(file: &str) -> Cow<'_, str> {
    let parts = Vec::from_iter(file.split(SEPARATORS));
    let is_absolute = parts[0].is_empty() || parts[0].ends_with(':');
    let is_hashed = |folder: &str| {
        let hash = folder.rsplit_once('-').map_or("", |(_, hash)| hash);
        hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let from_package = |at: usize| match &parts[at..] {
        ["registry", "src", index, rest @ ..] if is_hashed(index) => Some(rest.join("/")),
        ["git", "checkouts", repository, _commit, rest @ ..] if is_hashed(repository) => {
            Some([&[repository.rsplit_once('-')?.0], rest].concat().join("/"))
        }
        ["vendor", rest @ ..] if rest.len() > 1 => Some(rest.join("/")),
        _ => None,
    };
    let by_path = || {
        let source =
            parts.iter().rposition(|&part| part == "src").filter(|_| file.ends_with(".rs"))?;
        Some(parts[source.checked_sub(1)?..].join("/"))
    };
    let short =
        is_absolute.then(|| (0..parts.len()).find_map(from_package).or_else(by_path)).flatten();
    short.filter(|short| !short.is_empty()).map_or(file.into(), Cow::Owned)
}

/// A place, and how much of its start may be left out.
#[derive(Clone, Copy, Debug)]
pub struct ShortenablePlace<'a> {
    whole: &'a str,
    /// The byte at which the shortest form starts. It is 0 or that of a separator.
    last_cut: usize,
}

impl<'a> ShortenablePlace<'a> {
    /// `place`, which may lose everything before its file's name.
    pub fn alone(place: &'a str) -> ShortenablePlace<'a> {
        ShortenablePlace { whole: place, last_cut: cuts(file_of(place)).next().unwrap_or(0) }
    }

    /// Each of `places`, which keeps the folders that tell its file from the others.
    pub fn apart(places: &[&'a str]) -> Vec<ShortenablePlace<'a>> {
        // For each ending of a path, the file that has it, if only one does.
        let mut owners: HashMap<&str, Option<&str>> = HashMap::new();
        for file in places.iter().map(|place| file_of(place)) {
            for start in cuts(file).map(|cut| cut + 1).chain([0]) {
                let owner = owners.entry(&file[start..]).or_insert(Some(file));
                *owner = owner.filter(|&known| known == file);
            }
        }
        let shortenable = |&whole: &&'a str| {
            let file = file_of(whole);
            let last_cut = cuts(file).find(|&cut| owners[&file[cut + 1..]].is_some());
            ShortenablePlace { whole, last_cut: last_cut.unwrap_or(0) }
        };
        places.iter().map(shortenable).collect()
    }

    /// The columns of the shortest form.
    pub fn least_width(self) -> usize {
        text::width(&self.within(0))
    }

    /// The longest form that fits in `room` columns, or else the shortest.
    pub fn within(self, room: usize) -> String {
        if text::width(self.whole) <= room || self.last_cut == 0 {
            return self.whole.to_owned();
        }
        let mut cuts = self.whole[..self.last_cut].match_indices(SEPARATORS).map(|(cut, _)| cut);
        let cut = cuts.find(|&cut| text::width(&self.whole[cut..]) < room);
        format!("…{}", &self.whole[cut.unwrap_or(self.last_cut)..])
    }
}

/// `place` without its line and whatever follows that.
fn file_of(place: &str) -> &str {
    let name = place.rfind(SEPARATORS).unwrap_or(0);
    &place[..place[name..].find(':').map_or(place.len(), |colon| name + colon)]
}

/// The separators at which `file` may be cut, last first. `mod.rs` says nothing without its folder.
fn cuts(file: &str) -> impl Iterator<Item = usize> {
    let separators = file.rmatch_indices(SEPARATORS).map(|(cut, _)| cut);
    separators.filter(|&cut| &file[cut + 1..] != "mod.rs")
}

#[cfg(test)]
mod tests {
    use super::ShortenablePlace;

    #[test]
    fn only_a_dependency_loses_the_folders_above_its_package() {
        for (file, shown) in [
            ("/h/.cargo/registry/src/a.b-1949cf8c6b5b557f/c-0.1.0/src/d.rs", "c-0.1.0/src/d.rs"),
            (r"C:\cargo\registry\src\a-1949cf8c6b5b557f\c-0.1.0\d.rs", "c-0.1.0/d.rs"),
            ("/h/.cargo/git/checkouts/my-c-1949cf8c6b5b557f/0abc123/src/d.rs", "my-c/src/d.rs"),
            ("/h/app/vendor/c/src/d.rs", "c/src/d.rs"),
            ("/h/src/libraries/c/src/store/d.rs", "c/src/store/d.rs"),
        ] {
            assert_eq!(super::shown(file), shown);
        }
        for file in ["/h/app/src/d.c", "a/b/src/d.rs", "src/vendor/c/d.rs", "/h/vendor/d.rs", ""] {
            assert_eq!(super::shown(file), file);
        }
    }

    #[test]
    fn folders_go_from_the_start_and_the_file_name_stays() {
        let place = ShortenablePlace::alone("/home/me/app/src/lex.rs:12:5");
        let expected = [
            "/home/me/app/src/lex.rs:12:5",
            "…/app/src/lex.rs:12:5",
            "…/lex.rs:12:5",
            "…/lex.rs:12:5",
        ];
        assert_eq!([28, 21, 16, 0].map(|room| place.within(room)), expected);
        assert_eq!(ShortenablePlace::alone(r"C:\app\lex\mod.rs:3").within(0), r"…\lex\mod.rs:3");
        assert_eq!(ShortenablePlace::alone("lex.rs:3").within(0), "lex.rs:3");
    }

    #[test]
    fn files_of_one_name_keep_the_folder_that_tells_them_apart() {
        let places =
            ["/w/one/src/lib.rs:1", "/w/two/src/lib.rs:2", "/w/two/src/a.rs:3", "src/lib.rs:4"];
        let short = ShortenablePlace::apart(&places).into_iter().map(|place| place.within(0));
        let expected = ["…/one/src/lib.rs:1", "…/two/src/lib.rs:2", "…/a.rs:3", "src/lib.rs:4"];
        assert_eq!(Vec::from_iter(short), expected);
    }
}
