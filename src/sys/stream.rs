//! Writing to stderr, stdout and pipes without std's locks.
//!
//! Unsafe code: calls of the C library on descriptors that are only borrowed.
#![allow(unsafe_code)]

use std::io::{self, IsTerminal};
use std::path::Path;

/// One of the two standard outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// How long a write waits for the reader of a full pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// It gives up after a while, on the platforms that allow it.
    Bounded,
    /// It waits as `eprintln!` does, unless a signal has been caught that is to end the process.
    Unbounded,
}

impl Stream {
    /// Whether a person is likely to be reading.
    pub fn is_terminal(self) -> bool {
        match self {
            Stream::Out => io::stdout().is_terminal(),
            Stream::Err => io::stderr().is_terminal(),
        }
    }

    /// The columns of its terminal, if it is one and the platform tells.
    pub fn width(self) -> Option<usize> {
        #[cfg(unix)]
        return platform::width(self);
        #[cfg(not(unix))]
        return None;
    }

    /// Writes all of `bytes`, even while another thread holds std's lock.
    pub fn write(self, bytes: &[u8], patience: Patience) -> io::Result<()> {
        platform::write_stream(self, bytes, patience)
    }
}

/// Writes out what C's `stdout` has buffered, unless another thread is using it.
///
/// `exit` does that too, but only after the report, which would then come first.
pub fn flush_c_stdout() {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        unsafe extern "C" {
            #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
            static stdout: *mut libc::FILE;
            fn ftrylockfile(file: *mut libc::FILE) -> libc::c_int;
            fn funlockfile(file: *mut libc::FILE);
        }
        // SAFETY: `stdout` points to a static object, which stays valid even after `fclose`.
        unsafe {
            if ftrylockfile(stdout) == 0 {
                libc::fflush(stdout);
                funlockfile(stdout);
            }
        }
    }
}

/// Writes all of `bytes` to the device or pipe at `path`.
pub fn write_device(path: &Path, bytes: &[u8], patience: Patience) -> io::Result<()> {
    platform::write_device(path, bytes, patience)
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::os::fd::{AsRawFd, RawFd};
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;
    use std::time::Duration;

    use super::{Patience, Stream};
    use crate::sys::signal;

    /// How long a full pipe may go unread before a bounded write is given up.
    const STALL_MS: libc::c_int = 10_000;
    /// How long a named pipe may go without a reader, in tries of 10 ms.
    const OPEN_TRIES: u32 = 200;

    pub fn write_stream(stream: Stream, bytes: &[u8], patience: Patience) -> io::Result<()> {
        write(descriptor(stream), bytes, patience)
    }

    pub fn width(stream: Stream) -> Option<usize> {
        let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: this request writes one `winsize` through the pointer, and nothing else.
        let status = unsafe { libc::ioctl(descriptor(stream), libc::TIOCGWINSZ, &raw mut size) };
        (status == 0).then_some(size.ws_col.into())
    }

    fn descriptor(stream: Stream) -> RawFd {
        if stream == Stream::Out { libc::STDOUT_FILENO } else { libc::STDERR_FILENO }
    }

    pub fn write_device(path: &Path, bytes: &[u8], patience: Patience) -> io::Result<()> {
        for _ in 0..OPEN_TRIES {
            match File::options()
                .append(true)
                .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY)
                .open(path)
            {
                Err(error) if error.raw_os_error() == Some(libc::ENXIO) => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                opened => return write(opened?.as_raw_fd(), bytes, patience),
            }
        }
        Err(io::Error::other("nothing reads from it"))
    }

    /// Keeps a broken pipe from raising SIGPIPE. Apple's systems send that to the process and not to
    /// the thread, so it is not enough to block it here.
    #[cfg(target_vendor = "apple")]
    struct WithoutSigpipe {
        fd: RawFd,
        before: libc::c_int,
    }

    #[cfg(target_vendor = "apple")]
    impl WithoutSigpipe {
        /// From `<sys/fcntl.h>`.
        const F_SETNOSIGPIPE: libc::c_int = 73;
        const F_GETNOSIGPIPE: libc::c_int = 74;

        fn new(fd: RawFd) -> WithoutSigpipe {
            // SAFETY: neither command takes a pointer.
            unsafe {
                let before = libc::fcntl(fd, Self::F_GETNOSIGPIPE);
                libc::fcntl(fd, Self::F_SETNOSIGPIPE, 1);
                WithoutSigpipe { fd, before }
            }
        }
    }

    #[cfg(target_vendor = "apple")]
    impl Drop for WithoutSigpipe {
        fn drop(&mut self) {
            // SAFETY: the command takes no pointer.
            unsafe { libc::fcntl(self.fd, Self::F_SETNOSIGPIPE, self.before.max(0)) };
        }
    }

    fn write(fd: RawFd, mut bytes: &[u8], patience: Patience) -> io::Result<()> {
        #[cfg(target_vendor = "apple")]
        let _quiet = WithoutSigpipe::new(fd);
        while !bytes.is_empty() {
            let mut wanted = libc::pollfd { fd, events: libc::POLLOUT, revents: 0 };
            // SAFETY: the pointer is to one `pollfd`.
            let done = match unsafe { libc::poll(&mut wanted, 1, STALL_MS) } {
                0 if patience == Patience::Unbounded && !signal::is_caught() => continue,
                0 => {
                    return Err(io::Error::new(
                        ErrorKind::TimedOut,
                        "its reader has stopped reading",
                    ));
                }
                // A pipe that is ready takes `PIPE_BUF` bytes without blocking.
                // SAFETY: the pointer is to at least as many bytes as are asked for.
                1 => unsafe { libc::write(fd, bytes.as_ptr().cast(), bytes.len().min(PIPE_BUF)) },
                _ => -1,
            };
            match usize::try_from(done).map_err(|_| io::Error::last_os_error()) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(done) => bytes = &bytes[done..],
                Err(error)
                    if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// 512 is the least that POSIX allows.
    const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };
}

#[cfg(not(unix))]
mod platform {
    use std::io;
    use std::path::Path;

    use super::{Patience, Stream};

    #[cfg(windows)]
    pub fn write_stream(stream: Stream, bytes: &[u8], _: Patience) -> io::Result<()> {
        match stream {
            Stream::Out => crate::sys::windows::write_stream(&io::stdout(), bytes),
            Stream::Err => crate::sys::windows::write_stream(&io::stderr(), bytes),
        }
    }

    #[cfg(not(windows))]
    pub fn write_stream(stream: Stream, bytes: &[u8], _: Patience) -> io::Result<()> {
        use std::io::Write;

        match stream {
            Stream::Out => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Stream::Err => io::stderr().write_all(bytes),
        }
    }

    pub fn write_device(path: &Path, bytes: &[u8], _: Patience) -> io::Result<()> {
        crate::sys::file::replace(path, bytes)
    }
}
