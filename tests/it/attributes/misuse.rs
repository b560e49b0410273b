//! Each mistake gets one error, at the guilty token.

#[test]
fn errors_point_at_the_guilty_token() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/attr_item.rs");
    cases.compile_fail("tests/ui/attr_options.rs");
    cases.compile_fail("tests/ui/attr_users_errors.rs");
}
