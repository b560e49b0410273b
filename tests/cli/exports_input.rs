//! Profiles for the tests of the exports, and running an export.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::command;

/// Names that are syntax in some format, or that come out alike once that is taken care of.
pub const AWKWARD: [&str; 27] = [
    "app::Lexer::new",
    "app::Parser::new",
    "app::twin",
    "app::twin",
    "app::twin (src/a.rs:30)",
    "app::twin'2",
    "app::<[u8; 4] as Read>::read",
    "app::<[u8: 4] as Read>::read",
    "app::<[u8, 4] as Read>::read",
    "retry 3",
    "retry_3",
    "retry 3.5",
    "two\nlines",
    "two\\nlines",
    " padded ",
    "padded",
    "",
    "# comment",
    "(1) numbered",
    "(all threads)",
    "(other paths)",
    "--",
    "kernel_[k]",
    "kernel",
    "x\nend_of_record",
    "</script><!--<img src=x onerror=alert(1)>",
    "größe 大きさ",
];

/// A saved profile with the files src/a.rs and src/b.rs.
pub fn profile(sites: Vec<Value>, tree: Vec<Value>) -> Value {
    json!({
        "format": "vprof",
        "version": 1,
        "runs": [{ "program": "app", "pid": 7, "time_ms": 1000, "allocations": true }],
        "sources": [{ "package": "app", "path": "src/a.rs" }, { "package": "app", "path": "src/b.rs" }],
        "sites": sites,
        "tree": tree,
        "notes": [],
    })
}

/// A site in src/a.rs, with `more` members added or replaced.
pub fn site(kind: &str, name: &str, line: usize, more: Value) -> Value {
    let mut site = json!({
        "kind": kind, "name": name, "naming": "code", "module": "app",
        "source": 0, "line": line, "column": 1,
    });
    site.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    site
}

/// The export of `profile`, with `dir` as the source root, or the message of its refusal.
pub fn export_in(dir: &Path, profile: &Value, format: &str) -> Result<Vec<u8>, String> {
    fs::write(dir.join("profile.json"), profile.to_string()).unwrap();
    let output = command(dir).args(["show", "profile.json", "--format", format]).output().unwrap();
    if output.status.success() {
        return Ok(output.stdout);
    }
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    Err(String::from_utf8(output.stderr).unwrap())
}

pub fn export(profile: &Value, format: &str) -> Result<Vec<u8>, String> {
    export_in(tempfile::tempdir().unwrap().path(), profile, format)
}

pub fn export_text(profile: &Value, format: &str) -> String {
    String::from_utf8(export(profile, format).unwrap()).unwrap()
}
