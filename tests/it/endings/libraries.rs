//! Probes in a library that another program loads.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use super::host::{self, Host, Report};

fn loader(threads: &[&str]) -> Host {
    let build = host::build();
    let library = build.file(&format!("{DLL_PREFIX}plugin{DLL_SUFFIX}"));
    threads.iter().fold(Host::new(&build.program("loader")).arg(library), Host::arg)
}

#[test]
fn a_library_that_is_loaded_used_and_unloaded_reports_once() {
    for thread in ["main", "worker"] {
        for every in ["", "1h"] {
            let report = loader(&[thread]).env("VPROF_EVERY", every).run().done().report();
            assert_eq!((report.rounds(), report.count("plugin")), (1, 1), "{thread} {every}");
        }
    }
}

/// Whether the system really unloads a library varies, and so does the number of reports.
#[test]
fn the_reports_of_a_library_that_is_loaded_again_add_up() {
    let threads = ["worker", "worker", "main", "main"];
    let reports = Report::all(&loader(&threads).run().done().stderr);
    assert_eq!(reports.iter().map(Report::rounds).sum::<u64>(), 4);
    assert_eq!(loader(&threads).out("out/").run().done().rounds_in("out").iter().sum::<u64>(), 4);
}

/// The loader has a copy of vprof too, but no probes.
#[test]
fn a_copy_without_probes_leaves_the_file_to_the_library() {
    let ended = loader(&["main"]).out("p.json").run().done();
    assert_eq!((ended.files("."), ended.rounds_in(".")), (vec!["p.json".to_owned()], vec![1]));
}

#[test]
#[cfg(any(target_os = "linux", windows))]
fn a_library_that_is_loaded_again_does_not_replace_its_earlier_file() {
    let ended = loader(&["worker", "worker", "main"]).out("p.json").run().done();
    assert_eq!(ended.rounds_in(".").iter().sum::<u64>(), 3);
}
