//! Probes in a library that another program loads or links.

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

/// A C linker takes from an archive only the objects that something refers to.
#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_static_library_reports_from_a_c_program() {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("main.c"), folder.path().join("main"));
    let text = "void plugin_work(void); int main(void) { plugin_work(); return 7; }";
    std::fs::write(&source, text).unwrap();
    let mut cc = std::process::Command::new("cc");
    cc.arg(source).arg(host::build().file("libplugin.a")).arg("-o").arg(&program);
    assert!(
        cc.args(["-Wl,--gc-sections,-S", "-lm", "-ldl", "-pthread"]).status().unwrap().success()
    );
    assert_eq!(Host::new(&program).run().exited(7, "").report().rounds(), 1);
}
