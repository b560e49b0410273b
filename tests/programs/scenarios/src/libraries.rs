//! Hosts with probes of their own that load libraries with further copies of vprof.
//!
//! The libraries' paths follow the name of the scenario. The host works once, the first library
//! twice, the second three times, and so on.

use std::env;
use std::ffi::CString;

use crate::forks::status_of;
use crate::{park_for_good, wait_for_test, work};

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "plugins-and-wait" => || {
            all_work();
            wait_for_test();
        },
        "plugins-and-fork" => || {
            all_work();
            let status = status_of(|| {
                (0..10).for_each(|_| all_work());
                unsafe { libc::raise(libc::SIGTERM) };
                park_for_good(&|| ());
            });
            assert!(libc::WIFSIGNALED(status) && libc::WTERMSIG(status) == libc::SIGTERM);
        },
        _ => return None,
    })
}

fn all_work() {
    work();
    for (rounds, path) in (2..).zip(env::args().skip(2)) {
        let path = CString::new(path).unwrap();
        let plugin_work: extern "C" fn() = unsafe {
            let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
            assert!(!library.is_null());
            std::mem::transmute(libc::dlsym(library, c"plugin_work".as_ptr()))
        };
        (0..rounds).for_each(|_| plugin_work());
    }
}
