//! A host whose clock stands still, as under libfaketime. It times a scope, says "ready", and waits
//! until its stdin is closed.

/// Takes the place of the C library's function, for std too.
#[cfg(unix)]
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(_: libc::clockid_t, time: *mut libc::timespec) -> libc::c_int {
    unsafe { time.write(libc::timespec { tv_sec: 1_000_000, tv_nsec: 0 }) };
    0
}

fn main() {
    {
        vprof::tprof!("scope");
    }
    println!("ready");
    std::io::read_to_string(std::io::stdin()).unwrap();
    print!("done");
}
