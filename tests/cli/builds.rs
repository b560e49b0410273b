//! Profiles of different builds of one file.

use vprof::__cli::{self, Callee, Cost, Model, Naming, Node, Site};
use vprof::{Format, Kind, Profile};

use crate::command::{Scratch, columns};
use crate::models::{build, calls, counter, values};

fn load(model: &Model) -> Profile {
    Profile::from_json(&__cli::to_json(model)).unwrap()
}

/// Each probe as `name@line=count`, and the notes. Every rotation of `builds` must agree.
fn shown(builds: &[Model]) -> (String, Vec<String>) {
    let rotated = |first: usize| {
        let mut sum = Profile::default();
        builds[first..].iter().chain(&builds[..first]).for_each(|model| sum.merge(&load(model)));
        let probe =
            |entry: &vprof::Entry| format!("{}@{}={}", entry.name(), entry.line(), entry.count());
        let probes: Vec<String> = sum.iter().map(probe).collect();
        (probes.join(" "), __cli::model(&sum).notes.clone())
    };
    (1..builds.len()).for_each(|first| assert_eq!(rotated(first), rotated(0)));
    rotated(0)
}

#[test]
fn builds_with_more_or_fewer_sites_add_up() {
    for text in [None, Some("the text")] {
        let plain = build(3, text, [calls("f", 1, 1)]);
        let tested = build(2, text, [calls("f", 1, 10), calls("check", 9, 20)]);
        let featured = build(1, text, [calls("f", 1, 100), calls("extra", 5, 200)]);
        let expected = "f@1=111 extra@5=200 check@9=20";
        assert_eq!(shown(&[plain, tested, featured]), (expected.to_owned(), vec![]));
    }
}

#[test]
fn one_text_adds_up_even_where_cfg_makes_a_function_seem_to_move() {
    let unix = build(1, Some("text"), [calls("open", 2, 1)]);
    let windows = build(2, Some("text"), [calls("open", 7, 10)]);
    assert_eq!(shown(&[unix, windows]), ("open@2=1 open@7=10".to_owned(), vec![]));
}

#[test]
fn moved_or_changed_sites_keep_the_newest_build_and_name_the_rest() {
    let histogram = Site { bounds: vec![4.into()], ..counter(Kind::Histogram, "g", 8, 0) };
    for older in [calls("g", 6, 5), calls("h", 8, 5), histogram] {
        for (old_text, new_text) in [(None, None), (Some("old"), Some("new")), (None, Some("new"))]
        {
            let old = build(1, old_text, [calls("f", 1, 5), older.clone()]);
            let new = build(2, new_text, [calls("f", 1, 70), calls("g", 8, 80)]);
            let note = format!(
                "src/a.rs of app has changed between builds: left out 2 sites of 1 older build (f, {})",
                older.name
            );
            assert_eq!(shown(&[old, new]), ("f@1=70 g@8=80".to_owned(), vec![note]));
        }
    }
}

#[test]
fn the_newest_build_is_not_the_latest_run_unless_their_ages_are_unknown() {
    for (built, expected) in [([1, 2], "f@2=20"), ([0, 0], "f@1=10")] {
        let mut late_run = build(built[0], None, [calls("f", 1, 10)]);
        late_run.runs[0].time_ms += 1;
        assert_eq!(shown(&[late_run, build(built[1], None, [calls("f", 2, 20)])]).0, expected);
    }
}

#[test]
fn a_site_that_only_an_older_text_had_is_not_put_on_a_line_of_the_new() {
    let old = build(1, Some("old"), [calls("f", 1, 5), calls("deleted", 4, 5)]);
    let (probes, notes) = shown(&[old, build(2, Some("new"), [calls("f", 1, 70)])]);
    assert_eq!(probes, "f@1=75");
    assert!(notes[0].ends_with("left out 1 site of 1 older build (deleted)"), "{notes:?}");
}

