//! The language server, driven as an editor drives it.

mod actions;
mod diagnostics;
pub mod editor;
mod robustness;
mod words;
