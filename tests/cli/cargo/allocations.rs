//! `--allocs`, with each owner of the global allocator.

use super::project::{Project, vprof_switched_off};

const MAIN: &str = "
    fn boxes() { for n in 0..3_u64 { std::hint::black_box(Box::new(n)); } }
    fn main() { boxes(); check() }";

/// An allocator with a method of its own, which only runs with the feature `own`.
const ALLOCATOR: &str = r#"
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    struct Own(AtomicBool);
    impl Own { fn was_used(&self) -> bool { self.0.load(Relaxed) } }
    unsafe impl GlobalAlloc for Own {
        unsafe fn alloc(&self, l: Layout) -> *mut u8 { self.0.store(true, Relaxed); unsafe { System.alloc(l) } }
        unsafe fn dealloc(&self, p: *mut u8, l: Layout) { unsafe { System.dealloc(p, l) } }
    }
    #[cfg_attr(feature = "own", global_allocator)]
    static OWN: Own = Own(AtomicBool::new(false));
    pub fn check() { assert_eq!(OWN.was_used(), cfg!(feature = "own")) }"#;
const FEATURE: &str = "[features]\nown = []";

fn boxes(project: &Project, command: &[&str]) -> (String, String) {
    let report = project.profile(&[&["--allocs", "--calls", "*::boxes"], command].concat());
    (report.rows("time", &["allocs", "bytes"]).concat(), report.stderr)
}

#[test]
fn an_allocator_is_added_or_wrapped_as_the_features_decide() {
    let project = Project::new("allocating", FEATURE);
    project.write("src/main.rs", &format!("{ALLOCATOR}{MAIN}"));
    for command in [&["run"][..], &["run", "--features", "own"]] {
        let (figures, stderr) = boxes(&project, command);
        assert_eq!(figures, "3 24");
        assert!(!stderr.contains("allocator"), "{stderr}");
    }
}

#[test]
fn a_members_allocator_is_wrapped_and_a_dependencys_is_named() {
    for (name, folder, expected) in [("member", "heap", "3 24"), ("outsider", "../heap", " ")] {
        let manifest =
            format!("[dependencies]\nheap = {{ path = '{folder}', features = ['own'] }}");
        let project = Project::new(name, &manifest);
        project.package(folder, "heap", "2021", FEATURE);
        project.write(&format!("{folder}/src/lib.rs"), ALLOCATOR);
        project.write("src/main.rs", &format!("use heap::check;{MAIN}"));
        // The second run compiles nothing, and must still say so.
        for _ in 0..2 {
            let (figures, stderr) = boxes(&project, &["run"]);
            assert_eq!(figures, expected);
            assert_eq!(
                stderr.contains("is in the dependency heap"),
                name == "outsider",
                "{stderr}"
            );
        }
    }
}

#[test]
fn an_allocator_that_a_macro_declares_is_named() {
    let project = Project::new("declaring", "");
    let allocator = "macro_rules! with { ($m:meta) => { #[$m] static A: System = System; } }
                     use std::alloc::System; with!(global_allocator);";
    project.write("src/main.rs", &format!("{allocator} fn check() {{}} {MAIN}"));
    let (figures, stderr) = boxes(&project, &["run"]);
    assert!(figures == " " && stderr.contains("is declared by a macro"), "{figures} {stderr}");
}

#[test]
fn an_allocator_that_counts_already_does_not_count_twice() {
    let manifest = vprof_switched_off("std");
    let project = Project::new("counting", &manifest);
    let allocator = "type A = vprof::Alloc; #[global_allocator] static OWN: A = A::system();";
    project.write("src/main.rs", &format!("{allocator} fn check() {{}} {MAIN}"));
    assert_eq!(boxes(&project, &["run"]).0, "3 24");
}

