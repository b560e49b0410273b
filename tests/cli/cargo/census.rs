//! `--census`. `scripts/census-published.sh` holds the containers of other crates to an allocator.

use super::project::{Project, vprof_switched_off};

#[test]
fn a_census_sees_into_dependencies_of_every_edition() {
    // These versions are the ones that are downloaded for the runtime.
    let manifest = "[dependencies]\nold.path = '../old'\nsmallvec = '1'
                    hashbrown = { version = '0.14', default-features = false }";
    let project = Project::new("counted", manifest);
    project.package("../old", "old", "2015", "");
    project.write(
        "../old/src/lib.rs",
        "#![no_std]
        #![forbid(unsafe_code)]
        extern crate alloc;
        use alloc::{boxed::Box, string::String};
        macro_rules! declare { () => { pub struct Declared(pub u8); } }
        declare!();
        /// Its field is private.
        pub struct Word { async: String, check: Box<Fn(u8)>, declared: Declared }
        pub fn word(text: &str) -> Word {
            Word { async: text.into(), check: Box::new(|_| ()), declared: Declared(1) }
        }",
    );
    project.write(
        "src/main.rs",
        "type Words = hashbrown::HashMap<u8, old::Word, std::hash::RandomState>;
        struct Index { words: Words, lines: smallvec::SmallVec<[u16; 2]> }
        fn main() {
            let mut index = Index { words: Default::default(), lines: Default::default() };
            for (at, word) in (0..).zip(['a', 'b', 'a']) {
                index.words.insert(at, old::word(&word.to_string().repeat(3)));
                index.lines.push(300);
            }
            drop(index);
        }",
    );
    let before = project.files();
    let report = project.profile(&["--census", "src/main.rs:9 &index", "run"]);
    let rows = report
        .rows("census", &["name", "count", "sum", "heap_bytes", "spare_bytes", "distinct", "note"]);
    let has = |row: &str| assert!(rows.iter().any(|it| it.starts_with(row)), "{row} in {rows:#?}");
    has("counted::Index.lines 1 3 8 2");
    has("counted::Index.lines[] 3 900 0 0");
    has("counted::Index.words 1 3 ");
    has("counted::Index.words[].key 3 3 0 0");
    has("old::Word.async 3 9 9 0 2");
    assert!(
        rows.iter().any(|it| it.ends_with("3 values of the opaque type old::Declared")),
        "{rows:#?}"
    );
    assert!(!report.stderr.contains("opaque"), "{}", report.stderr);
    assert!(before.iter().all(|(path, text)| project.files()[path] == *text));

    let with_heap = project.vprof(&["--heap", "--census", "src/main.rs:9 index", "run"]);
    let table = with_heap.stdout + &with_heap.stderr;
    let (before, _) = table.split_once("% of the live heap").expect(&table);
    let share: f64 = before.rsplit(' ').next().unwrap().parse().unwrap();
    assert!(0.0 < share && share <= 100.0, "{table}");

    let refusal = |census| project.vprof(&["--census", census, "run"]);
    assert!(refusal("src/main.rs:9").stderr.contains("expected FILE:LINE and a value"));
    let message = refusal("src/main.rs:9 indx").stderr;
    assert!(message.contains("--census 'src/main.rs:9 indx' does not compile"), "{message}");
}

#[test]
fn types_that_have_the_trait_keep_it_and_no_derive_breaks_the_build() {
    let manifest = format!("[dependencies]\nodd.path = '../odd'\n{}", vprof_switched_off("macros"));
    let project = Project::new("by-hand", &manifest);
    project.package("../odd", "odd", "2021", &vprof_switched_off("macros"));
    project.write(
        "../odd/src/lib.rs",
        "pub struct Other(pub String);
        pub struct Seen;
        macro_rules! implement { ($name:ty) => {
            impl vprof::Census for $name {
                fn census<'a>(&'a self, field: &mut vprof::Field<'a>) { field.length(7) }
            }
        } }
        implement!(Seen);",
    );
    project.write(
        "src/main.rs",
        "#[derive(vprof::Census)]
        struct Derived(#[census(skip)] String, Written, Plain, odd::Seen, odd::Other);
        struct Written;
        impl vprof::Census for self::Written {
            fn census<'a>(&'a self, field: &mut vprof::Field<'a>) { field.block(100, 60) }
        }
        struct Plain(u8);
        fn main() {
            let value = Derived('a'.into(), Written, Plain(5), odd::Seen, odd::Other('b'.into()));
            drop(value);
        }",
    );
    let report = project.profile(&["--census", "src/main.rs:10 value", "run"]);
    let rows = report.rows("census", &["name", "sum", "heap_bytes"]);
    let fields = Vec::from_iter(
        rows.iter().filter_map(|row| row.strip_prefix("by_hand::")).filter(|it| it.contains('.')),
    );
    let fields =
        Vec::from_iter(fields.iter().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")));
    assert_eq!(
        fields,
        ["Derived.1 100", "Derived.2 0", "Derived.3 7 0", "Derived.4 0", "Plain.0 5 0"]
    );
    assert!(rows.iter().any(|row| row == "odd::Other.0 1 1"), "{rows:#?}");
    assert!(
        report.stderr.contains("these types of odd stay opaque to the census: Seen ("),
        "{}",
        report.stderr
    );
}
