//! Hits every kind of probe, and hands its host the report.

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn report(text: *const u8, len: usize);
}

#[vprof::time]
#[vprof::blocks]
fn step(n: u32) {
    vprof::ntprof_begin!("timer");
    vprof::nvprof!("value", n);
    vprof::nvprof!("float", f64::from(n) / 2.0);
    vprof::nhprof!("histogram", n, [10], |p| p.ivar[0] += 1);
    vprof::nkprof!("key", "only", n);
    vprof::Probe::new("late").record(n);
    vprof::ntprof_end!("timer");
}

#[unsafe(no_mangle)]
pub extern "C" fn run() {
    (1..=100).for_each(step);
    let profile = vprof::snapshot();
    for text in [profile.render(vprof::Format::Csv), profile.to_string()] {
        report(text.as_ptr(), text.len());
    }
}
