//! Each mistake gets one error, which points at the guilty token and says what would work.
//!
//! `TRYBUILD=overwrite cargo test --workspace --all-features --test ecosystem` rewrites
//! what is expected.

#[test]
fn errors_point_at_the_guilty_token() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("ui/probe_*.rs");
    cases.compile_fail("ui/attr_*.rs");
}
