//! Patterns, which choose probes by name, function, module or file.
//!
//! A pattern is a comma-separated list of globs. A leading `-` makes a glob exclude, and `\`
//! escapes `,`, `*` and `-`. Any text is a pattern. Matching allocates nothing, since it may run
//! inside an allocator, and takes time in proportion to the two lengths multiplied, at most.

/// What a pattern is matched against.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The event's name, the expression or the function's path.
    pub name: &'a str,
    /// For a site of `#[vprof::values]`, the function's path, with which its name only starts.
    pub function: Option<&'a str>,
    pub module: &'a str,
    pub file: &'a str,
}

/// Whether `pattern` chooses `subject`: no excluding glob matches it, and an including one does.
/// A pattern that only excludes chooses everything else, and an empty one chooses nothing.
pub fn matches(pattern: &str, subject: Subject<'_>) -> bool {
    let (mut any_glob, mut any_including, mut included) = (false, false, false);
    for glob in globs(pattern) {
        any_glob = true;
        match glob.strip_prefix('-') {
            Some(excluding) if glob_chooses(excluding.trim_start(), subject) => return false,
            Some(_) => {}
            None => {
                any_including = true;
                included = included || glob_chooses(glob, subject);
            }
        }
    }
    included || (any_glob && !any_including)
}

/// How a pattern misses. It displays as advice to whoever wrote the pattern.
#[derive(Debug)]
pub struct Unmatched {
    pattern: String,
    /// Each glob that matches nothing, and one with more stars that would. If there are none, the
    /// pattern excludes all that it includes.
    globs: Vec<(String, Option<String>)>,
}

/// How `pattern` misses, if it has a glob that matches none of `subjects`, or chooses none.
pub fn unmatched(pattern: &str, subjects: &[Subject<'_>]) -> Option<Unmatched> {
    let is_used = |glob: &str| subjects.iter().any(|&subject| glob_chooses(glob, subject));
    let globs = globs(pattern).map(|glob| glob.strip_prefix('-').map_or(glob, str::trim_start));
    let with_wider = |glob: &str| {
        let wider = [format!("*{glob}"), format!("{glob}*"), format!("*{glob}*")];
        (glob.to_owned(), wider.into_iter().find(|wider| is_used(wider)))
    };
    let globs: Vec<_> = globs.filter(|glob| !is_used(glob)).map(with_wider).collect();
    let misses = !globs.is_empty() || !subjects.iter().any(|&subject| matches(pattern, subject));
    misses.then(|| Unmatched { pattern: pattern.to_owned(), globs })
}

impl Unmatched {
    /// Whether the advice offers a glob that would match.
    #[cfg(feature = "cli")]
    pub fn has_wider_glob(&self) -> bool {
        self.globs.iter().any(|(_, wider)| wider.is_some())
    }
}

impl std::fmt::Display for Unmatched {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let advise = |(glob, wider): &(String, Option<String>)| match wider {
            Some(wider) => format!("'{glob}' matches no probe, but '{wider}' would."),
            None => format!("'{glob}' matches no probe."),
        };
        let mut sentences = Vec::from_iter(self.globs.iter().map(advise));
        if sentences.is_empty() {
            sentences.push(format!("'{}' matches no probe.", self.pattern));
        } else if self.globs.iter().any(|(_, wider)| wider.is_none()) {
            sentences.push(
                "A glob must match the whole of a name, function path, module path or file path, in \
                 the same letter case; * stands for any text."
                    .to_owned(),
            );
        }
        f.write_str(&sentences.join(" "))
    }
}

