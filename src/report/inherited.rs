//! The variables that `cargo vprof` gave its command, for a process whose parent has cleared them.
//!
//! A test may start the program with an empty environment. That program is still a part of the
//! command, and must neither be missing from its report nor print one of its own.

use std::ffi::OsString;

/// The variable by which `cargo vprof` marks the environment of its command.
#[cfg(target_os = "linux")]
const MARK: &str = "VPROF_CARGO";

/// The value of the variable `name` for this process.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).or_else(|| cfg!(vprof_cargo).then(|| of_ancestor(name))?)
}

#[cfg(target_os = "linux")]
fn of_ancestor(name: &str) -> Option<OsString> {
    use std::os::unix::ffi::OsStringExt;

    fn value_in(environment: &[u8], name: &str) -> Option<OsString> {
        let mut variables = environment.split(|&byte| byte == 0);
        let value = variables.find_map(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
        value.map(|value| OsString::from_vec(value.to_vec()))
    }

    fn of_command() -> Option<Vec<u8>> {
        // A process that was given a destination of its own has left the command's report.
        if [MARK, "VPROF_OUT"].iter().any(|name| std::env::var_os(name).is_some()) {
            return None;
        }
        let ancestors = crate::sys::process::ancestors();
        let mut all = ancestors.flat_map(|pid| std::fs::read(format!("/proc/{pid}/environ")));
        all.find(|environment| value_in(environment, MARK).is_some())
    }

    static OF_COMMAND: std::sync::OnceLock<Option<Vec<u8>>> = std::sync::OnceLock::new();
    value_in(OF_COMMAND.get_or_init(of_command).as_ref()?, name)
}

#[cfg(not(target_os = "linux"))]
fn of_ancestor(_: &str) -> Option<OsString> {
    None
}
