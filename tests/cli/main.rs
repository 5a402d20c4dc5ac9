//! The real binary, run on files in a scratch repository.

mod pages;
mod sandbox;