#[test]
fn an_edit_that_moves_no_site_loses_nothing() {
    let old = build(1, Some("old"), [calls("f", 1, 5)]);
    let new = build(2, Some("new"), [calls("f", 1, 70), calls("added", 9, 1)]);
    assert_eq!(shown(&[old, new]), ("f@1=75 added@9=1".to_owned(), vec![]));
}

#[test]
fn a_site_whose_twin_came_or_went_in_an_edit_may_have_moved() {
    let one = |built_ms| build(built_ms, Some("one"), [values("len", 5, &[1])]);
    let two = |built_ms| {
        build(built_ms, Some("two"), [values("len", 5, &[1, 1]), values("len", 6, &[1, 1, 1])])
    };
    for (builds, expected) in [([one(1), two(2)], "len@5=2 len@6=3"), ([two(1), one(2)], "len@5=1")]
    {
        let (probes, notes) = shown(&builds);
        assert_eq!((&*probes, notes.len()), (expected, 1));
    }
}

#[test]
fn two_older_builds_that_disagree_are_not_both_kept() {
    let newest = build(3, None, [calls("f", 1, 1)]);
    let older = build(2, None, [calls("f", 1, 10), calls("check", 9, 10)]);
    let oldest = build(1, None, [calls("f", 1, 100), calls("check", 7, 100)]);
    assert_eq!(shown(&[newest, older, oldest]).0, "f@1=11 check@9=10");
}

#[test]
fn files_of_different_packages_are_different_files() {
    let mut other = build(2, Some("other"), [calls("f", 3, 20)]);
    other.sources[0].package = "other".to_owned();
    let ours = build(1, Some("ours"), [calls("f", 1, 10)]);
    assert_eq!(shown(&[ours, other]), ("f@1=10 f@3=20".to_owned(), vec![]));
}

#[test]
fn probes_made_at_run_time_are_no_sign_of_a_change() {
    let made = |name| Site { naming: Naming::RunTime, ..values(name, 4, &[1]) };
    let runs = ["a", "b", "a"].map(|name| build(1, None, [calls("f", 1, 1), made(name)]));
    assert_eq!(shown(&runs), ("a@4=2 b@4=1 f@1=3".to_owned(), vec![]));
    let mut sum = load(&runs[0]);
    sum.merge(&load(&runs[1]));
    let saved: serde_json::Value = serde_json::from_str(&sum.render(Format::Json)).unwrap();
    assert_eq!(saved["sources"].as_array().unwrap().len(), 1);
}

#[test]
fn a_build_that_is_left_out_leaves_the_call_tree_too() {
    let timed = |built_ms, line, calls| {
        let mut model = build(built_ms, None, [counter(Kind::Time, "f", line, calls)]);
        let callee = Callee::Function(0);
        model.tree.add(Node { parent: None, callee, calls, own: Cost::default() });
        load(&model)
    };
    let mut sum = timed(1, 1, 5);
    sum.merge(&timed(2, 2, 70));
    assert_eq!(Vec::from_iter(__cli::model(&sum).tree.nodes().iter().map(|node| node.calls)), [70]);
}

#[test]
fn a_merged_file_keeps_every_build_and_show_names_what_it_leaves_out() {
    let scratch = Scratch::new();
    for (name, built_ms, line) in [("a.json", 1, 1), ("b.json", 2, 2), ("reverted.json", 3, 1)] {
        scratch.write(name, __cli::to_json(&build(built_ms, None, [calls("f", line, built_ms)])));
    }
    scratch.run("merge a.json b.json -o ab.json").quiet();
    let shown = scratch.run("show ab.json --format csv");
    assert_eq!(columns(&shown.stdout, &["line", "count"]), ["2 2"]);
    assert!(shown.stderr.starts_with("vprof: src/a.rs of app has changed"), "{shown:?}");
    assert!(scratch.run("show ab.json").quiet().contains("src/a.rs of app has changed"));
    let reverted = scratch.run("show ab.json reverted.json --format csv");
    assert_eq!(columns(&reverted.stdout, &["line", "count"]), ["1 4"]);
}

