//! The only ways in which each stable format may differ from that of release 0.1.

use serde_json::Value;

/// The rows of a csv, with the header first.
pub fn rows(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.into_deserialize().map(Result::unwrap).collect()
}

/// A csv may gain columns at the end, and a last row for the allocations outside timed functions.
#[track_caller]
pub fn same_csv(now: &[Vec<String>], released: &[Vec<String>]) {
    let now = &now[..now.len() - usize::from(now.last().is_some_and(|row| row[0] == "outside"))];
    for (now, released) in now.iter().zip(released) {
        assert_eq!(now[..released.len()], *released);
    }
    assert_eq!(now.len(), released.len());
}

/// Classic may lose the rows of timers that recorded nothing, which the C vprof does not print.
#[track_caller]
pub fn same_classic(now: &str, released: &str) {
    let kept = |text: &str| -> String {
        let idle = |line: &&str| line.starts_with("unended ") || line.starts_with("unbegun ");
        text.split_inclusive('\n').filter(|line| !idle(line)).collect()
    };
    assert_eq!(kept(now), kept(released));
}

/// JSON may gain members, and its version may rise. `path` says where in the document this is.
pub fn same_json(now: &Value, released: &Value, path: &str) {
    match (now, released) {
        _ if path == "/version" => assert!(now.as_u64() >= released.as_u64()),
        (Value::Object(_), Value::Object(members)) => {
            for (name, member) in members {
                same_json(&now[name], member, &format!("{path}/{name}"));
            }
        }
        (Value::Array(now), Value::Array(released)) => {
            assert_eq!(now.len(), released.len(), "the length of {path}");
            for (index, (now, released)) in now.iter().zip(released).enumerate() {
                same_json(now, released, &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(now, released, "{path}"),
    }
}
