//! `#[vprof::values]` in the table, in patterns and in merged profiles.

use vprof::Profile;

#[vprof::values]
fn rare(flag: bool) {
    if flag {
        std::hint::spin_loop();
    }
}

#[vprof::values]
fn busy(n: u32, step: u8, ratio: f64) -> bool {
    ratio < 2.0 && n > step.into()
}

#[vprof::values]
fn once(_n: u8) {}

/// The table's lines without places, and with one space between cells.
fn lines(profile: &Profile) -> Vec<String> {
    let table = profile.filter(concat!(module_path!(), "::*, alone")).to_string();
    let words = |line: &str| {
        Vec::from_iter(line.split_whitespace().filter(|word| !word.contains(".rs:"))).join(" ")
    };
    table.lines().map(words).collect()
}

#[test]
fn the_table_groups_rows_by_function_and_points_out_those_that_never_varied() {
    let ((), profile) = vprof::capture(|| {
        once(1);
        rare(false);
        rare(false);
        for n in 0..10 {
            busy(n, 8, if n == 0 { f64::NAN } else { 1.0 });
        }
        vprof::nvprof!("alone", 1);
    });
    let lines = lines(&profile);
    let expected = [
        "alone 1 1 [1 : 1]",
        "VALUES busy 39 hits 1 never varied",
        "(n) 10 4.5 [0 : 9] 45",
        "(step) 10 8 always 8 80",
        "(ratio) 9 1 [1 : 1] 9",
        "-> result 10 10.00% true 1",
        "VALUES rare 4 hits 2 never varied",
        "(flag) 2 0.00% always false 0",
        "if flag 2 0.00% always false 0",
        "VALUES once 1 hit",
        "(_n) 1 1 [1 : 1] 1",
    ];
    let mut rest = lines.iter().map(|line| line.replace(concat!(module_path!(), "::"), ""));
    for start in expected {
        assert!(rest.any(|line| line.starts_with(start)), "{start} in {lines:#?}");
    }
}

/// Two runs of one build know different sites, since each is known only from its first hit.
#[cfg(feature = "load")]
#[test]
fn runs_that_reached_different_rows_are_one_build() {
    macro_rules! at_one_place {
        () => {
            #[vprof::values]
            fn left(_n: u8) {}

            #[vprof::values]
            fn right(_n: u8) {}
        };
    }
    at_one_place!();
    let ((), both) = vprof::capture(|| (left(1), right(2)).0);
    let [mut merged, other] =
        ["left", "right"].map(|name| both.filter(&format!("{}::*::{name}*", module_path!())));
    merged.merge(&other);
    let sums: Vec<String> = merged.iter().map(|entry| entry.sum().to_string()).collect();
    assert_eq!(sums, ["1", "2"], "{merged}");
}

#[vprof::values]
fn chosen(n: u8) -> u8 {
    n
}

#[test]
fn the_path_of_a_function_chooses_all_its_rows() {
    let path = concat!(module_path!(), "::chosen");
    let ((), profile) = vprof::capture(|| {
        vprof::pause(path);
        chosen(1);
        assert_eq!(vprof::resume(path), 2);
        chosen(2);
    });
    let sums: Vec<String> = profile.filter(path).iter().map(|row| row.sum().to_string()).collect();
    assert_eq!(sums, ["2", "2"], "{profile}");
}
