//! Hosts that lack something that a report takes for granted: memory, a clock, or their executable.

use super::host::{self, Host};

fn short_of_memory(load: &str, spare: &str) -> Host {
    Host::new(&host::build().program("short_of_memory")).arg(load).arg(spare)
}

#[test]
fn without_memory_there_is_one_line_and_the_status_stays() {
    for out in ["", "-", "out.json", "out/"] {
        let ended = short_of_memory("many-probes", "none").out(out).run().exited(3, "");
        assert_eq!(ended.stderr, "vprof: there is not enough memory for the report\n");
        assert_eq!(ended.files("."), [""; 0]);
    }
}

#[test]
fn the_memory_that_a_report_asks_for_is_enough() {
    let values = ["one-probe", "many-probes", "wide-values", "short-logs", "small-values"];
    let keys = ["short-keys", "long-keys", "valued-keys", "key-distributions"];
    let others = ["paths", "shared-probes", "keys-of-threads", "paths-of-threads"];
    for load in [&values[..], &keys, &others].concat() {
        for out in ["out.txt", "out.csv", "out.json"] {
            let ended = short_of_memory(load, "asked").out(out).run().exited(3, "");
            assert!(ended.stderr.is_empty() && ended.read(out).contains("last"), "{load} {out}");
        }
    }
}

/// On a 32-bit system std reads the clock through another function than the one that the host replaces.
#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn under_a_frozen_clock_calls_take_no_time_and_periodic_reports_still_come() {
    let host = Host::new(&host::build().program("frozen_clock"));
    let running = host.out("out.csv").env("VPROF_EVERY", "5ms").start_until_ready();
    host::eventually(|| running.path("out.csv").exists().then_some(()));
    let report = host::Report::only(&running.finish().done().read("out.csv"));
    assert_eq!((report.count("scope"), report.cell("scope", "sum")), (1, "0"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_executable_that_is_replaced_or_renamed_keeps_its_name_and_its_one_file() {
    use std::fs;

    for renamed in [false, true] {
        // A link, since a copy cannot be run while another test's child holds it open for writing.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let app = folder.path().join("app");
        fs::hard_link(host::build().program("scenarios"), &app).unwrap();
        let host = Host::new(&app).arg("wait").out("out/").env("VPROF_EVERY", "1ms");
        let running = host.start_until_ready();
        let is_report = |entry: fs::DirEntry| entry.path().extension() == Some("json".as_ref());
        host::eventually(|| {
            fs::read_dir(running.path("out")).ok()?.flatten().any(is_report).then_some(())
        });
        if renamed {
            fs::rename(&app, app.with_extension("old")).unwrap();
        } else {
            fs::remove_file(&app).unwrap();
        }
        fs::write(&app, "a new build").unwrap();

        let ended = running.finish().done();
        assert_eq!(ended.rounds_in("out"), [1]);
        let saved = ended.read(&format!("out/{}", ended.files("out")[0]));
        let profile: serde_json::Value = serde_json::from_str(&saved).unwrap();
        assert_eq!(profile["runs"][0]["program"], "app");
    }
}
