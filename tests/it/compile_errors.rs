//! Each mistake gets one error, which points at the guilty token and says what would work.
//!
//! `TRYBUILD=overwrite cargo test --all-features --test it compile_errors` rewrites what is expected.

#[test]
fn errors_point_at_the_guilty_token() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/probe_*.rs");
    #[cfg(feature = "macros")]
    cases.compile_fail("tests/ui/attr_*.rs");
}