/// A hash of a name or a path. It leaves out the characters in which two spellings of one may differ.
#[cfg(feature = "enabled")]
pub fn text_hash(text: &str) -> u64 {
    let significant = text.bytes().filter(|byte| !matches!(byte, b'.' | b'/' | b'\\'));
    // FNV-1a.
    significant.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

/// The different hashes of the texts of `subject`.
#[cfg(feature = "enabled")]
pub fn hashes(subject: Subject<'_>) -> impl Iterator<Item = u64> + use<> {
    let all =
        [subject.name, subject.function.unwrap_or(subject.name), subject.module, subject.file]
            .map(text_hash);
    (0..all.len()).filter(move |&at| !all[..at].contains(&all[at])).map(move |at| all[at])
}

/// If `pattern` is one glob without a star: a hash that every subject it chooses has among its [`hashes`].
#[cfg(feature = "enabled")]
pub fn literal_hash(pattern: &str) -> Option<u64> {
    let mut globs = globs(pattern);
    let glob = globs.next().filter(|glob| !glob.starts_with('-') && !glob.contains('*'))?;
    globs.next().is_none().then(|| text_hash(glob))
}

/// Whether `wide` is sure to choose every subject that `narrow` does.
#[cfg(feature = "enabled")]
pub fn covers(wide: &str, narrow: &str) -> bool {
    // Other globs mean one thing for a name and another for a path.
    let is_plain = |glob: &str| !glob.contains('\\') && !glob.starts_with("./");
    let is_covered = |text: &str| {
        let within =
            |glob| is_plain(glob) && is_plain(text) && glob_matches(glob, text, Text::Name);
        globs(wide).any(|glob| glob == "*" || within(glob))
    };
    let mut including = globs(narrow).filter(|glob| !glob.starts_with('-')).peekable();
    !globs(wide).any(|glob| glob.starts_with('-'))
        && if including.peek().is_some() { including.all(is_covered) } else { is_covered("*") }
}

/// The globs of `pattern`, each with its leading `-` if it has one.
pub fn globs(pattern: &str) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    let separator = move |letter: char| {
        let separates = letter == ',' && !escaped;
        escaped = letter == '\\';
        separates
    };
    pattern.split(separator).map(str::trim).filter(|glob| !glob.is_empty())
}

fn glob_chooses(glob: &str, subject: Subject<'_>) -> bool {
    fn relative(path: &str) -> &str {
        path.strip_prefix("./").or(path.strip_prefix(".\\")).unwrap_or(path)
    }
    glob_matches(glob, subject.name, Text::Name)
        || subject.function.is_some_and(|function| glob_matches(glob, function, Text::Name))
        || glob_matches(glob, subject.module, Text::Name)
        || glob_matches(relative(glob), relative(subject.file), Text::Path)
}

#[derive(Clone, Copy, PartialEq)]
enum Text {
    Name,
    /// Either separator matches either, and `\*` is a separator and a star, as in `src\*.rs`.
    Path,
}

