//! A probed library for other programs to load or link.

/// Records 1 to 100 as "work".
#[unsafe(no_mangle)]
pub extern "C" fn plugin_work() {
    vprof::tprof!("plugin");
    (1..=100).for_each(|value| _ = vprof::nvprof!("work", value));
}