#[test]
fn random_builds_merge_alike_in_any_order_and_grouping() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let part = |_| {
            let text = random.choice([None, Some("one"), Some("two")]).unwrap();
            let mut sites = Vec::from_iter(["f", "g", "h"].map(|name| {
                calls(name, random.u32(1..3) * u32::from(name.as_bytes()[0]), random.u64(..9))
            }));
            sites.retain(|_| random.u8(..4) > 0);
            let mut model = build(random.u64(..3), text, sites);
            (model.runs[0].pid, model.runs[0].time_ms) = (random.u32(..3), random.u64(..3));
            model.runs[0].earlier = random.choice([0, 0, 40]).unwrap();
            load(&model)
        };
        let parts: Vec<Profile> = (0..7).map(part).collect();
        let [one, other] = [(); 2].map(|()| merge_at_random(parts.clone(), &mut random));
        assert_eq!(one.render(Format::Json), other.render(Format::Json), "seed {seed}");
        assert_eq!(one.to_string(), other.to_string(), "seed {seed}");
        let processes = |profile| __cli::model(profile).processes();
        assert_eq!(processes(&one), parts.iter().map(processes).sum::<u64>());
    }
}

/// The sum of `parts` in a random order and grouping, saved and loaded after each step.
pub fn merge_at_random(mut parts: Vec<Profile>, random: &mut fastrand::Rng) -> Profile {
    loop {
        random.shuffle(&mut parts);
        let mut sum = parts.pop().unwrap();
        let Some(other) = parts.pop() else { return sum };
        sum.merge(&other);
        parts.push(Profile::from_json(&sum.render(Format::Json)).unwrap());
    }
}

#[test]
fn the_list_of_runs_stops_growing_and_still_counts_every_process() {
    let mut sum = Profile::default();
    for pid in 1..=150 {
        let mut model = build(1, None, [calls("f", 1, 1)]);
        model.runs[0].pid = pid;
        sum.merge(&load(&model));
        assert_eq!(__cli::model(&sum).runs.len(), if pid <= 100 { pid as usize } else { 1 });
    }
    assert_eq!(__cli::model(&sum).runs[0].pid, 150);
    assert!(sum.to_string().starts_with("150 runs of app"), "{sum}");
}

#[test]
fn a_narrowed_or_regrouped_profile_still_saves_its_older_builds() {
    let built = |built_ms, line| load(&build(built_ms, None, [calls("f", line, built_ms)]));
    let mut both = built(1, 1);
    both.merge(&built(2, 2));
    for view in [both.by_site(), both.filter("f"), both.filter("f").by_site()] {
        assert_eq!(view.get("f").unwrap().count(), 2);
        let mut reverted = Profile::from_json(&view.render(Format::Json)).unwrap();
        reverted.merge(&built(3, 1));
        assert_eq!(reverted.get("f").unwrap().count(), 1 + 3);
    }
    assert!(!both.filter("g").render(Format::Json).contains(r#""name":"f""#));
}

#[test]
fn an_unoptimised_build_is_named_first_and_so_are_two_that_differ() {
    let scratch = Scratch::new();
    for (name, optimised, debug_assertions) in
        [("dev", Some(false), true), ("release", Some(true), false), ("by_hand", None, false)]
    {
        let mut model = build(1, None, [crate::models::counter(vprof::Kind::Time, "f", 1, 3)]);
        let (target, debug_assertions) = ("x86_64 linux".to_owned(), Some(debug_assertions));
        model.runs[0].build = Some(__cli::Build { target, optimised, debug_assertions });
        scratch.write(name, __cli::to_json(&model));
    }
    assert!(scratch.run("show dev").quiet().starts_with("These times are from an unoptimised"));
    assert!(scratch.run("show release").quiet().starts_with("TIME"));
    let note = "dev was built unoptimised with debug assertions, and release optimised without";
    for line in ["diff dev release", "check release --against dev calls<=+0%"] {
        assert!(scratch.run(line).stderr.contains(note), "{line}");
    }
    scratch.run("diff release by_hand").quiet();
}
