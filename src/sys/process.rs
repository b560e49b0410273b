//! This process: who it is, and code that runs at its start and exit.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

/// False where asking std for the time panics, and under Miri, whose isolation refuses the date.
pub const HAS_SYSTEM: bool = !cfg!(any(miri, all(target_family = "wasm", target_os = "unknown")));

/// On Linux this link leads to the running executable even after a new build has taken its name.
/// Unlike `/proc/self/exe`, it outlasts the main thread.
const RUNNING_FILE: &str = "/proc/thread-self/exe";

static PROGRAM: OnceLock<String> = OnceLock::new();

/// Has `$start` run before `main` and `$exit` at exit, or when the library is loaded and unloaded.
macro_rules! at_start_and_exit {
    ($start:path, $exit:path) => {
        #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
        ctor::declarative::ctor! {
            #[ctor(unsafe)]
            fn at_start() {
                $start();
            }
        }
        #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
        dtor::declarative::dtor! {
            #[dtor(unsafe)]
            fn at_exit() {
                $exit();
            }
        }
        // Neither runs here, and naming them keeps all that they call from counting as dead code.
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        const _: [fn(); 2] = [$start, $exit];
        #[cfg(windows)]
        $crate::sys::windows::at_detach!($exit);
    };
}
pub(crate) use at_start_and_exit;

/// The process id, or 0 where there is none.
pub fn id() -> u32 {
    if cfg!(target_family = "wasm") { 0 } else { std::process::id() }
}

/// The ids of this process's parent, of that one's parent, and so on.
#[cfg(target_os = "linux")]
pub fn ancestors() -> impl Iterator<Item = u32> {
    fn parent_of(pid: &u32) -> Option<u32> {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    }
    std::iter::successors(Some(std::os::unix::process::parent_id()), parent_of)
}

/// Fixes what [`program`] gives, whatever happens to the executable later. Call it before `main`.
pub fn remember_program() {
    PROGRAM.get_or_init(present_program);
}

/// The file name of the executable, or nothing if it is unknown.
pub fn program() -> String {
    PROGRAM.get().cloned().unwrap_or_else(present_program)
}

fn present_program() -> String {
    let path = match std::env::current_exe() {
        Err(_) if cfg!(target_os = "linux") => Path::new(RUNNING_FILE).read_link(),
        found => found,
    };
    let path = path.unwrap_or_default();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Linux adds this once the file has been removed or replaced, as a rebuild does.
    name.strip_suffix(" (deleted)").filter(|_| !path.exists()).unwrap_or(&name).to_owned()
}

/// The time now, in milliseconds since 1970 UTC.
pub fn now_ms() -> u64 {
    if HAS_SYSTEM { milliseconds(SystemTime::now()) } else { 0 }
}

/// When the running executable was written, in milliseconds since 1970 UTC.
pub fn built_ms() -> Option<u64> {
    let is_linux = cfg!(target_os = "linux");
    let path = if is_linux { PathBuf::from(RUNNING_FILE) } else { std::env::current_exe().ok()? };
    modified_ms(&path)
}

/// When the file at `path` was written, in milliseconds since 1970 UTC.
pub fn modified_ms(path: &Path) -> Option<u64> {
    path.metadata().and_then(|metadata| metadata.modified()).ok().map(milliseconds)
}

fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
