//! A host with vprof but no probes. `loader LIBRARY THREAD..` loads, uses and unloads the plugin for
//! each `THREAD`, which is `main` or `worker`.

use std::ffi::{CString, c_char, c_void};
use std::{env, thread};

use vprof as _;

type Work = extern "C" fn();

#[cfg(unix)]
unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    #[link_name = "dlsym"]
    fn find(library: *mut c_void, name: *const c_char) -> Option<Work>;
    #[link_name = "dlclose"]
    fn unload(library: *mut c_void) -> i32;
}

#[cfg(unix)]
unsafe fn load(path: *const c_char) -> *mut c_void {
    unsafe { dlopen(path, libc::RTLD_NOW) }
}

#[cfg(windows)]
unsafe extern "system" {
    #[link_name = "LoadLibraryA"]
    fn load(path: *const c_char) -> *mut c_void;
    #[link_name = "GetProcAddress"]
    fn find(library: *mut c_void, name: *const c_char) -> Option<Work>;
    #[link_name = "FreeLibrary"]
    fn unload(library: *mut c_void) -> i32;
}

fn main() {
    let mut arguments = env::args().skip(1);
    let path = CString::new(arguments.next().unwrap_or_default()).unwrap();
    for user in arguments {
        let library = unsafe { load(path.as_ptr()) };
        assert!(!library.is_null());
        let work = unsafe { find(library, c"plugin_work".as_ptr()) }.unwrap();
        if user == "main" {
            work()
        } else {
            thread::spawn(move || work()).join().unwrap()
        }
        unsafe { unload(library) };
    }
    // Neither may run code of a library that has gone.
    thread::spawn(|| ()).join().unwrap();
    #[cfg(unix)]
    unsafe {
        let (child, mut status) = (libc::fork(), 0);
        if child == 0 {
            libc::_exit(0);
        }
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
    print!("done");
}
