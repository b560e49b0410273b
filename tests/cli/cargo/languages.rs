//! Source in all the forms that rustc accepts.

use super::project::Project;

#[test]
fn paths_that_leave_the_package_find_what_they_always_found() {
    let project = Project::new("reaching", "");
    project.write(
        "src/main.rs",
        r#"#[path = "../../outside/far.rs"] mod far;
        include!("../../outside/part.rs");
        fn main() { far::near::f(); part(); print!("{}", include_str!("../../words.txt")) }"#,
    );
    project.write("../outside/far.rs", "pub mod near;");
    project.write("../outside/near.rs", "\npub fn f() { println!(\"{}\", file!()) }");
    project.write("../outside/part.rs", "fn part() {}").write("../words.txt", "old");

    let report = project.profile(&["--calls", "*", "run"]);
    assert_eq!(report.stdout, "src/../../outside/near.rs\nold");
    let expected = [
        "reaching::far::near::f 1 src/../../outside/near.rs 2",
        "reaching::main 1 src/main.rs 3",
        "reaching::part 1 src/../../outside/part.rs 1",
    ];
    assert_eq!(report.rows("calls", &["name", "count", "file", "line"]), expected);
    project.write("../words.txt", "new");
    assert!(project.profile(&["--calls", "*", "run"]).stdout.ends_with("new"));
}

#[test]
fn a_strict_library_of_edition_2015_with_crlf_takes_every_option() {
    let project = Project::new("modern", "[dependencies]\nancient.path = 'ancient'");
    project.write("src/main.rs", "fn main() { assert_eq!(ancient::sum::r#async(4), Ok(2)) }");
    let library = "\u{feff}//! Old.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]
#![allow(anonymous_parameters, bare_trait_objects, deprecated, ellipsis_inclusive_range_patterns)]
/// Sums.
pub mod sum {
    trait Test { fn holds(&self, u8, Option<&Fn(u8)>) -> bool { match 1 { 0...1 => true, _ => false } } }
    impl Test for () {}
    /// Adds the even numbers.
    pub fn async(end: u8) -> Result<u8, ()> {
        let (mut dyn, test): (u8, &Test) = (try!(Ok(0)), &());
        for n in 0..end {
            if n % 2 == 0 && test.holds(n, None) {
                dyn += n;
            }
        }
        Ok(dyn)
    }
}";
    project.package("ancient", "ancient", "2015", "");
    project.write("ancient/src/lib.rs", &library.replace('\n', "\r\n"));

    let options =
        ["--time", "--calls", "--blocks", "--values"].map(|option| [option, "ancient::*"]).concat();
    let report =
        project.profile(&[&options[..], &["--probe", "ancient/src/lib.rs:15 n", "run"]].concat());
    let expected = ["ancient::sum::Test::holds 2", "ancient::sum::async 1"];
    assert_eq!(
        (report.counts("time"), report.counts("calls")),
        (expected.map(String::from).into(), expected.map(String::from).into())
    );
    assert!(report.rows("block", &["line", "count"]).contains(&"14 4".to_owned()));
    assert!(report.rows("value", &["name", "sum", "line"]).contains(&"n 2 15".to_owned()));
}

#[test]
fn deep_async_code_builds_also_where_it_is_only_awaited() {
    let project = Project::new("awaiting", "[dependencies]\ndeep.path = 'deep'");
    project.write(
        "src/main.rs",
        "use std::task::{Context, Waker};
        fn main() {
            let future = std::pin::pin!(async { deep::f30().await });
            assert!(future.poll(&mut Context::from_waker(Waker::noop())).is_ready());
        }",
    );
    let chain = (1..=30).map(|n| format!("pub async fn f{n}() {{ f{}().await }}\n", n - 1));
    project.package("deep", "deep", "2021", "");
    project.write("deep/src/lib.rs", &format!("async fn f0() {{}}\n{}", String::from_iter(chain)));
    let report = project.profile(&["--time", "deep::*", "--calls", "deep::*", "run"]);
    assert_eq!(report.rows("time", &["count"]), ["1"; 31]);
}

#[test]
fn a_name_from_the_report_chooses_its_function() {
    let project = Project::new("named", "");
    project.write(
        "src/main.rs",
        "#![allow(unused)]
        struct Stack<'a, T, const N: usize>(&'a [T; N]);
        trait Sum { fn sum(&self) {} }
        mod inner {
            impl<T, const N: usize> crate::Stack<'_, T, N> { fn new() { fn nested() {} } }
            impl<T: Copy> super::Sum for Vec<T> { fn sum(&self) {} }
        }
        impl Sum for [u8; 4] { fn sum(&self) {} }
        impl<T> Sum for &mut T { fn sum(&self) {} }
        impl<A, B> Sum for (A, B) { fn sum(&self) {} }
        impl Sum for Option<std::string::String> { fn sum(&self) {} }
        impl<'a> From<&'a str> for Stack<'a, u8, 1> { fn from(_: &str) -> Self { todo!() } }
        fn main() {}",
    );
    let names = project.profile(&["--calls", "*", "run"]).rows("calls", &["name"]);
    assert_eq!(names.len(), 10);
    let pattern = Vec::from_iter(names.iter().map(|name| name.replace(',', "\\,"))).join(",");
    assert_eq!(project.profile(&["--calls", &pattern, "run"]).rows("calls", &["name"]), names);
}
