//! Files that are not sound profiles, and sound ones that were saved another way.

use serde_json::{Value, json};
use vprof::{Format, Profile};

use crate::command::{Scratch, columns};
use crate::fixture::VERSION_1;
use crate::models::{calls, saved};

#[test]
fn each_kind_of_bad_file_is_named_with_its_cause() {
    let good = saved([calls("f", 1, 1)]);
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let scratch = Scratch::new();
    for (contents, cause) in [
        (" \n", "it is empty"),
        (&good[..good.len() - 5], "it is cut short"),
        ("kind,name\nvalue,x\n", "it is not a JSON profile"),
        (&good.repeat(2), "trailing characters at line"),
        (r#"{"name": "a package", "version": "1.0.0"}"#, "it is JSON but not a vprof profile"),
        (&deep, "it is JSON but not a vprof profile"),
        (r#"{"novel": 1, "version": 4, "format": "vprof"}"#, "4, and this vprof reads 1 to 3"),
        (&good.replace(r#""version":3"#, r#""version":7"#), "use a newer vprof"),
        (&good.replace(r#""version":3"#, r#""version":0"#), "it has format version 0"),
        (&good.replace(r#""line":1"#, r#""line":1,"line":1"#), "`line` is given twice"),
        (&good.replace(r#""line":1,"#, ""), "the member `line` is missing at line"),
        (&good.replace(r#""line":1"#, r#""line":{"a":1}"#), "damaged: "),
        (&good.replace(r#""notes":[]"#, &format!(r#""notes":{deep}"#)), "expected a string"),
        (&good.replace("count", r"\u001b[2J"), "unknown member `\u{fffd}[2J` at line"),
        (&good.replace("count", &"x".repeat(9999)), "xxx… at line"),
    ] {
        let refusal = scratch.write("bad.json", contents).run("show bad.json").refusal();
        assert!(refusal.starts_with("vprof: bad.json: ") && refusal.contains(cause), "{refusal}");
        assert!(refusal.lines().count() == 1 && refusal.len() < 400, "{refusal}");
    }
    let wide = Vec::from_iter("\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes));
    assert!(scratch.write("bad.json", wide).run("show bad.json").refusal().contains("not UTF-8"));
    let cut = &r#"{"notes": ["é"#.as_bytes()[..13];
    assert!(scratch.write("bad.json", cut).run("show bad.json").refusal().contains("cut short"));
    scratch.write("good.json", good);
    for line in ["show no.json", "merge no.json -o x", "diff good.json no.json", "hist f no.json"] {
        assert!(scratch.run(line).refusal().starts_with("vprof: no.json: "));
    }
}

#[test]
fn a_large_file_that_is_no_profile_is_refused_unread() {
    let scratch = Scratch::new();
    let file = std::fs::File::create(scratch.path().join("huge.json")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert!(scratch.run("show huge.json").refusal().contains("larger than 256 MiB"));
}

#[test]
fn a_profile_of_any_size_opens() {
    // One long string is the quickest way past 256 MiB.
    let program = format!(r#""program":"{}"#, "x".repeat(257 << 20));
    let padded = saved([calls("f", 1, 7)]).replacen(r#""program":""#, &program, 1);
    let scratch = Scratch::new();
    let csv = scratch.write("huge.json", padded).run("show huge.json --format csv").quiet();
    assert_eq!(columns(&csv, &["name", "count"]), ["f 7"]);
}

#[test]
fn a_folder_loads_past_other_files_and_names_them_but_not_past_a_bad_profile() {
    let good = saved([calls("f", 1, 1)]);
    let scratch = Scratch::new();
    scratch.write("runs/notes.txt", "a note").write("runs/.c.json.1f.tmp", &good[..20]);
    assert!(scratch.run("show runs").refusal().contains("runs: the folder has no profiles"));

    scratch.write("runs/a.json", &good).write("runs/B.JSON", &good).write("runs/old/c.json", &good);
    scratch.write("runs/package.json", "{}").write("runs/._a.json", [0, 5, 22, 7]);
    let outcome = scratch.run("show runs --format csv");
    assert_eq!(columns(&outcome.stdout, &["count"]), ["2"]);
    let skipped = [
        "vprof: skipped runs/._a.json: it is hidden",
        "vprof: skipped runs/old: it is not a regular file",
        "vprof: skipped runs/package.json: it is not a vprof profile",
        "vprof: skipped runs/notes.txt: its name does not end in .json",
    ];
    assert_eq!(Vec::from_iter(outcome.stderr.replace('\\', "/").lines()), skipped);
    let printed = Profile::load(scratch.path().join("runs")).unwrap().to_string();
    assert!(printed.contains("package.json"), "{printed}");

    for contents in ["", &good[..20]] {
        let refusal = scratch.write("runs/cut.json", contents).run("show runs").refusal();
        assert!(refusal.contains("cut.json: it is "), "{refusal}");
    }
}

#[test]
fn a_profile_loads_the_same_however_it_was_reformatted() {
    fn with_float_numbers(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(with_float_numbers),
            Value::Object(members) => members.values_mut().for_each(with_float_numbers),
            _ => {}
        }
    }
    let expected = Profile::from_json(VERSION_1).unwrap();
    let mut value: Value = serde_json::from_str(VERSION_1).unwrap();
    let sorted = serde_json::to_string_pretty(&value).unwrap();
    for text in [&sorted, &sorted.replace('\n', "\r\n"), &format!("\u{feff}{VERSION_1}")] {
        let loaded = Profile::from_json(text).unwrap();
        assert_eq!(loaded.render(Format::Json), expected.render(Format::Json));
    }
    with_float_numbers(&mut value);
    let loaded = Profile::from_json(&value.to_string()).unwrap();
    assert!(loaded.iter().map(|entry| entry.sum()).eq(expected.iter().map(|entry| entry.sum())));
}

#[test]
fn every_broken_rule_is_refused_by_name() {
    let site = |kind, more: Value| crate::exports_input::site(kind, "x", 1, more);
    let ints = json!({"unit": "number", "count": 3, "sum": 7, "min": 1, "max": 3, "buckets": [1, 1, 3, 2]});
    let floats = json!({"unit": "number", "count": 1, "float_sum": [0, 0, 0], "min": 0, "max": 0, "buckets": [0, 1]});
    let counts =
        json!({"unit": "ns", "count": 1, "sum": 1, "min": 1, "max": 1, "counts": [1, 0, 0]});
    let rows =
        json!([{"type": "int", "key": "1", "count": 1}, {"type": "int", "key": "2", "count": 1}]);
    let sites = vec![
        site("value", json!({"series": [ints]})),
        site("value", json!({"series": [floats], "column": 2})),
        site("histogram", json!({"bounds": [2, 3], "series": [counts]})),
        site("key", json!({"keys": [{"rows": rows}]})),
        site("time", json!({"count": 2})),
    ];
    let tree =
        vec![json!({"site": 4, "calls": 1}), json!({"parent": 0, "recursion": 4, "calls": 1})];
    let sound = crate::exports_input::profile(sites, tree);
    Profile::from_json(&sound.to_string()).unwrap();

    let many_keys = (0..4097).map(|key| json!({"type": "int", "key": key.to_string(), "count": 1}));
    for (path, broken, rule) in [
        ("/sites/0/source", json!(2), "not in `sources`"),
        ("/sites/0/line", json!(-1), "fits u32"),
        ("/sites/0/kind", json!("gauge"), "one of value, histogram"),
        ("/sites/0/kind", json!("calls"), "only a value, a histogram, a census or a heap line"),
        ("/sites/0/kind", json!("histogram"), "a histogram only `counts`"),
        ("/sites/0/block", json!(1), "only a block"),
        ("/sites/0/count", json!(1), "only a function, a block or a census"),
        ("/sites/0/self_ns", json!(1), "has times"),
        ("/sites/0/bounds", json!([1]), "only a histogram has"),
        ("/sites/0/series", json!([ints, ints]), "units of a site repeat"),
        ("/sites/0/series/0/count", json!(4), "do not add up"),
        ("/sites/0/series/0/count", json!(0), "is 0"),
        ("/sites/0/series/0/count", json!(1e30), "fits u64"),
        ("/sites/0/series/0/sum", json!(10), "not between"),
        ("/sites/0/series/0/sum", json!("9".repeat(50)), "at most 128 bits"),
        ("/sites/0/series/0/min", json!(4), "above its `max`"),
        ("/sites/0/series/0/min", json!(0.5), "not an integer"),
        ("/sites/0/series/0/unit", json!("bool"), "its `unit` can have"),
        ("/sites/0/series/0/tiny", json!(1), "`tiny`"),
        ("/sites/0/series/0/buckets", json!([3, 2, 1, 1]), "do not rise"),
        ("/sites/0/series/0/buckets", json!([1, 1, i32::MAX, 2]), "outside"),
        ("/sites/0/series/0/buckets", json!([1, 3, 2, 0]), "is empty"),
        ("/sites/0/series/0/buckets", json!([1, 3, 2]), "followed by its count"),
        ("/sites/1/series/0/max", json!("inf"), "not finite"),
        ("/sites/1/series/0/unit", json!("ns"), "do not suit"),
        ("/sites/1/series/0/float_sum", json!([1, 0, 0]), "not between"),
        ("/sites/1/series/0/float_sum", json!([1e308, -1e308, 0]), "too large"),
        ("/sites/2/bounds", json!([3, 3]), "strictly rising"),
        ("/sites/2/bounds", json!([3, "NaN"]), "strictly rising"),
        ("/sites/2/bounds", json!([3]), "one more member"),
        ("/sites/3/keys/0/rows/1/key", json!("1"), "listed twice"),
        ("/sites/3/keys/0/rows/1/key", json!("02"), "not of its `type`"),
        ("/sites/3/keys/0/rows", json!([]), "is empty"),
        ("/sites/3/keys/0/rows", many_keys.collect(), "more than 4,096 keys"),
        ("/sites/3/keys/0/unit", json!("number"), "do not suit"),
        ("/sources/0/fingerprint", json!("xyz"), "in hex"),
        ("/tree/0/site", json!(0), "of the kind `time`"),
        ("/tree/0/site", json!(5), "of the kind `time`"),
        ("/tree/0/site", Value::Null, "has no `site`"),
        ("/tree/1/parent", json!(1), "after its `parent`"),
        ("/tree/1/self_ns", json!(1), "or a cost"),
        ("/tree", json!([{"calls": 1}, {"calls": 1}]), "twice"),
        ("/tree", vec![json!({"site": 4, "calls": 1}); 65_537].into(), "more than 65,536 nodes"),
    ] {
        let mut profile = sound.clone();
        let (object, member) = path.rsplit_once('/').unwrap();
        profile.pointer_mut(object).unwrap()[member] = broken;
        let message = Profile::from_json(&profile.to_string()).unwrap_err().to_string();
        assert!(message.contains("damaged") && message.contains(rule), "{path}: {message}");
    }
}
