//! The values of the variables, and users' text in each format.

use super::{assert_complains, has_table};
use crate::endings::host::{Host, Report, saved_rounds};

fn in_format(format: &str) -> String {
    Host::scenario("return").env("VPROF_FORMAT", format).run().done().stderr
}

#[test]
fn formats_are_read_as_people_type_them() {
    for format in ["", " ", "table", "Table"] {
        let text = in_format(format);
        assert!(has_table(&text) && !text.contains("vprof: ") && !text.contains('\x1b'), "{text}");
    }
    for format in ["CSV", "csv\r"] {
        assert_eq!(Report::only(&in_format(format)).rounds(), 1);
    }
    assert_eq!(saved_rounds(&in_format(" json ")), 1);
    assert_eq!(
        in_format("classic"),
        "event avg [min : max] total count\nwork 50.5 [1 : 100] 5050 100 \n"
    );
    assert_eq!(in_format("None"), "");
}

#[test]
fn empty_variables_are_as_good_as_none() {
    let names = ["VPROF_OUT", "VPROF_FILTER", "VPROF_SIGNALS", "VPROF_EVERY"];
    let host = names.iter().fold(Host::scenario("return"), |host, name| host.env(name, ""));
    assert_eq!(host.run().done().stderr, in_format("csv"));
}

#[test]
fn periods_are_read_as_people_type_them() {
    for period in ["5s", "500ms", " 1.5 S ", "2m", "1h", "0", "off"] {
        let ended = Host::scenario("return").out("out.csv").env("VPROF_EVERY", period).run().done();
        assert_eq!((&*ended.stderr, Report::only(&ended.read("out.csv")).rounds()), ("", 1));
    }
}

#[test]
fn a_bad_value_gives_one_line_and_the_table() {
    for (name, value, hint) in [
        ("VPROF_FORMAT", "xml", "table, classic, csv, json, prometheus or none"),
        ("VPROF_FORMAT", "a\nb\x1b[2J", "table"),
        ("VPROF_SIGNALS", "maybe", "1 or 0"),
        ("VPROF_EVERY", "5", "unit"),
        ("VPROF_EVERY", "-1s", "1ms or more"),
    ] {
        let ended = Host::scenario("return").env(name, value).run().done();
        assert_complains(&ended, &[name, &format!("{value:?}"), hint]);
    }
}

#[test]
fn several_faults_share_the_line() {
    let host = Host::scenario("return").env("VPROF_SIGNALS", "2").env("VPROF_EVERY", "soon");
    assert_complains(&host.run().done(), &["VPROF_SIGNALS", "VPROF_EVERY"]);
}

#[test]
fn a_bad_value_does_not_cost_the_file() {
    let ended = Host::scenario("return").out("out.json").env("VPROF_EVERY", "soon").run().done();
    assert_complains(&ended, &["VPROF_EVERY"]);
    assert_eq!(saved_rounds(&ended.read("out.json")), 1);
}

#[test]
fn names_keys_and_expressions_stay_text() {
    const TEXT: &str = "@cmd,\"q\"\r\nforged\x1b]0;t\x07\u{9b}";
    const NAME: &str = "=1+1,\"a\"\n\x1b[31m";
    const EXPRESSION: &str = r#"-i32::from("a,\"b".len() > 1)"#;
    let in_format = |format: &str| {
        let host = Host::scenario("awkward-text").env("TEXT", TEXT).env("VPROF_FORMAT", format);
        let text = host.run().done().stderr;
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
        text
    };
    for format in ["table", "classic"] {
        assert!(in_format(format).lines().all(|line| !line.starts_with("forged")), "{format}");
    }

    let json: serde_json::Value = serde_json::from_str(&in_format("json")).unwrap();
    for name in [TEXT, NAME, EXPRESSION] {
        assert!(
            json["sites"].as_array().unwrap().iter().any(|site| site["name"] == name),
            "{name}"
        );
    }

    let csv = Report::only(&in_format("csv"));
    let hit: Vec<_> = csv.0.iter().filter(|row| row["count"] == "1").collect();
    let cells: Vec<&String> = hit.iter().flat_map(|row| [&row["name"], &row["key"]]).collect();
    assert!(cells.iter().all(|cell| !cell.starts_with(['=', '@', '-', '+'])), "{cells:?}");
    let having = |part: &str| cells.iter().filter(|cell| cell.contains(part)).count();
    assert_eq!([hit.len(), having("cmd,"), having("=1+1,\"a\""), having(EXPRESSION)], [4, 2, 1, 1]);
}
