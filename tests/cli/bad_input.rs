//! Files that are not sound profiles.

use crate::command::vprof;

#[test]
fn a_missing_file_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let outcome = vprof(dir.path(), &["show", "absent.json"]);
    assert_eq!((outcome.status, &*outcome.stdout), (Some(2), ""));
    assert!(outcome.stderr.starts_with("vprof: absent.json: "), "{outcome:?}");
}
