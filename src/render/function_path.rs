//! Shortening functions' paths by leaving out whole parts, as a programmer would in speech.

use std::collections::HashMap;

use super::text;

/// A type is not cut to fewer columns than this.
const LEAST_TYPE: usize = 5;

/// The parts of `path` between the `::` that are outside angle brackets.
fn segments(path: &str) -> Vec<&str> {
    let (mut segments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in path.char_indices() {
        depth += i32::from(letter == '<') - i32::from(letter == '>' && !path[..at].ends_with('-'));
        if depth == 0 && at >= start && path[at..].starts_with("::") {
            segments.push(&path[start..at]);
            start = at + "::".len();
        }
    }
    segments.push(&path[start..]);
    segments
}

/// The ways to say one path.
struct Forms {
    /// Without modules, then with a method's type alone: `<Lexer as Iterator>::next`, `Lexer::next`.
    usual: Vec<String>,
    /// For when those are too long or not distinct: `parser::Lexer::next`, `Iterator::next`, `next`.
    other: Vec<String>,
}

impl Forms {
    fn of(path: &str) -> Forms {
        let segments = segments(path);
        let last = segments.len() - 1;
        let is_module = |segment: &&&str| segment.starts_with(char::is_lowercase);
        let modules = segments[..last].iter().take_while(is_module).count();
        let from = |start: usize| segments[start..].join("::");
        let mut forms = Forms { usual: vec![from(modules)], other: Vec::new() };
        forms.other.extend((0..modules).rev().map(from));
        let owner = segments[modules].strip_prefix('<').and_then(|owner| owner.strip_suffix('>'));
        if let Some((of_type, of_trait)) = owner.and_then(|owner| owner.split_once(" as "))
            && modules < last
        {
            forms.usual.push(format!("{of_type}::{}", from(modules + 1)));
            forms.other.push(format!("{of_trait}::{}", from(modules + 1)));
        }
        forms.other.push(from(last));
        forms
    }

    /// Adds a last resort that fits `room` by cutting the type: `DumpGe…rator::new`.
    fn or_cut_to(mut self, room: usize) -> Forms {
        if let Some((owner, name)) = self.usual.last().and_then(|form| form.rsplit_once("::"))
            && let Some(spare @ LEAST_TYPE..) = room.checked_sub(text::width(name) + "::".len())
        {
            self.other.push(format!("{}::{name}", text::shorten(owner, spare)));
        }
        self
    }

    fn all(&self) -> impl Iterator<Item = &String> + Clone {
        self.usual.iter().chain(&self.other)
    }
}

/// The function's own name, which is the last thing to be cut.
pub fn own_name(path: &str) -> &str {
    segments(path).pop().unwrap_or(path)
}

/// The columns that `path` needs with its type, and those that it needs without.
pub fn needs(path: &str) -> [usize; 2] {
    let Forms { usual, other } = Forms::of(path);
    [usual, other].map(|forms| forms.last().map_or(0, |form| text::width(form)))
}

/// Each of `paths` in `room` columns, if that can keep it apart from the others.
///
/// Where many must lose their modules all do, so that the column reads evenly.
pub fn shorten_apart(paths: &[&str], room: usize) -> Vec<String> {
    let fits = |form: &str| text::width(form) <= room;
    let evenly = paths.iter().filter(|path| !fits(path)).count() * 4 > paths.len();
    let forms: Vec<Forms> = paths.iter().map(|path| Forms::of(path).or_cut_to(room)).collect();
    // The path that each form could stand for, if there is only one.
    let mut meanings: HashMap<&str, Option<&str>> = HashMap::new();
    for (&path, forms) in paths.iter().zip(&forms) {
        for form in forms.all() {
            let meaning = meanings.entry(form).or_insert(Some(path));
            *meaning = meaning.filter(|&known| known == path);
        }
    }
    let best = paths.iter().zip(&forms).map(|(&path, forms)| {
        let mut distinct = forms.all().map(String::as_str).filter(|form| meanings[form].is_some());
        let shortest = distinct.clone().min_by_key(|form| text::width(form));
        match !evenly && fits(path) {
            true => path,
            false => distinct.find(|form| fits(form)).or(shortest).unwrap_or(path),
        }
    });
    text::shorten_apart(&best.collect::<Vec<_>>(), room)
}

#[cfg(test)]
mod tests {
    use super::shorten_apart;

    #[test]
    fn modules_go_first_then_the_trait_then_the_type() {
        let path = ["app::syntax::<Lexer as Iterator>::next"];
        let short = [38, 37, 24, 10].map(|room| shorten_apart(&path, room).remove(0));
        assert_eq!(short, [path[0], "<Lexer as Iterator>::next", "Lexer::next", "next"]);
    }

    #[test]
    fn the_part_that_tells_two_paths_apart_is_kept() {
        let paths = [
            "a_long_name::read::open",
            "a_long_name::write::open",
            "a_long_name::<Token as Debug>::fmt",
            "a_long_name::<Token as Display>::fmt",
            "a_long_name::<X as From<fn() -> a::B>>::from",
            "app::main",
        ];
        let expected =
            ["read::open", "write::open", "Debug::fmt", "Display::fmt", "X::from", "main"];
        assert_eq!(shorten_apart(&paths, 14), expected);
    }

    #[test]
    fn a_long_type_is_cut_where_the_method_alone_would_not_do() {
        let paths = ["app::DumpGenerator::new", "app::Key::new"];
        assert_eq!(shorten_apart(&paths, 14), ["Dump…ator::new", "Key::new"]);
    }

    #[test]
    fn one_long_path_leaves_the_others_whole() {
        let paths = ["a::b", "a::c", "a::d", "a::very::long::path::e"];
        assert_eq!(shorten_apart(&paths, 10), ["a::b", "a::c", "a::d", "e"]);
    }

    #[test]
    fn any_text_is_safe() {
        let names = ["", "::", ":::", "<a as b>", "a::<b as c>", "x > y::z", "<"];
        let short = shorten_apart(&names, 9);
        assert_eq!(std::collections::HashSet::<_>::from_iter(&short).len(), names.len());
    }
}
