//! vprof's probes for C and C++: the library behind `vprof.h`.
//!
//! A C program links `libvprof_c.a` or the shared library. A Rust program with a C part depends on
//! this crate, and its C and Rust probes then come in one report. Its build script finds the header
//! through `DEP_VPROF_INCLUDE`:
//!
//! ```ignore
//! let include = std::env::var("DEP_VPROF_INCLUDE").unwrap();
//! cc::Build::new().file("src/part.c").include(include).define("DOPROF", None).compile("part");
//! ```
//!
//! The crate has no Rust API, and rustc links only the crates that are named. So name it once:
//!
//! ```
//! use vprof_c as _;
//! ```
//!
//! The header lists the macros, and `docs/c.md` in vprof's package is their manual.
//!
//! Every entry is an `extern "C"` function, out of which a panic cannot unwind. None panics on
//! anything that the macros can pass.

// `make` and `record` hold the entries that the header declares. Between the two, a probe is an `id`.
mod hook;
mod id;
mod make;
mod record;
mod text;
