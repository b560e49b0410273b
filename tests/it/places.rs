//! A probe counts exactly wherever it stands.

use crate::endings::host::{self, Host, Report};

fn report_of(scenario: &str) -> Report {
    Host::scenario(scenario).run().done().report()
}

#[test]
fn in_the_destructor_of_a_thread_local() {
    report_of("thread-local-drop").assert_every_kind(26);
}

#[test]
fn in_a_destructor_while_unwinding() {
    report_of("unwinding").assert_every_kind(1);
}

#[test]
fn in_a_panic_hook() {
    report_of("panic-hook").assert_every_kind(1);
}

#[test]
fn in_an_exit_handler() {
    report_of("at-exit").assert_every_kind(1);
}

#[test]
fn before_main() {
    let host = || Host::scenario("before-main").env("HIT_BEFORE_MAIN", "1");
    host().run().done().report().assert_every_kind(1);
    let filtered = host().env("VPROF_FILTER", "integer").run().done().report();
    assert_eq!((filtered.0.len(), filtered.count("integer")), (1, 1));
}

#[test]
fn in_a_hook() {
    let report = report_of("hook");
    report.assert_every_kind(400);
    assert_eq!((report.count("outer"), report.cell("outer", "registers")), (800, "ivar[0]=400"));
    assert_eq!(report.cell("with hook", "registers"), "");
}

/// Checks the probes in a global allocator against the allocator's own count.
fn check_allocator(host: Host) {
    let ended = host.run();
    assert!(ended.status.success(), "{ended:?}");
    let report = ended.report();
    let [_, allocations, bytes] = ended.stdout.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{ended:?}")
    };
    let function = "allocator::<Probed as GlobalAlloc>::alloc";
    for name in [function, "scope", "timer", "size", "float", "bounded", "hooked"] {
        assert_eq!(report.cell(name, "count"), allocations, "{name}");
    }
    assert_eq!(report.cell("size", "sum"), bytes);
    let keys = report.0.iter().filter(|row| row["name"] == "keyed");
    let keyed: u64 = keys.map(|row| row["count"].parse::<u64>().unwrap()).sum();
    assert_eq!(keyed.to_string(), allocations);
    assert_eq!([report.count("marked"), report.count("late")], [4000; 2]);
    assert_eq!(report.cell("freed", "sum"), "4000");
}

fn allocator() -> Host {
    Host::new(&host::build().program("allocator"))
}

#[test]
fn in_a_global_allocator_on_many_threads() {
    check_allocator(allocator());
}

#[test]
fn in_a_global_allocator_that_filters_controls_and_snapshots_use() {
    check_allocator(allocator().arg("snapshots").env("VPROF_FILTER", "*,-nothing"));
}

#[test]
fn in_a_global_allocator_that_periodic_reports_use() {
    let ended = allocator().out("out.csv").env("VPROF_EVERY", "1ms").run();
    assert!(ended.status.success(), "{ended:?}");
    assert_eq!(Report::only(&ended.read("out.csv")).count("marked"), 4000);
}

#[test]
fn in_an_allocators_hook_while_another_thread_makes_probes() {
    let host = Host::new(&host::build().program("hook_in_allocator"));
    let ended = host.env("VPROF_FILTER", "size, marked").run();
    let marked = ended.report().count("marked");
    ended.exited(0, &marked.to_string());
}

#[test]
#[cfg(unix)]
fn in_the_handler_of_a_signal_that_the_thread_raises() {
    report_of("signal-handler").assert_every_kind(3);
}

#[test]
#[cfg(unix)]
fn in_a_handler_that_interrupts_the_hits_of_another_site() {
    let ended = Host::scenario("signal-storm").run();
    let [interrupted, handled] =
        ["interrupted", "in handler"].map(|name| ended.report().count(name));
    ended.exited(0, &format!("{interrupted} {handled}\ndone"));
}

#[test]
#[cfg(unix)]
fn in_a_handler_that_interrupts_the_hits_of_its_own_sites() {
    let ended = Host::scenario("signals-at-the-same-sites").run();
    let report = ended.report();
    let dropped: u64 = report.cell("apart", "dropped").parse().unwrap_or(0);
    ended.exited(0, &format!("{}\ndone", report.count("apart") + dropped));
}

#[test]
#[cfg(unix)]
fn in_the_destructor_of_a_pthread_key_without_a_leak() {
    let ended = Host::scenario("late-destructors").run();
    ended.report().assert_every_kind(5000);
    let growth: i64 = ended.stdout.lines().next().unwrap().parse().unwrap();
    assert!(growth < 4000, "{growth} bytes for 500 threads");
}
