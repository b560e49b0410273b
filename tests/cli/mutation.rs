//! A quick, seeded share of what the targets in fuzz/ do at length.

use serde_json::{Value, json};
use vprof::{Format, Profile};

use crate::command::{Scratch, vprof};
use crate::fixture::{VERSION_1, VERSION_2};

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let members: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|at: usize| at.to_string()).zip(items).collect(),
        Value::Object(members) => members.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    members.into_iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found));
    found.push(at);
}

#[test]
fn whatever_loads_of_version_1_can_be_shown_merged_and_saved() {
    mutate(VERSION_1);
}

#[test]
fn whatever_loads_of_version_2_can_be_shown_merged_and_saved() {
    mutate(VERSION_2);
}

fn mutate(fixture: &str) {
    let extremes = json!([
        0,
        1,
        -1,
        0.5,
        1e308,
        -1e308,
        5e-324,
        u32::MAX,
        i32::MIN,
        u64::MAX,
        i64::MIN,
        "NaN",
        "inf",
        i128::MAX.to_string(),
        i128::MIN.to_string(),
        "",
        "\u{1b}[2J\n",
        [],
        null
    ]);
    let sound: Value = serde_json::from_str(fixture).unwrap();
    let mut places = Vec::new();
    pointers(&sound, String::new(), &mut places);
    let (scratch, mut accepted) = (Scratch::new(), 0);
    scratch.write("sound.json", fixture);
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mutant = sound.clone();
        for _ in 0..random.usize(1..3) {
            let [place, donor] = [(); 2].map(|()| random.choice(&places).unwrap());
            let extreme = random.choice(extremes.as_array().unwrap());
            let value = if random.u8(..4) == 0 { sound.pointer(donor) } else { extreme };
            if let Some(place) = mutant.pointer_mut(place) {
                *place = value.unwrap().clone();
            }
        }
        let Ok(mut profile) = Profile::from_json(&mutant.to_string()) else { continue };
        accepted += 1;
        profile.merge(&profile.clone());
        let saved = profile.render(Format::Json);
        assert_eq!(Profile::from_json(&saved).unwrap().render(Format::Json), saved, "seed {seed}");
        for format in [Format::Table, Format::Classic, Format::Csv, Format::Prometheus] {
            assert!(!profile.render(format).contains('\u{1b}'), "seed {seed}");
        }
        scratch.write("p.json", saved);
        let export = ["html", "callgrind", "folded", "pprof", "lcov"][accepted % 5];
        let name = profile.iter().nth(accepted % 16).map_or("", |entry| entry.name());
        for arguments in [
            &["show", "p.json", "sound.json", "-o", "out", "--format", export][..],
            &["diff", "sound.json", "p.json"],
            &["annotate", "p.json"],
            &["hist", name, "p.json"],
        ] {
            let outcome = vprof(scratch.path(), arguments);
            assert!(matches!(outcome.status, Some(0 | 2)), "seed {seed}: {outcome:?}");
            assert!(!(outcome.stdout + &outcome.stderr).contains('\u{1b}'), "seed {seed}");
        }
    }
    assert!(accepted > 25, "{accepted}");
}
