//! The signals that this process inherited as ignored, which its child must inherit as ignored too.
//!
//! A shell ignores SIGINT for a background job, and systemd ignores SIGPIPE for a service. `exec`
//! keeps a signal ignored, but gives the default action to one that we have handled meanwhile, and
//! std gives it to SIGPIPE in every child.
//!
//! Unsafe code: calls of the C library with arguments that live through the call.
#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use libc::{SIG_IGN, SIGCHLD, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, c_int};

/// The signals whose action we or std may change. All have numbers below 32.
const CHANGED: [c_int; 5] = [SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGPIPE];

/// A bit for each signal of [`CHANGED`] that was ignored.
static IGNORED: AtomicU32 = AtomicU32::new(0);

// By the time of `main`, std has set SIGPIPE to be ignored whatever it was before.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn note_ignored_signals() {
        for signal in CHANGED {
            // SAFETY: all zeros is a valid `sigaction`, and a null action only reads the present one.
            let action = unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action);
                action
            };
            IGNORED.fetch_or(u32::from(action.sa_sigaction == SIG_IGN) << signal, Relaxed);
        }
    }
}

/// Whether `signal`, which is one of [`CHANGED`], was ignored when this process started.
pub fn at_start(signal: c_int) -> bool {
    IGNORED.load(Relaxed) & 1 << signal != 0
}

/// Makes `command` start with the signals ignored that this process started with.
pub fn pass_to(command: &mut Command) -> &mut Command {
    // SAFETY: the closure only reads an atomic and calls `signal`, which is allowed after `fork`.
    unsafe {
        command.pre_exec(|| {
            for signal in CHANGED.into_iter().filter(|&signal| at_start(signal)) {
                libc::signal(signal, SIG_IGN);
            }
            Ok(())
        })
    }
}
