//! What Windows needs that other platforms do not.
//!
//! `process::exit` is `ExitProcess` there, which skips a program's `atexit` handlers. It kills all
//! other threads, runs the exiting thread's fiber-local destructors, and then calls TLS callbacks.
//! The first reports for a program, under Wine too, which leaves out a program's TLS callbacks. The
//! second reports for a DLL, whose destructors could be called after it has been unloaded.
//!
//! Unsafe code: calls of kernel32, with handles that are only borrowed.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
use std::ptr;
use std::sync::OnceLock;

const DLL_PROCESS_DETACH: u32 = 0;
const DLL_THREAD_DETACH: u32 = 3;
const ENABLE_VIRTUAL_TERMINAL_PROCESSING: u32 = 4;
const GET_MODULE_HANDLE_EX_FLAG_PIN: u32 = 1;
const GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS: u32 = 4;

type Module = *mut c_void;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn AddAtomA(name: *const c_char) -> u16;
    fn FindAtomA(name: *const c_char) -> u16;
    fn FlsAlloc(destructor: unsafe extern "system" fn(*mut c_void)) -> u32;
    fn FlsSetValue(slot: u32, value: *mut c_void) -> i32;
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

/// `RtlDllShutdownInProgress`, which not every toolchain's import libraries have.
static IS_EXITING: OnceLock<extern "system" fn() -> u8> = OnceLock::new();

/// Has `$exit` run when this module is unloaded or its process ends, perhaps more than once.
macro_rules! at_detach {
    ($exit:path) => {
        #[allow(unsafe_code)]
        const _: () = {
            type Pointer = *mut std::ffi::c_void;
            extern "system" fn callback(module: Pointer, reason: u32, _: Pointer) {
                $crate::sys::windows::notified(module, reason, $exit);
            }
            #[used]
            #[unsafe(link_section = ".CRT$XLY")]
            static CALLBACK: extern "system" fn(Pointer, u32, Pointer) = callback;
        };
    };
}
pub(crate) use at_detach;

/// The body of the TLS callback, which hears of the start and end of `module` and of each thread.
pub fn notified(module: Module, reason: u32, exit: fn()) {
    match reason {
        DLL_PROCESS_DETACH => exit(),
        DLL_THREAD_DETACH => {}
        _ => watch_this_thread(module, exit),
    }
}

fn watch_this_thread(module: Module, exit: fn()) {
    static SLOT: OnceLock<Option<u32>> = OnceLock::new();

    unsafe extern "system" fn destructor(exit: *mut c_void) {
        if is_alone() && !exit.is_null() {
            // SAFETY: the slot's only value is made from a `fn()`, below.
            unsafe { std::mem::transmute::<*mut c_void, fn()>(exit)() };
        }
    }

    // The loader makes one call at a time, so no thread waits here.
    // SAFETY: ntdll is always loaded, and its function has this type. Only the program's own module
    // takes a slot, so `destructor` is never unloaded.
    let slot = SLOT.get_or_init(|| unsafe {
        let ntdll = GetModuleHandleA(c"ntdll.dll".as_ptr());
        _ = IS_EXITING.set(GetProcAddress(ntdll, c"RtlDllShutdownInProgress".as_ptr())?);
        (module == GetModuleHandleA(ptr::null())).then(|| FlsAlloc(destructor))
    });
    if let Some(slot) = *slot {
        // SAFETY: the slot is ours. If there was none to be had, this call fails too.
        unsafe { FlsSetValue(slot, exit as *mut c_void) };
    }
}

/// Whether the exit has killed all other threads, so that what they held will never be released.
pub fn is_alone() -> bool {
    IS_EXITING.get().is_some_and(|is_exiting| is_exiting() != 0)
}

/// Keeps the module that holds `code` loaded for good.
pub fn keep_loaded(code: fn()) {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the address is only compared, and the last pointer is to a handle.
    unsafe { GetModuleHandleExW(flags, code as *const c_void, &mut ptr::null_mut()) };
}

/// Puts `name` in the process's table of atoms, and says whether it was there already.
pub fn add_atom(name: &CStr) -> bool {
    // SAFETY: the name is a C string.
    unsafe {
        let was_there = FindAtomA(name.as_ptr()) != 0;
        AddAtomA(name.as_ptr());
        was_there
    }
}

/// Writes all of `bytes`, which are UTF-8, to stdout or stderr without std's lock.
pub fn write_stream(stream: &dyn AsRawHandle, bytes: &[u8]) -> io::Result<()> {
    let handle = stream.as_raw_handle();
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