const LINES: &str = r#"struct Pair { left: Vec<u8>, right: Option<Box<dyn Send>> }
fn each(count: usize, call: impl Fn()) { for _ in 0..count { call() } }
fn bytes(size: usize) -> Vec<u8> { std::hint::black_box(Vec::with_capacity(size)) }
async fn task() -> [Vec<u8>; 2] {
    let before = Vec::with_capacity(11);
    std::future::poll_fn({ let mut polls = 0; move |_| { polls += 1; if polls > 1 { std::task::Poll::Ready(()) } else { std::task::Poll::Pending } } }).await;
    [before, Vec::with_capacity(12)]
}
fn work() -> impl Sized {
    let pair = Pair {
        left: vec![1; 100],
        right: Some(Box::new([0_u8; 200])),
    };
    let after_call = (bytes(5), Vec::<u8>::with_capacity(300));
    let chained = (0..400_u32)
        .map(|n| n as u8)
        .collect::<Vec<_>>();
    each(2, || drop(std::hint::black_box(Box::new(0_u8))));
    let boxed = Vec::from_iter([(); 2].map(|()| {
        Box::new([0_u8; 250])
    }));
    let _constant: &'static Option<u8> =
        &Some(1);
    #[cfg(unix)] { (pair.left, pair.right, after_call, chained, boxed) }
    #[cfg(not(unix))] { (pair.left, pair.right, after_call, chained, boxed) }
}
fn main() {
    let mut future = std::pin::pin!(task());
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let held = loop { if let std::task::Poll::Ready(held) = future.as_mut().poll(&mut context) { break held } };
    std::mem::forget(std::hint::black_box((work(), held)));
}"#;

#[test]
fn the_heap_is_given_by_line_whatever_allocator_the_program_has() {
    let project = Project::new("holding", &super::project::vprof_switched_off("std"));
    let boxes = 2 * size_of::<usize>();
    let expected = [
        "holding::bytes 3 1 5".to_owned(),
        "holding::each 2 2 0".to_owned(),
        "holding::task 5 1 11".to_owned(),
        "holding::task 7 1 12".to_owned(),
        "holding::work 11 1 100".to_owned(),
        "holding::work 12 1 200".to_owned(),
        "holding::work 14 1 300".to_owned(),
        "holding::work 17 1 400".to_owned(),
        format!("holding::work 19 1 {boxes}"),
        "holding::work 20 2 500".to_owned(),
    ];
    for allocator in ["", "Alloc", "Heap"] {
        let own = format!(
            "#[global_allocator] static OWN: vprof::{allocator} = vprof::{allocator}::system();"
        );
        project.write(
            "src/main.rs",
            &format!("{LINES}{}", if allocator.is_empty() { "" } else { &own }),
        );
        let report = project.profile(&["--heap", "run"]);
        assert_eq!(
            report.rows("heap", &["name", "line", "count", "live_bytes"]),
            expected,
            "{allocator}"
        );
        assert!(report.rows("time", &["name", "allocs"]).contains(&"holding::work 7".to_owned()));
    }
}

const OPERANDS: &str = "\
struct Count(Vec<u8>);
impl std::ops::Neg for Count { type Output = usize; fn neg(self) -> usize { self.0.len() } }
fn take(_: &mut Vec<u8>, _: &[u8], _: usize) {}
fn count() -> Count { Count(Vec::new()) }
fn main() {
    take(
        &mut Box::new(Vec::new()),
        &(vec![1; 7]),
        -count(),
    );
    let kept: &Vec<u8> =
        &Box::new(Vec::new());
    let pair: (&Vec<u8>, usize) = (
        &Box::new(Vec::new()),
        -count(),
    );
    assert_eq!(kept.len(), pair.0.len());
}
";

#[test]
fn marking_lines_changes_no_coercion_and_no_temporarys_life() {
    let project = Project::new("operands", "");
    project.write("src/main.rs", OPERANDS);
    let lines = project.profile(&["--heap", "run"]).rows("heap", &["line", "count"]);
    assert_eq!(lines, ["12 1", "13 1", "7 1", "8 1"]);
}

#[test]
fn what_vprof_allocates_as_it_starts_is_not_the_programs() {
    let project = Project::new("starting", "");
    // Without Rust's `main`, std allocates nothing either.
    project.write(
        "src/main.rs",
        "#![no_main]
        #[unsafe(no_mangle)]
        extern \"C\" fn main() -> i32 { std::mem::forget(vec![1_u8; 9]); 0 }",
    );
    let report = project.profile(&["--heap", "run"]);
    let columns = ["allocs", "peak_bytes", "live_bytes"];
    assert_eq!(report.rows("time", &columns), ["1 9 9"]);
    assert_eq!(report.rows("outside", &columns), ["0 0 0"]);
}
