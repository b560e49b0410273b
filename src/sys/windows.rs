//! What Windows needs that other platforms do not.
//!
//! `process::exit` is `ExitProcess` there, which skips a program's `atexit` handlers. It kills all
//! other threads and then tells each module's TLS callbacks, so one of those writes the report.
//!
//! Unsafe code: calls of kernel32, with handles that are only borrowed.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::stream::Stream;

const DLL_PROCESS_DETACH: u32 = 0;
const ENABLE_VIRTUAL_TERMINAL_PROCESSING: u32 = 4;
const GET_MODULE_HANDLE_EX_FLAG_PIN: u32 = 1;
const GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS: u32 = 4;

type Module = *mut c_void;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetConsoleMode(console: RawHandle, mode: *mut u32) -> i32;
    fn SetConsoleMode(console: RawHandle, mode: u32) -> i32;
    fn WriteConsoleW(
        console: RawHandle,
        text: *const u16,
        len: u32,
        written: *mut u32,
        reserved: *const c_void,
    ) -> i32;
    fn GetModuleHandleA(name: *const c_char) -> Module;
    fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut Module) -> i32;
    fn GetProcAddress(module: Module, name: *const c_char) -> Option<extern "system" fn() -> u8>;
}

static ALONE: AtomicBool = AtomicBool::new(false);

/// Has `$exit` run when this module is unloaded or its process ends, after std's own callback in
/// `.CRT$XLB` has dropped the thread's locals.
macro_rules! at_detach {
    ($exit:path) => {
        #[allow(unsafe_code)]
        const _: () = {
            type Pointer = *mut std::ffi::c_void;
            extern "system" fn notified(_: Pointer, reason: u32, _: Pointer) {
                if $crate::sys::windows::note_detach(reason) {
                    $exit();
                }
            }
            #[used]
            #[unsafe(link_section = ".CRT$XLY")]
            static CALLBACK: extern "system" fn(Pointer, u32, Pointer) = notified;
        };
    };
}
pub(crate) use at_detach;

/// Whether a TLS callback's `reason` is the end of this module. If so, it sets [`is_alone`].
pub fn note_detach(reason: u32) -> bool {
    if reason == DLL_PROCESS_DETACH {
        // SAFETY: ntdll is always loaded, and this function of it takes nothing and gives a byte.
        // It is looked up because not every toolchain's import library has it.
        let exiting = unsafe {
            let ntdll = GetModuleHandleA(c"ntdll.dll".as_ptr());
            GetProcAddress(ntdll, c"RtlDllShutdownInProgress".as_ptr())
        };
        ALONE.store(exiting.is_some_and(|exiting| exiting() != 0), Relaxed);
    }
    reason == DLL_PROCESS_DETACH
}

/// Whether the exit has killed all other threads, so that what they held will never be released.
pub fn is_alone() -> bool {
    ALONE.load(Relaxed)
}

/// Keeps the module that holds `code` loaded for good.
pub fn keep_loaded(code: fn()) {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the address is only compared, and the last pointer is to a handle.
    unsafe { GetModuleHandleExW(flags, code as *const c_void, &mut ptr::null_mut()) };
}

/// Writes all of `bytes`, which are UTF-8, without std's lock.
pub fn write_stream(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    let handle = match stream {
        Stream::Out => io::stdout().as_raw_handle(),
        Stream::Err => io::stderr().as_raw_handle(),
    };
    let mut mode = 0;
    // SAFETY: these calls fail on a handle that is null or not a console's. The `File` is never
    // dropped, so the handle stays open.
    unsafe {
        if GetConsoleMode(handle, &mut mode) == 0 {
            return ManuallyDrop::new(File::from_raw_handle(handle)).write_all(bytes);
        }
        // Without this mode a console prints colour codes as text.
        SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        let text = String::from_utf8_lossy(bytes);
        let written = text.split_inclusive('\n').try_for_each(|line| write_console(handle, line));
        SetConsoleMode(handle, mode);
        written
    }
}

/// A console would read bytes in its code page, which is seldom UTF-8.
fn write_console(console: RawHandle, line: &str) -> io::Result<()> {
    let units: Vec<u16> = line.encode_utf16().collect();
    let mut rest = &units[..];
    while !rest.is_empty() {
        let (len, mut written) = (u32::try_from(rest.len()).unwrap_or(u32::MAX), 0);
        // SAFETY: the pointer is to at least `len` units.
        match unsafe { WriteConsoleW(console, rest.as_ptr(), len, &mut written, ptr::null()) } {
            0 => return Err(io::Error::last_os_error()),
            _ if written == 0 => return Err(ErrorKind::WriteZero.into()),
            _ => rest = &rest[written as usize..],
        }
    }
    Ok(())
}