fn glob_matches(glob: &str, text: &str, kind: Text) -> bool {
    let plain = |byte: u8| if kind == Text::Path && byte == b'\\' { b'/' } else { byte };
    let (mut glob, mut text) = (glob.as_bytes(), text.as_bytes());
    // Only the last star is ever tried again, which is what keeps the time from exploding.
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        let wanted = match glob {
            [] if text.is_empty() => return true,
            [] => None,
            [b'*', rest @ ..] => {
                (glob, retry) = (rest, Some((rest, text)));
                continue;
            }
            [b'\\', byte @ (b',' | b'-'), rest @ ..] => Some((*byte, rest)),
            [b'\\', b'*', rest @ ..] if kind == Text::Name => Some((b'*', rest)),
            [byte, rest @ ..] => Some((*byte, rest)),
        };
        match (wanted, text, retry) {
            (Some((byte, rest)), [found, after @ ..], _) if plain(byte) == plain(*found) => {
                (glob, text) = (rest, after)
            }
            (_, _, Some((rest, [_, after @ ..]))) => {
                (glob, text, retry) = (rest, after, Some((rest, after)))
            }
            _ => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chooses(pattern: &str, name: &str) -> bool {
        matches(
            pattern,
            Subject { name, function: None, module: "app::lz", file: "src/lz/find.rs" },
        )
    }

    #[test]
    fn a_glob_matches_the_whole_of_a_name_module_or_file() {
        for pattern in
            ["match length", "match*", "*", "app::lz", "app::*", "src/lz/find.rs", "*/find.rs"]
        {
            assert!(chooses(pattern, "match length"), "{pattern}");
        }
        for pattern in ["match", "length", "app", "find.rs", "", " , ", "Match*"] {
            assert!(!chooses(pattern, "match length"), "{pattern}");
        }
    }

    #[test]
    fn patterns_work_as_people_type_them() {
        for pattern in
            [" a , len ,", "len,\r\n", r"src\lz\find.rs", r"src\*", r".\src\lz\*.rs", "./src/*"]
        {
            assert!(chooses(pattern, "len"), "{pattern}");
        }
        assert!(matches(
            "src/a.rs",
            Subject { name: "", function: None, module: "", file: r"src\a.rs" }
        ));
    }

    #[test]
    #[cfg(feature = "enabled")]
    fn a_literal_has_the_hash_of_what_it_chooses() {
        let subject = Subject {
            name: "-f(a, b)",
            function: None,
            module: "app::lz",
            file: "./src/lz/find.rs",
        };
        for pattern in [r"\-f(a\, b)", " app::lz, ", r".\src\lz\find.rs", "src/lz/find.rs"] {
            assert!(matches(pattern, subject), "{pattern}");
            assert!(hashes(subject).any(|hash| Some(hash) == literal_hash(pattern)), "{pattern}");
        }
        assert_eq!(["a*", "-a", "a, b", ""].map(literal_hash), [None; 4]);
    }

    #[test]
    fn exclusion_wins_in_any_order() {
        assert!(
            !chooses("*,-len", "len") && !chooses("- len, *", "len") && !chooses("-app::*", "len")
        );
        assert!(chooses("-other", "len") && !chooses("-other, third", "len"));
    }

    #[test]
    fn each_glob_that_matches_nothing_is_named_with_one_that_would() {
        let subjects = [Subject {
            name: "app::Lexer::next",
            function: None,
            module: "app",
            file: "src/lex.rs",
        }];
        for (pattern, advice) in [
            ("app, *next, ", None),
            ("app,Lexer::next", Some("'Lexer::next' matches no probe, but '*Lexer::next' would.")),
            ("- src", Some("'src' matches no probe, but 'src*' would.")),
            ("app, -app", Some("'app, -app' matches no probe.")),
        ] {
            assert_eq!(unmatched(pattern, &subjects).map(|it| it.to_string()).as_deref(), advice);
        }
        let advice = unmatched("app,lexer", &subjects).unwrap().to_string();
        assert!(advice.contains("same letter case"));
    }

    #[test]
    fn a_backslash_escapes() {
        assert!(
            chooses(r"f(a\, b)", "f(a, b)") && chooses(r"\-x", "-x") && chooses(r"a \* b", "a * b")
        );
        assert!(!chooses(r"a \* b", "a + b") && chooses(r"c == '\n'", r"c == '\n'"));
    }

    #[test]
    fn many_stars_do_not_take_exponential_time() {
        assert!(!chooses(&format!("{}b", "*a".repeat(200)), &"a".repeat(2000)));
    }

    #[test]
    fn globs_agree_with_plain_recursion() {
        fn oracle(glob: &[u8], text: &[u8]) -> bool {
            match glob {
                [] => text.is_empty(),
                [b'*', rest @ ..] => (0..=text.len()).any(|skip| oracle(rest, &text[skip..])),
                [byte, rest @ ..] => text.first() == Some(byte) && oracle(rest, &text[1..]),
            }
        }
        let mut random = fastrand::Rng::with_seed(4);
        let mut word = |letters: &str| -> String {
            (0..random.usize(0..8))
                .map(|_| random.choice(letters.bytes()).unwrap() as char)
                .collect()
        };
        for _ in 0..20_000 {
            let (glob, text) = (word("ab*"), word("ab"));
            let expected = oracle(glob.as_bytes(), text.as_bytes());
            assert_eq!(glob_matches(&glob, &text, Text::Name), expected, "{glob} {text}");
        }
    }
}
