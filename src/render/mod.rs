//! A profile as text. Nothing here reads a file or the environment.

pub mod figure;
pub mod grid;
pub mod page;
pub mod text;
