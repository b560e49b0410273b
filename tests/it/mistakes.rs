//! Probes that compile but are probably not what was meant get a remark under their row.

use vprof::{Probe, kprof, nkprof, nvprof};

/// The table of the probes that `work` hits.
fn table(work: impl FnOnce()) -> String {
    let ((), profile) = vprof::capture(work);
    let names = profile.iter().filter(|entry| entry.count() > 0).map(|entry| entry.name());
    let pattern: Vec<String> = names.map(|name| name.replace(',', "\\,")).collect();
    profile.filter(&pattern.join(",")).to_string()
}

#[test]
fn a_name_that_was_given_as_a_key_is_pointed_to_nkprof() {
    assert!(table(|| _ = kprof!("meant as a name", 1)).contains("write nkprof!"));
    let meant = table(|| {
        kprof!("only counted");
        kprof!("a" == "b", 1);
        nkprof!("one key so far", "key", 1);
    });
    assert!(meant.contains("only counted") && !meant.contains("nkprof!"), "{meant}");
}

#[test]
fn a_placeholder_is_said_not_to_be_filled_in() {
    let remark = "are not filled in";
    assert!(table(|| _ = nvprof!("d={d}", 1)).contains(remark));
    assert!(table(|| nkprof!("depth {:?}", 1)).contains(remark));
    assert!(table(|| kprof!("key {d}")).contains(remark));
    let meant = table(|| {
        nvprof!("the set {a, b}", 1);
        Probe::new("/users/{id}").record(1);
    });
    assert!(meant.contains("/users/{id}") && !meant.contains(remark), "{meant}");
}
